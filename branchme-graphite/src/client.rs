//! Finds out whether a repository uses Graphite, and runs `gt`.
//!
//! Nearly any `gt` command would set Graphite up where it is not, so none runs before that is known.

use branchme_git::process::{Command, Output};
use branchme_git::{BranchName, Code, Error, Query, Repo, Result, Toolset, text};
use serde::Deserialize;

use crate::request::UNATTENDED;

/// Whether `repo` uses Graphite and `gt` is on `PATH`. It starts no process.
pub fn applies(repo: &Repo) -> bool {
    require_graphite(repo).is_ok()
}

pub(crate) fn require_graphite(repo: &Repo) -> Result<()> {
    #[derive(Deserialize)]
    struct Config {
        trunk: BranchName,
    }

    let file = repo.graphite_config();
    let refuse = |why: String| Error::new(Code::NotGraphite, why);
    let bytes =
        std::fs::read(&file).map_err(|_| refuse("this repository doesn't use Graphite".into()))?;
    let Config { trunk } = serde_json::from_slice(&bytes)
        .map_err(|cause| refuse(format!("{file} names no trunk: {cause}")))?;
    if repo.find_branch(&trunk)?.is_none() {
        return Err(refuse(format!("Graphite's trunk {trunk} is no branch here")));
    }
    repo.root()?;
    let found = repo.environment().find_program("gt");
    found
        .map(drop)
        .map_err(|error| error.with_hint("Ask the user to put Graphite's gt 1.8.6 on PATH."))
}

/// Accepts only 1.8.6 and its later patch releases, because the safety checks rely on how that
/// version behaves.
pub(crate) fn require_version(repo: &Repo) -> Result<()> {
    require_graphite(repo)?;
    let printed =
        command(repo)?.arg("--version").cancel(repo.environment().cancel()).run_unlocked()?;
    printed.require_version("1.8.6 or a later 1.8", |found| ([1, 8, 6]..[1, 9, 0]).contains(&found))
}

pub(crate) fn command(repo: &Repo) -> Result<Command> {
    let gt = Command::new("gt", repo.root()?, repo.environment());
    // Its traces would send Graphite the whole command line, commit message included.
    let gt = gt.env("GRAPHITE_DISABLE_TELEMETRY", "1").env("GRAPHITE_DISABLE_UPGRADE_PROMPT", "1");
    Ok(gt.deadline(repo.settings()?.timeout))
}

/// Strips colours, which `gt` prints in some output even when told not to.
pub(crate) fn plain(output: &[u8]) -> String {
    anstream::adapter::strip_str(&String::from_utf8_lossy(output)).to_string().trim_end().to_owned()
}

pub(crate) fn failure(output: &Output) -> Error {
    let said = plain(output.last_words().as_bytes());
    let code = if said.contains("untracked branch") {
        Code::UntrackedBranch
    } else {
        Code::GraphiteFailed
    };
    Error::new(code, said).with_fact("exitCode", output.code)
}

/// Reads the stack, in `gt`'s own words. The answer is untrusted text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Inspect {
    /// This branch's stack, with its commits.
    Stack,
    /// All stacks, a line for each branch.
    StackShort,
    /// All tracked branches with their parents, as JSON.
    State,
    /// This branch's parent.
    Parent,
    /// This branch's children.
    Children,
    /// The trunk.
    Trunk,
    /// This branch, with its commits.
    Info,
}

impl Inspect {
    /// The arguments after `gt`.
    pub fn argv(self) -> Vec<&'static str> {
        let words: &[_] = match self {
            Self::Stack => &["log", "--stack"],
            Self::StackShort => &["log", "short"],
            Self::State => &["state"],
            Self::Parent => &["parent"],
            Self::Children => &["children"],
            Self::Trunk => &["trunk"],
            Self::Info => &["info"],
        };
        [&[UNATTENDED], words].concat()
    }

    pub(crate) fn ask(self, repo: &Repo, stoppable: bool) -> Result<String> {
        let gt = command(repo)?.args(self.argv());
        let output =
            if stoppable { gt.cancel(repo.environment().cancel()) } else { gt }.run_unlocked()?;
        if !output.is_success() {
            return Err(failure(&output));
        }
        let answer = plain(&output.stdout);
        if self == Self::State && serde_json::from_str::<serde_json::Map<_, _>>(&answer).is_err() {
            return Err(unexpected(&answer));
        }
        Ok(answer)
    }
}

pub(crate) fn unexpected(answer: &str) -> Error {
    Error::new(
        Code::UnexpectedOutput,
        format_args!("gt state is no stack: {}", text::quoted(answer)),
    )
}

impl Query for Inspect {
    const NAME: &'static str = crate::TOOL;
    const TOOLSET: Toolset = Toolset::Graphite;
    type Answer = String;

    fn read(&self, repo: &Repo) -> Result<String> {
        require_version(repo)?;
        self.ask(repo, true)
    }
}
