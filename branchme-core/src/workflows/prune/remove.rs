//! One removal of a prune, judged again under its locks.

use branchme_git::{Lock, Plan, Transaction};
use branchme_worktree::{Removal, RemoveWorktree};

use super::verdict::Judge;
use super::{Candidate, PlanId, Reason, Verdict};
use crate::fleet::survey;
use crate::journal::Entry;
use crate::ops::{Kept, RetireBranch};
use crate::repo::Head;
use crate::{AbsolutePath, Code, Effect, Error, Operation, Repo, Result};

pub(super) struct PruneOne<'a> {
    pub candidate: &'a Candidate,
    pub plan: &'a PlanId,
}

impl Candidate {
    /// What the killed prune of `entry` was removing. It has no commit, as that may be gone.
    pub(super) fn begun_by(entry: &Entry) -> Self {
        let (mut path, mut head) = (None, Head::default());
        for lock in &entry.locks {
            match lock {
                Lock::Worktree(root) => path = Some(root.clone()),
                Lock::Branch(name) => head.branch = name.parse().ok(),
                _ => {}
            }
        }
        let (verdict, explanation) = (Verdict::Keep(Reason::Unsafe), entry.summary.clone());
        Self { path, head, verdict, explanation, ignored: Vec::new() }
    }

    /// Ignored files go too, and are kept for undo.
    pub(super) fn removal(&self) -> Result<Option<RemoveWorktree>> {
        let path = self.path.as_ref().map(AbsolutePath::new).transpose()?;
        Ok(path.map(|path| RemoveWorktree::new(path).delete_ignored(true)))
    }
}

impl PruneOne<'_> {
    fn judge_again(&self, repo: &Repo) -> Result<Option<Candidate>> {
        let judge = Judge::new(repo, self.plan.min_age())?;
        let Candidate { path, head, .. } = self.candidate;
        let Some(path) = path else { return judge.branch(head.clone()) };
        let now = survey(&judge.lineage, vec![repo.worktree_at(path)?])?;
        let mut now = now.first().map(|standing| judge.worktree(standing));
        now.iter_mut().try_for_each(|now| judge.examine(repo, now))?;
        Ok(now.filter(|now| now.head == *head))
    }
}

impl Operation for PruneOne<'_> {
    const NAME: &'static str = super::TOOL;
    const EFFECTS: &'static [Effect] = &[Effect::Change, Effect::Destroy];
    type Work = Removal;
    type Outcome = Option<Kept>;

    fn locks(&self, _: &Repo) -> Result<Vec<Lock>> {
        let Candidate { path, head, .. } = self.candidate;
        Ok(head.branch.iter().map(Lock::branch).chain(path.clone().map(Lock::Worktree)).collect())
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Removal>> {
        let changed = |why| Error::new(Code::ConcurrentChange, why);
        let now =
            self.judge_again(repo)?.ok_or_else(|| changed("it has changed since the plan"))?;
        let Verdict::Remove(merged) = &now.verdict else { return Err(changed(&now.explanation)) };
        if !self.plan.lists_as_it_is(&now) {
            return Err(changed("its commit or its ignored files have changed since the plan"));
        }
        let Head { branch, commit, .. } = now.head.clone();
        let retirement = branch
            .zip(commit)
            .map(|(branch, head)| RetireBranch::new(branch, head, merged.target.clone()));
        Removal::plan(repo, now.removal()?, || Ok(retirement))
    }

    fn apply(&self, tx: &mut Transaction<'_>, removal: &mut Removal) -> Result<()> {
        removal.apply(tx)
    }

    fn verify(&self, _: &Repo, removal: &Removal) -> Result<Option<Kept>> {
        Ok(removal.finished()?.worktree.and_then(|removed| removed.kept))
    }
}
