use branchme_git::repo::Worktree;
use branchme_git::{BranchName, Query, Repo, Result, Toolset};
use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use crate::layout::{Layout, LayoutSettings, linked_worktrees};

/// Reads a layout and its worktrees. With [`Probe::None`] it starts no process and reads no status.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ReadLayout {
    /// The worktrees whose [`Live`] state is read too.
    pub probe: Probe,
}

/// Which worktrees' status to read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Probe {
    /// No worktree.
    #[default]
    None,
    /// The caller's worktree.
    Active,
    /// Every worktree.
    All,
}

/// A bare layout with its settings and worktrees.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct LayoutState {
    /// The folder that holds `.bare`.
    pub root: Utf8PathBuf,
    /// The branch that is always protected.
    pub default_branch: String,
    /// Whether the repository sets `sharedEnv`, as a setup does.
    pub configured: bool,
    /// The settings in force.
    pub settings: LayoutSettings,
    /// The worktrees, by path.
    pub worktrees: Vec<LayoutWorktree>,
    /// How many shared files are not linked into the caller's worktree.
    pub missing_links: usize,
    /// What is wrong with the settings.
    pub warnings: Vec<String>,
}

/// One worktree of a layout.
#[derive(Clone, Debug, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct LayoutWorktree {
    /// `None` when detached.
    pub branch: Option<BranchName>,
    /// Its root.
    #[schemars(with = "String")]
    pub path: Utf8PathBuf,
    /// Its path below the layout's root.
    pub name: String,
    /// Whether it is read-only.
    pub protected: bool,
    /// Whether the caller is in it.
    pub active: bool,
    /// Whether its folder is gone.
    pub missing: bool,
    /// `None` unless it was probed and could be read.
    pub live: Option<Live>,
}

/// The status of a worktree, which is read only if a [`Probe`] asks for it.
#[derive(Clone, Copy, Debug, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Live {
    /// Whether it has uncommitted changes, links to shared files aside.
    pub dirty: bool,
    /// Commits that its upstream lacks.
    pub ahead: usize,
    /// Commits that only its upstream has.
    pub behind: usize,
    /// Whether its upstream was deleted.
    pub gone: bool,
    /// Shared files that are not linked.
    pub missing_links: usize,
}

impl ReadLayout {
    /// Reads the layout, and the status of the worktrees that `probe` picks.
    pub fn new(probe: Probe) -> Self {
        Self { probe }
    }
}

impl LayoutWorktree {
    pub(super) fn of(layout: &Layout, repo: &Repo, worktree: &Worktree) -> Self {
        Self {
            protected: layout.protects(repo, worktree),
            branch: worktree.head.branch.clone(),
            path: worktree.path.clone(),
            name: layout.name_of(worktree),
            active: worktree.git_dir == repo.git_dir(),
            missing: worktree.is_missing,
            live: None,
        }
    }
}

impl Live {
    fn of(layout: &Layout, there: &Repo) -> Result<Self> {
        let (head, shared) = (there.head()?, layout.shared_env());
        let upstream = head.branch.and_then(|branch| there.upstream(&branch));
        let divergence = head.commit.map(|commit| there.divergence_from(commit, upstream.as_ref()));
        let divergence = divergence.transpose()?.flatten();
        let status = there.status()?;
        Ok(Self {
            dirty: status
                .entries
                .iter()
                .any(|entry| !shared.is_linked(there.location(), &entry.path)),
            ahead: divergence.unwrap_or_default().ahead,
            behind: divergence.unwrap_or_default().behind,
            gone: upstream.is_some() && divergence.is_none(),
            missing_links: shared.inspect(there).linked.len(),
        })
    }
}

impl Query for ReadLayout {
    const NAME: &'static str = super::TOOL;
    const TOOLSET: Toolset = Toolset::Bare;
    type Answer = LayoutState;

    fn read(&self, repo: &Repo) -> Result<LayoutState> {
        let layout = Layout::require(repo)?;
        let describe = |worktree: &Worktree| {
            let mut described = LayoutWorktree::of(&layout, repo, worktree);
            if self.probe == Probe::All || (self.probe == Probe::Active && described.active) {
                described.live = repo.within(&worktree.path, |there| Live::of(&layout, there)).ok();
            }
            described
        };
        Ok(LayoutState {
            worktrees: linked_worktrees(repo)?.iter().map(describe).collect(),
            missing_links: repo
                .root()
                .map_or(0, |_| layout.shared_env().inspect(repo).linked.len()),
            configured: repo.config().get("bare-worktrees.sharedEnv").is_some(),
            warnings: [layout.mistakes, layout.unknown_keys].concat(),
            root: layout.root,
            default_branch: layout.default_branch,
            settings: layout.settings,
        })
    }
}
