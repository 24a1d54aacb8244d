//! The changes of an operation that begins, keeps or ends a rebase, cherry-pick or revert.

use super::{Change, Contents, Position, Sequence, Span};
use crate::repo::{Head, Paused, PausedSequence};
use crate::{Repo, Result};

impl Change {
    /// [`Self::head`] for a rebase, cherry-pick or revert. What Git has paused then belongs to
    /// the change, so an undo ends it or brings it back.
    pub(crate) fn sequence(repo: &Repo, operation: Paused) -> Result<Self> {
        let mut change = Self::head(repo, None)?;
        if let Self::Head { pauses, span, .. } = &mut change {
            (*pauses, span.before.sequence) = (Some(operation), Sequence::read(repo)?);
        }
        Ok(change)
    }

    /// Declares that the paused `sequence` goes on or is aborted, and may end on its branch.
    pub(crate) fn resuming(repo: &Repo, sequence: &PausedSequence) -> Result<Self> {
        let mut change = Self::sequence(repo, sequence.kind)?;
        if let Self::Head { span, .. } = &mut change {
            span.after.head = sequence.origin.clone();
        }
        Ok(change)
    }

    /// Declares that `HEAD` stays where it is, and so does whatever is paused there.
    pub(crate) fn standing(repo: &Repo) -> Result<Self> {
        let position = Position { sequence: Sequence::read(repo)?, ..Position::read(repo)? };
        Ok(Self::Head {
            worktree: repo.root()?.to_owned(),
            pauses: position.sequence.as_ref().map(|sequence| sequence.kind),
            span: Span::open(position),
            commits: false,
        })
    }

    /// Makes this change begin where a finished sequence did: at `origin`, with nothing paused.
    pub(crate) fn begin_at_origin(&mut self, origin: &Head) {
        match self {
            Self::Ref { name, span } if origin.branch.iter().any(|it| it.full_ref() == *name) => {
                *span = Span::open(origin.commit);
            }
            Self::Head { span, .. } => span.before = Position::at(origin.clone()),
            Self::Checkout { span, .. } => span.before = Contents::of(origin.commit),
            _ => {}
        }
    }

    /// The rebase, cherry-pick or revert that this change began or moved on, if it is still open.
    pub fn left_paused(&self, repo: &Repo) -> Result<Option<Paused>> {
        let Self::Head { worktree, span, pauses: Some(paused), .. } = self else { return Ok(None) };
        let is_open = repo.within(worktree, |there| match (paused, span.before.head.commit) {
            _ if let Some(earlier) = &span.before.sequence => {
                let has_moved = there.head()? != span.before.head;
                let now = Sequence::read(there)?.filter(|now| now.began_as(earlier));
                Ok(now.is_some_and(|now| has_moved || now != *earlier))
            }
            (Paused::Rebase, Some(from)) => Ok(there.is_rebasing(from, None)),
            (Paused::CherryPick, Some(from)) => there.is_picking(from),
            _ => Ok(there.paused()?.contains(paused) && there.head()? == span.before.head),
        })?;
        Ok(is_open.then_some(*paused))
    }
}
