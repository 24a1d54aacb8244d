//! Progress and questions on a terminal.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use branchme_core::{Answer, Host, Preview, Step, is_terminal_busy};
use indicatif::ProgressBar;

use crate::ui;

/// Most calls end sooner, and a spinner would only flicker.
const DELAY: Duration = Duration::from_millis(250);
const FRAME: Duration = Duration::from_millis(80);

/// Shows which step a slow call is at.
#[derive(Default)]
pub(crate) struct Spinner {
    step: Mutex<Option<Step>>,
    /// The spinner, while it shows.
    bar: Mutex<Option<ProgressBar>>,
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
        self.bar().replace(bar.clone());
        while outlasts(FRAME) {
            // A frame would overwrite the prompt for a passphrase.
            if is_terminal_busy() {
                continue;
            }
            let step = self.step.lock().ok().and_then(|step| *step);
            bar.set_message(step.unwrap_or(Step::Plan).to_string());
            bar.tick();
        }
        self.bar().take();
        bar.finish_and_clear();
    }

    fn bar(&self) -> MutexGuard<'_, Option<ProgressBar>> {
        self.bar.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Host for Spinner {
    fn confirm(&self, change: &Preview) -> Answer {
        let ask = || ui::ask(&format!("About to {}. Go ahead?", ui::safe(&change.summary)));
        // Holding the slot keeps a spinner from starting over the question.
        match self.bar().as_ref().map_or_else(ask, |bar| bar.suspend(ask)) {
            Some(true) => Answer::Yes,
            Some(false) => Answer::No,
            None => Answer::CannotAsk,
        }
    }

    fn show(&self, lines: &str) {
        let show = || ui::narrate(lines);
        self.bar().as_ref().map_or_else(show, |bar| bar.suspend(show));
    }

    fn progress(&self, _tool: &str, step: Step) {
        if let Ok(mut current) = self.step.lock() {
            *current = Some(step);
        }
    }
}
