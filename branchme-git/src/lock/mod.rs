//! Locks between our own processes and threads. Plain Git doesn't know them.
//!
//! They are OS locks on files that are never unlinked, so a holder's death releases them.
//! Those who wait for a lock get it in the order in which they came.

mod queue;

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::time::{Duration, Instant};
use std::{fmt, mem};

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use self::queue::Place;
use crate::sharing::Sharing;
use crate::{BranchName, Cancel, Code, Error, IoContext, Repo, Result};

/// Lists the calls that a process runs under, so that a hook can't wait for its own parent.
pub(crate) const ANCESTORS_VARIABLE: &str = "BRANCHME_PARENT_CALLS";

/// The pause between two tries of the waiter whose turn is next.
const SHORTEST_PAUSE: Duration = Duration::from_millis(3);
/// Waiters further back try less often, since their polling would take the holder's time.
const LONGEST_PAUSE: Duration = Duration::from_millis(60);
/// How long a new holder may take to write its name over that of the last one.
const TIME_TO_SIGN: Duration = Duration::from_millis(200);

/// Something that one operation at a time may change. Locks are taken in this order.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Lock {
    /// A worktree's `HEAD`, index and files, and whether it exists.
    Worktree(Utf8PathBuf),
    /// Whether a branch exists, and which worktree has it. Holds the short name.
    Branch(String),
    /// Graphite's record of the stacks.
    Stacks,
    /// A remote's tracking refs.
    Remote(String),
    /// The worktree registry and the configuration, held around single commands.
    Repository,
    /// The merge queue and its worktree. It is taken before all others, and never by a transaction.
    MergeQueue,
}

impl Lock {
    /// The lock of `repo`'s own worktree.
    pub fn worktree(repo: &Repo) -> Result<Self> {
        Ok(Self::Worktree(repo.root()?.to_owned()))
    }

    /// The lock of `branch`.
    pub fn branch(branch: &BranchName) -> Self {
        Self::Branch(branch.to_string())
    }

    /// The lock of `remote`'s tracking refs.
    pub fn remote(remote: &crate::RemoteName) -> Self {
        Self::Remote(remote.label())
    }

    fn file_name(&self) -> String {
        let (kind, key) = match self {
            Self::Worktree(path) => ("worktree", path.as_str()),
            Self::Branch(name) => ("branch", name.as_str()),
            Self::Remote(name) => ("remote", name.as_str()),
            Self::Stacks => return "stacks".to_owned(),
            Self::MergeQueue => return "merge-queue".to_owned(),
            Self::Repository => return "repository".to_owned(),
        };
        format!("{kind}-{}", hex::encode(&Sha256::digest(key)[..12]))
    }
}

impl fmt::Display for Lock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Worktree(path) => write!(f, "worktree {path}"),
            Self::Branch(name) => write!(f, "branch {name}"),
            Self::Remote(name) => write!(f, "remote {name}"),
            Self::Stacks => f.write_str("the Graphite stacks"),
            Self::MergeQueue => f.write_str("the merge queue"),
            Self::Repository => f.write_str("the repository"),
        }
    }
}

/// Who holds a lock. It is written into the lock's file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Holder {
    pub tool: String,
    pub pid: u32,
    /// Tells this call from all others.
    pub call: String,
}

/// Takes locks for one call.
pub(crate) struct Locker {
    folder: Utf8PathBuf,
    sharing: Sharing,
    pub holder: Holder,
    ancestors: String,
    wait: Duration,
}

/// A held lock.
#[derive(Debug)]
pub(crate) struct Held(pub File);

impl Drop for Held {
    /// Closing is not enough: a child that was handed the file may still have it open.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

impl Locker {
    pub(crate) fn new(repo: &Repo, tool: &str, wait: Duration) -> Self {
        let (pid, environment) = (std::process::id(), repo.environment());
        Self {
            folder: repo.state_dir().join("locks"),
            sharing: Sharing::of(repo.config()),
            holder: Holder {
                tool: tool.to_owned(),
                pid,
                call: format!("{pid}-{:x}", fastrand::u64(..)),
            },
            ancestors: environment.get(ANCESTORS_VARIABLE).unwrap_or_default().to_owned(),
            wait,
        }
    }

