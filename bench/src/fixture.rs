//! The repositories that cases run in.

use std::cell::Cell;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::rc::Rc;
use std::time::Duration;
use std::{env, thread};

use branchme_core::{Cancel, Environment, Session, Toolbox};

use crate::Result;
use crate::measure::{Side, process};

/// A clean clone with no commit-graph, whose `main` is one commit ahead of its upstream.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    /// Twenty to a folder.
    pub files: usize,
    /// Each tenth is a merge.
    pub commits: usize,
    /// Each at one of the last 100 commits. The first 200 follow a remote branch that is ahead.
    pub branches: usize,
    pub worktrees: usize,
}

impl Shape {
    pub(crate) const USUAL: Self = Self { files: 1000, commits: 200, branches: 200, worktrees: 20 };
    pub(crate) const LONG: Self = Self { commits: 10_000, ..Self::USUAL };
    pub(crate) const LARGE: Self = Self { files: 100_000, worktrees: 0, ..Self::USUAL };
    pub(crate) const PLAIN: Self = Self { branches: 0, worktrees: 0, ..Self::USUAL };

    pub(crate) fn build(self) -> Result<Rc<Fixture>> {
        let fixture = Fixture::new()?;
        fixture.git(&["init", "--quiet", "--initial-branch=main"])?;
        self.write_history(BufWriter::new(File::create(fixture.beside("stream"))?))?;
        fixture.sh("git fast-import --quiet < ../stream; git reset -q --hard
            git clone -q --bare --single-branch . ../origin; git -C ../origin branch -f main main~
            git remote add origin ../origin; git fetch -q origin; git branch -qu origin/main")?;

        let commits = fixture.git(&["rev-list", "--first-parent", "-103", "main"])?;
        let commits = Vec::from_iter(commits.lines());
        let mut refs = String::new();
        let mut config = File::options().append(true).open(fixture.path(".git/config"))?;
        for n in 0..self.branches {
            refs += &format!("{} refs/heads/topic-{n}\n", commits[n % 100 + 3]);
            if n < 200 {
                refs += &format!("{} refs/remotes/origin/topic-{n}\n", commits[n % 100]);
                writeln!(
                    config,
                    "[branch \"topic-{n}\"]\n\tremote = origin\n\tmerge = refs/heads/topic-{n}"
                )?;
            }
        }
        fs::write(fixture.path(".git/packed-refs"), refs)?;
        fixture.git(&["pack-refs", "--all"])?;
        for n in 0..self.worktrees {
            fixture.git(&["worktree", "add", "--quiet", &format!("../task-{n}")])?;
        }
        fixture.settle()?;
        Ok(Rc::new(fixture))
    }

    /// A `git fast-import` stream: all files in the first commit, then one edit in each.
    fn write_history(self, mut stream: impl Write) -> Result {
        for commit in 1..=self.commits {
            let time = 1_700_000_000 + commit;
            writeln!(stream, "commit refs/heads/main\nmark :{commit}")?;
            writeln!(
                stream,
                "committer B <b@example.com> {time} +0000\ndata <<END\nCommit {commit}\nEND"
            )?;
            if commit % 10 == 5 {
                writeln!(stream, "from :{}\nmerge :{}", commit - 3, commit - 1)?;
            }
            let edited = commit % self.files;
            for file in if commit == 1 { 0..self.files } else { edited..edited + 1 } {
                writeln!(stream, "M 644 inline src/{}/{file}.txt", file / 20)?;
                writeln!(stream, "data <<END\nFile {file} at commit {commit}\nEND")?;
            }
        }
        Ok(stream.flush()?)
    }
}

/// A temporary folder, sealed from the user's configuration.
pub(crate) struct Fixture(tempfile::TempDir, Cell<usize>);

impl Fixture {
    pub(crate) fn new() -> Result<Self> {
        let fixture = Self(tempfile::tempdir()?, Cell::new(0));
        fs::create_dir(fixture.path(""))?;
        let config = "[user]\nname = B\nemail = b@example.com\n[maintenance]\nauto = false\n";
        fs::write(fixture.beside(".gitconfig"), config)?;
        Ok(fixture)
    }

    /// Files as new as their index are read in full by every `git status`, until one renews it.
    pub(crate) fn settle(&self) -> Result {
        thread::sleep(Duration::from_millis(1100));
        self.sh("for link in ../*/.git; do git -C ${link%.git} status; done; sync").map(drop)
    }

    /// A number that it has not given before.
    pub(crate) fn next_round(&self) -> usize {
        self.1.replace(self.1.get() + 1)
    }

    pub(crate) fn path(&self, relative: &str) -> PathBuf {
        self.beside("repo").join(relative)
    }

    pub(crate) fn beside(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn sh(&self, script: &str) -> Result<String> {
        output(self.command("sh").args(["-ec", script]))
    }

    /// Times a whole `branchme` that only reads, once its output is seen to have `proof`.
    pub(crate) fn command_side(
        self: &Rc<Self>,
        arguments: &'static [&str],
        proof: &str,
    ) -> Result<Side> {
        let answer = output(&mut self.branchme(arguments)?)?;
        if !answer.contains(proof) {
            return Err(format!("the answer lacks {proof}: {answer:.2000}").into());
        }
        let fixture = self.clone();
        Ok(process(move || fixture.branchme(arguments)))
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
