//! Asks a remote which branch is its default and where some others are, and fetches what has moved.

use std::collections::{BTreeMap, BTreeSet};

use super::fetch::refspec;
use crate::repo::{Direction, records};
use crate::{BranchName, ObjectId, RemoteName, Repo, Result, Transaction};

/// What a remote says of its branches.
#[derive(Debug, Default)]
pub(crate) struct Listing {
    /// The branch that its `HEAD` is on.
    pub default: Option<BranchName>,
    /// The commits of that branch and of those that were asked for, as far as it has them.
    pub tips: BTreeMap<BranchName, ObjectId>,
}

impl Transaction<'_> {
    /// Brings the tracking refs of `branches` up to date in one fetch, and returns those that the
    /// remote doesn't have. If the trunk is this remote's, it also learns which branch that is.
    pub fn refresh(
        &mut self,
        remote: &RemoteName,
        branches: &BTreeSet<BranchName>,
    ) -> Result<BTreeSet<BranchName>> {
        let mut listing = self.list_remote(remote, branches)?;
        let news = self.news_of_trunk(remote, &listing)?;
        let gone = branches.iter().filter(|it| !listing.tips.contains_key(it)).cloned().collect();
        listing.tips.retain(|it, _| branches.contains(it) || news.as_ref() == Some(it));

        let repo = self.repo();
        let (mut mirrors, mut refspecs) = (Vec::new(), Vec::new());
        for (branch, tip) in &listing.tips {
            if repo.find_ref(&repo.mirror_of(remote, branch))?.is_none_or(|it| it.target != *tip) {
                let mirror = repo.require_plain_mirror(remote, branch)?;
                refspecs.push(refspec(branch, &mirror));
                mirrors.push(mirror);
            }
        }
        if !refspecs.is_empty() {
            let watched = |repo: &Repo| {
                mirrors.iter().filter_map(|it| repo.find_ref(it).transpose()).collect()
            };
            self.fetch(remote, &["--no-prune"], &refspecs, watched)?;
        }
        if let Some(default) = news {
            self.adopt_default_branch(remote, &default)?;
        }
        Ok(gone)
    }

    /// Deletes the tracking ref of a `branch` that `remote` no longer has, if the trunk contains it.
    pub fn prune_if_merged(&mut self, remote: &RemoteName, branch: &BranchName) -> Result<()> {
        let repo = self.repo();
        let trunk = repo.lineage()?.trunk().filter(|it| it.branch != *branch).cloned();
        if let Some(found) = repo.find_ref(&repo.mirror_of(remote, branch))?
            && let Some(published) = trunk.and_then(|trunk| trunk.tracking)
            && found.alias_of.is_none()
            && repo.is_ancestor(found.target, published.tip)?
        {
            self.set_refs(&[(&found.name, Some(found.target), None)])?;
            self.note_updates(&[(found.name, found.target)].into(), &BTreeMap::new())?;
        }
        Ok(())
    }

    pub(crate) fn list_remote(
        &self,
        remote: &RemoteName,
        branches: &BTreeSet<BranchName>,
    ) -> Result<Listing> {
        let ask = self.repo().git(["ls-remote", "--symref", "--", remote.as_str(), "HEAD"]);
        let ask = ask.args(branches.iter().map(BranchName::full_ref));
        let listed = self.talk_to(remote, Direction::Fetch, ask)?.success()?.stdout;
        let branch = |name: &str| name.strip_prefix("refs/heads/")?.parse::<BranchName>().ok();
        let mut listing = Listing::default();
        for line in records(&listed, b'\n').map(String::from_utf8_lossy) {
            let Some((value, name)) = line.split_once('\t') else { continue };
            // An alias is listed twice: first with its target, and then with its commit.
            match (value.strip_prefix("ref: "), name) {
                (Some(target), "HEAD") => listing.default = branch(target),
                (None, "HEAD") => {
                    listing.tips.extend(listing.default.clone().zip(value.parse().ok()))
                }
                (None, _) => listing.tips.extend(branch(name).zip(value.parse().ok())),
                _ => {}
            }
        }
        Ok(listing)
    }

    /// The remote's default branch, if we took another for the trunk or only guessed.
    fn news_of_trunk(&self, remote: &RemoteName, listing: &Listing) -> Result<Option<BranchName>> {
        let repo = self.repo();
        let Some(default) = listing.default.clone().filter(|it| listing.tips.contains_key(it))
        else {
            return Ok(None);
        };
        let is_news = match repo.lineage()?.trunk() {
            _ if repo.configured_trunk().is_some() => false,
            None => repo.default_remote() == Some(remote.as_str()),
            Some(trunk) if trunk.remote.as_ref() != Some(remote) => false,
            Some(trunk) if trunk.is_guess => true,
            Some(trunk) => trunk.branch != default && !keeps_its_head(repo, remote),
        };
        Ok(is_news.then_some(default))
    }

    fn adopt_default_branch(&mut self, remote: &RemoteName, default: &BranchName) -> Result<()> {
        let repo = self.repo();
        let former = repo.lineage()?.trunk().map(|trunk| trunk.branch.clone());
        let (head, mirror) =
            (format!("{}HEAD", remote.tracking_folder()), repo.mirror_of(remote, default));
        self.run(repo.git(["symbolic-ref", &head, &mirror]))?;
        let Some(former) = former.filter(|former| former != default) else { return Ok(()) };
        self.warn(format_args!("the default branch of {remote} is {default}, and not {former}"));
        if !self.list_remote(remote, &[former.clone()].into())?.tips.contains_key(&former) {
            self.prune_if_merged(remote, &former)?;
        }
        Ok(())
    }
}

/// Whether what we know of the remote's default branch outweighs what its `HEAD` says now.
fn keeps_its_head(repo: &Repo, remote: &RemoteName) -> bool {
    let follows = repo.config().get(&format!("remote.{remote}.followRemoteHEAD"));
    // The `HEAD` of a checkout is only what its owner is working on.
    let is_checkout = |url: &String| {
        let path = repo.location().join(url.trim_start_matches("file://"));
        path.ends_with(".git") || path.join(".git").exists()
    };
    follows.is_some_and(|setting| setting == "never" || setting.starts_with("warn"))
        || repo.remote_urls(remote.as_str(), Direction::Fetch).iter().any(is_checkout)
}
