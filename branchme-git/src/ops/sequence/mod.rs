//! Cherry-picks, and what goes on with or aborts a paused rebase, cherry-pick or revert.

mod abort;
mod cherry_pick;
mod resume;
mod run;

pub use abort::{AbortSequence, SequenceAborted};
pub use cherry_pick::{CherryPick, Picked};
pub use resume::{ContinueSequence, Continued};

use crate::repo::PausedSequence;
use crate::{Code, Error, Repo, Result};

fn require_paused(repo: &Repo) -> Result<PausedSequence> {
    let root = repo.root()?;
    repo.paused_sequence()?.ok_or_else(|| {
        let message = format_args!("no rebase, cherry-pick or revert is in progress in {root}");
        Error::new(Code::NoMergeInProgress, message)
    })
}
