//! Watches a running child, and stops it with time to clean up.

use std::io;
use std::process::{Child, ExitStatus};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use super::Command;
use crate::platform::{Job, Stop};
use crate::{Code, Error, IoContext, Result};

const TICK: Duration = Duration::from_millis(20);

/// Each signal, and how long the whole job has to exit after it. SIGINT comes first because hooks
/// are written for Ctrl-C: `pre-commit` puts shelved edits back on SIGINT, but not on SIGTERM.
const ESCALATION: [(Stop, Duration); 3] = [
    (Stop::Interrupt, Duration::from_secs(10)),
    (Stop::Terminate, Duration::from_secs(3)),
    (Stop::Kill, Duration::from_secs(5)),
];

pub(super) enum Event {
    Stdout(Vec<u8>),
    StdoutClosed,
    Exited(io::Result<ExitStatus>),
}

/// What a child was started for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// Its output comes through a pipe, and it never gets the terminal.
    Read,
    /// Its output goes to files.
    Change,
}

impl Command {
    /// Waits for the exit. `sink` gets each piece of output, and an empty one at each tick.
    pub(super) fn supervise(
        &self,
        mut child: Child,
        purpose: Purpose,
        events: SyncSender<Event>,
        inbox: &Receiver<Event>,
        sink: &mut dyn FnMut(&[u8]) -> Result<()>,
    ) -> Result<ExitStatus> {
        let mut job = Job::of(&child);
        thread::spawn(move || events.send(Event::Exited(child.wait())));
        let started = Instant::now();
        let mut stdout_is_open = purpose == Purpose::Read;
        let mut exit = None;
        loop {
            let mut going_on = Ok(());
            match inbox.recv_timeout(TICK) {
                Ok(Event::Stdout(chunk)) => going_on = sink(&chunk),
                Ok(Event::Exited(status)) => exit = Some(status),
                Ok(Event::StdoutClosed) | Err(RecvTimeoutError::Disconnected) => {
                    stdout_is_open = false;
                }
                Err(RecvTimeoutError::Timeout) => {
                    let is_served = exit.is_some() || job.serve_terminal(self.may_prompt(purpose));
                    going_on = if is_served { sink(&[]) } else { Err(self.lacks_terminal()) };
                }
            }
            if let Some(status) = exit.take_if(|_| !stdout_is_open) {
                let status = status.doing("wait for", &self.label)?;
                if job.was_interrupted(status) {
                    stop(&job, true, inbox, Some(Stop::Interrupt));
                    self.environment.cancel().cancel();
                    self.environment.cancel().check()?;
                }
                return going_on.map(|()| status);
            }
            let going_on =
                going_on.and_then(|()| self.cancel.check()).and_then(|()| self.check_time(started));
            if let Err(reason) = going_on {
                stop(&job, exit.is_some(), inbox, None);
                return Err(reason);
            }
        }
    }

    /// The message names the setting, because a caller may replace the hint.
    fn check_time(&self, started: Instant) -> Result<()> {
        if started.elapsed() < self.deadline {
            return Ok(());
        }
        let (label, seconds) = (&self.label, self.deadline.as_secs());
        let cure = "if it needs longer, raise branchme.timeoutSeconds";
        Err(Error::new(
            Code::Timeout,
            format_args!("{label} was stopped after {seconds} s; {cure}"),
        ))
    }

    fn lacks_terminal(&self) -> Error {
        let cause = "it or a hook asks for input on the terminal, such as a passphrase";
        Error::new(Code::Timeout, format_args!("{} was stopped: {cause}", self.label)).with_hint(
            "Ask the user to unlock the key in its agent, or to run branchme in a terminal.",
        )
    }
}

/// Ends the whole job. Git exits at once on a signal, so its exit says nothing about its hooks.
/// A signal that was `already_sent` is not repeated, since that would interrupt the cleanup.
fn stop(job: &Job, mut has_exited: bool, inbox: &Receiver<Event>, already_sent: Option<Stop>) {
    for (signal, patience) in ESCALATION {
        if already_sent != Some(signal) && !job.signal(signal) && signal != Stop::Kill {
            continue;
        }
        let give_up = Instant::now() + patience;
        while Instant::now() < give_up {
            if has_exited && !job.is_alive() {
                return;
            }
            match inbox.recv_timeout(TICK) {
                Ok(Event::Exited(_)) => has_exited = true,
                Err(RecvTimeoutError::Disconnected) => thread::sleep(TICK),
                _ => {}
            }
        }
    }
}
