//! The state that a listing of a checkout belongs to.

use crate::repo::{Head, Paused};
use crate::text::REDACTED;
use crate::{Code, Error, Fingerprint, Repo, RepoPath, Result};

/// How often a read is tried beside changes.
const ATTEMPTS: usize = 4;

/// What held from the start of a read to its end.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CheckoutState {
    /// What is checked out.
    pub head: Head,
    /// The index's fingerprint, for a change that must act on what was read.
    pub index: Fingerprint,
    /// The operations that are paused.
    pub paused: Vec<Paused>,
}

impl CheckoutState {
    /// Runs `read`, and again if the state moved meanwhile. Reads take no lock.
    pub(super) fn steady<T>(repo: &Repo, read: impl Fn(Self) -> Result<T>) -> Result<T> {
        repo.root()?;
        for _ in 0..ATTEMPTS {
            let before = Self::of(repo)?;
            let answer = read(before.clone())?;
            if Self::of(repo)? == before {
                return Ok(answer);
            }
        }
        Err(Error::new(Code::ConcurrentChange, "the checkout kept changing while it was read")
            .with_hint("Call again."))
    }

    fn of(repo: &Repo) -> Result<Self> {
        Ok(Self { head: repo.head()?, index: repo.index_fingerprint()?, paused: repo.paused()? })
    }

    /// The fingerprint of a `listing` that was made of `repo` in this state.
    pub(super) fn snapshot(
        &self,
        repo: &Repo,
        listing: impl Iterator<Item = String>,
    ) -> Fingerprint {
        let Self { head: Head { branch, commit, .. }, index, paused } = self;
        let state = format!("{}\0{branch:?} {commit:?} {index} {paused:?}", repo.location());
        Fingerprint::of([state].into_iter().chain(listing).map(|line| line + "\0"))
    }
}

/// Whether `path`, passed back as it is shown, names the same file.
pub(super) fn is_reusable(repo: &Repo, path: &RepoPath) -> bool {
    let shown = path.to_string();
    path.is_exact()
        && repo.environment().hide_tokens(&shown) == shown
        // Another name may be shown like this one once it is redacted.
        && !shown.contains(REDACTED)
        && !path.folders().any(|folder| folder.under(repo.location()).is_symlink())
}
