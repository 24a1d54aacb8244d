use std::collections::BTreeSet;

use super::{Divergence, Repo};
use crate::{BranchName, ObjectId, Result};

/// The branch that a local branch follows.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Upstream {
    /// The remote's name; `.` for this repository.
    pub remote: String,
    /// The full ref on the remote.
    pub remote_ref: String,
    /// The full ref that mirrors it here. It may be gone.
    pub tracking_ref: String,
}

impl Upstream {
    /// The usual name, such as `origin/main`.
    pub fn short_name(&self) -> &str {
        super::refs::short_name(&self.tracking_ref)
    }
}

impl Repo {
    /// What `branch` follows, as `branch@{upstream}` would say.
    pub fn upstream(&self, branch: &BranchName) -> Option<Upstream> {
        let remote = self.config.get(&format!("branch.{branch}.remote"))?;
        // Of several values Git takes the first here, unlike everywhere else.
        let remote_ref = self.config.all(&format!("branch.{branch}.merge")).next()?;
        let tracking_ref = match remote {
            "." if remote_ref.starts_with("refs/") => remote_ref.to_owned(),
            "." => format!("refs/heads/{remote_ref}"),
            _ => self.tracking_ref(remote, remote_ref).or_else(|| self.fetched_from_url(branch))?,
        };
        Some(Upstream {
            remote: remote.to_owned(),
            remote_ref: remote_ref.to_owned(),
            tracking_ref,
        })
    }

    /// Our own tracking ref of an upstream at a URL, once that has been fetched or pushed to.
    fn fetched_from_url(&self, branch: &BranchName) -> Option<String> {
        let (remote, followed) = self.remote_upstream(branch).filter(|(it, _)| it.is_url())?;
        Some(self.find_ref(&self.mirror_of(&remote, &followed)).ok()??.name)
    }

    /// How `commit` differs from `upstream`, unless there is none or it is gone.
    pub fn divergence_from(
        &self,
        commit: ObjectId,
        upstream: Option<&Upstream>,
    ) -> Result<Option<Divergence>> {
        let tracked =
            upstream.map(|upstream| self.find_ref(&upstream.tracking_ref)).transpose()?.flatten();
        tracked.map(|tracked| self.divergence(commit, tracked.target)).transpose()
    }

    /// Where `remote`'s configured refspecs put its `remote_ref`.
    pub fn tracking_ref(&self, remote: &str, remote_ref: &str) -> Option<String> {
        self.config.all(&format!("remote.{remote}.fetch")).find_map(|refspec| {
            let (source, destination) = refspec.trim_start_matches('+').split_once(':')?;
            map_ref(remote_ref, source, destination)
        })
    }

    /// The names of the configured remotes, sorted.
    pub fn remotes(&self) -> BTreeSet<&str> {
        self.config.keys_under("remote.").filter_map(|key| key.strip_suffix(".url")).collect()
    }

    /// `origin`, or the only remote whatever it is called.
    pub fn default_remote(&self) -> Option<&str> {
        let remotes = self.remotes();
        remotes.get("origin").or_else(|| remotes.first().filter(|_| remotes.len() == 1)).copied()
    }
}

/// Where the refspec from `source` to `destination` puts the ref `name`, if it matches.
pub(super) fn map_ref(name: &str, source: &str, destination: &str) -> Option<String> {
    match source.split_once('*') {
        Some((prefix, suffix)) => {
            let matched = name.strip_prefix(prefix)?.strip_suffix(suffix)?;
            Some(destination.replacen('*', matched, 1))
        }
        None => (source == name).then(|| destination.to_owned()),
    }
}
