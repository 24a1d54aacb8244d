//! Spreads independent reads over the cores, with no pool that outlives the call.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{panic, thread};

const MOST_THREADS: usize = 16;
/// A look at fewer files than these is not worth a thread.
pub(crate) const FILES_PER_THREAD: usize = 400;

/// Asking the system reads several files.
static CORES: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));

/// Maps `items` in their order, on up to `threads` threads, of which the caller's is one.
pub(crate) fn map<T: Sync, R: Send>(
    items: &[T],
    threads: usize,
    each: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let wanted = threads.min(items.len()).min(MOST_THREADS);
    if wanted < 2 {
        return items.iter().map(each).collect();
    }
    let next = AtomicUsize::new(0);
    let work = || {
        let take = || {
            let position = next.fetch_add(1, Ordering::Relaxed);
            Some((position, each(items.get(position)?)))
        };
        Vec::from_iter(std::iter::from_fn(take))
    };
    let mut done = thread::scope(|scope| {
        // If a thread can't be had, the others do its share.
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, work);
        let helpers = Vec::from_iter((1..wanted.min(*CORES)).flat_map(spawn));
        let mut done = work();
        for helper in helpers {
            done.extend(helper.join().unwrap_or_else(|cause| panic::resume_unwind(cause)));
        }
        done
    });
    done.sort_unstable_by_key(|(position, _)| *position);
    done.into_iter().map(|(_, result)| result).collect()
}
