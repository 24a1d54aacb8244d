//! The one place that starts a process.
//!
//! A child gets an argv and never a shell, messages in English, and none of the variables that
//! would point Git at another repository. It gets the terminal only if the caller offers that.

mod output;
mod script;
mod supervise;

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, SyncSender};
use std::time::Duration;
use std::{mem, thread};

pub use output::Output;
pub use script::Script;
use supervise::{Event, Purpose};

use crate::{Cancel, Code, Environment, Error, IoContext, Result, platform};

/// Variables by which an outer Git, such as the one running a hook, names its own repository.
const REPOSITORY_VARIABLES: &[&str] = &[
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_ATTR_SOURCE",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_CONFIG_PARAMETERS",
    "GIT_DIFF_OPTS",
    "GIT_DIR",
    "GIT_EXTERNAL_DIFF",
    "GIT_GLOB_PATHSPECS",
    "GIT_GRAFT_FILE",
    "GIT_ICASE_PATHSPECS",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_LITERAL_PATHSPECS",
    "GIT_NAMESPACE",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_NO_REPLACE_OBJECTS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_REFLOG_ACTION",
    "GIT_REPLACE_REF_BASE",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

const UNATTENDED: &[(&str, &str)] = &[
    ("GCM_INTERACTIVE", "never"),
    ("GIT_EDITOR", "false"),
    ("GIT_PAGER", "cat"),
    ("GIT_SEQUENCE_EDITOR", "false"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("LANGUAGE", "C"),
    ("LC_MESSAGES", "C"),
];

pub(crate) const DEFAULT_DEADLINE: Duration = Duration::from_secs(120);
/// Most output that [`Command::output`] gathers.
const OUTPUT_LIMIT: usize = 256 << 20;
/// Most that is kept of diagnostics, and of a changing command's output.
const DIAGNOSTIC_LIMIT: u64 = 1 << 20;
/// A changing command is stopped when its output takes this much disk.
const SPOOL_LIMIT: u64 = 256 << 20;

/// A program to run once.
#[derive(Clone, Debug)]
#[must_use]
pub struct Command {
    program: &'static str,
    /// The program and its subcommand, for messages.
    label: String,
    args: Vec<OsString>,
    folder: PathBuf,
    environment: Environment,
    /// Set after the inherited ones are filtered. Kept apart so that `Debug` shows no value.
    overrides: Environment,
    input: Vec<u8>,
    deadline: Duration,
    cancel: Cancel,
}

impl Command {
    /// `program`, found on the environment's `PATH`, to be run in `folder`.
    pub fn new(
        program: &'static str,
        folder: impl Into<PathBuf>,
        environment: &Environment,
    ) -> Self {
        Self {
            program,
            label: program.to_owned(),
            args: Vec::new(),
            folder: folder.into(),
            environment: environment.clone(),
            overrides: Environment::new(UNATTENDED.iter().copied()),
            input: Vec::new(),
            deadline: DEFAULT_DEADLINE,
            cancel: environment.read_cancel(),
        }
    }

    /// Adds the subcommand, by which messages name this run.
    pub fn subcommand(mut self, name: &str) -> Self {
        self.label = format!("{} {name}", self.label);
        self.arg(name)
    }

    /// Names this run in messages.
    pub fn labelled(self, label: &str) -> Self {
        Self { label: label.to_owned(), ..self }
    }

    /// Adds an argument.
    pub fn arg(self, arg: impl AsRef<OsStr>) -> Self {
        self.args([arg])
    }

    /// Adds arguments.
    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.args.extend(args.into_iter().map(|arg| arg.as_ref().to_owned()));
        self
    }

    /// Puts Git's `-c key=value` before the subcommand.
    pub fn config(mut self, assignment: impl AsRef<OsStr>) -> Self {
        self.args.splice(..0, ["-c".into(), assignment.as_ref().to_owned()]);
        self
    }

    /// Names Git's directory, and gives it no worktree. `safe.bareRepository` may forbid Git to
    /// find one that it merely starts in.
    pub fn in_git_dir(self, git_dir: impl AsRef<OsStr>) -> Self {
        self.env("GIT_DIR", git_dir.as_ref()).env("GIT_IMPLICIT_WORK_TREE", "0")
    }

    /// Has Git run none of the user's hooks, for what is only our own bookkeeping.
    pub(crate) fn unhooked(self) -> Self {
        self.config(format!("core.hooksPath={}", platform::NULL_DEVICE))
    }

    /// Has Git wait this long for a ref's lock file, instead of a moment.
    pub(crate) fn waiting_for_locks(self, wait: Duration) -> Self {
        if self.program != "git" {
            return self;
        }
        let keys = ["core.filesRefLockTimeout", "core.packedRefsTimeout", "reftable.lockTimeout"];
        keys.iter().fold(self, |git, key| git.config(format!("{key}={}", wait.as_millis())))
    }

    /// Sets a variable for the child.
    pub fn env(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.overrides = self.overrides.with(name, value);
        self
    }

    /// Gives the child this on standard input.
    pub fn input(mut self, input: impl Into<Vec<u8>>) -> Self {
        self.input = input.into();
        self
    }

    /// Stops the child, and all that it started, after this long.
    pub fn deadline(mut self, deadline: Duration) -> Self {
        self.deadline = deadline;
        self
    }

    /// Stops the child when `cancel` is raised.
    pub fn cancel(mut self, cancel: &Cancel) -> Self {
        self.cancel = cancel.clone();
        self
    }

    /// Runs a program that only reads, and returns its standard output if it succeeds.
    pub fn read(self) -> Result<Vec<u8>> {
        Ok(self.output()?.success()?.stdout)
    }

    /// [`Self::read`] that keeps only the first `longest` bytes of each line.
    pub fn read_line_starts(self, longest: usize) -> Result<Vec<u8>> {
        let (mut kept, mut room) = (Vec::new(), longest);
        let output = self.stream(|chunk| {
            for piece in chunk.split_inclusive(|byte| *byte == b'\n') {
                let text = piece.strip_suffix(b"\n").unwrap_or(piece);
                kept.extend_from_slice(&text[..text.len().min(room)]);
                room = room.saturating_sub(text.len());
                if text.len() < piece.len() {
                    kept.push(b'\n');
                    room = longest;
                }
            }
            Ok(())
        })?;
        output.success().map(|_| kept)
    }

    /// Runs a program that only reads, whatever its exit code.
    pub fn output(self) -> Result<Output> {
        let label = self.label.clone();
        let mut stdout = Vec::new();
        let output = self.stream(|chunk| {
            if stdout.len() + chunk.len() > OUTPUT_LIMIT {
                return Err(too_much_output(&label));
            }
            stdout.try_reserve(chunk.len()).map_err(|_| {
                let message = format_args!("{label} printed more than this process can hold");
                Error::new(Code::LimitExceeded, message)
            })?;
            stdout.extend_from_slice(chunk);
            Ok(())
        })?;
        Ok(Output { stdout, ..output })
    }

    /// Runs a program that only reads, and hands `sink` its output as it comes.
    /// An error from `sink` stops the program.
    pub fn stream(mut self, mut sink: impl FnMut(&[u8]) -> Result<()>) -> Result<Output> {
        let input = mem::take(&mut self.input);
        let stdin = if input.is_empty() { Stdio::null() } else { Stdio::piped() };
        let mut child = self.spawn(Purpose::Read, stdin, Stdio::piped(), Stdio::piped())?;
        let (events, inbox) = mpsc::sync_channel(16);
        if let Some(mut stdin) = child.stdin.take() {
            thread::spawn(move || stdin.write_all(&input));
        }
        let stdout = child.stdout.take().expect("it was piped");
        let stderr = child.stderr.take().expect("it was piped");
        let stdout_events = events.clone();
        thread::spawn(move || forward(stdout, &stdout_events));
        let (said, diagnostics) = mpsc::channel();
        thread::spawn(move || {
            let mut stderr = stderr;
            let _ = said.send(first_bytes(&mut stderr));
            io::copy(&mut stderr, &mut io::sink())
        });

        let status = self.supervise(child, Purpose::Read, events, &inbox, &mut sink)?;
        // A filter's background child may hold the pipe open, so only a failure waits for it.
        let patience = if status.success() { Duration::ZERO } else { Duration::from_secs(2) };
        let stderr = diagnostics.recv_timeout(patience).unwrap_or_default();
        Ok(Output { code: status.code(), stdout: Vec::new(), stderr, label: self.label })
    }

    /// Runs a change for which there is no repository yet, whatever its exit code. No lock may be
    /// held.
    pub fn run_unlocked(self) -> Result<Output> {
        self.run_to_the_end(None)
    }

    /// Runs a program that changes something, so that our own death can't stop it half way.
    ///
    /// It writes to files, since a pipe to a dead reader would kill it. It reads its input from
    /// `running_lock`, a file that we hold locked, and so keeps that lock until it exits.
    pub(crate) fn run_to_the_end(&self, running_lock: Option<&File>) -> Result<Output> {
        let failed = format!("run {} with a scratch file in", self.label);
        let scratch = || tempfile::tempfile().doing(&failed, std::env::temp_dir());
        let share = |file: &File| file.try_clone().doing(&failed, std::env::temp_dir());
        let mut stdin = match running_lock.filter(|_| platform::CHILDREN_SHARE_LOCKS) {
            Some(running_lock) => share(running_lock)?,
            None => scratch()?,
        };
        refill(&mut stdin, &self.input).doing("write the input of", &self.label)?;
        let (mut stdout, mut stderr) = (scratch()?, scratch()?);

        let child = self.spawn(
            Purpose::Change,
            stdin.into(),
            share(&stdout)?.into(),
            share(&stderr)?.into(),
        )?;
        let (events, inbox) = mpsc::sync_channel(1);
        let status = self.supervise(child, Purpose::Change, events, &inbox, &mut |_| {
            let is_huge = |file: &File| file.metadata().is_ok_and(|file| file.len() > SPOOL_LIMIT);
            if is_huge(&stdout) || is_huge(&stderr) {
                return Err(too_much_output(&self.label));
            }
            Ok(())
        })?;
        // The cause of a failure is at the end.
        let written = |file: &mut File| {
            let start =
                file.metadata().map_or(0, |file| file.len().saturating_sub(DIAGNOSTIC_LIMIT));
            let end = file.seek(io::SeekFrom::Start(start)).map(|_| first_bytes(file));
            // Hooks inherit the caller's tokens, and what they print reaches typed outcomes.
            self.environment.hide_tokens_in_bytes(end.unwrap_or_default())
        };
        Ok(Output {
            code: status.code(),
            stdout: written(&mut stdout),
            stderr: written(&mut stderr),
            label: self.label.clone(),
        })
    }

    fn may_prompt(&self, purpose: Purpose) -> bool {
        purpose == Purpose::Change && self.environment.has_terminal()
    }

    fn spawn(&self, purpose: Purpose, stdin: Stdio, stdout: Stdio, stderr: Stdio) -> Result<Child> {
        self.cancel.check()?;
        let mut command = std::process::Command::new(self.environment.find_program(self.program)?);
        let inherited = self.environment.variables();
        let is_kept =
            |name: &OsStr| name != "LC_ALL" && !REPOSITORY_VARIABLES.iter().any(|v| name == *v);
        command.env_clear().envs(inherited.filter(|(name, _)| is_kept(name)));
        // LC_ALL would override LC_MESSAGES, but hooks still need its character set.
        command.envs(self.environment.get("LC_ALL").map(|locale| ("LC_CTYPE", locale)));
        if !self.may_prompt(purpose) {
            // OpenSSH and GnuPG then use a dialog if the user has one, and otherwise fail at once.
            command.env("SSH_ASKPASS", self.environment.get("SSH_ASKPASS").unwrap_or("false"));
            command.env("SSH_ASKPASS_REQUIRE", "force").env_remove("GPG_TTY");
        }
        command.envs(self.overrides.variables());
        command
            .args(&self.args)
            .current_dir(&self.folder)
            .stdin(stdin)
            .stdout(stdout)
            .stderr(stderr);
        platform::Job::prepare(&mut command);
        tracing::debug!(folder = %self.folder.display(), "starting {}", self.label);
        command.spawn().doing(&format!("run {} in", self.label), &self.folder)
    }
}

fn forward(mut stdout: impl Read, events: &SyncSender<Event>) {
    let mut buffer = vec![0; 64 << 10];
    loop {
        match stdout.read(&mut buffer) {
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
            Ok(length @ 1..) if events.send(Event::Stdout(buffer[..length].to_vec())).is_ok() => {}
            _ => break,
        }
    }
    let _ = events.send(Event::StdoutClosed);
}

fn first_bytes(from: &mut impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    let _ = from.take(DIAGNOSTIC_LIMIT).read_to_end(&mut bytes);
    bytes
}

fn refill(file: &mut File, content: &[u8]) -> io::Result<()> {
    file.set_len(0)?;
    file.rewind()?;
    file.write_all(content)?;
    file.rewind()
}

fn too_much_output(label: &str) -> Error {
    Error::new(Code::LimitExceeded, format_args!("{label} was stopped after 256 MiB of output"))
}
