use crate::journal::Change;
use crate::repo::{Head, IndexFlag, Paused, Upstream};
use crate::{
    Base, BranchName, Code, Effect, Error, Lock, ObjectId, Operation, Plan, Repo, Result,
    Transaction, verify_that,
};

/// Replays the commits of the checkout's branch on a base. Nothing is fetched, no other branch
/// moves, and a conflict is aborted.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RebaseBranch {
    /// The base; `None` for the branch's upstream as last fetched.
    pub base: Option<Base>,
}

/// A branch that sits on its base.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rebased {
    /// The branch.
    pub branch: BranchName,
    /// What it follows.
    pub upstream: Option<Upstream>,
    /// The base's commit.
    pub base: ObjectId,
    /// Its commit before.
    pub before: ObjectId,
    /// Its commit now.
    pub after: ObjectId,
    /// What Git said, once it has succeeded. It is untrusted text.
    pub output: Option<String>,
}

impl RebaseBranch {
    /// Rebases onto `base`, or onto the upstream.
    pub fn onto(base: impl Into<Option<Base>>) -> Self {
        Self { base: base.into() }
    }

    fn resolve_base(&self, repo: &Repo, branch: &BranchName) -> Result<ObjectId> {
        if let Some(base) = &self.base {
            return repo.resolve_base(base);
        }
        let tracked = repo
            .upstream(branch)
            .map(|upstream| repo.find_ref(&upstream.tracking_ref))
            .transpose()?
            .flatten();
        tracked.map(|found| found.target).ok_or_else(|| {
            Error::new(
                Code::NoUpstream,
                format_args!("branch {branch} has no upstream, or it is gone"),
            )
            .with_hint("Pass baseRef, such as origin/main.")
            .with_fact("branch", branch)
        })
    }
}

impl Operation for RebaseBranch {
    const NAME: &'static str = "rebase_branch";
    type Work = Rebased;
    type Outcome = Rebased;

    fn effects(&self) -> Vec<Effect> {
        vec![Effect::Change, Effect::Destroy]
    }

    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>> {
        Ok(vec![Lock::worktree(repo)?])
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Rebased>> {
        repo.require_idle()?;
        let position = repo.head()?;
        let (branch, head) = (position.require_branch()?.clone(), position.require_commit()?);
        let base = self.resolve_base(repo, &branch)?;
        let status = repo.exact_status()?;
        let untracked =
            status.entries.iter().filter(|entry| entry.is_untracked() && self.base.is_some());
        repo.require_none_changed(
            status.tracked_changes().chain(untracked).map(|entry| &entry.path),
        )?;
        // An abort is a hard reset, which spares skip-worktree files but not these.
        let index = repo.index()?;
        repo.require_no_hidden_edits(
            index.iter().filter(|(_, entries)| entries[0].flag == Some(IndexFlag::AssumeUnchanged)),
        )?;

        // On its way the checkout passes through the base and through each replayed commit.
        let mut incoming = repo.tree_changes(Some(head), Some(base))?;
        incoming.extend(repo.changes_by_commit(base, head)?);
        incoming.extend(
            repo.forecast_merge(head, base).map(|forecast| forecast.changes).unwrap_or_default(),
        );
        repo.require_clear_way(&incoming)?;

        let changes = [
            Change::advance_ref(branch.full_ref(), Some(head)),
            Change::head(repo, None)?.pausing(Paused::Rebase),
            Change::checkout(repo, incoming.into_iter().map(|change| change.path))?,
        ];
        let work = Rebased {
            upstream: repo.upstream(&branch),
            branch: branch.clone(),
            base,
            before: head,
            after: head,
            output: None,
        };
        Ok(Plan::new(format_args!("rebase {branch} onto {}", base.short()), work)
            .touching(changes)
            .moving([branch])
            .pinning([head]))
    }

    fn apply(&self, tx: &mut Transaction<'_>, work: &mut Rebased) -> Result<()> {
        let repo = tx.repo();
        let rebase = repo
            .git([
                "rebase",
                "--merge",
                "--strategy=ort",
                "--no-stat",
                "--no-fork-point",
                "--no-rebase-merges",
            ])
            .args([
                "--no-autostash",
                "--no-autosquash",
                "--no-update-refs",
                "--no-rerere-autoupdate",
            ])
            .config("rerere.enabled=false")
            .arg(work.base.to_string());
        let failure = match tx.run(tx.signed("rebase", rebase)) {
            Ok(output) => {
                work.output = Some(output.said());
                return Ok(());
            }
            Err(failure) => failure,
        };
        if !repo.is_rebasing(work.before, Some(work.base)) {
            // It may have ended in a hook that runs when all is done.
            work.output = (repo.find_branch(&work.branch)? != Some(work.before)).then(String::new);
            return Err(failure);
        }
        let conflicts = repo.status()?.conflicts();
        tx.tidy(repo.git(["rebase", "--abort"]))?.success()?;
        if conflicts.is_empty() {
            return Err(failure);
        }
        Err(Error::about_paths(Code::Conflict, "the rebase was aborted at conflicts", conflicts)
            .with_hint("Merge instead: update_from_base or integrate_branch with keepConflicts: true lets you resolve them.")
            .with_fact("branch", &work.branch))
    }

    fn verify(&self, repo: &Repo, work: &Rebased) -> Result<Rebased> {
        let (branch, after) = (&work.branch, repo.require_branch(&work.branch)?);
        verify_that(work.output.is_some() && repo.paused()?.is_empty(), "the rebase is over")?;
        verify_that(
            repo.head()? == Head::on(branch, after),
            format_args!("the checkout is on {branch}"),
        )?;
        verify_that(
            repo.is_ancestor(work.base, after)?,
            format_args!("{branch} contains its base"),
        )?;
        Ok(Rebased { after, ..work.clone() })
    }
}
