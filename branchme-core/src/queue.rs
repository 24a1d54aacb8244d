//! The order in which one client's calls begin, for a server that takes many calls at once.

use std::collections::{BTreeMap, HashSet};
use std::future::poll_fn;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Poll, Waker};

use serde_json::Value;

use crate::{AbsolutePath, Toolbox};

/// Together these stay within 256 open files, the usual limit on macOS. Reads have their own limit,
/// so that changes with slow hooks don't delay them.
const MOST_CHANGES: usize = 12;
const MOST_READS: usize = 8;

/// Bounds the calls in flight, and runs the changes to each worktree in the order they joined.
#[derive(Clone, Default)]
pub struct Queue(Arc<Mutex<Calls>>);

/// Which calls a call waits for.
#[derive(Clone, Debug)]
pub enum Lane {
    /// None, once there is room.
    Read,
    /// The earlier changes to this worktree.
    Change(PathBuf),
}

/// A call's place in the [`Queue`]. Keep it until the call has ended.
pub struct Turn {
    queue: Queue,
    number: u64,
}

#[derive(Default)]
struct Calls {
    by_number: BTreeMap<u64, Call>,
    joined: u64,
}

struct Call {
    lane: Lane,
    may_run: bool,
    waker: Option<Waker>,
}

impl Toolbox {
    /// The lane of a call by name. It only resolves a path, so a server can ask as the call arrives.
    pub fn lane(&self, tool: &str, worktree_path: Option<&Value>) -> Lane {
        if !self.can_change(tool) {
            return Lane::Read;
        }
        let named = worktree_path.and_then(Value::as_str).filter(|path| !path.is_empty());
        named.map_or_else(|| self.change_lane(), |root| Lane::Change(resolved(root.as_ref())))
    }

    /// The lane of a change to the toolbox's own worktree.
    pub fn change_lane(&self) -> Lane {
        Lane::Change(root_around(
            self.worktree.as_ref().map_or(&self.cwd, |root| root.as_std_path()),
        ))
    }
}

fn root_around(folder: &Path) -> PathBuf {
    let folder = resolved(folder);
    folder.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(&folder).to_owned()
}

/// A path that can't be resolved is refused by the call itself.
fn resolved(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).ok().and_then(|path| AbsolutePath::new(path).ok());
    absolute.and_then(|path| path.resolved().ok()).map_or_else(|| path.to_owned(), Into::into)
}

impl Queue {
    /// Takes the place behind all calls so far.
    pub fn join(&self, lane: Lane) -> Turn {
        let number = self.update(|calls| {
            calls.joined += 1;
            calls.by_number.insert(calls.joined, Call { lane, may_run: false, waker: None });
            calls.joined
        });
        Turn { queue: self.clone(), number }
    }

    fn update<T>(&self, change: impl FnOnce(&mut Calls) -> T) -> T {
        let mut calls = self.calls();
        let result = change(&mut calls);
        let admitted = calls.admit();
        // A waker may use the queue.
        drop(calls);
        admitted.into_iter().for_each(Waker::wake);
        result
    }

    fn calls(&self) -> MutexGuard<'_, Calls> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Calls {
    /// Lets every call run whose turn has come, and returns the wakers of those that wait for it.
    fn admit(&mut self) -> Vec<Waker> {
        let is_running_change = |call: &&Call| call.may_run && matches!(call.lane, Lane::Change(_));
        let mut changes = self.by_number.values().filter(is_running_change).count();
        let (mut reads, mut worktrees, mut wakers) = (0, HashSet::new(), Vec::new());
        for Call { lane, may_run, waker } in self.by_number.values_mut() {
            match &*lane {
                Lane::Read => {
                    reads += 1;
                    *may_run = reads <= MOST_READS;
                }
                Lane::Change(worktree) => {
                    let is_first = worktrees.insert(worktree.as_os_str());
                    if is_first && !*may_run && changes < MOST_CHANGES {
                        changes += 1;
                        *may_run = true;
                    }
                }
            }
            wakers.extend(waker.take_if(|_| *may_run));
        }
        wakers
    }
}

impl Turn {
    /// Whether the call may begin. If not, `waker` is woken when it may.
    pub fn poll(&self, waker: &Waker) -> Poll<()> {
        match self.queue.calls().by_number.get_mut(&self.number) {
            Some(call) if !call.may_run => {
                call.waker = Some(waker.clone());
                Poll::Pending
            }
            _ => Poll::Ready(()),
        }
    }

    /// Waits until the call may begin.
    pub async fn ready(&self) {
        poll_fn(|context| self.poll(context.waker())).await;
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.queue.update(|calls| calls.by_number.remove(&self.number));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn running(turns: &[Turn]) -> Vec<usize> {
        (0..turns.len()).filter(|index| turns[*index].poll(Waker::noop()).is_ready()).collect()
    }

    #[test]
    fn a_change_waits_only_for_earlier_changes_to_its_worktree() {
        let queue = Queue::default();
        let change = |worktree: &str| Lane::Change(worktree.into());
        let lanes = [change("a"), change("a"), Lane::Read, change("b"), change("a")];
        let mut turns = Vec::from(lanes.map(|lane| queue.join(lane)));
        assert_eq!(running(&turns), [0, 2, 3]);
        // A waiter that gives up lets nobody past the running change.
        turns.remove(1);
        assert_eq!(running(&turns), [0, 1, 2]);
        turns.remove(0);
        assert_eq!(running(&turns), [0, 1, 2]);
    }

    #[test]
    fn reads_and_changes_are_bounded_apart() {
        let queue = Queue::default();
        let change = |number: usize| queue.join(Lane::Change(number.to_string().into()));
        let mut changes = Vec::from_iter((0..50).map(change));
        let mut reads = Vec::from_iter((0..50).map(|_| queue.join(Lane::Read)));
        for _ in 0..20 {
            assert_eq!(running(&changes), Vec::from_iter(0..MOST_CHANGES));
            assert_eq!(running(&reads), Vec::from_iter(0..MOST_READS));
            drop((changes.remove(3), reads.remove(3)));
        }
    }
}
