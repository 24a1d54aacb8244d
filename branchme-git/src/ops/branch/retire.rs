use super::BranchKind;
use crate::journal::Change;
use crate::repo::MergeProof;
use crate::{
    BranchName, Code, Effect, Error, Lock, ObjectId, Operation, Plan, Repo, Result, Transaction,
    verify_that,
};

/// Deletes a merged local branch and its configuration. Remotes are not touched.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RetireBranch {
    /// The branch to delete.
    pub branch: BranchName,
    /// The commit that it must still be at.
    pub expected_head: ObjectId,
    /// The branch that must have its work.
    pub target: BranchName,
    /// Whether the target is a local branch, or one such as `origin/main`.
    pub target_kind: BranchKind,
    /// Whether to delete it even if the target lacks its work. This waives nothing else.
    pub force: bool,
}

/// A branch that was deleted.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Retired {
    /// Why it counted as merged; `None` if it was forced.
    pub proof: Option<MergeProof>,
    /// The target's commit when the proof was made.
    pub target_before: ObjectId,
    /// The target's commit now. Another agent may have merged meanwhile.
    pub target_after: ObjectId,
}

impl RetireBranch {
    /// Deletes `branch` if it is at `expected_head` and `target` has its work.
    pub fn new(branch: BranchName, expected_head: ObjectId, target: BranchName) -> Self {
        Self { branch, expected_head, target, target_kind: BranchKind::Local, force: false }
    }

    /// Sets [`Self::force`].
    #[must_use]
    pub fn force(self, force: bool) -> Self {
        Self { force, ..self }
    }

    /// Whether `refusal` means that the branch stays for a good reason, not that something went wrong.
    pub fn is_kept(refusal: &Error) -> bool {
        use Code::{BranchNotFound, DefaultBranch, NotMerged, ProtectedBranch};
        refusal.state() == crate::State::Unchanged
            && matches!(
                refusal.code(),
                NotMerged | DefaultBranch | ProtectedBranch | BranchNotFound
            )
    }

    fn target_head(&self, repo: &Repo) -> Result<ObjectId> {
        let target = &self.target;
        if self.target_kind == BranchKind::Local {
            return repo.require_branch(target);
        }
        let found = repo.find_ref(&format!("refs/remotes/{target}"))?;
        found.map(|found| found.target).ok_or_else(|| {
            Error::new(Code::BranchNotFound, format_args!("there is no tracking branch {target}"))
        })
    }

    fn section(&self) -> String {
        format!("branch.{}", self.branch)
    }
}

impl Operation for RetireBranch {
    const NAME: &'static str = "retire_branch";
    const EFFECTS: &'static [Effect] = &[Effect::Change, Effect::Destroy];
    type Work = Retired;
    type Outcome = Retired;

    fn locks(&self, _: &Repo) -> Result<Vec<Lock>> {
        Ok(vec![Lock::branch(&self.branch)])
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Retired>> {
        let Self { branch, expected_head, target, force, .. } = self;
        let refuse = |code, why: String| {
            Error::new(code, why).with_fact("branch", branch).with_fact("target", target)
        };
        if branch == target {
            return Err(Error::invalid(format_args!("branch {branch} can't be its own target")));
        }
        let (head, target_head) = (repo.require_branch(branch)?, self.target_head(repo)?);
        if repo.default_branch()?.as_ref() == Some(branch) {
            return Err(refuse(Code::DefaultBranch, format!("{branch} is the default branch")));
        }
        if head != *expected_head {
            let why = format!("branch {branch} is at {head}, not at {expected_head}");
            return Err(refuse(Code::StaleExpectation, why).with_fact("head", head));
        }
        repo.require_unoccupied(branch)?;
        let proof = repo.merge_proof(head, target_head)?;
        if proof.is_none() && !force {
            return Err(refuse(
                Code::NotMerged,
                format!("branch {branch} has work that {target} lacks"),
            ));
        }

        let standing = if proof.is_some() { "merged into" } else { "not merged into" };
        let work = Retired { proof, target_before: target_head, target_after: target_head };
        Ok(Plan::new(
            format_args!("delete branch {branch} at {}, {standing} {target}", head.short()),
            work,
        )
        .touching([
            Change::set_ref(branch.full_ref(), Some(head), None),
            Change::config(repo, self.section(), Vec::new())?,
        ])
        .moving([branch.clone()])
        .pinning([head]))
    }

    fn apply(&self, tx: &mut Transaction<'_>, _: &mut Retired) -> Result<()> {
        let (name, head) = (self.branch.full_ref(), Some(self.expected_head));
        tx.set_refs(&[(&name, head, None)])?;
        // Plain Git, which knows no lock of ours, may have checked it out since the plan.
        if let Err(occupied) = tx.repo().require_unoccupied(&self.branch) {
            return tx.set_refs(&[(&name, None, head)]).and(Err(occupied));
        }
        tx.set_config(&self.section(), &[])
    }

    fn verify(&self, repo: &Repo, work: &Retired) -> Result<Retired> {
        let branch = &self.branch;
        verify_that(repo.find_branch(branch)?.is_none(), format_args!("branch {branch} is gone"))?;
        verify_that(
            repo.own_config()?.section(&self.section()).is_empty(),
            "its configuration is gone",
        )?;
        let target_after = self.target_head(repo)?;
        let has_kept_its_commits = repo.is_ancestor(work.target_before, target_after)?;
        verify_that(
            has_kept_its_commits,
            format_args!("{} still has the commits that it had", self.target),
        )?;
        Ok(Retired { target_after, ..work.clone() })
    }
}