    /// The value of [`ANCESTORS_VARIABLE`] for this call's children.
    pub(crate) fn ancestors(&self) -> String {
        format!("{} {}", self.ancestors, self.holder.call).trim_start().to_owned()
    }

    pub(crate) fn acquire(&self, lock: &Lock, cancel: &Cancel) -> Result<Held> {
        let name = lock.file_name();
        let path = self.folder.join(&name);
        let file = self
            .sharing
            .open(path.as_ref())
            .doing("write", &path)
            .map_err(crate::journal::unavailable)?;
        let holder = || serde_json::from_slice(&fs::read(&path).ok()?).ok();
        let mut place = Place::behind_all(self.folder.join("waiting"), name, self.sharing);
        let mut last_sign = None;
        self.poll(lock, holder, cancel, || {
            let ahead = place.count_ahead();
            if ahead == 0 {
                match file.try_lock() {
                    Ok(()) => return Ok(Attempt::Won),
                    Err(TryLockError::WouldBlock) => {}
                    Err(TryLockError::Error(cause)) => return Err(cause).doing("lock", &path),
                }
            }
            place.hold();
            let sign = (*lock == Lock::MergeQueue).then(|| file.metadata().ok()?.modified().ok());
            if mem::replace(&mut last_sign, sign) != sign {
                return Ok(Attempt::WaitAnew);
            }
            Ok(Attempt::Wait(SHORTEST_PAUSE.saturating_mul(ahead + 1).min(LONGEST_PAUSE)))
        })?;
        // The name is a courtesy: the lock holds on a full disk too. Padding overwrites the last one.
        let name = serde_json::to_string(&self.holder).unwrap_or_default();
        let _ = (&file).write_all(format!("{name:256}").as_bytes());
        Ok(Held(file))
    }

    /// Polls `is_ours` until it says yes, the wait is over, or the holder proves to be an ancestor.
    pub(crate) fn wait_for(
        &self,
        lock: &Lock,
        holder: impl Fn() -> Option<Holder>,
        cancel: &Cancel,
        mut is_ours: impl FnMut() -> Result<bool>,
    ) -> Result<()> {
        self.poll(lock, holder, cancel, || {
            Ok(if is_ours()? { Attempt::Won } else { Attempt::Wait(LONGEST_PAUSE) })
        })
    }

    fn poll(
        &self,
        lock: &Lock,
        holder: impl Fn() -> Option<Holder>,
        cancel: &Cancel,
        mut attempt: impl FnMut() -> Result<Attempt>,
    ) -> Result<()> {
        let mut started = Instant::now();
        let mut ancestor_since = None;
        loop {
            let pause = match attempt()? {
                Attempt::Won => return Ok(()),
                Attempt::Wait(pause) => pause,
                Attempt::WaitAnew => {
                    started = Instant::now();
                    SHORTEST_PAUSE
                }
            };
            cancel.check()?;
            let is_over = started.elapsed() >= self.wait;
            let holder = (is_over || !self.ancestors.is_empty()).then(&holder).flatten();
            let is_ancestor =
                |holder: &Holder| self.ancestors.split(' ').any(|call| call == holder.call);
            ancestor_since = holder
                .as_ref()
                .is_some_and(is_ancestor)
                .then(|| ancestor_since.unwrap_or_else(Instant::now));
            if ancestor_since.is_some_and(|since| since.elapsed() > TIME_TO_SIGN) {
                return Err(held(
                    Code::ReentrantCall,
                    lock,
                    holder,
                    "which started this call's hook",
                ));
            }
            if is_over {
                return Err(held(
                    Code::Busy,
                    lock,
                    holder,
                    &format!("after a wait of {} s", self.wait.as_secs()),
                ));
            }
            std::thread::sleep(pause);
        }
    }
}

enum Attempt {
    Won,
    Wait(Duration),
    /// The holder has touched the lock's file to show that it is at work.
    WaitAnew,
}

fn held(code: Code, lock: &Lock, holder: Option<Holder>, remark: &str) -> Error {
    match holder {
        Some(Holder { tool, pid, .. }) => {
            Error::new(code, format_args!("{lock} is held by {tool} (process {pid}), {remark}"))
                .with_fact("holder", serde_json::json!({ "tool": tool, "pid": pid }))
        }
        None => Error::new(code, format_args!("{lock} is held by another operation, {remark}")),
    }
}
