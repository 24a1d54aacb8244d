//! Finds the `herdr` program, and runs it.

use branchme_git::process::{Command, Output};
use branchme_git::{
    AbsolutePath, BranchName, Code, Environment, Error, Query, Repo, Result, State, Toolset,
    Transaction,
};

use crate::reply::unexpected;
use crate::{Listing, Reply, Request};

const OLDEST: [u32; 3] = [0, 8, 2];

/// Whether this process is in a Herdr pane that has the program. It starts no process.
pub fn applies(environment: &Environment) -> bool {
    require_pane(environment).is_ok()
}

pub(crate) fn require_pane(environment: &Environment) -> Result<()> {
    if environment.get("HERDR_ENV").is_none_or(|value| value == "0") {
        return Err(Error::new(Code::NotInHerdr, "this is no Herdr pane: HERDR_ENV is unset or 0"));
    }
    let found = environment.find_program("herdr");
    found
        .map(drop)
        .map_err(|error| error.with_hint("Ask the user to put Herdr 0.8.2 or newer on PATH."))
}

/// Lists the repository's worktrees with their workspaces. It also shows that the server runs.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ListWorkspaces;

impl Query for ListWorkspaces {
    const NAME: &'static str = crate::TOOL;
    const TOOLSET: Toolset = Toolset::Herdr;
    type Answer = Listing;

    fn read(&self, repo: &Repo) -> Result<Listing> {
        require_pane(repo.environment())?;
        command(repo)?
            .arg("--version")
            .output()?
            .require_version("0.8.2 or newer", |found| found >= OLDEST)?;
        let request = Request::List { cwd: AbsolutePath::new(repo.location())? };
        let reply = command(repo)?.args(request.argv()).output().and_then(parse);
        let listing = match reply {
            Ok(Reply::Listed(listing))
                if AbsolutePath::resolve_or_keep(&listing.source.repo_key) == repo.common_dir() =>
            {
                Ok(listing)
            }
            Ok(_) => Err(unexpected("no list of this repository")),
            Err(error) => Err(with_timeout_hint(error)),
        };
        listing.map_err(|error| error.with_state(State::Unchanged))
    }
}

fn command(repo: &Repo) -> Result<Command> {
    let herdr = Command::new("herdr", repo.location(), repo.environment());
    Ok(herdr.deadline(repo.settings()?.timeout).cancel(repo.environment().cancel()))
}

fn parse(output: Output) -> Result<Reply> {
    Reply::parse(output.code, &output.stdout, &output.stderr)
}

fn with_timeout_hint(error: Error) -> Error {
    match error.code() {
        Code::Timeout => {
            error.with_hint("Ask the user whether Herdr still responds, then call list.")
        }
        _ => error,
    }
}

/// Sends a request that changes something. The server finishes it even if we stop waiting.
pub(crate) fn send(tx: &Transaction<'_>, request: &Request) -> Result<Reply> {
    tx.cancel().check()?;
    let output = tx.attempt(command(tx.repo())?.args(request.argv()));
    output.map_err(|error| with_timeout_hint(error).with_state(State::Uncertain)).and_then(parse)
}

/// Checks Herdr's limits on length, which are tighter than ours.
pub(crate) fn require_short(
    branch: Option<&BranchName>,
    path: Option<&AbsolutePath>,
) -> Result<()> {
    if branch.is_some_and(|branch| branch.as_str().chars().count() > 255)
        || path.is_some_and(|path| path.as_str().len() > 4096)
    {
        return Err(Error::invalid("a branch has at most 255 characters, and a path 4,096 bytes"));
    }
    Ok(())
}
