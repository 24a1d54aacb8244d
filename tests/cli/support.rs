use std::fmt;
use std::process::{Command, Output};

use branchme_core::journal::OperationId;
use branchme_tests::{Dir, Outcome, Sandbox};

pub const BRANCHME: &str = env!("CARGO_BIN_EXE_branchme-under-test");

pub trait Cli {
    fn branchme_command(&self, args: &[&str]) -> Command;

    fn branchme(&self, args: &[&str]) -> Run;

    /// Runs, in a shell, the command that a run's output ends in.
    fn follow(&self, run: &Run) -> Run;
}

impl Cli for Dir {
    fn branchme_command(&self, args: &[&str]) -> Command {
        let mut command = self.command(BRANCHME);
        command.args(args);
        command
    }

    fn branchme(&self, args: &[&str]) -> Run {
        Run::new(self, self.branchme_command(args).output().unwrap())
    }

    fn follow(&self, run: &Run) -> Run {
        let script =
            format!("branchme() {{ \"$0\" \"$@\"; }}; {}", run.stderr.lines().last().unwrap());
        Run::new(self, self.command("sh").args(["-c", &script, BRANCHME]).output().unwrap())
    }
}

/// A finished process. It displays without what differs from run to run.
pub struct Run {
    pub stdout: String,
    pub stderr: String,
    code: Option<i32>,
    sandbox: Sandbox,
}

impl Run {
    pub fn new(dir: &Dir, output: Output) -> Self {
        Self {
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
            code: output.status.code(),
            sandbox: dir.sandbox.clone(),
        }
    }

    pub fn is_success(&self) -> bool {
        self.code == Some(0)
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self}");
        self
    }

    /// The one envelope that is all of stdout.
    #[track_caller]
    pub fn envelope(&self) -> Outcome {
        assert_eq!(self.stdout.lines().count(), 1, "{self}");
        Outcome(serde_json::from_str(&self.stdout).unwrap())
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scrub = |word| if str::parse::<OperationId>(word).is_ok() { "<id>" } else { word };
        for (stream, text) in [("out", &self.stdout), ("err", &self.stderr)] {
            for line in text.lines() {
                let line = Vec::from_iter(line.split(' ').map(scrub)).join(" ");
                writeln!(f, "{stream}| {}", self.sandbox.scrub(&line))?;
            }
        }
        match self.code {
            Some(code) => write!(f, "exit {code}"),
            None => write!(f, "killed"),
        }
    }
}
