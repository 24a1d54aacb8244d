//! The one place that starts a process.
//!
//! A child gets an argv and never a shell, no terminal to prompt on, messages in English, and
//! none of the variables that would point Git at another repository.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::PathBuf;
use std::process::{Child, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};
use std::{mem, thread};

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

const DEFAULT_DEADLINE: Duration = Duration::from_secs(120);
/// TERM lets Git remove its lock files; KILL follows this much later.
const TIME_TO_STOP: Duration = Duration::from_secs(5);
const TICK: Duration = Duration::from_millis(20);
/// Most output that [`Command::output`] gathers.
const OUTPUT_LIMIT: usize = 256 << 20;
/// Most that is kept of diagnostics, and of a changing command's output.
const DIAGNOSTIC_LIMIT: u64 = 1 << 20;
/// The characters of each stream that an error quotes.
const LAST_WORDS: usize = 1500;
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

/// How a program ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Output {
    /// The exit code; `None` after a signal.
    pub code: Option<i32>,
    /// What it wrote to standard output.
    pub stdout: Vec<u8>,
    /// What it wrote to standard error.
    pub stderr: Vec<u8>,
    label: String,
}

enum Event {
    Stdout(Vec<u8>),
    StdoutClosed,
    Exited(io::Result<ExitStatus>),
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
            cancel: Cancel::default(),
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

    /// Has Git run none of the user's hooks, for what is only our own bookkeeping.
    pub(crate) fn unhooked(self) -> Self {
        self.config(format!("core.hooksPath={}", platform::NULL_DEVICE))
    }

