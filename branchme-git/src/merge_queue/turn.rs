//! The right to use the merge queue, which callers get in the order they came.

use std::fs::{File, TryLockError};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, SystemTime};

use crate::lock::{ANCESTORS_VARIABLE, Held, Locker};
use crate::process::{Command, Output, Script};
use crate::sharing::Sharing;
use crate::{Cancel, IoContext, Lock, Repo, Result};

/// How often the holder shows the waiters that it is at work. All that it runs has a deadline.
const PULSE: Duration = Duration::from_millis(500);
/// Waiters bear at least this much silence.
const SHORTEST_WAIT: Duration = Duration::from_secs(5);

pub(crate) struct Turn {
    locker: Locker,
    timeout: Duration,
    cancel: Cancel,
    /// Git keeps this locked until it exits, also if its caller has been killed.
    running: Held,
    _stops_the_pulse: Sender<()>,
    _held: Held,
}

impl Turn {
    pub(crate) fn take(repo: &Repo, tool: &str, cancel: &Cancel) -> Result<Self> {
        let settings = repo.settings()?;
        let locker = Locker::new(repo, tool, settings.lock_wait.max(SHORTEST_WAIT));
        let held = locker.acquire(&Lock::MergeQueue, cancel)?;
        let path = repo.state_dir().join("locks/merge-queue-git");
        let (stop, stopped) = mpsc::channel();
        let start = || {
            let file = held.0.try_clone()?;
            thread::Builder::new().spawn(move || {
                while stopped.recv_timeout(PULSE) == Err(RecvTimeoutError::Timeout) {
                    let _ = file.set_modified(SystemTime::now());
                }
            })?;
            Sharing::of(repo.config()).open(path.as_ref())
        };
        let running: File = start().doing("open", &path)?;
        locker.wait_for(
            &Lock::MergeQueue,
            || None,
            cancel,
            || match running.try_lock() {
                Err(TryLockError::Error(cause)) => Err(cause).doing("lock", &path),
                locked => Ok(locked.is_ok()),
            },
        )?;
        let (timeout, running) = (settings.timeout, Held(running));
        Ok(Self {
            locker,
            timeout,
            cancel: cancel.clone(),
            running,
            _stops_the_pulse: stop,
            _held: held,
        })
    }

    pub(super) fn tool(&self) -> &str {
        &self.locker.holder.tool
    }

    /// Locks the list of worktrees.
    pub(super) fn lock_repository(&self) -> Result<Held> {
        self.locker.acquire(&Lock::Repository, &self.cancel)
    }

    /// Runs a Git command that changes the queue's worktree, whatever its exit code.
    pub(super) fn attempt(&self, repo: &Repo, git: Command) -> Result<Output> {
        let git = git.config("maintenance.auto=false").config("rerere.enabled=false");
        let git = git.env(ANCESTORS_VARIABLE, self.locker.ancestors());
        let git = git.deadline(self.timeout).cancel(&self.cancel);
        let output = git.run_to_the_end(Some(&self.running.0));
        repo.forget();
        output
    }

    /// A script that asks for a turn itself is then refused, and does not wait for ever.
    pub(super) fn enclose(&self, script: Script) -> Script {
        script.env(ANCESTORS_VARIABLE, &self.locker.ancestors()).tethered()
    }
}
