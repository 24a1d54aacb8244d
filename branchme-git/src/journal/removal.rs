//! Removes a worktree so that nothing is lost, at any size, and brings it back.
//!
//! The folder is moved aside in one rename, and then its Git directory. Only then is anything
//! deleted, and only what is disposable or what a checkout makes again. So a write that comes
//! late is kept, and a folder that can't be deleted leaves no half of a worktree behind.

use std::collections::BTreeSet;
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;
use serde::Serialize;
use walkdir::WalkDir;

use super::committed::Committed;
use super::kept::KeptWorktree;
use super::worktree_state::KeptState;
use super::{Change, Journal, SavedFiles, WorktreeState};
use crate::repo::{Ignored, Index, IndexFlag, Worktree, listed};
use crate::{Code, Error, IoContext, Repo, RepoPath, Result, Step, Transaction, folders, text};

/// What a plan found in a worktree that is to be removed.
#[derive(Clone, Debug)]
pub struct Inventory {
    /// Its registration.
    pub worktree: Worktree,
    /// Its index.
    pub index: Index,
    /// The paths whose index entries are not the commit's.
    pub staged: BTreeSet<RepoPath>,
    /// Those, and every other path in its status.
    pub changed: BTreeSet<RepoPath>,
    /// Its ignored files, those of submodules too.
    pub ignored: Ignored,
    /// The roots of its checked-out submodules at any depth, none of which has changes.
    pub submodules: Vec<Utf8PathBuf>,
}

/// The files of a removed worktree that had no other copy.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Kept {
    /// The first of them. An ignored folder is one path, which ends in `/`.
    pub paths: Vec<RepoPath>,
    /// How many paths there are.
    pub count: usize,
    /// Their size.
    pub bytes: u64,
    /// When they expire.
    pub until: Timestamp,
}

impl Kept {
    const LISTED: usize = 100;
}

impl std::fmt::Display for Kept {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let paths = self.paths.iter().take(10).map(|path| text::quoted_within(path, 200));
        let (paths, size) = (text::enumerate(paths, self.count), super::size(self.bytes));
        write!(f, "Kept for undo until {}: {paths} ({size})", self.until.strftime("%F %R UTC"))
    }
}

impl Inventory {
    /// The removal, for a plan to declare.
    pub fn change(&self) -> Change {
        let Worktree { path: root, head, .. } = &self.worktree;
        let entries = |path: &RepoPath| self.index.get(path).cloned().unwrap_or_default();
        let is_flagged = |path: &&RepoPath| self.index[path][0].flag.is_some();
        let suspects = self.changed.iter().chain(self.index.keys().filter(is_flagged));
        let is_deleted = |path: &&RepoPath| {
            self.index.get(path).is_some_and(|it| it[0].flag != Some(IndexFlag::SkipWorktree))
                && path.under(root).symlink_metadata().is_err()
                && root.exists()
        };
        let kept = KeptState {
            name: self.name(),
            staged: self.staged.iter().map(|path| (path.clone(), entries(path))).collect(),
            deleted: suspects.filter(is_deleted).cloned().collect(),
        };
        let state = WorktreeState { kept: Some(kept), ..WorktreeState::fresh(head.clone()) };
        Change::remove_worktree(root.clone(), state)
    }

    fn name(&self) -> RepoPath {
        RepoPath::from_git(self.worktree.git_dir.file_name().unwrap_or_default())
    }

    fn committed(&self, repo: &Repo) -> Result<Committed> {
        let (root, mut committed) = (&self.worktree.path, Committed::default());
        // Then there is no telling how the undo's checkout would convert a file.
        let has_new_attributes =
            self.changed.iter().any(|path| path.as_bytes().ends_with(b".gitattributes"));
        if !root.exists() || has_new_attributes {
            return Ok(committed);
        }
        let plain = |mut index: Index| {
            index.retain(|_, it| it[0].flag.is_none() && !it[0].is_submodule());
            index
        };
        let mut unchanged = plain(self.index.clone());
        unchanged.retain(|path, _| !self.changed.contains(path));
        committed.add(root, &repo.open_worktree(root)?, &unchanged)?;
        for folder in &self.submodules {
            let submodule = Repo::discover(folder, repo.environment())?;
            committed.add(root, &submodule, &plain(submodule.index()?))?;
        }
        Ok(committed)
    }

