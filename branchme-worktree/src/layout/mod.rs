//! Reads how a repository's worktrees are laid out, and where new ones get their untracked files.
//!
//! Creation and removal ask this module. The operations of [`crate::bare`] are built on those.

mod settings;

use std::path::Path;

use branchme_git::repo::Worktree;
use branchme_git::{
    AbsolutePath, BranchName, Code, Environment, Error, Policy, Repo, Result, text,
};
use camino::Utf8PathBuf;

pub(crate) use settings::{DEFAULT_SHARED_ENV, GIT_DIR, SECTION, as_config};
pub use settings::{GlobalSettings, LayoutSettings};

use crate::provision::{Provisioner, SharedEnv, inner_path};

/// A repository's bare layout, with its settings. Reading it starts no process.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Layout {
    /// The folder that holds `.bare`.
    pub root: Utf8PathBuf,
    /// The branch that `.bare/HEAD` names.
    pub default_branch: String,
    /// The settings. A setting with an invalid value keeps its default.
    pub settings: LayoutSettings,
    /// The invalid settings. Each message names its file.
    pub mistakes: Vec<String>,
    /// A warning for each key that is not a known setting.
    pub unknown_keys: Vec<String>,
}

impl Layout {
    /// The layout of `repo`, if that is a `.bare`.
    pub fn of(repo: &Repo) -> Option<Self> {
        let git_dir = repo.common_dir();
        let root = git_dir.parent().filter(|_| git_dir.ends_with(GIT_DIR) && repo.is_bare())?;
        let head = std::fs::read_to_string(git_dir.join("HEAD")).unwrap_or_default();
        // With reftable, the `HEAD` file holds a placeholder and not the branch.
        let named = head.trim().strip_prefix("ref: refs/heads/").filter(|name| *name != ".invalid");
        let default_branch = named
            .map(str::to_owned)
            .or_else(|| Some(repo.default_branch().ok()??.to_string()))
            .unwrap_or_else(|| "main".to_owned());
        let global = GlobalSettings::read(repo.environment());
        let mut layout = Self {
            root: root.to_owned(),
            settings: LayoutSettings::defaults(&default_branch),
            default_branch,
            mistakes: global.mistakes,
            unknown_keys: global.unknown_keys,
        };
        layout.apply(&global.file, &global.defaults);
        layout.apply(git_dir.join("config").as_str(), &repo.config().section(SECTION));
        Some(layout)
    }

    /// The repository of the nearest layout around `folder`, for a folder that is in no worktree.
    pub fn repository_around(folder: &Path, environment: &Environment) -> Option<Repo> {
        let folder = folder.canonicalize().ok()?;
        let mut git_dirs = folder.ancestors().map(|folder| folder.join(GIT_DIR));
        let git_dir = git_dirs.find(|git_dir| git_dir.join("HEAD").is_file())?;
        // Git may forbid finding a bare repository, but not following the root's link to one.
        let linked = git_dir.parent().and_then(|root| Repo::discover(root, environment).ok());
        let linked = linked.filter(|repo| repo.common_dir() == git_dir);
        linked.or_else(|| Repo::discover(git_dir, environment).ok()).filter(Repo::is_bare)
    }

    /// The layout's rules. They protect the default branch and the branches that match a
    /// `protected` pattern, and keep each worktree on its branch.
    pub fn policy(&self) -> Policy {
        let patterns = self.settings.protected.iter().chain([&self.default_branch]);
        patterns.fold(Policy::default().pin_branches(), Policy::protect)
    }

    pub(crate) fn require(repo: &Repo) -> Result<Self> {
        Self::of(repo).ok_or_else(|| {
            Error::new(
                Code::NotBareLayout,
                format_args!("{} is in no bare layout", repo.location()),
            )
        })
    }

    /// Like [`Self::require`], but refuses invalid settings, so that no change follows a default
    /// that the user meant to override.
    pub(crate) fn require_valid(repo: &Repo) -> Result<Self> {
        let layout = Self::require(repo)?;
        require_no_mistakes(&layout.mistakes).map(|()| layout)
    }

