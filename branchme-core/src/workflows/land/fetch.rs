use std::collections::BTreeSet;

use branchme_git::Transaction;

use super::LandBranch;
use crate::repo::BaseBranch;
use crate::{BranchName, Code, Error, RemoteName, Repo, Result};

/// What the remote has, just fetched.
pub(super) struct Arrival {
    #[cfg_attr(
        not(feature = "github"),
        expect(dead_code, reason = "only a pull request is looked up there")
    )]
    pub remote: RemoteName,
    /// The target, as the remote alone has it.
    pub target: BaseBranch,
    /// Whether a remote still has the source.
    pub has_source: bool,
}

impl LandBranch {
    pub(super) fn find_remote(&self, repo: &Repo) -> Result<RemoteName> {
        let usual = self.remote.is_none().then(|| repo.lineage()?.usual_remote(&self.target));
        repo.require_remote(self.remote.as_ref().or(usual.transpose()?.flatten().as_ref()))
    }

    /// Fetches the target, and the source too, since someone may have added to it before the merge.
    pub(super) fn fetch(&self, tx: &mut Transaction<'_>, remote: RemoteName) -> Result<Arrival> {
        let mut copies = Vec::new();
        for (at, name) in tx.repo().lineage()?.own_copies(&self.source)? {
            copies
                .extend(tx.repo().find_ref(&tx.repo().mirror_of(&at, &name))?.map(|_| (at, name)));
        }
        let (here, elsewhere): (Vec<_>, Vec<_>) =
            copies.into_iter().partition(|(at, _)| *at == remote);
        let mut wanted = BTreeSet::from_iter(here.iter().map(|(_, name)| name.clone()));
        wanted.insert(self.name_on(tx.repo(), &remote)?);
        let gone = tx.refresh(&remote, &wanted)?;
        let mut has_source = here.iter().any(|(_, name)| !gone.contains(name));
        for (fork, name) in elsewhere {
            // A fork that can't be reached may be gone itself, and the proof doesn't need it.
            has_source |= !tx.refresh(&fork, &[name].into()).is_ok_and(|gone| !gone.is_empty());
        }

        // The remote may have said that its default branch has another name now.
        let name = self.name_on(tx.repo(), &remote)?;
        let target = tx.repo().lineage()?.find_on(Some(&remote), &name)?;
        match target.and_then(|target| target.on_its_remote()).filter(|_| !gone.contains(&name)) {
            Some(target) => Ok(Arrival { remote, target, has_source }),
            None => Err(Error::new(
                Code::RemoteBranchNotFound,
                format_args!("{remote} has no branch {name}"),
            )
            .with_fact("remote", remote)
            .with_fact("branch", name)),
        }
    }

    fn name_on(&self, repo: &Repo, remote: &RemoteName) -> Result<BranchName> {
        let found = repo.lineage()?.find_on(Some(remote), &self.target)?;
        Ok(found.map_or_else(|| self.target.clone(), |found| found.branch))
    }
}
