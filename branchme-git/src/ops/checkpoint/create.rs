use crate::checkpoint::{Agent, Cause, Event, Omission, Taken, Timeline};
use crate::{Lock, Operation, Plan, Repo, Result, Transaction, finished};

/// Saves the worktree's uncommitted state now. If the newest checkpoint holds that already and there
/// is no label, it gives that one.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CreateCheckpoint {
    /// What to know it by.
    pub label: Option<String>,
    /// Who asks. Without a host, `BRANCHME_ACTOR` is taken for it.
    pub agent: Agent,
}

impl CreateCheckpoint {
    /// A checkpoint with this label, or with none.
    pub fn new(label: impl Into<Option<String>>) -> Self {
        Self { label: label.into(), agent: Agent::default() }
    }
}

impl Operation for CreateCheckpoint {
    const NAME: &'static str = "create_checkpoint";
    type Work = Option<Taken>;
    type Outcome = Taken;

    /// It only reads the worktree, so it neither waits for a change nor delays one.
    fn locks(&self, _: &Repo) -> Result<Vec<Lock>> {
        Ok(Vec::new())
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Self::Work>> {
        Ok(Plan::new(format_args!("take a checkpoint of {}", repo.root()?), None))
    }

    fn apply(&self, tx: &mut Transaction<'_>, done: &mut Self::Work) -> Result<()> {
        let mut agent = self.agent.clone();
        let actor = tx.repo().environment().get("BRANCHME_ACTOR");
        agent.host = agent.host.or(actor.map(str::to_owned));
        let event = Event::new(Cause::Request { label: self.label.clone() }, agent);
        let taken = Timeline::take(tx.repo(), &event, &[])?;
        Omission::warning(taken.left_out.iter()).iter().for_each(|warning| tx.warn(warning));
        *done = Some(taken);
        Ok(())
    }

    fn verify(&self, _: &Repo, done: &Self::Work) -> Result<Taken> {
        finished(done)
    }
}