    /// Has Git wait this long for a ref's lock file, instead of a moment.
    pub(crate) fn patient(self, wait: Duration) -> Self {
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

    /// Runs a program that only reads, whatever its exit code.
    pub fn output(self) -> Result<Output> {
        let label = self.label.clone();
        let mut stdout = Vec::new();
        let output = self.stream(|chunk| {
            stdout.extend_from_slice(chunk);
            if stdout.len() > OUTPUT_LIMIT {
                return Err(too_much_output(&label));
            }
            Ok(())
        })?;
        Ok(Output { stdout, ..output })
    }

    /// Runs a program that only reads, and hands `sink` its output as it comes.
    /// An error from `sink` stops the program.
    pub fn stream(mut self, mut sink: impl FnMut(&[u8]) -> Result<()>) -> Result<Output> {
        let input = mem::take(&mut self.input);
        let stdin = if input.is_empty() { Stdio::null() } else { Stdio::piped() };
        let mut child = self.spawn(stdin, Stdio::piped(), Stdio::piped())?;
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

        let status = self.supervise(child, events, &inbox, true, &mut sink)?;
        // A filter's background child may hold the pipe open, so only a failure waits for it.
        let patience = if status.success() { Duration::ZERO } else { Duration::from_secs(2) };
        let stderr = diagnostics.recv_timeout(patience).unwrap_or_default();
        Ok(Output { code: status.code(), stdout: Vec::new(), stderr, label: self.label })
    }

    /// Runs a user's script, or a change for which there is no repository yet, whatever its exit
    /// code. No lock may be held.
    pub fn run_unlocked(self) -> Result<Output> {
        self.run_to_the_end(None)
    }

    /// Runs a program that changes something, so that our own death can't stop it half way.
    ///
    /// It writes to files, since a pipe to a dead reader would kill it. It reads its input from
    /// `leash`, a file that we hold locked, and so keeps that lock until it exits.
    pub(crate) fn run_to_the_end(&self, leash: Option<&File>) -> Result<Output> {
        let failed = format!("run {} with a scratch file in", self.label);
        let scratch = || tempfile::tempfile().doing(&failed, std::env::temp_dir());
        let share = |file: &File| file.try_clone().doing(&failed, std::env::temp_dir());
        let mut stdin = match leash.filter(|_| platform::CHILDREN_SHARE_LOCKS) {
            Some(leash) => share(leash)?,
            None => scratch()?,
        };
        refill(&mut stdin, &self.input).doing("write the input of", &self.label)?;
        let (mut stdout, mut stderr) = (scratch()?, scratch()?);

        let child = self.spawn(stdin.into(), share(&stdout)?.into(), share(&stderr)?.into())?;
        let (events, inbox) = mpsc::sync_channel(1);
        let status = self.supervise(child, events, &inbox, false, &mut |_| {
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
            file.seek(io::SeekFrom::Start(start)).map(|_| first_bytes(file)).unwrap_or_default()
        };
        Ok(Output {
            code: status.code(),
            stdout: written(&mut stdout),
            stderr: written(&mut stderr),
            label: self.label.clone(),
        })
    }

    fn spawn(&self, stdin: Stdio, stdout: Stdio, stderr: Stdio) -> Result<Child> {
        self.cancel.check()?;
        let mut command = std::process::Command::new(self.environment.find_program(self.program)?);
        let inherited = self.environment.variables();
        let is_kept =
            |name: &OsStr| name != "LC_ALL" && !REPOSITORY_VARIABLES.iter().any(|v| name == *v);
        command.env_clear().envs(inherited.filter(|(name, _)| is_kept(name)));
        // LC_ALL would override LC_MESSAGES, but hooks still need its character set.
        command.envs(self.environment.get("LC_ALL").map(|locale| ("LC_CTYPE", locale)));
        command.envs(self.overrides.variables());
        command
            .args(&self.args)
            .current_dir(&self.folder)
            .stdin(stdin)
            .stdout(stdout)
            .stderr(stderr);
        platform::start_own_group(&mut command);
        tracing::debug!(folder = %self.folder.display(), "starting {}", self.label);
        command.spawn().doing(&format!("run {} in", self.label), &self.folder)
    }

    /// Waits for the exit. `sink` gets each piece of output, and an empty one at each tick.
    fn supervise(
        &self,
        mut child: Child,
        events: SyncSender<Event>,
        inbox: &Receiver<Event>,
        mut stdout_is_open: bool,
        sink: &mut dyn FnMut(&[u8]) -> Result<()>,
    ) -> Result<ExitStatus> {
        let leader = child.id();
        thread::spawn(move || events.send(Event::Exited(child.wait())));
        let started = Instant::now();
        let mut exit = None;
        loop {
            let mut going_on = Ok(());
            match inbox.recv_timeout(TICK) {
                Ok(Event::Stdout(chunk)) => going_on = sink(&chunk),
                Ok(Event::Exited(status)) => exit = Some(status),
                Ok(Event::StdoutClosed) | Err(RecvTimeoutError::Disconnected) => {
                    stdout_is_open = false;
                }
                Err(RecvTimeoutError::Timeout) => going_on = sink(&[]),
            }
            if let Some(status) = exit.take_if(|_| !stdout_is_open) {
                return going_on.and(status.doing("wait for", &self.label));
            }
            let going_on =
                going_on.and_then(|()| self.cancel.check()).and_then(|()| self.check_time(started));
            if let Err(reason) = going_on {
                stop(leader, exit.is_some(), inbox);
                return Err(reason);
            }
        }
    }

    fn check_time(&self, started: Instant) -> Result<()> {
        if started.elapsed() < self.deadline {
            return Ok(());
        }
        let seconds = self.deadline.as_secs();
        Err(Error::new(Code::Timeout, format_args!("{} was stopped after {seconds} s", self.label)))
    }
}

fn stop(leader: u32, mut has_exited: bool, inbox: &Receiver<Event>) {
    platform::stop_group(leader, false);
    let mut give_up = Instant::now() + TIME_TO_STOP;
    while Instant::now() < give_up && (!has_exited || platform::group_is_alive(leader)) {
        match inbox.recv_timeout(TICK) {
            Ok(Event::Exited(_)) => {
                has_exited = true;
                // What is left is a hook's children, or corpses that nobody reaps.
                give_up = give_up.min(Instant::now() + TIME_TO_STOP / 10);
            }
            Err(RecvTimeoutError::Disconnected) => thread::sleep(TICK),
            _ => {}
        }
    }
    if !has_exited || platform::group_is_alive(leader) {
        platform::stop_group(leader, true);
    }
    while !has_exited {
        has_exited = matches!(inbox.recv_timeout(TIME_TO_STOP), Ok(Event::Exited(_)) | Err(_));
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

impl Output {
    /// Whether the exit code is 0.
    pub fn is_success(&self) -> bool {
        self.code == Some(0)
    }

    /// Itself if the exit code is 0, else [`Self::failure`].
    pub fn success(self) -> Result<Self> {
        if self.is_success() { Ok(self) } else { Err(self.failure()) }
    }

    /// Exit code 0 as yes and 1 as no.
    pub fn answer(&self) -> Result<bool> {
        match self.code {
            Some(code @ (0 | 1)) => Ok(code == 0),
            _ => Err(self.failure()),
        }
    }

    /// All that the program said, standard error first. It is not yet redacted.
    pub fn said(&self) -> String {
        let streams = [&self.stderr, &self.stdout].map(|bytes| String::from_utf8_lossy(bytes));
        let lines = streams.iter().flat_map(|text| text.split(['\n', '\r']));
        lines.map(str::trim_end).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
    }

    /// How a program other than Git failed: its exit code, and the end of each stream, redacted.
    pub fn last_words(&self) -> String {
        let ending = self.code.map_or("was killed".into(), |code| format!("exited with {code}"));
        let streams = [&self.stdout, &self.stderr].map(|bytes| {
            let text = crate::text::block(String::from_utf8_lossy(bytes).trim(), usize::MAX);
            let start = text.char_indices().nth_back(LAST_WORDS).map_or(0, |(start, _)| start);
            text[start..].to_owned()
        });
        format!("{} {ending}\n{}", self.label, streams.join("\n").trim()).trim_end().to_owned()
    }

    /// Refuses unless this answer to `--version` has one that `is_supported`. A suffix is ignored.
    pub fn require_version(&self, wanted: &str, is_supported: fn([u32; 3]) -> bool) -> Result<()> {
        let printed = String::from_utf8_lossy(&self.stdout);
        let mut numbers = printed.split(|c: char| !c.is_ascii_digit()).flat_map(str::parse::<u32>);
        let (code, found) = match [(); 3].map(|()| numbers.next()) {
            [Some(major), Some(minor), Some(patch)] if self.is_success() => {
                if is_supported([major, minor, patch]) {
                    return Ok(());
                }
                (Code::UnsupportedVersion, format!("is {major}.{minor}.{patch}"))
            }
            _ => (
                Code::UnexpectedOutput,
                format!("gave {} for its version", crate::text::quoted(self.said())),
            ),
        };
        Err(Error::new(code, format_args!("{} {found}; {wanted} is needed", self.label)))
    }

    /// The error that a failed run amounts to.
    pub fn failure(&self) -> Error {
        let code = if self.met_a_lock() { Code::GitLocked } else { Code::GitFailed };
        let said = match (self.said(), self.code) {
            (said, None) => format!("it was killed\n{said}").trim_end().to_owned(),
            (said, _) if !said.is_empty() => said,
            (_, Some(code)) => format!("exit code {code} and no message, perhaps from a hook"),
        };
        Error::new(code, format_args!("{} failed: {said}", self.label))
            .with_fact("exitCode", self.code)
    }

    fn met_a_lock(&self) -> bool {
        let said = String::from_utf8_lossy(&self.stderr);
        said.contains(".lock': File exists")
            || said.contains("cannot lock references")
            || self.met_an_impatient_lock()
    }

    /// Whether Git gave up on the index's or the configuration's lock, for which it never waits.
    pub(crate) fn met_an_impatient_lock(&self) -> bool {
        let said = String::from_utf8_lossy(&self.stderr);
        said.contains("index.lock': File exists")
            || said.contains("could not lock config file") && !said.contains("denied")
    }

    /// Whether Git tripped over a worktree entry that another process was writing or deleting.
    pub(crate) fn met_a_half_made_worktree(&self) -> bool {
        let said = String::from_utf8_lossy(&self.stderr);
        said.lines().any(|line| {
            line.starts_with("fatal: ")
                && line.contains("worktrees/")
                && ["/commondir", "bad object", "Invalid path", "/locked"]
                    .iter()
                    .any(|s| line.contains(s))
        })
    }
}
