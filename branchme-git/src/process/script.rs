//! A user's own command: a worktree's setup, or the merge queue's check.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::process::Stdio;
use std::sync::mpsc;
use std::time::Duration;

use super::supervise::Purpose;
use super::{Command, DIAGNOSTIC_LIMIT, Output, SPOOL_LIMIT, first_bytes, too_much_output};
use crate::platform::Tether;
use crate::{Host, IoContext, Repo, Result, text};

/// A user's command, which runs with no lock held and under `branchme.timeoutSeconds`.
#[derive(Clone, Debug)]
#[must_use]
pub struct Script {
    command: Command,
    is_tethered: bool,
}

impl Script {
    /// Runs `command` on behalf of the worktree `there`, with its [variables](Repo::variables).
    pub fn new(command: Command, there: &Repo) -> Result<Self> {
        let command =
            command.deadline(there.settings()?.script_timeout).cancel(there.environment().cancel());
        let variables = there.variables()?.into_iter();
        let command = variables.fold(command, |command, (name, value)| command.env(name, value));
        Ok(Self { command, is_tethered: false })
    }

    /// Has `sh` run `line` in the worktree `there`. Messages call it by its `role`.
    pub fn shell(role: &str, line: &str, there: &Repo) -> Result<Self> {
        let shell = Command::new("sh", there.root()?, there.environment()).args(["-c", line]);
        Self::new(shell.labelled(&format!("{role} {}", text::quoted(line))), there)
    }

    /// Gives it at least this long.
    pub fn lasting(mut self, deadline: Duration) -> Self {
        self.command.deadline = self.command.deadline.max(deadline);
        self
    }

    pub(crate) fn env(mut self, name: &str, value: &str) -> Self {
        self.command = self.command.env(name, value);
        self
    }

    /// Ends all that it has started when it exits, or when this process dies.
    pub(crate) fn tethered(self) -> Self {
        Self { is_tethered: true, ..self }
    }

    /// Runs it whatever its exit code, and has `audience` show what it prints. Both of its streams
    /// are in the result's `stdout`, in the order written.
    pub fn run(self, audience: Option<&dyn Host>) -> Result<Output> {
        let Self { command, is_tethered } = self;
        // A file outlives us, where a pipe would kill a server that the script has left running.
        let open = || {
            let spool = tempfile::NamedTempFile::new()?;
            std::io::Result::Ok((spool.as_file().try_clone()?, spool.reopen()?, spool.into_file()))
        };
        let failed = format!("run {} with a scratch file in", command.label);
        let (stdout, mut reader, stderr) = open().doing(&failed, std::env::temp_dir())?;
        let child = command.spawn(Purpose::Change, Stdio::null(), stdout.into(), stderr.into())?;
        let _tether = is_tethered.then(|| Tether::to(&child));

        let mut unshown = Vec::new();
        let mut show = |reader: &mut File, is_last: bool| {
            let Some(audience) = audience else { return };
            let _ = reader.take(DIAGNOSTIC_LIMIT).read_to_end(&mut unshown);
            let whole = unshown.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1);
            let lines =
                Vec::from_iter(unshown.drain(..if is_last { unshown.len() } else { whole }));
            let lines = command.readable(lines);
            if !lines.is_empty() {
                audience.show(&text::block(lines.trim_end(), usize::MAX));
            }
        };
        let (events, inbox) = mpsc::sync_channel(1);
        let status = command.supervise(child, Purpose::Change, events, &inbox, &mut |_| {
            show(&mut reader, false);
            let is_huge = reader.metadata().is_ok_and(|file| file.len() > SPOOL_LIMIT);
            if is_huge { Err(too_much_output(&command.label)) } else { Ok(()) }
        });
        show(&mut reader, true);

        let start = reader.metadata().map_or(0, |file| file.len().saturating_sub(DIAGNOSTIC_LIMIT));
        let end = reader.seek(SeekFrom::Start(start)).map(|_| first_bytes(&mut reader));
        let stdout = command.readable(end.unwrap_or_default()).into_bytes();
        let output = Output { code: None, stdout, stderr: Vec::new(), label: command.label };
        match status {
            Ok(status) => Ok(Output { code: status.code(), ..output }),
            Err(stop) => {
                let (code, message) = (stop.code(), format!("{stop}\n{}", output.end()));
                Err(stop.reworded(code, message.trim_end()))
            }
        }
    }
}

impl Command {
    /// What a script has printed, without the caller's tokens, colours and the returns of a
    /// progress bar.
    fn readable(&self, printed: Vec<u8>) -> String {
        let printed = anstream::adapter::strip_bytes(&printed).into_vec();
        let printed = self.environment.hide_tokens_in_bytes(printed);
        String::from_utf8_lossy(&printed).replace("\r\n", "\n").replace('\r', "\n")
    }
}
