//! Removes a worktree so that nothing is lost, at any size, and brings it back.
//!
//! The folder is moved aside in one rename, and then its Git directory. Only then is anything
//! deleted, and only what is disposable or what a checkout makes again. So a write that comes
//! late is kept, and a folder that can't be deleted leaves no half of a worktree behind.

use std::collections::BTreeSet;
use std::fs;

use camino::Utf8Path;
use jiff::Timestamp;

use crate::journal::{Inventory, Journal, Kept, KeptState, KeptWorktree, SavedFiles};
use crate::repo::{IndexFlag, Worktree};
use crate::{Code, IoContext, Repo, RepoPath, Result, Step, Transaction, folders};

impl Transaction<'_> {
    /// Removes a worktree whose [change](Inventory::change) is recorded, and says what it kept.
    pub fn remove_worktree(&self, inventory: &Inventory) -> Result<Option<Kept>> {
        self.remove_with(inventory, |place| self.unregister(&inventory.worktree.git_dir, place))
    }

    /// [`Self::remove_worktree`], where another program drops the worktree from Git's registry.
    /// When `unregister` runs it, the folder has been moved aside already, so it can't delete that.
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
        self.report(Step::Apply);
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
        self.report(Step::Apply);
        let unregistered = unregister(&place);
        repo.forget();
        if git_dir.exists() {
            self.settle_removal(&inventory.worktree, &place)?;
            return unregistered.map(|()| None);
        }
        drop(registry);

        self.report(Step::Apply);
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
        self.report(Step::Apply);
        let place = saved_files.worktree(&kept.name);
        let git_dir = self.register_again(root, &place.git_dir(), &kept.name.to_string())?;
        self.report(Step::Apply);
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
