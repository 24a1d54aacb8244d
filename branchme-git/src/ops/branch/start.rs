//! What every operation that creates a branch does first, and records for it.

use crate::journal::Change;
use crate::ops::with_upstream;
use crate::repo::{BaseBranch, BranchCopy, Head, Lineage};
use crate::{
    Base, BranchName, Code, Error, NextStep, ObjectId, Plan, RemoteName, Repo, Result, Transaction,
};

type Values = Vec<(String, String)>;

/// Where a new branch starts, and the configuration that it gets.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BranchStart {
    /// Its first commit.
    pub commit: ObjectId,
    /// What names that commit: a branch, or else what the caller gave.
    pub from: Base,
    /// The base that is recorded for it.
    pub base: Option<BranchName>,
    section: String,
    /// The section before and after.
    values: [Values; 2],
    warning: Option<String>,
}

impl BranchStart {
    /// Starts `branch` at `from`, following `upstream`. It refuses to hide a remote's branch of
    /// that name, unless the caller has named another start and that branch is not long-lived.
    pub fn new(
        repo: &Repo,
        branch: &BranchName,
        from: &Base,
        upstream: Option<(&RemoteName, &BranchName)>,
    ) -> Result<Self> {
        require_no_tracking_name(repo, branch)?;
        let (commit, lineage) = (repo.resolve_base(from)?, repo.lineage()?);
        let section = format!("branch.{branch}");
        let before = repo.own_config()?.section(&section);
        let after = match upstream {
            Some(_) => with_upstream(repo, branch, upstream)?.1,
            None => before.clone(),
        };
        let current = (*from == Base::Head).then(|| repo.head()).transpose()?;
        let named = current.and_then(|head| head.branch).map_or_else(|| from.clone(), Base::Branch);
        let mut start = Self {
            commit,
            from: named,
            base: None,
            section,
            values: [before, after],
            warning: None,
        };

        let mut namesakes = Vec::new();
        for remote in repo.remotes_with(branch)? {
            let found = repo.find_ref(&repo.mirror_of(&remote, branch))?;
            if found.is_some_and(|found| found.target == commit) {
                // It is that branch, and not new work.
                return Ok(start);
            }
            namesakes.push(remote);
        }
        start.warning = shadow(&lineage, branch, &namesakes, *from == Base::Head)?;
        if lineage.long_lived_by_name(branch).is_none()
            && let Some(base) = start.find_base(&lineage)?.filter(|base| !base.is_called(branch))
        {
            let record = lineage.record(&base, repo.merge_base(commit, base.tip)?)?;
            start.values[1] = record.put_in(std::mem::take(&mut start.values[1]));
            start.base = Some(record.base);
        }
        Ok(start)
    }

    /// Refuses as [`Self::new`] would, for a branch that another program makes at `HEAD`.
    pub fn require_no_namesake(repo: &Repo, branch: &BranchName) -> Result<()> {
        Self::new(repo, branch, &Base::Head, None).map(drop)
    }

    fn find_base(&self, lineage: &Lineage<'_>) -> Result<Option<BaseBranch>> {
        let name = match (lineage.repo().branch_named_by(&self.from)?, &self.from) {
            (Some(found), _) => Some(BranchCopy::of(&found).name),
            // It may be a branch that only a remote has.
            (None, Base::Branch(name)) => Some(name.clone()),
            _ => None,
        };
        match name.map(|name| lineage.find(&name)).transpose()?.flatten() {
            Some(base) => Ok(Some(base)),
            None => {
                Ok(lineage.base_of(&Head::detached(self.commit))?.filter(|base| !base.is_guess))
            }
        }
    }

    /// Adds its change and its warning to the `plan` of the operation that creates the branch.
    pub fn declare<W>(&self, repo: &Repo, plan: Plan<W>) -> Result<Plan<W>> {
        let [before, after] = &self.values;
        let change =
            (before != after).then(|| Change::config(repo, self.section.clone(), after.clone()));
        Ok(plan.touching(change.transpose()?).warning(self.warning.clone()))
    }

    /// Writes the configuration. Do that before the branch is complete, so that a crash leaves
    /// no branch without it.
    pub fn configure(&self, tx: &Transaction<'_>) -> Result<()> {
        let [before, after] = &self.values;
        if before == after { Ok(()) } else { tx.set_config(&self.section, after) }
    }

    /// Takes the configuration back, since the branch could not be made.
    pub fn abandon(&self, tx: &Transaction<'_>) -> Result<()> {
        let [before, after] = &self.values;
        if before == after { Ok(()) } else { tx.set_config(&self.section, before) }
    }
}

/// Refuses or warns of a new `branch` that differs from those of its name on `remotes`.
fn shadow(
    lineage: &Lineage<'_>,
    branch: &BranchName,
    remotes: &[RemoteName],
    is_start_implied: bool,
) -> Result<Option<String>> {
    let repo = lineage.repo();
    let trunks = lineage.trunk().and_then(|trunk| trunk.remote.as_ref());
    let is_ours = |remote: &&RemoteName| {
        Some(*remote) == trunks || Some(remote.as_str()) == repo.default_remote()
    };
    for remote in remotes.iter().filter(is_ours) {
        // What we pushed ourselves is most likely left over from an earlier task of this name.
        let is_anothers = !repo.reflog(&repo.mirror_of(remote, branch))?.shows_a_push();
        if lineage.long_lived_by_name(branch).is_some() || is_start_implied && is_anothers {
            return Err(exists_on(remote, branch));
        }
    }
    Ok(remotes.first().map(|remote| {
        format!(
            "{remote}/{branch} is another branch of this name, which the new one does not follow"
        )
    }))
}

/// A local `origin/fix` would hide the remote-tracking branch of that name from every command.
fn require_no_tracking_name(repo: &Repo, name: &BranchName) -> Result<()> {
    match repo.split_remote(name) {
        Some((remote, branch)) if repo.find_ref(&repo.mirror_of(&remote, &branch))?.is_some() => {
            Err(exists_on(&remote, &branch))
        }
        _ => Ok(()),
    }
}

fn exists_on(remote: &RemoteName, branch: &BranchName) -> Error {
    Error::new(Code::BranchExists, format_args!("{remote} has a branch {branch} already"))
        .with_next_step(NextStep::Follow { remote: remote.clone(), branch: branch.clone() })
        .with_fact("branch", branch)
        .with_fact("remote", remote)
}
