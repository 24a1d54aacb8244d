use super::integrate::Terms;
use super::{IntegrateBranch, Integrated};
use crate::repo::Head;
use crate::{Code, Error, Lock, ObjectId, Operation, Plan, Repo, Result, Transaction};

/// The step of a workflow that merges a commit which it has just fetched.
#[derive(Clone, Debug)]
pub struct MergeFetched {
    request: IntegrateBranch,
    commit: ObjectId,
    is_fast_forward_only: bool,
    terms: Terms,
}

impl MergeFetched {
    /// Merges `commit`, which the request's source only names in messages.
    pub fn new(request: IntegrateBranch, commit: ObjectId) -> Self {
        Self { request, commit, is_fast_forward_only: false, terms: Terms::default() }
    }

    /// Merges from `fork_point`, which one side has and the other has replaced, and not from
    /// Git's merge base.
    #[must_use]
    pub fn from(mut self, fork_point: Option<ObjectId>) -> Self {
        self.terms.fork_point = fork_point;
        self
    }

    /// Leaves the files untouched where a conflict is forecast and is not to be kept.
    #[must_use]
    pub fn trusting_the_forecast(mut self) -> Self {
        self.terms.trusts_forecast = true;
        self
    }

    /// Refuses a merge commit. Catching up with a remote is allowed on a protected branch.
    #[must_use]
    pub fn fast_forward_only(self) -> Self {
        Self { is_fast_forward_only: true, ..self }
    }

    /// Refuses if the target and the commit each have what the other lacks.
    pub fn require_no_divergence(&self, repo: &Repo) -> Result<()> {
        let IntegrateBranch { source, target, .. } = &self.request;
        let head = repo.require_branch(target)?;
        if !repo.is_ancestor(head, self.commit)? && !repo.is_ancestor(self.commit, head)? {
            let by = repo.divergence(head, self.commit)?;
            let refusal = Error::new(
                Code::Diverged,
                format_args!(
                    "{target} and {source} have diverged: ahead {}, behind {}",
                    by.ahead, by.behind
                ),
            )
            .with_fact("branch", target)
            .with_fact("upstream", source);
            let Some((remote, copy)) = repo.split_remote(source) else { return Err(refusal) };
            let head = Head::on(target, head);
            return Err(repo.lineage()?.with_way_to_merge(refusal, &head, (&remote, &copy))?);
        }
        Ok(())
    }
}

impl Operation for MergeFetched {
    const NAME: &'static str = IntegrateBranch::NAME;
    type Work = <IntegrateBranch as Operation>::Work;
    type Outcome = Integrated;

    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>> {
        self.request.locks(repo)
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Self::Work>> {
        if !self.is_fast_forward_only {
            let plan = self.request.plan_merge(repo, self.commit, self.terms)?;
            let IntegrateBranch { source, target, .. } = &self.request;
            if plan.work().moves_target() && repo.required_check(target, self.commit)?.is_some() {
                let why =
                    format_args!("a merge of {source} into {target} must pass branchme.check");
                return Err(Error::new(Code::UnsupportedConfiguration, why)
                    .with_hint("Make a local branch of it, and merge that with integrate_branch.")
                    .with_fact("key", "branchme.check"));
            }
            return Ok(plan);
        }
        self.require_no_divergence(repo)?;
        Ok(self.request.plan_merge(repo, self.commit, self.terms)?.catching_up())
    }

    fn apply(&self, tx: &mut Transaction<'_>, work: &mut Self::Work) -> Result<()> {
        self.request.apply(tx, work)
    }

    fn verify(&self, repo: &Repo, work: &Self::Work) -> Result<Integrated> {
        self.request.verify(repo, work)
    }
}