    /// An undo checks files out from the index, so that must be the one which was planned with.
    fn require_current(&self, repo: &Repo) -> Result<()> {
        let root = &self.worktree.path;
        if repo.worktree_at(root)? == self.worktree
            && (!root.exists() || repo.open_worktree(root)?.index()? == self.index)
        {
            return Ok(());
        }
        let message = format_args!("Git was used in {root} while it was about to be removed");
        Err(Error::new(Code::ConcurrentChange, message))
    }

    /// What is left in `files`, apart from the links to Git directories.
    fn remains_in(&self, files: &Utf8Path, until: Timestamp) -> Option<Kept> {
        let (mut paths, mut bytes) = (self.staged.clone(), 0);
        let mut walk = WalkDir::new(files).min_depth(1).into_iter();
        while let Some(entry) = walk.next() {
            let (file, is_folder) = match &entry {
                Ok(entry) => (entry.path(), entry.file_type().is_dir()),
                Err(unread) => (unread.path().unwrap_or(files.as_ref()), true),
            };
            let Some(path) = listed(files, file, is_folder) else { continue };
            let is_whole_folder = is_folder && self.ignored.precious.contains(&path);
            if is_whole_folder && entry.is_ok() {
                walk.skip_current_dir();
            }
            if is_whole_folder || entry.is_err() || !is_folder && !file.ends_with(".git") {
                bytes += folders::size(file);
                paths.insert(path);
            }
        }
        let count = paths.len();
        let paths = paths.into_iter().take(Kept::LISTED).collect();
        (count > 0).then_some(Kept { paths, count, bytes, until })
    }
}

