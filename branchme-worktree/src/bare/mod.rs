//! The bare layout: a root with the repository in `.bare`, shared env files, and a worktree for
//! each branch at the path of its name.

mod clone;
mod configure;
mod create;
mod doctor;
mod enter;
mod remove;
mod settings;
mod survey;

use std::path::Path;

use branchme_git::repo::Worktree;
use branchme_git::{
    AbsolutePath, BranchName, Code, Environment, Error, Policy, Repo, Result, text,
};
use camino::Utf8PathBuf;

pub use clone::{CloneLayout, Cloned};
pub use configure::ConfigureLayout;
pub use create::CreateInLayout;
pub use doctor::{Diagnose, Findings, Mend};
pub use enter::{Entered, UseWorktree};
pub use remove::{LayoutRemoved, RemoveFromLayout};
pub(crate) use settings::DEFAULT_SHARED_ENV;
pub use settings::{GlobalSettings, LayoutSettings};
pub use survey::{LayoutState, LayoutWorktree, Live, Probe, Survey};

use crate::provision::SharedEnv;

const GIT_DIR: &str = ".bare";
const TOOL: &str = "worktree";

/// A repository's bare layout, with its settings. Reading it starts no process.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Layout {
    /// The folder that holds `.bare`.
    pub root: Utf8PathBuf,
    /// The branch that `.bare/HEAD` names.
    pub default_branch: String,
    /// The settings. One with a mistake has its default.
    pub settings: LayoutSettings,
    /// What is wrong with them, each naming its file.
    pub mistakes: Vec<String>,
    /// The keys that mean nothing here.
    pub unknown_keys: Vec<String>,
}

impl Layout {
    /// The layout of `repo`, if that is a `.bare`.
    pub fn of(repo: &Repo) -> Option<Self> {
        let git_dir = repo.common_dir();
        let root = git_dir.parent().filter(|_| git_dir.ends_with(GIT_DIR) && repo.is_bare())?;
        let head = std::fs::read_to_string(git_dir.join("HEAD")).unwrap_or_default();
        // With reftable the file is a stand-in.
        let named = head.trim().strip_prefix("ref: refs/heads/").filter(|name| *name != ".invalid");
        let default_branch = named
            .map(str::to_owned)
            .or_else(|| Some(repo.default_branch().ok()??.to_string()))
            .unwrap_or_else(|| "main".to_owned());
        Some(settings::read(repo, root, default_branch))
    }

    /// The repository of the nearest layout around `folder`, for a folder that is in no worktree.
    pub fn repository_around(folder: &Path, environment: &Environment) -> Option<Repo> {
        let folder = folder.canonicalize().ok()?;
        let mut git_dirs = folder.ancestors().map(|folder| folder.join(GIT_DIR));
        let git_dir = git_dirs.find(|git_dir| git_dir.join("HEAD").is_file())?;
        Repo::discover(git_dir, environment).ok().filter(Repo::is_bare)
    }

    /// Forbids moving the default branch and those that the `protected` patterns match.
    pub fn policy(&self) -> Policy {
        let patterns = self.settings.protected.iter().chain([&self.default_branch]);
        patterns.fold(Policy::default(), Policy::protect)
    }

    fn require(repo: &Repo) -> Result<Self> {
        Self::of(repo).ok_or_else(|| {
            Error::new(
                Code::NotBareLayout,
                format_args!("{} is in no bare layout", repo.location()),
            )
        })
    }

    /// For a change, which must not go by a setting that the user didn't mean.
    fn require_sound(repo: &Repo) -> Result<Self> {
        let layout = Self::require(repo)?;
        require_no_mistakes(&layout.mistakes).map(|()| layout)
    }

    pub(crate) fn shared_env(&self) -> SharedEnv {
        SharedEnv::within(&self.root, &self.settings.shared_env)
    }

    pub(crate) fn require_unprotected(&self, repo: &Repo, worktree: &Worktree) -> Result<()> {
        if !self.describe(repo, worktree).protected {
            return Ok(());
        }
        let message = format_args!("{} is on the protected {}", worktree.path, worktree.head);
        Err(Error::new(Code::ProtectedBranch, message).with_hint("Leave it in place."))
    }

    fn name_of(&self, worktree: &Worktree) -> String {
        worktree.path.strip_prefix(&self.root).unwrap_or(&worktree.path).to_string()
    }

    /// The worktree with this branch, else this path below the root, else this absolute path.
    fn find(&self, repo: &Repo, name: &str) -> Result<Worktree> {
        let all = linked_worktrees(repo)?;
        let path = AbsolutePath::new(self.root.join(name)).and_then(|path| path.resolved()).ok();
        let by_branch = all
            .iter()
            .find(|found| found.head.branch.as_ref().map(BranchName::as_str) == Some(name));
        let found =
            by_branch.or_else(|| all.iter().find(|found| Some(&found.path) == path.as_ref()));
        found.cloned().ok_or_else(|| {
            let message = format_args!("no worktree has the branch or name {}", text::quoted(name));
            Error::new(Code::WorktreeNotFound, message).with_hint(
                "See worktree {\"action\": \"list\"}, or make it with the action create.",
            )
        })
    }
}

fn require_no_mistakes(mistakes: &[String]) -> Result<()> {
    if mistakes.is_empty() {
        return Ok(());
    }
    Err(Error::new(Code::InvalidSetting, mistakes.join("; "))
        .with_hint("Ask the user to correct that file."))
}

fn linked_worktrees(repo: &Repo) -> Result<Vec<Worktree>> {
    Ok(repo.worktrees()?.into_iter().filter(|worktree| !worktree.is_main).collect())
}
