use crate::journal::Change;
use crate::repo::{BaseBranch, BaseRecord, BranchCopy, Head, Lineage, LongLived, MergeProof};
use crate::{
    BranchName, Code, Effect, Error, Lock, ObjectId, Operation, Plan, Repo, Result, Transaction,
    verify_that,
};

/// Deletes a merged local branch and its configuration, and hands the branches that were stacked
/// on it to the target. Remotes are not touched.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RetireBranch {
    /// The branch to delete.
    pub branch: BranchName,
    /// The commit that it must still be at.
    pub expected_head: ObjectId,
    /// The branch that must have its work, here or as last fetched from its remote.
    pub target: BranchName,
    /// Whether to delete it even if the target lacks its work, or it is long-lived. The default
    /// branch and a protected one still stay.
    pub force: bool,
    is_landed: bool,
}

/// A branch that was deleted.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Retired {
    /// Why it counted as merged; `None` if it was forced.
    pub proof: Option<MergeProof>,
    /// The copy of the target that has its work, or else the newest one.
    pub target: BranchCopy,
    /// The target's commit when the proof was made.
    pub target_before: ObjectId,
    /// The target's commit now. Another agent may have merged meanwhile.
    pub target_after: ObjectId,
    /// The branches that were stacked on it, each with its new base.
    pub children: Vec<(BranchName, BaseRecord)>,
}

impl RetireBranch {
    /// Deletes `branch` if it is at `expected_head` and `target` has its work.
    pub fn new(branch: BranchName, expected_head: ObjectId, target: BranchName) -> Self {
        Self { branch, expected_head, target, force: false, is_landed: false }
    }

    /// Deletes `branch` as it is now, if it is [merged](Lineage::merged) or by `force`.
    pub fn of(repo: &Repo, branch: &BranchName, force: bool) -> Result<Self> {
        let (lineage, commit) = (repo.lineage()?, repo.require_branch(branch)?);
        if lineage.is_trunk(branch) {
            return Err(LongLived::Trunk.refusal(branch));
        }
        let head = Head::on(branch, commit);
        let (bases, merged) = (lineage.bases(&head)?, lineage.merged(&head)?);
        let has_it = |base: &&BaseBranch| {
            merged.iter().all(|merged| base.newest().iter().any(|copy| copy.name == merged.target))
        };
        let target = bases.iter().find(has_it).map_or_else(|| lineage.require_trunk(), Ok)?;
        if let Some(warning) = target.warning().filter(|_| target.is_guess && !force) {
            return Err(Error::new(Code::UnknownTrunk, warning).with_fact("branch", branch));
        }
        let name = target.local.as_ref().map_or(&target.name, |local| &local.name);
        Ok(Self::new(branch.clone(), commit, name.clone()).force(force))
    }

    /// Sets [`Self::force`].
    #[must_use]
    pub fn force(self, force: bool) -> Self {
        Self { force, ..self }
    }

    /// For a caller who has its own proof that the branch is merged and finished with.
    #[must_use]
    pub fn landed(self) -> Self {
        Self { force: true, is_landed: true, ..self }
    }

    /// Whether `refusal` means that the branch stays for a good reason, not that something went wrong.
    pub fn is_kept(refusal: &Error) -> bool {
        refusal.state() == crate::State::Unchanged
            && matches!(
                refusal.code(),
                Code::BranchNotFound
                    | Code::DefaultBranch
                    | Code::NotMerged
                    | Code::ProtectedBranch
                    | Code::SharedBranch
                    | Code::UnknownTrunk
            )
    }

    /// Refuses as the operation would if no worktree had the branch, and otherwise gives the proof.
    pub fn judge(&self, repo: &Repo) -> Result<Option<MergeProof>> {
        Ok(self.assess(&repo.lineage()?)?.0.proof)
    }

    fn find_target(&self, lineage: &Lineage<'_>) -> Result<BaseBranch> {
        let (repo, name) = (lineage.repo(), &self.target);
        let target = lineage.require(name)?;
        if repo.find_branch(name)?.is_some() {
            return repo.require_branch(name).map(|_| target);
        }
        Ok(target.on_its_remote().unwrap_or(target))
    }

