//! What Ctrl-C and SIGTERM do.
//!
//! Git runs in a process group of its own, so it would outlive us. A signal therefore cancels
//! first. During a change that is all it does, so that the outcome is read back and reported.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use branchme_core::Cancel;
use signal_hook::consts::{SIGINT, SIGTERM};

static IS_RAISED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static IS_CHANGING: AtomicBool = AtomicBool::new(false);

/// The token that a signal raises.
pub(crate) fn cancel() -> Cancel {
    IS_RAISED.clone().into()
}

/// Runs a command. Unless it begins a change, a signal ends the process once Git has been stopped.
#[cfg(unix)]
pub(crate) fn supervise<T>(command: impl FnOnce() -> T) -> T {
    use std::thread;
    use std::time::Duration;

    /// Time for every running read to pass the signal on.
    const GRACE: Duration = Duration::from_millis(300);

    let listener =
        signal_hook::iterator::Signals::new([SIGINT, SIGTERM]).and_then(|mut signals| {
            thread::Builder::new().name("signals".into()).spawn(move || {
                let Some(signal) = signals.forever().next() else { return };
                IS_RAISED.store(true, Ordering::SeqCst);
                thread::sleep(GRACE);
                if !IS_CHANGING.load(Ordering::SeqCst) {
                    let _ = signal_hook::low_level::emulate_default_handler(signal);
                }
            })
        });
    let result = command();
    if IS_RAISED.load(Ordering::SeqCst) && !IS_CHANGING.load(Ordering::SeqCst) {
        let _ = listener.map(thread::JoinHandle::join);
    }
    result
}

#[cfg(not(unix))]
pub(crate) fn supervise<T>(command: impl FnOnce() -> T) -> T {
    command()
}

/// From here on a signal only cancels.
pub(crate) fn begin_change() {
    if !IS_CHANGING.swap(true, Ordering::SeqCst) {
        for signal in [SIGINT, SIGTERM] {
            // Without the handler the signal is a crash, which the journal recovers from.
            let _ = signal_hook::flag::register(signal, IS_RAISED.clone());
        }
    }
}
