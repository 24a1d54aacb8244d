use std::collections::BTreeSet;
use std::sync::Arc;

use branchme_git::journal::Inventory;
use branchme_git::repo::{Index, IndexEntry, Status, Worktree, records};
use branchme_git::{Code, Error, ObjectId, Repo, RepoPath, Result, processes_in, text};

use crate::{layout, nested};

/// The refs that each worktree has for itself, and that go with it.
const OWN_REFS: [&str; 3] = ["refs/worktree/", "refs/bisect/", "refs/rewritten/"];

/// What removing a worktree would lose. Every removal makes this check.
///
/// It trusts none of Git's display settings, and looks for what `git status` can't show.
#[derive(Debug)]
pub struct Loss {
    inventory: Inventory,
    /// `None` if the folder is gone.
    status: Option<Arc<Status>>,
    reflog_commits: Vec<ObjectId>,
}

impl Loss {
    /// Inspects `worktree`. It refuses these cases even with `force`: the main worktree, the
    /// caller's own or a locked one, a paused operation, an edit that the index flags hide, a
    /// nested repository, a submodule with its own work, and commits that would lose their last
    /// ref.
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
        let registered = Repo::open_git_dir(&worktree.git_dir, repo.environment())?;
        let inside = there.as_ref().unwrap_or(&registered);
        inside.require_idle()?;
        if inside.is_bisecting() {
            return Err(inside.in_progress("bisect"));
        }
        require_commits_kept(repo, inside, worktree)?;
        nested::require_submodule_commits_pushed(repo, &worktree.git_dir.join("modules"))?;

        let index = inside.index()?;
        let mut inventory = Inventory {
            worktree: worktree.clone(),
            staged: BTreeSet::new(),
            changed: BTreeSet::new(),
            ignored: Default::default(),
            submodules: Vec::new(),
            index,
        };
        let status =
            there.as_ref().map(|there| fill_inventory(there, &mut inventory)).transpose()?;
        if status.is_none() {
            inventory.staged = staged(&registered, worktree, &inventory.index)?;
            inventory.changed = inventory.staged.clone();
        }
        Ok(Self { inventory, status, reflog_commits: reflog_commits(inside, worktree)? })
    }

    /// Whether the folder is gone, and only the registry's entry is left.
    pub fn is_missing(&self) -> bool {
        self.status.is_none()
    }

    /// The status, with the ignored files.
    pub fn status(&self) -> Arc<Status> {
        self.status.clone().unwrap_or_default()
    }

    /// The staged, edited and untracked paths.
    pub fn changed(&self) -> Vec<RepoPath> {
        let Some(status) = &self.status else {
            return self.inventory.staged.iter().cloned().collect();
        };
        let mut paths = Vec::from_iter(status.entries.iter().map(|entry| entry.path.clone()));
        paths.dedup();
        paths
    }

    /// The [changed](Self::changed) paths and the precious ignored ones, without those that
    /// provisioning would supply again.
    pub fn irreplaceable(&self, repo: &Repo) -> Result<(Vec<RepoPath>, Vec<RepoPath>)> {
        let Inventory { worktree, ignored, .. } = &self.inventory;
        let (mut changed, mut ignored) = (self.changed(), Vec::from_iter(ignored.precious.clone()));
        if !(changed.is_empty() && ignored.is_empty()) {
            let supplies = layout::provisioner(repo)?;
            let is_supplied = |path: &RepoPath| supplies.can_replace(&worktree.path, path);
            changed.retain(|path| !(self.is_untracked(path) && is_supplied(path)));
            ignored.retain(|path| !is_supplied(path));
        }
        Ok((changed, ignored))
    }

    pub(crate) fn is_untracked(&self, path: &RepoPath) -> bool {
        let entries = &self.status().entries;
        // A path that is both staged and untracked has the staged entry first.
        let first = entries.partition_point(|entry| entry.path < *path);
        entries.get(first).is_some_and(|entry| entry.path == *path && entry.is_untracked())
    }

    /// The files and state that the removal saves for undo.
    pub fn inventory(&self) -> &Inventory {
        &self.inventory
    }

    /// The commits that may be reachable only from the worktree's `HEAD` or its reflog.
    pub fn commits_to_pin(&self) -> Vec<ObjectId> {
        let Worktree { head, .. } = &self.inventory.worktree;
        let detached_at = head.commit.filter(|_| head.branch.is_none());
        self.reflog_commits.iter().copied().chain(detached_at).collect()
    }

    /// A warning if other processes are at work in it.
    pub fn warning(&self) -> Option<String> {
        let root = &self.inventory.worktree.path;
        let found = processes_in(root.as_ref());
        let names = found
            .iter()
            .take(5)
            .map(|process| format!("{} (process {})", process.name, process.pid));
        (!found.is_empty()).then(|| {
            format!("{root} is the working directory of {}", text::enumerate(names, found.len()))
        })
    }
}

/// Fills `inventory` in from the folder, and returns the status.
fn fill_inventory(there: &Repo, inventory: &mut Inventory) -> Result<Arc<Status>> {
    let submodules = nested::inspect(there)?;
    let status = there.full_status_unless_pristine()?;
    for entry in &status.entries {
        let is_staged = !matches!(entry.index, '.' | '?') || entry.worktree == 'A';
        inventory.staged.extend(entry.paths().filter(|_| is_staged).cloned());
        inventory.changed.extend(entry.paths().cloned());
    }
    let inner = submodules.iter().map(|(submodule, status)| (submodule, &**status));
    inventory.ignored = there.sort_ignored(inner.chain([(there, &*status)]))?;
    inventory.submodules = submodules.iter().map(|(it, _)| it.location().to_owned()).collect();
    Ok(status)
}

/// The paths with staged content, read from the worktree's Git directory alone.
fn staged(registered: &Repo, worktree: &Worktree, index: &Index) -> Result<BTreeSet<RepoPath>> {
    let committed = registered.tree(worktree.head.commit)?;
    let id = |entries: &Vec<IndexEntry>| entries.first().map(|entry| entry.id);
    let staged = index.iter().filter(|(path, it)| committed.get(*path).and_then(id) != id(it));
    Ok(staged.map(|(path, _)| path.clone()).collect())
}

/// The commits in the reflog of the worktree's `HEAD` that are not in the history of `HEAD`.
fn reflog_commits(inside: &Repo, worktree: &Worktree) -> Result<Vec<ObjectId>> {
    // On an unborn branch Git can't show the reflog.
    let Some(head) = worktree.head.commit else { return Ok(Vec::new()) };
    let git = inside.git(["rev-list", "--walk-reflogs", "HEAD", "--"]);
    let listed = git.env("GIT_DIR", inside.git_dir()).read()?;
    let commits: Result<BTreeSet<_>> = records(&listed, b'\n').map(ObjectId::from_git).collect();
    let mut unheld = Vec::new();
    for commit in commits? {
        if !inside.is_ancestor(commit, head)? {
            unheld.push(commit);
        }
    }
    Ok(unheld)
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
