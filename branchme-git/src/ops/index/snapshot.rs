use crate::repo::Head;
use crate::{Code, Error, Fingerprint, NextStep, ObjectId, Repo, Result};

/// `HEAD` and the index at one moment. A change takes the one that its caller reviewed, and
/// gives the one that the next change expects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct IndexSnapshot {
    /// The commit; `None` before the first.
    pub head: Option<ObjectId>,
    /// The index's fingerprint.
    pub index: Fingerprint,
}

impl IndexSnapshot {
    /// A snapshot from values that were read earlier.
    pub fn new(head: impl Into<Option<ObjectId>>, index: Fingerprint) -> Self {
        Self { head: head.into(), index }
    }

    /// How `repo` stands now.
    pub fn of(repo: &Repo) -> Result<Self> {
        Ok(Self::new(repo.head()?.commit, repo.index_fingerprint()?))
    }

    /// Refuses unless `repo` still stands so.
    pub(super) fn require(&self, repo: &Repo) -> Result<Head> {
        repo.root()?;
        let head = repo.head()?;
        if head.commit != self.head {
            return Err(Error::new(Code::StaleExpectation, "HEAD has moved since it was read")
                .with_next_step(NextStep::ReadStatus)
                .with_fact("head", head.commit));
        }
        repo.index_fingerprint()?.require(self.index, "the index", NextStep::ReadStatus)?;
        Ok(head)
    }
}
