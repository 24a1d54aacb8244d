//! Worktrees that live by name under one root, and carry a marker that says that they are ours.

mod create;
mod list;
mod marker;
mod name;
mod remove;
mod setup;

use branchme_git::{AbsolutePath, Code, Environment, Error, Repo, Result};
use camino::Utf8PathBuf;

pub use create::{CreateManaged, ManagedCreated, Mode};
pub use list::{ListManaged, Managed};
pub use name::ManagedName;
pub use remove::{BranchFate, ManagedRemoved, RemoveManaged};
pub use setup::SetupScript;

use crate::agent_dir;

/// `worktrees` beside Pi's agent directory. All repositories share it.
fn root(environment: &Environment) -> Result<Utf8PathBuf> {
    let agent_dir = agent_dir::find(environment)?;
    AbsolutePath::new(agent_dir.with_file_name("worktrees"))?.resolved()
}

/// The main worktree, which holds the setup script and whose `HEAD` work is merged into.
fn main_worktree(repo: &Repo) -> Result<Utf8PathBuf> {
    let main = repo.main_worktree();
    if main.is_bare {
        let message = format_args!("{} is bare, and managed worktrees need a main one", main.path);
        return Err(Error::new(Code::NoWorkingTree, message)
            .with_hint("Use the worktree tool in a bare layout, and otherwise create_worktree."));
    }
    Ok(main.path)
}
