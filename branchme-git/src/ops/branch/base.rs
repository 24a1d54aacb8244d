//! Shows and changes the branch that another is based on.

use crate::repo::{BaseBranch, BaseRecord, Divergence, Head, LongLived};
use crate::{
    BranchName, Code, Error, Lock, ObjectId, Operation, Plan, Query, Repo, Result, Transaction,
    text, verify_that,
};

/// Finds a branch's base and fork point. Nothing is fetched.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ShowBase {
    /// The branch; `None` for the one that is checked out.
    pub branch: Option<BranchName>,
}

/// Records a branch's base. No commit changes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SetBase {
    /// The branch; `None` for the one that is checked out.
    pub branch: Option<BranchName>,
    /// A local branch, or one such as `origin/stable`.
    pub base: BranchName,
}

/// How a branch stands to its base.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Footing {
    /// The branch.
    pub branch: BranchName,
    /// Its base. The trunk has none, and a long-lived branch only if it was given one.
    pub base: Option<BaseBranch>,
    /// Whether the base was recorded, and not inferred.
    pub is_recorded: bool,
    /// The last commit of the base that the branch has. The base may have replaced it since.
    pub fork_point: Option<ObjectId>,
    /// How far the branch is ahead of and behind the base.
    pub divergence: Option<Divergence>,
    /// Why the branch is long-lived or shared, if it is.
    pub long_lived: Option<LongLived>,
}

impl ShowBase {
    /// Finds the base of `branch`.
    pub fn new(branch: impl Into<Option<BranchName>>) -> Self {
        Self { branch: branch.into() }
    }
}

fn head_of(repo: &Repo, named: &Option<BranchName>) -> Result<Head> {
    match named {
        Some(branch) => Ok(Head::on(branch, repo.require_branch(branch)?)),
        None => repo.head(),
    }
}

impl Query for ShowBase {
    const NAME: &'static str = "branch_status";
    type Answer = Footing;

    fn read(&self, repo: &Repo) -> Result<Footing> {
        let (head, lineage) = (head_of(repo, &self.branch)?, repo.lineage()?);
        let (branch, commit) = (head.require_branch()?.clone(), head.require_commit()?);
        let base = lineage.base_of(&head)?;
        let fork = base.as_ref().map(|base| lineage.fork(&head, base)).transpose()?;
        let recorded = repo.base_record(&branch).map(|record| lineage.find(&record.base));
        Ok(Footing {
            is_recorded: base.is_some() && recorded.transpose()?.flatten() == base,
            fork_point: fork.and_then(|fork| fork.real_point()),
            divergence: base.as_ref().map(|base| repo.divergence(commit, base.tip)).transpose()?,
            long_lived: lineage.long_lived(&branch)?,
            base,
            branch,
        })
    }
}

impl SetBase {
    /// Gives `branch` this `base`.
    pub fn new(branch: impl Into<Option<BranchName>>, base: BranchName) -> Self {
        Self { branch: branch.into(), base }
    }
}

impl Operation for SetBase {
    const NAME: &'static str = "set_base";
    type Work = (BranchName, BaseRecord);
    type Outcome = Footing;

    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>> {
        Ok(vec![Lock::branch(head_of(repo, &self.branch)?.require_branch()?)])
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Self::Work>> {
        let (head, lineage) = (head_of(repo, &self.branch)?, repo.lineage()?);
        let (branch, commit) = (head.require_branch()?, head.require_commit()?);
        if lineage.is_trunk(branch) {
            let message = format_args!("{branch} is the default branch, which has no base");
            return Err(Error::new(Code::DefaultBranch, message).with_hint("Name another branch."));
        }
        let base = lineage.require(&self.base)?;
        let refuse = |why: &str| {
            Error::invalid(format_args!("{} can't be the base of {branch}: {why}", self.base))
                .with_hint("Name another base.")
        };
        if lineage.sits_on(&base, branch)? {
            return Err(refuse("it is that branch, or sits on it"));
        }
        let fork = lineage.fork(&head, &base)?;
        let point = fork.real_point().ok_or_else(|| refuse("they share no history"))?;
        let record = BaseRecord { replaced: fork.replaced, ..lineage.record(&base, Some(point))? };

        let mut warning = None;
        if let Some(old) = lineage.base_of(&head)?.filter(|old| old.branch != base.branch)
            && let Some(shared) = repo.merge_base(commit, old.tip)?
            && let count @ 1.. = repo.divergence(shared, point)?.ahead
        {
            warning = Some(format!(
                "{branch} has {} of {} that {} lacks, which now count as its own",
                text::count(count, "commit"),
                old.name,
                base.name
            ));
        }
        let change = record.change(repo, branch)?;
        let summary = format!("record {} as the base of {branch}", record.base);
        Ok(Plan::new(summary, (branch.clone(), record)).touching([change]).warning(warning))
    }

    fn apply(&self, tx: &mut Transaction<'_>, (branch, record): &mut Self::Work) -> Result<()> {
        record.write(tx, branch)
    }

    fn verify(&self, repo: &Repo, (branch, record): &Self::Work) -> Result<Footing> {
        verify_that(repo.base_record(branch).as_ref() == Some(record), "the base is recorded")?;
        ShowBase::new(branch.clone()).read(repo)
    }
}
