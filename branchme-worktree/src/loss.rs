use std::sync::Arc;

use branchme_git::journal::WorktreeState;
use branchme_git::repo::{IndexEntry, Status, Worktree, records};
use branchme_git::{Code, Error, ObjectId, Repo, RepoPath, Result, residents, text};

use crate::nested;

/// The refs that each worktree has for itself, and that go with it.
const OWN_REFS: [&str; 3] = ["refs/worktree/", "refs/bisect/", "refs/rewritten/"];

/// What removing a worktree would lose. Every removal goes through this.
///
/// It trusts none of Git's display settings, and looks for what `git status` can't show.
#[derive(Debug)]
pub struct Loss {
    /// `None` if the folder is gone.
    there: Option<Repo>,
    worktree: Worktree,
    status: Arc<Status>,
    submodules: nested::Submodules,
    /// What is staged in the index that a missing folder left behind.
    left_staged: Vec<RepoPath>,
}

impl Loss {
    /// Looks at `worktree`, and refuses what no consent can waive: the main, the caller's or a
    /// locked worktree, a paused operation, a hidden edit, a nested repository, a submodule with
    /// work of its own, and commits that would lose their last ref.
    pub fn assess(repo: &Repo, worktree: &Worktree) -> Result<Self> {
        let root = &worktree.path;
        Self::look(repo, worktree).map_err(|error| error.with_fact("worktreePath", root))
    }

    fn look(repo: &Repo, worktree: &Worktree) -> Result<Self> {
        let root = &worktree.path;
        if worktree.is_main {
            return Err(Error::new(
                Code::MainWorktree,
                format_args!("{root} is the main worktree"),
            ));
        }
        if repo.location().starts_with(root) {
            return Err(Error::new(
                Code::CurrentWorktree,
                format_args!("{root} is the worktree that this call comes from"),
            ));
        }
        if let Some(reason) = worktree.lock.as_ref().filter(|_| !worktree.is_half_made()) {
            let reason = if reason.is_empty() {
                String::new()
            } else {
                format!(": {}", text::quoted(reason))
            };
            return Err(Error::new(
                Code::WorktreeLocked,
                format_args!("worktree {root} is locked{reason}"),
            ));
        }
        // The Git directory outlives the folder, with its paused operation, refs and submodules.
        let there =
            root.symlink_metadata().is_ok().then(|| repo.open_worktree(root)).transpose()?;
        let registered = Repo::discover(&worktree.git_dir, repo.environment())?;
        let inside = there.as_ref().unwrap_or(&registered);
        inside.require_idle()?;
        if inside.is_bisecting() {
            return Err(inside.in_progress("bisect"));
        }
        require_commits_kept(repo, inside, worktree)?;
        nested::require_submodule_commits_pushed(repo, &worktree.git_dir.join("modules"))?;

        let (status, submodules) = match &there {
            Some(there) => {
                let submodules = nested::inspect(there)?;
                // Unless it is forced, `git worktree remove` has Git's own status look again.
                let is_forced = submodules.count > 0 || is_always_forced(worktree);
                let read =
                    if is_forced { Repo::full_status } else { Repo::full_status_unless_pristine };
                (read(there)?, submodules)
            }
            None => Default::default(),
        };
        let left_staged = match &there {
            Some(_) => Vec::new(),
            None => staged(&registered, worktree)?,
        };
        Ok(Self { there, worktree: worktree.clone(), status, submodules, left_staged })
    }

    /// Whether the folder is gone, and only the registry's entry is left.
    pub fn is_missing(&self) -> bool {
        self.there.is_none()
    }

    /// The status, with the ignored files.
    pub fn status(&self) -> &Status {
        &self.status
    }

    /// The staged, edited and untracked paths.
    pub fn changed(&self) -> Vec<RepoPath> {
        let seen = self.status.entries.iter().map(|entry| &entry.path);
        let mut paths: Vec<_> = seen.chain(&self.left_staged).cloned().collect();
        paths.dedup();
        paths
    }

    pub(crate) fn is_untracked(&self, path: &RepoPath) -> bool {
        let entries = &self.status.entries;
        // A path that is both staged and untracked has the staged entry first.
        let first = entries.partition_point(|entry| entry.path < *path);
        entries.get(first).is_some_and(|entry| entry.path == *path && entry.is_untracked())
    }

    /// The ignored files and folders, those of submodules too.
    pub fn ignored(&self) -> Vec<RepoPath> {
        self.status.ignored.iter().chain(&self.submodules.ignored).cloned().collect()
    }

    /// Whether Git needs `--force` to remove it.
    pub fn needs_force(&self) -> bool {
        !self.status.entries.is_empty()
            || self.submodules.count > 0
            || is_always_forced(&self.worktree)
    }

    /// Reads all that undo needs in order to bring the worktree back.
    pub fn state(&self) -> Result<WorktreeState> {
        match &self.there {
            Some(there) => WorktreeState::read(there, &self.status),
            None => {
                let mut state = WorktreeState::fresh(self.worktree.head.clone());
                state.unsaved.extend(self.left_staged.iter().map(ToString::to_string));
                Ok(state)
            }
        }
    }

    /// A warning if other processes are at work in it.
    pub fn warning(&self) -> Option<String> {
        let (root, found) = (&self.worktree.path, residents(self.worktree.path.as_ref()));
        let names = found
            .iter()
            .take(5)
            .map(|process| format!("{} (process {})", process.name, process.pid));
        (!found.is_empty()).then(|| {
            format!("{root} is the working directory of {}", text::enumerate(names, found.len()))
        })
    }
}

fn is_always_forced(worktree: &Worktree) -> bool {
    worktree.git_dir.join("modules").exists() || worktree.is_half_made()
}

/// The paths with staged content, read from the worktree's Git directory alone.
fn staged(registered: &Repo, worktree: &Worktree) -> Result<Vec<RepoPath>> {
    let committed = registered.tree(worktree.head.commit)?;
    let id = |entries: &Vec<IndexEntry>| entries.first().map(|entry| entry.id);
    let mut index = registered.index()?;
    index.retain(|path, entries| committed.get(path).and_then(id) != id(entries));
    Ok(index.into_keys().collect())
}

/// Refuses if a detached `HEAD`, or a ref of this worktree alone, is a commit's last ref.
fn require_commits_kept(repo: &Repo, inside: &Repo, worktree: &Worktree) -> Result<()> {
    let mut commits = Vec::from_iter(worktree.head.commit.filter(|_| worktree.is_detached()));
    let mut stores = OWN_REFS.iter().chain(&["reftable"]);
    if stores.any(|folder| worktree.git_dir.join(folder).exists()) {
        let own = inside.git(["for-each-ref", "--format=%(objectname)"]).args(OWN_REFS).read()?;
        commits.extend(records(&own, b'\n').map(ObjectId::from_git).collect::<Result<Vec<_>>>()?);
    }
    for commit in commits {
        if !repo.is_reachable(commit)? {
            let message = format_args!(
                "commit {} is on no branch or tag, and only {} holds it",
                commit.short(),
                worktree.path
            );
            return Err(Error::new(Code::UnreachableCommits, message).with_fact("head", commit));
        }
    }
    Ok(())
}