impl Transaction<'_> {
    /// Removes a worktree whose [change](Inventory::change) is recorded, and says what it kept.
    pub fn remove_worktree(&self, inventory: &Inventory) -> Result<Option<Kept>> {
        self.remove_with(inventory, |place| self.unregister(&inventory.worktree.git_dir, place))
    }

    /// [`Self::remove_worktree`], where another program drops the worktree from Git's registry.
    /// When `unregister` runs it, the folder is safely out of its reach.
    pub fn remove_worktree_through(
        &self,
        inventory: &Inventory,
        unregister: impl FnOnce() -> Result<()>,
    ) -> Result<Option<Kept>> {
        let git_dir = &inventory.worktree.git_dir;
        self.remove_with(inventory, |place| {
            folders::duplicate(git_dir.as_ref(), place.git_dir().as_ref())
                .doing("save", git_dir)?;
            unregister().or_else(|failure| {
                // We only stopped waiting, and the program may yet delete what we put back.
                if matches!(failure.code(), Code::Timeout | Code::Cancelled)
                    && failure.state() != crate::State::Unchanged
                {
                    self.unregister(git_dir, place)?;
                }
                Err(failure)
            })
        })
    }

    fn remove_with(
        &self,
        inventory: &Inventory,
        unregister: impl FnOnce(&KeptWorktree) -> Result<()>,
    ) -> Result<Option<Kept>> {
        let (repo, Worktree { path: root, git_dir, .. }) = (self.repo(), &inventory.worktree);
        self.host().progress(self.tool(), Step::Apply);
        let committed = inventory.committed(repo)?;
        let place = Journal::of(repo).make_room_for(self.id(), &inventory.name())?;

        let registry = self.lock_repository()?;
        self.cancellation().check()?;
        inventory.require_current(repo)?;
        place.take_files(root).doing("move aside", root).map_err(|error| {
            error.with_hint(
                "Nothing was removed. The folder and its parent must be writable, and the folder no mount point.",
            )
        })?;
        self.host().progress(self.tool(), Step::Apply);
        let unregistered = unregister(&place);
        repo.forget();
        if git_dir.exists() {
            self.settle_removal(&inventory.worktree, &place)?;
            return unregistered.map(|()| None);
        }
        drop(registry);

        self.host().progress(self.tool(), Step::Apply);
        let files = place.files();
        for path in &inventory.ignored.disposable {
            if !path.folders().any(|folder| folder.under(&files).is_symlink()) {
                folders::delete(&path.under(&files));
            }
        }
        committed.delete_from(&files);
        let until = (self.id().time() + self.settings().journal_age).try_into();
        let kept = inventory.remains_in(&files, until.unwrap_or(Timestamp::MAX));
        let _ = place.disconnect(&repo.removal_notice(self.id()));
        unregistered.map(|()| kept)
    }

    /// Takes a worktree out of Git's registry. The repository's lock must be held.
    fn unregister(&self, git_dir: &Utf8Path, place: &KeptWorktree) -> Result<()> {
        if place.git_dir().exists() {
            folders::delete(git_dir.as_ref());
        } else {
            folders::rename(git_dir.as_ref(), place.git_dir().as_ref()).doing("move", git_dir)?;
        }
        // Git too deletes the registry's folder with its last entry.
        let _ = git_dir.parent().map(fs::remove_dir);
        Ok(())
    }

    /// Ends a removal that has moved the folder, while the worktree is still registered: the
    /// folder goes back. If its place has been taken, the removal is finished instead.
    pub(super) fn settle_removal(&self, worktree: &Worktree, place: &KeptWorktree) -> Result<()> {
        let is_in_place = worktree.path.join(".git").exists() || !place.files().exists();
        // An empty folder only stood in for one that was missing from the start.
        if is_in_place
            || fs::remove_dir(place.files()).is_ok()
            || place.return_files(&worktree.path).is_ok()
        {
            place.delete_if_vacated();
            return Ok(());
        }
        self.unregister(&worktree.git_dir, place)
    }

    /// Brings a removed worktree back to `root`. It stays locked until its files are checked out.
    pub(super) fn return_worktree(
        &self,
        root: &Utf8Path,
        kept: &KeptState,
        saved_files: &SavedFiles,
    ) -> Result<()> {
        self.host().progress(self.tool(), Step::Apply);
        let place = saved_files.worktree(&kept.name);
        let git_dir = self.register_again(root, &place.git_dir(), &kept.name.to_string())?;
        self.host().progress(self.tool(), Step::Apply);
        self.finish_return(root, &git_dir, kept, saved_files)
    }

    /// The part of [`Self::return_worktree`] after the registration. It can be repeated.
    pub(super) fn finish_return(
        &self,
        root: &Utf8Path,
        git_dir: &Utf8Path,
        kept: &KeptState,
        saved_files: &SavedFiles,
    ) -> Result<()> {
        let place = saved_files.worktree(&kept.name);
        if place.files().exists()
            && let Err(cause) = place.return_files(root)
        {
            let _registry = self.lock_repository()?;
            self.release_worktree(git_dir)?;
            self.unregister(git_dir, &place)?;
            return Err(cause).doing("bring back", root);
        }
        place.delete_if_vacated();
        let link = root.join(".git");
        fs::write(&link, format!("gitdir: {git_dir}\n")).doing("write", &link)?;

        let there = self.repo().open_worktree(root)?;
        let renamed = [kept.name.to_string().as_str(), git_dir.file_name().unwrap_or_default()]
            .map(|name| format!("/worktrees/{name}/modules/"));
        let filled = self
            .restore_index(&there, &kept.staged, saved_files)
            .and_then(|()| self.check_out_missing(&there, &kept.deleted, &renamed));
        if there.config().is_true("worktree.useRelativePaths") {
            self.attempt(there.git(["worktree", "repair"]))?;
        }
        self.release_worktree(git_dir).and(filled)
    }

    /// Checks out the files that `there` and its submodules lack, apart from the `deleted` ones.
    /// In a submodule's link to its Git directory, the first of `renamed` becomes the second.
    fn check_out_missing(
        &self,
        there: &Repo,
        deleted: &BTreeSet<RepoPath>,
        renamed @ [old, new]: &[String; 2],
    ) -> Result<()> {
        let (root, mut index) = (there.root()?, there.index()?);
        index.retain(|path, entries| {
            entries[0].stage == 0
                && matches!(entries[0].flag, None | Some(IndexFlag::AssumeUnchanged))
                && !deleted.contains(path)
        });
        let is_missing = |path: &&RepoPath| {
            let cause = path.under(root).symlink_metadata().err().map(|cause| cause.kind());
            cause == Some(std::io::ErrorKind::NotFound)
                && !path.folders().any(|folder| folder.under(root).is_symlink())
        };
        let missing = RepoPath::join_nul(index.keys().filter(is_missing));
        if !missing.is_empty() {
            self.run(there.git(["checkout-index", "--index", "-z", "--stdin"]).input(missing))?;
        }
        for (path, _) in index.iter().filter(|(_, entries)| entries[0].is_submodule()) {
            let (folder, link) = (path.under(root), path.under(root).join(".git"));
            if let Ok(text) = fs::read_to_string(&link) {
                fs::write(&link, text.replacen(old, new, 1)).doing("write", &link)?;
            }
            if link.exists() {
                let submodule = Repo::discover(folder, there.environment())?;
                self.check_out_missing(&submodule, &BTreeSet::new(), renamed)?;
            }
        }
        Ok(())
    }
}
