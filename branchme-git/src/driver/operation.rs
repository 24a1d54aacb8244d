use crate::journal::{OperationId, Undoable};
use crate::merge_queue::Findings;
use crate::{Code, Driver, Effect, Error, Host, Lock, Plan, Repo, Result, Toolset, Transaction};

/// A request that only reads.
pub trait Query {
    /// The tool's name.
    const NAME: &'static str;
    /// The toolset that it belongs to.
    const TOOLSET: Toolset = Toolset::Git;
    /// What it finds out.
    type Answer;

    /// All that a request of this type can do.
    const EFFECTS: &'static [Effect] = &[Effect::Read];

    /// What this request can do, for the policy to judge. Override it where some requests do
    /// less than [`Self::EFFECTS`].
    fn effects(&self) -> Vec<Effect> {
        Self::EFFECTS.to_vec()
    }

    /// Reads the answer.
    fn read(&self, repo: &Repo) -> Result<Self::Answer>;
}

/// A request that changes something. Only a [`Driver`] can run it.
pub trait Operation {
    /// The tool's name.
    const NAME: &'static str;
    /// The toolset that it belongs to.
    const TOOLSET: Toolset = Toolset::Git;
    /// The state that `plan` hands to `apply`, and `apply` to `verify`.
    type Work;
    /// What it reports.
    type Outcome;

    /// All that a request of this type can do.
    const EFFECTS: &'static [Effect] = &[Effect::Change];

    /// What this request can do, for the policy to judge. Override it where some requests do
    /// less than [`Self::EFFECTS`].
    fn effects(&self) -> Vec<Effect> {
        Self::EFFECTS.to_vec()
    }

    /// The operation that this one takes back, if it is an undo.
    fn undoes(&self) -> Option<&OperationId> {
        None
    }

    /// Runs first, with no lock held, to fetch what the plan will read. Returns warnings for the
    /// receipt, since a failed fetch doesn't stop the operation.
    fn fetch_first(&self, _driver: &Driver<'_>, _repo: &Repo) -> Vec<String> {
        Vec::new()
    }

    /// The locks that the operation needs. The driver calls this again once it holds them, to
    /// see whether they are still the right ones, so keep it cheap.
    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>>;

    /// Checks the request against the repository, and refuses it or says what will change. It
    /// must only read: a preview calls it too, and so does a second try after a confirmation.
    fn plan(&self, repo: &Repo) -> Result<Plan<Self::Work>>;

    /// The plan that follows a [trial](Plan::after). The target is still where `findings` have it.
    fn plan_after(&self, repo: &Repo, _findings: &Findings) -> Result<Plan<Self::Work>> {
        self.plan(repo)
    }

    /// Runs a user's script with no lock held, once a [preparing](Plan::preparing) plan is
    /// confirmed. The plan is then made again.
    fn prepare(&self, _host: &dyn Host, _repo: &Repo, _work: &Self::Work) -> Result<()> {
        Ok(())
    }

    /// Makes the change. It is never retried, and the driver works out what a failure left behind.
    fn apply(&self, tx: &mut Transaction<'_>, work: &mut Self::Work) -> Result<()>;

    /// Reads the result back. It is also called when `apply` has failed, since Git can report a
    /// failure after a complete change, as when a `post-checkout` hook fails.
    fn verify(&self, repo: &Repo, work: &Self::Work) -> Result<Self::Outcome>;

    /// Runs a user's script after the change, with no lock held, if the plan
    /// [says so](Plan::following_up). A failure makes the call partial.
    fn follow_up(
        &self,
        _host: &dyn Host,
        _repo: &Repo,
        _receipt: &mut Receipt<Self::Outcome>,
    ) -> Result<()> {
        Ok(())
    }
}

/// The `verify` of a workflow whose steps have verified themselves, and whose last step left
/// the outcome in `work`.
pub fn finished<T: Clone>(work: &Option<T>) -> Result<T> {
    work.clone().ok_or_else(|| Error::new(Code::VerificationFailed, "a step did not finish"))
}

/// A change that has not been made.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Preview {
    /// The tool's name.
    pub tool: &'static str,
    /// What it would do, such as "delete branch x".
    pub summary: String,
    /// Its effects.
    pub effects: Vec<Effect>,
    /// What the caller should know.
    pub warnings: Vec<String>,
}

impl Preview {
    /// The preview of a change that has no repository to plan in.
    pub fn new(tool: &'static str, summary: String, effects: Vec<Effect>) -> Self {
        Self { tool, summary, effects, warnings: Vec::new() }
    }
}

/// A change that was made and verified.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Receipt<T> {
    /// What happened.
    pub outcome: T,
    /// Its journal entry; `None` if nothing needed changing.
    pub operation_id: Option<OperationId>,
    /// How much of it an undo takes back.
    pub undo: Undoable,
    /// What the caller should know.
    pub warnings: Vec<String>,
}

impl<T> Receipt<T> {
    /// The receipt of a request that had nothing to change.
    pub fn unchanged(outcome: T) -> Self {
        Self { outcome, operation_id: None, undo: Undoable::None, warnings: Vec::new() }
    }

    /// The same receipt, for a larger request whose outcome `extend` makes.
    pub fn map<U>(self, extend: impl FnOnce(T) -> U) -> Receipt<U> {
        let Self { outcome, operation_id, undo, warnings } = self;
        Receipt { outcome: extend(outcome), operation_id, undo, warnings }
    }
}
