//! The repositories that cases run in.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, thread};

use branchme_core::{Cancel, Environment, Session, Toolbox};

use crate::Result;

const FILES: usize = 1000;

/// A temporary folder, sealed from the user's configuration.
pub(crate) struct Fixture(tempfile::TempDir);

impl Fixture {
    pub(crate) fn new() -> Result<Self> {
        let fixture = Self(tempfile::tempdir()?);
        fs::create_dir(fixture.path(""))?;
        Ok(fixture)
    }

    /// A clean checkout of 1,000 files with no commit-graph. `main` has `commits` commits, and is
    /// one ahead of its upstream.
    pub(crate) fn repository(commits: usize) -> Result<Self> {
        let fixture = Self::new()?;
        fixture.git(&["init", "--quiet", "--initial-branch=main"])?;
        let stream = fixture.0.path().join("stream");
        write_history(BufWriter::new(File::create(&stream)?), commits)?;
        output(fixture.command("git").args(["fast-import", "--quiet"]).stdin(File::open(stream)?))?;
        fixture.git(&["reset", "--quiet", "--hard"])?;
        fixture.git(&["remote", "add", "origin", "../origin"])?;
        fixture.git(&["update-ref", "refs/remotes/origin/main", "main~1"])?;
        fixture.git(&["branch", "--quiet", "--set-upstream-to=origin/main"])?;
        // Files as new as the index are read in full by every status.
        thread::sleep(Duration::from_millis(1100));
        fixture.git(&["status"])?;
        Ok(fixture)
    }

    pub(crate) fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join("repo").join(relative)
    }

    pub(crate) fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.path("")).stdin(Stdio::null()).env_clear();
        command.envs(env::var_os("PATH").map(|path| ("PATH", path)));
        command.env("HOME", self.0.path()).env("GIT_CONFIG_NOSYSTEM", "1");
        command
    }

    /// The `branchme` that was built beside this program.
    pub(crate) fn branchme(&self, arguments: &[&str]) -> Result<Command> {
        let mut command = self.command(env::current_exe()?.with_file_name("branchme"));
        command.args(arguments);
        Ok(command)
    }

    /// The library, as if started in `folder` with this `PATH`.
    pub(crate) fn session(&self, folder: &str, path: &str) -> Session {
        let home = self.0.path().display().to_string();
        let variables = [("PATH", path), ("HOME", &home), ("GIT_CONFIG_NOSYSTEM", "1")];
        let toolbox = Toolbox::new(self.path(folder)).with_environment(Environment::new(variables));
        toolbox.blocking(&Cancel::default())
    }

    pub(crate) fn git_command(&self, arguments: &[&str]) -> Command {
        let mut git = self.command("git");
        git.args(arguments);
        git
    }

    pub(crate) fn git(&self, arguments: &[&str]) -> Result<String> {
        output(&mut self.git_command(arguments))
    }
}

/// The stdout of a command that must succeed.
pub(crate) fn output(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    if !output.status.success() {
        return Err(format!("{command:?}: {output:?}").into());
    }
    Ok(String::from_utf8(output.stdout)?)
}

/// A `git fast-import` stream: all files in the first commit, then one edit in each.
fn write_history(mut stream: impl Write, commits: usize) -> Result {
    for commit in 0..commits {
        let time = 1_700_000_000 + commit;
        writeln!(stream, "commit refs/heads/main\ncommitter B <b@example.com> {time} +0000")?;
        writeln!(stream, "data <<END\nCommit {commit}\nEND")?;
        for file in if commit == 0 { 0..FILES } else { commit % FILES..commit % FILES + 1 } {
            writeln!(stream, "M 644 inline src/{}/{file}.txt", file / 20)?;
            writeln!(stream, "data <<END\nFile {file} at commit {commit}\nEND")?;
        }
    }
    Ok(stream.flush()?)
}
