//! Where a push sends a branch.

use super::Repo;
use crate::{BranchName, RemoteName, Result};

/// The key in a branch's section that repeats its upstream, if the user chose that through us.
pub(crate) const CHOSEN_UPSTREAM: &str = "branchmeupstream";

impl Repo {
    /// The remote, and the branch on it, that [`PushBranch`](crate::ops::PushBranch) sends
    /// `branch` to.
    ///
    /// That is its own name, unless the user has asked for another. Git makes an upstream of
    /// whatever a branch was started from, so an upstream alone asks for nothing.
    pub fn push_destination(&self, branch: &BranchName) -> Result<(RemoteName, BranchName)> {
        let remote = self.push_remote(branch)?;
        // Only a pull request's checkout follows a URL, and its name may differ from the fork's.
        if let Some(upstream) =
            self.remote_upstream(branch).filter(|(it, _)| it.is_url() && *it == remote)
        {
            return Ok(upstream);
        }
        let asked =
            self.by_push_refspec(&remote, branch).or_else(|| self.chosen_upstream(&remote, branch));
        let Some(other) = asked.filter(|other| other != branch) else {
            return Ok((remote, branch.clone()));
        };
        let names = [other.to_string(), format!("{remote}/{other}")];
        let is_its_base =
            self.base_record(branch).is_some_and(|record| names.contains(&record.base.to_string()));
        let is_shared = is_its_base
            || self.remote_default_branch(&remote)?.as_ref() == Some(&other)
            || self.lineage()?.long_lived(&other)?.is_some();
        Ok((remote, if is_shared { branch.clone() } else { other }))
    }

    fn by_push_refspec(&self, remote: &RemoteName, branch: &BranchName) -> Option<BranchName> {
        let full = |name: &str| match name {
            "HEAD" => branch.full_ref(),
            _ if name.starts_with("refs/") => name.to_owned(),
            _ => format!("refs/heads/{name}"),
        };
        self.config.all(&format!("remote.{remote}.push")).find_map(|refspec| {
            let (source, destination) = refspec.trim_start_matches('+').split_once(':')?;
            let mapped =
                super::upstream::map_ref(&branch.full_ref(), &full(source), &full(destination))?;
            mapped.strip_prefix("refs/heads/")?.parse().ok()
        })
    }

    fn chosen_upstream(&self, remote: &RemoteName, branch: &BranchName) -> Option<BranchName> {
        let (followed, upstream) = self.remote_upstream(branch)?;
        let marked = self.config.get(&format!("branch.{branch}.{CHOSEN_UPSTREAM}"));
        let is_chosen = marked == Some(&format!("{followed}/{upstream}"))
            || matches!(self.config.get("push.default"), Some("upstream" | "tracking"));
        (followed == *remote && is_chosen).then_some(upstream)
    }

    /// The number of the pull request that `branch` is a checkout of, by its [ref](Self::review_ref_of).
    pub fn pull_request_of(&self, branch: &BranchName) -> Option<u64> {
        let name = self.review_ref_of(branch).ok()??;
        name.trim_start_matches("refs/").strip_prefix("pull/")?.split('/').next()?.parse().ok()
    }

    /// The ref such as `refs/pull/7/head` that `branch` is a checkout of.
    pub fn review_ref_of(&self, branch: &BranchName) -> Result<Option<String>> {
        let is_for_review = |name: &&str| {
            let name = name.trim_start_matches("refs/");
            (name.starts_with("pull/") || name.starts_with("merge-requests/"))
                && (name.ends_with("/head") || name.ends_with("/merge"))
        };
        if let Some(followed) = self.config.all(&format!("branch.{branch}.merge")).next() {
            let followed = Some(followed).filter(|it| !it.starts_with("refs/heads/"));
            return Ok(followed.filter(is_for_review).map(str::to_owned));
        }
        // `git fetch origin pull/7/head:review` leaves only its own words in the log.
        let log = self.reflog(&branch.full_ref())?;
        let fetch = log.creation().filter(|creation| creation.message.starts_with("fetch"));
        let words = fetch.iter().flat_map(|fetch| fetch.message.split([' ', ':', '+']));
        Ok(words.into_iter().find(is_for_review).map(str::to_owned))
    }
}
