//! A child and all that it starts, as one process group.

use std::fs::File;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{mem, ptr};

use rustix::process::{self, Pid, Signal, WaitId, WaitIdOptions};
use rustix::termios::{self, LocalModes};

use super::Stop;

/// How long a job that was handed the terminal is kept running. OpenSSH stops itself once for
/// each access that it was denied, and we see only the stops of the group's leader.
const TIME_TO_RESUME: Duration = Duration::from_secs(2);

/// A running child's process group. Dropping it takes the terminal back.
pub(crate) struct Job {
    leader: Pid,
    /// The terminal while the job has it, and since when.
    terminal: Option<(File, Instant)>,
}

impl Job {
    /// Keeps a terminal's Ctrl-C from the child, and lets us signal all that it starts.
    pub(crate) fn prepare(command: &mut Command) {
        command.process_group(0);
        restore_ignored_signals(command);
    }

    pub(crate) fn of(child: &Child) -> Self {
        Self { leader: Pid::from_child(child), terminal: None }
    }

    /// Says whether any process got the signal.
    pub(crate) fn signal(&self, stop: Stop) -> bool {
        let signal = match stop {
            Stop::Interrupt => Signal::INT,
            Stop::Terminate => Signal::TERM,
            Stop::Kill => Signal::KILL,
        };
        let is_sent = process::kill_process_group(self.leader, signal).is_ok();
        // A process that is stopped must run to act on it.
        self.resume();
        is_sent
    }

    /// Whether any of its processes has yet to exit.
    pub(crate) fn is_alive(&self) -> bool {
        process::test_kill_process_group(self.leader).is_ok()
            && !super::processes::has_only_zombies(self.leader.as_raw_pid())
    }

    /// Hands the terminal to a job that was stopped for using it, as a shell's `fg` does.
    /// Returns false if the job waits for a terminal that it can't have.
    pub(crate) fn serve_terminal(&mut self, may_lend: bool) -> bool {
        let options = WaitIdOptions::STOPPED | WaitIdOptions::NOHANG;
        let status = process::waitid(WaitId::Pid(self.leader), options).ok().flatten();
        match (status.and_then(|status| status.stopping_signal()), &self.terminal) {
            (Some(libc::SIGTTIN | libc::SIGTTOU), None) => return may_lend && self.lend_terminal(),
            // Ctrl-Z reached only the job, and the user's shell is waiting for us.
            (Some(libc::SIGTSTP), Some(_)) => {
                self.take_terminal_back();
                let _ = process::kill_current_process_group(Signal::TSTP);
                self.resume();
            }
            (_, Some((_, since))) if since.elapsed() < TIME_TO_RESUME => self.resume(),
            _ => {}
        }
        true
    }

    /// Whether Ctrl-C ended the leader while the job had the terminal, so that we never got it.
    pub(crate) fn was_interrupted(&self, status: ExitStatus) -> bool {
        self.terminal.is_some()
            && (status.signal() == Some(libc::SIGINT) || status.code() == Some(128 + libc::SIGINT))
    }

    fn resume(&self) {
        let _ = process::kill_process_group(self.leader, Signal::CONT);
    }

    fn lend_terminal(&mut self) -> bool {
        let Ok(terminal) = File::open("/dev/tty") else { return false };
        if !is_in_foreground(&terminal) || termios::tcsetpgrp(&terminal, self.leader).is_err() {
            return false;
        }
        self.terminal = Some((terminal, Instant::now()));
        self.resume();
        true
    }

    fn take_terminal_back(&mut self) {
        if let Some((terminal, _)) = self.terminal.take() {
            with_sigttou_blocked(|| _ = termios::tcsetpgrp(&terminal, process::getpgrp()));
        }
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.take_terminal_back();
    }
}

/// Kills a job when it is dropped, and also when this process is killed.
pub(crate) struct Tether(Option<Child>);

impl Tether {
    /// A shell outside the job waits for a pipe to close, which only this process holds open.
    pub(crate) fn to(child: &Child) -> Self {
        let mut watcher = Command::new("/bin/sh");
        watcher.args(["-c", r#"read -r _; kill -s KILL -- "-$0""#, &child.id().to_string()]);
        watcher.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        Self(watcher.env_clear().current_dir("/").process_group(0).spawn().ok())
    }
}

impl Drop for Tether {
    fn drop(&mut self) {
        // Waiting closes the pipe first.
        let _ = self.0.as_mut().map(Child::wait);
    }
}

fn is_in_foreground(terminal: &File) -> bool {
    termios::tcgetpgrp(terminal) == Ok(process::getpgrp())
}

/// Whether another program is using the terminal, for example to ask for a passphrase.
pub fn is_terminal_busy() -> bool {
    File::open("/dev/tty").is_ok_and(|terminal| {
        // GnuPG's pinentry is no child of ours, and shows only by turning the echo off.
        !is_in_foreground(&terminal)
            || termios::tcgetattr(&terminal)
                .is_ok_and(|modes| !modes.local_modes.contains(LocalModes::ECHO))
    })
}

/// A child inherits the signals that we ignore. A shell ignores SIGINT in `command &`, and the
/// terminal's signals in `$(command)`, but stopping a job and serving it the terminal need them.
#[expect(unsafe_code, reason = "the standard library can't read or reset a signal's action")]
fn restore_ignored_signals(command: &mut Command) {
    for signal in [libc::SIGINT, libc::SIGTTIN, libc::SIGTTOU] {
        // SAFETY: Zeros are a valid `sigaction`, and without a new action the call only reads.
        let is_ignored = unsafe {
            let mut action: libc::sigaction = mem::zeroed();
            libc::sigaction(signal, ptr::null(), &mut action) == 0
                && action.sa_sigaction == libc::SIG_IGN
        };
        // `pre_exec` replaces `posix_spawn` with the slower `fork`, so it is used only if needed.
        if is_ignored {
            // SAFETY: `signal` is async-signal-safe, and the closure does nothing else.
            unsafe {
                command.pre_exec(move || {
                    libc::signal(signal, libc::SIG_DFL);
                    Ok(())
                });
            }
        }
    }
}

/// Without this, taking the terminal from the background would stop the whole process.
#[expect(unsafe_code, reason = "the standard library can't block a signal")]
fn with_sigttou_blocked(work: impl FnOnce()) {
    // SAFETY: Both sets are initialised before they are read, and only this thread's mask changes.
    unsafe {
        let (mut blocked, mut before) = (mem::zeroed(), mem::zeroed());
        libc::sigemptyset(&mut blocked);
        libc::sigaddset(&mut blocked, libc::SIGTTOU);
        libc::pthread_sigmask(libc::SIG_BLOCK, &blocked, &mut before);
        work();
        libc::pthread_sigmask(libc::SIG_SETMASK, &before, ptr::null_mut());
    }
}