    fn assess(&self, lineage: &Lineage<'_>) -> Result<(Retired, BaseBranch)> {
        let Self { branch, expected_head, force, .. } = self;
        if *branch == self.target {
            return Err(Error::invalid(format_args!("branch {branch} can't be its own target")));
        }
        let with_facts =
            |error: Error| error.with_fact("branch", branch).with_fact("target", &self.target);
        let (head, target) = (lineage.repo().require_branch(branch)?, self.find_target(lineage)?);
        if lineage.is_trunk(branch) {
            return Err(with_facts(LongLived::Trunk.refusal(branch)));
        }
        if head != *expected_head {
            let why = format_args!("branch {branch} is at {head}, not at {expected_head}");
            return Err(with_facts(Error::new(Code::StaleExpectation, why)).with_fact("head", head));
        }
        let merged = lineage.merged_into(&Head::on(branch, head), &target)?;
        if !force && let Some(why) = lineage.long_lived(branch)? {
            return Err(with_facts(why.refusal(branch)));
        }
        if !force && merged.is_none() {
            let why = format_args!("branch {branch} has work that {} lacks", self.target);
            return Err(with_facts(Error::new(Code::NotMerged, why)));
        }
        let is_proven = |copy: &&BranchCopy| merged.iter().any(|merged| merged.target == copy.name);
        let copy = target.newest().iter().find(is_proven).unwrap_or(&target.newest()[0]).clone();
        let retired = Retired {
            proof: merged.map(|merged| merged.proof),
            target_before: copy.tip,
            target_after: copy.tip,
            target: copy,
            children: Vec::new(),
        };
        Ok((retired, target))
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
        let (Self { branch, expected_head: head, .. }, lineage) = (self, repo.lineage()?);
        // Where the branch is checked out says more than that it is not merged.
        let (mut work, target) = self.assess(&lineage).map_err(|refusal| match refusal.code() {
            Code::NotMerged | Code::SharedBranch => {
                repo.require_unoccupied(branch).err().unwrap_or(refusal)
            }
            _ => refusal,
        })?;
        repo.require_unoccupied(branch)?;
        let is_merged = work.proof.is_some() || self.is_landed;
        work.children = lineage.records_without(branch, is_merged.then_some(&target))?;
        let handovers = work.children.iter().map(|(child, record)| record.change(repo, child));
        let handovers = handovers.collect::<Result<Vec<_>>>()?;

        let standing = if is_merged { "merged into" } else { "not merged into" };
        let summary =
            format!("delete branch {branch} at {}, {standing} {}", head.short(), self.target);
        Ok(Plan::new(summary, work)
            .touching([
                Change::set_ref(branch.full_ref(), Some(*head), None),
                Change::config(repo, self.section(), Vec::new())?,
            ])
            .touching(handovers)
            .moving([branch.clone()])
            .pinning([*head]))
    }

    fn apply(&self, tx: &mut Transaction<'_>, work: &mut Retired) -> Result<()> {
        let (name, head) = (self.branch.full_ref(), Some(self.expected_head));
        tx.set_refs(&[(&name, head, None)])?;
        // Plain Git, which knows no lock of ours, may have checked it out since the plan.
        if let Err(occupied) = tx.repo().require_unoccupied(&self.branch) {
            return tx.set_refs(&[(&name, None, head)]).and(Err(occupied));
        }
        tx.set_config(&self.section(), &[])?;
        work.children.iter().try_for_each(|(child, record)| record.write(tx, child))
    }

    fn verify(&self, repo: &Repo, work: &Retired) -> Result<Retired> {
        let branch = &self.branch;
        verify_that(repo.find_branch(branch)?.is_none(), format_args!("branch {branch} is gone"))?;
        verify_that(
            repo.own_config()?.section(&self.section()).is_empty(),
            "its configuration is gone",
        )?;
        let now = repo.find_ref(&work.target.full_ref())?.map(|found| found.target);
        verify_that(
            now.map_or(Ok(false), |now| repo.is_ancestor(work.target_before, now))?,
            format_args!("{} still has the commits that it had", work.target.name),
        )?;
        Ok(Retired { target_after: now.unwrap_or(work.target_before), ..work.clone() })
    }
}
