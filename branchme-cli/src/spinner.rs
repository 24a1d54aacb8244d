//! Progress on a terminal.

use std::io::{self, IsTerminal};
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use branchme_core::{Host, Step};
use indicatif::ProgressBar;

/// Most calls end sooner, and a spinner would only flicker.
const DELAY: Duration = Duration::from_millis(250);
const FRAME: Duration = Duration::from_millis(80);

/// Shows which step a slow call is at.
#[derive(Default)]
pub(crate) struct Spinner {
    step: Mutex<Option<Step>>,
}

impl Spinner {
    /// Runs `work`. The line is clear again when this returns.
    pub(crate) fn during<T>(&self, work: impl FnOnce() -> T) -> T {
        if !io::stderr().is_terminal() {
            return work();
        }
        thread::scope(|scope| {
            let (_hangs_up_when_done, working) = mpsc::channel();
            // The work matters more than its spinner.
            let _ = thread::Builder::new().spawn_scoped(scope, move || self.spin(&working));
            work()
        })
    }

    fn spin(&self, working: &Receiver<()>) {
        let outlasts = |wait| working.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
        if !outlasts(DELAY) {
            return;
        }
        let bar = ProgressBar::new_spinner();
        while outlasts(FRAME) {
            let step = self.step.lock().ok().and_then(|step| *step);
            bar.set_message(step.unwrap_or(Step::Plan).to_string());
            bar.tick();
        }
        bar.finish_and_clear();
    }
}

impl Host for Spinner {
    fn progress(&self, _tool: &str, step: Step) {
        if let Ok(mut current) = self.step.lock() {
            *current = Some(step);
        }
    }
}
