use std::fmt::Display;

use crate::journal::{Change, OperationId, Undoable};
use crate::{
    BranchName, Code, Driver, Effect, Error, Fingerprint, Host, Lock, ObjectId, Repo, Result,
    Toolset, Transaction,
};

/// A request that only reads.
pub trait Query {
    /// The tool's name.
    const NAME: &'static str;
    /// The toolset that it belongs to.
    const TOOLSET: Toolset = Toolset::Git;
    /// What it finds out.
    type Answer;

    /// What this request can do, for the policy to judge.
    fn effects(&self) -> Vec<Effect> {
        vec![Effect::Read]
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
    /// What the plan hands to `apply`, and `apply` to `verify`.
    #[doc(hidden)]
    type Work;
    /// What it reports.
    type Outcome;

    /// What this request can do, for the policy to judge.
    fn effects(&self) -> Vec<Effect> {
        vec![Effect::Change]
    }

    /// The operation that this one takes back, if it is an undo.
    #[doc(hidden)]
    fn undoes(&self) -> Option<&OperationId> {
        None
    }

    /// Runs first, with no lock held, to fetch what the plan will read. It gives warnings.
    #[doc(hidden)]
    fn fetch_first(&self, _driver: &Driver<'_>, _repo: &Repo) -> Vec<String> {
        Vec::new()
    }

    /// The locks that it needs. It is asked again under them, so keep it cheap.
    #[doc(hidden)]
    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>>;

    /// Only reads. Refuses, or says what will change.
    #[doc(hidden)]
    fn plan(&self, repo: &Repo) -> Result<Plan<Self::Work>>;

    /// Runs a user's script with no lock held, once a [preparing](Plan::preparing) plan is
    /// confirmed. The plan is then made again.
    #[doc(hidden)]
    fn prepare(&self, _host: &dyn Host, _repo: &Repo, _work: &Self::Work) -> Result<()> {
        Ok(())
    }

    /// Acts, once. The driver works out what a failure left behind.
    #[doc(hidden)]
    fn apply(&self, tx: &mut Transaction<'_>, work: &mut Self::Work) -> Result<()>;

    /// Reads the result back. It is also asked when `apply` failed after changing something,
    /// since Git reports failure for, say, a `post-checkout` hook's sake.
    #[doc(hidden)]
    fn verify(&self, repo: &Repo, work: &Self::Work) -> Result<Self::Outcome>;

    /// Runs a user's script after the change, with no lock held. A failure makes the call partial.
    #[doc(hidden)]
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

/// What an operation is about to do.
#[derive(Debug)]
#[must_use]
pub struct Plan<W> {
    pub(super) summary: String,
    pub(super) work: W,
    pub(super) changes: Vec<Change>,
    pub(super) moves: Vec<BranchName>,
    pub(super) pins: Vec<ObjectId>,
    pub(super) warnings: Vec<String>,
    pub(super) asks: bool,
    pub(super) prepares: bool,
    pub(super) is_unsigned: bool,
    pub(super) unless_confirmed: Option<Error>,
    pub(super) basis: Option<Fingerprint>,
}

impl<W> Plan<W> {
    /// `summary` completes "I will …". Name in it all that a user who confirms it must know.
    pub fn new(summary: impl Display, work: W) -> Self {
        let summary = crate::text::line(&summary.to_string(), crate::text::SUMMARY_LIMIT);
        Self {
            summary,
            work,
            changes: Vec::new(),
            moves: Vec::new(),
            pins: Vec::new(),
            warnings: Vec::new(),
            asks: false,
            prepares: false,
            is_unsigned: false,
            unless_confirmed: None,
            basis: None,
        }
    }

    /// The same plan as part of a larger one, whose work `extend` makes.
    pub fn map<V>(self, extend: impl FnOnce(W) -> V) -> Plan<V> {
        Plan {
            summary: self.summary,
            work: extend(self.work),
            changes: self.changes,
            moves: self.moves,
            pins: self.pins,
            warnings: self.warnings,
            asks: self.asks,
            prepares: self.prepares,
            is_unsigned: self.is_unsigned,
            unless_confirmed: self.unless_confirmed,
            basis: self.basis,
        }
    }

    /// Adds further steps to the summary.
    pub fn and(mut self, steps: impl IntoIterator<Item = impl Display>) -> Self {
        let summary =
            steps.into_iter().fold(self.summary, |all, step| format!("{all}, and {step}"));
        self.summary = crate::text::line(&summary, crate::text::SUMMARY_LIMIT);
        self
    }

    /// What it hands to `apply`.
    pub fn work(&self) -> &W {
        &self.work
    }

    /// Declares what it touches, which is all that undo and recovery need.
    pub fn touching(mut self, changes: impl IntoIterator<Item = Change>) -> Self {
        self.changes.extend(changes);
        self
    }

    /// Declares branches that it moves or deletes, which must not be protected.
    pub fn moving(mut self, branches: impl IntoIterator<Item = BranchName>) -> Self {
        self.moves.extend(branches);
        self
    }

    /// Says that its branches only catch up with a remote, which protection allows.
    pub(crate) fn catching_up(self) -> Self {
        Self { moves: Vec::new(), ..self }
    }

    /// Declares commits that may lose their last ref.
    pub fn pinning(mut self, commits: impl IntoIterator<Item = ObjectId>) -> Self {
        self.pins.extend(commits);
        self
    }

    /// Adds warnings to the receipt.
    pub fn warning(mut self, warnings: impl IntoIterator<Item = String>) -> Self {
        self.warnings.extend(warnings);
        self
    }

    /// Has the user confirm the plan wherever the host can ask.
    pub fn asking(mut self) -> Self {
        self.asks = true;
        self
    }

    /// Says that another program moves its refs and `HEAD`, so the reflog won't name it.
    pub fn unsigned(self) -> Self {
        Self { is_unsigned: true, ..self }
    }

    /// Has [`Operation::prepare`] run before the change.
    pub fn preparing(self) -> Self {
        Self { prepares: true, ..self }
    }

    /// With a `refusal`, has the user confirm the plan, and fails with it where nobody can be asked.
    pub(crate) fn unless_confirmed(self, refusal: Option<Error>) -> Self {
        Self { unless_confirmed: refusal, ..self }
    }

    /// Ties a confirmation to state that the summary doesn't spell out, such as files' content.
    pub fn resting_on(self, basis: Fingerprint) -> Self {
        Self { basis: Some(basis), ..self }
    }

    pub(super) fn preview<O: Operation<Work = W>>(&self, operation: &O) -> Preview {
        Preview {
            tool: O::NAME,
            summary: self.summary.clone(),
            effects: operation.effects(),
            warnings: self.warnings.clone(),
        }
    }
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