    pub(crate) fn shared_env(&self) -> SharedEnv {
        SharedEnv::within(&self.root, &self.settings.shared_env)
    }

    /// Applies the keys that `file` sets. A list replaces the earlier list.
    pub(crate) fn apply(&mut self, file: &str, values: &[(String, String)]) {
        for (position, (key, value)) in values.iter().enumerate() {
            let is_first = !values[..position].iter().any(|(earlier, _)| earlier == key);
            match self.settings.set(&self.root, key, value, is_first) {
                Ok(true) => {}
                Ok(false) => self.unknown_keys.push(format!("{file}: {key} is no setting")),
                Err(expected) => {
                    let value = text::quoted(value);
                    self.mistakes.push(format!("{file}: {key} is {value}; expected {expected}"));
                }
            }
        }
    }

    /// Whether `worktree` is on a branch that the call's policy or the layout protects.
    ///
    /// The layout is asked too, because its protected worktrees must not be removed even by a
    /// caller who has turned the layout's rules off.
    pub(crate) fn protects(&self, repo: &Repo, worktree: &Worktree) -> bool {
        let is_protected =
            |branch| repo.policy().protects(branch) || self.policy().protects(branch);
        worktree.head.branch.as_ref().is_some_and(is_protected)
    }

    pub(crate) fn require_unprotected(&self, repo: &Repo, worktree: &Worktree) -> Result<()> {
        if !self.protects(repo, worktree) {
            return Ok(());
        }
        let message = format_args!("{} is on the protected {}", worktree.path, worktree.head);
        Err(Error::new(Code::ProtectedBranch, message).with_hint("Leave it in place."))
    }

    pub(crate) fn name_of(&self, worktree: &Worktree) -> String {
        worktree.path.strip_prefix(&self.root).unwrap_or(&worktree.path).to_string()
    }

    /// Finds a worktree by its branch, by its path below the root, or by its absolute path, in that
    /// order.
    pub(crate) fn find(&self, repo: &Repo, name: &str) -> Result<Worktree> {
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

pub(crate) fn require_no_mistakes(mistakes: &[String]) -> Result<()> {
    if mistakes.is_empty() {
        return Ok(());
    }
    Err(Error::new(Code::InvalidSetting, mistakes.join("; "))
        .with_hint("Ask the user to correct that file."))
}

pub(crate) fn linked_worktrees(repo: &Repo) -> Result<Vec<Worktree>> {
    Ok(repo.worktrees()?.into_iter().filter(|worktree| !worktree.is_main).collect())
}

/// The folder of shared env files, in a bare layout or in an ordinary repository.
pub(crate) fn shared_env(repo: &Repo) -> SharedEnv {
    let name = repo.config().get("bare-worktrees.sharedEnv").unwrap_or(DEFAULT_SHARED_ENV);
    Layout::of(repo).map_or_else(
        || SharedEnv::within(&repo.main_worktree().path, name),
        |layout| layout.shared_env(),
    )
}

/// What gives the repository's new worktrees their untracked files.
pub(crate) fn provisioner(repo: &Repo) -> Result<Provisioner> {
    let hooks = repo.config().get("core.hooksPath").and_then(|folder| inner_path(folder).ok());
    let Some(layout) = Layout::of(repo) else {
        let main = repo.main_worktree();
        return Ok(Provisioner {
            hooks,
            source: (!main.is_bare).then_some(main.path),
            shared: shared_env(repo),
            auto_link: true,
            named: Vec::new(),
        });
    };
    let base = layout.settings.base_branch.parse().ok();
    let source = base.map(|base| repo.worktree_with(&base)).transpose()?.flatten();
    Ok(Provisioner {
        hooks,
        source: source.filter(|source| !source.is_missing).map(|source| source.path),
        shared: layout.shared_env(),
        auto_link: layout.settings.auto_link,
        named: layout.settings.copy.iter().flat_map(|path| inner_path(path)).collect(),
    })
}
