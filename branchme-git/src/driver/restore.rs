//! Puts a worktree's `HEAD`, index and files into a recorded state.
//!
//! The plan has checked that this is safe, and the driver has saved what it overwrites.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use camino::Utf8Path;

use crate::journal::{
    Contents, FileState, Files, MERGE_FILES, Position, SEQUENCE_FILES, SEQUENCE_REFS, SavedFiles,
    Span, Uncommitted, WorktreeState, differing,
};
use crate::repo::{Index, IndexEntry, IndexFlag};
use crate::{IoContext, ObjectId, Repo, RepoPath, Result, Transaction, folders, platform};

impl Transaction<'_> {
    /// Moves `there`'s `HEAD` and what is paused there. The branch itself is not moved.
    pub fn restore_position(
        &self,
        there: &Repo,
        Span { before, after }: &Span<Position>,
        saved_files: &SavedFiles,
    ) -> Result<()> {
        let reason = format!("branchme: undo ({})", self.id());
        let set = |name: &str, commit: ObjectId| {
            let commit = commit.to_string();
            self.run(there.git(["update-ref", "--no-deref", "-m", &reason, name, &commit]))
        };
        match (&after.head.branch, after.head.commit) {
            (Some(branch), _) if before.head.branch.as_ref() != Some(branch) => {
                self.run(there.git(["symbolic-ref", "-m", &reason, "HEAD", &branch.full_ref()]))?;
            }
            (None, Some(commit)) if before.head != after.head => drop(set("HEAD", commit)?),
            _ => {}
        }

        if let Some(ending) = &before.sequence {
            for name in SEQUENCE_FILES.iter().chain(&SEQUENCE_REFS) {
                folders::delete(there.git_dir().join(name).as_ref());
            }
            for name in ending.refs.keys() {
                self.run(there.git(["update-ref", "--no-deref", "-d", name]))?;
            }
        }
        if let Some(resumed) = &after.sequence {
            for (path, state) in &resumed.files {
                folders::delete(&path.under(there.git_dir()));
                saved_files.write(there.git_dir(), path, state)?;
            }
            resumed.refs.iter().try_for_each(|(name, commit)| set(name, *commit).map(drop))?;
        }

        for name in MERGE_FILES {
            let file = there.git_dir().join(name);
            match after.merge.get(name) {
                Some(content) => fs::write(&file, content).doing("write", &file)?,
                None if before.merge.contains_key(name) && file.exists() => {
                    fs::remove_file(&file).doing("delete", &file)?;
                }
                None => {}
            }
        }
        Ok(())
    }

    /// Takes `there`'s index and files from one state to another. Other paths keep their edits.
    pub fn restore_contents(
        &self,
        there: &Repo,
        Span { before, after }: &Span<Contents>,
        saved_files: &SavedFiles,
    ) -> Result<()> {
        let moves = before.commit != after.commit;
        let mut in_the_way = differing(&before.uncommitted, &after.uncommitted);
        in_the_way.extend(before.uncommitted.keys().filter(|_| moves));
        in_the_way.retain(|path| before.uncommitted.contains_key(path));
        if !in_the_way.is_empty() {
            let committed = there.tree(before.commit)?;
            let clean = in_the_way
                .iter()
                .map(|&path| (path.clone(), Uncommitted::clean(committed.get(path))));
            self.restore_uncommitted(there, &clean.collect(), saved_files)?;
        }
        if moves {
            // `read-tree` takes a file whose cached times are out of date for an edited one.
            self.attempt(there.git(["update-index", "-q", "--ignore-submodules", "--refresh"]))?;
            let trees = [before.commit, after.commit]
                .map(|commit| commit.unwrap_or(there.empty_tree()).to_string());
            self.run(there.git(["read-tree", "-m", "-u", "--no-recurse-submodules"]).args(trees))?;
        }
        let mut uncommitted = after.uncommitted.clone();
        uncommitted
            .retain(|path, uncommitted| moves || before.uncommitted.get(path) != Some(uncommitted));
        self.restore_uncommitted(there, &uncommitted, saved_files)?;
        let mut filtered = after.filtered.clone();
        filtered.retain(|path, file| moves || before.filtered.get(path) != Some(file));
        self.restore_files(there, &filtered, saved_files)
    }

    fn restore_uncommitted(
        &self,
        there: &Repo,
        uncommitted: &BTreeMap<RepoPath, Uncommitted>,
        saved_files: &SavedFiles,
    ) -> Result<()> {
        let index = uncommitted
            .iter()
            .map(|(path, uncommitted)| (path.clone(), uncommitted.index.clone()))
            .collect();
        self.restore_index(there, &index, saved_files)?;
        self.restore_files(
            there,
            &uncommitted
                .iter()
                .map(|(path, uncommitted)| (path.clone(), uncommitted.file.clone()))
                .collect(),
            saved_files,
        )
    }

    /// Gives each path in `index` exactly those entries.
    pub fn restore_index(
        &self,
        there: &Repo,
        index: &Index,
        saved_files: &SavedFiles,
    ) -> Result<()> {
        if index.is_empty() {
            return Ok(());
        }
        self.restore_blobs(there, index, saved_files)?;

        let flagged = |flag| {
            index
                .iter()
                .filter(move |(_, entries)| entries.iter().any(|entry| entry.flag == Some(flag)))
        };
        let removal = format!("0 {}\t", there.null_id());
        let removals =
            index.keys().flat_map(|path| [removal.as_bytes(), path.as_bytes(), b"\0"].concat());
        let additions =
            index.iter().flat_map(|(path, entries)| entries.iter().map(move |entry| (path, entry)));
        let additions = additions.filter(|(_, entry)| entry.flag != Some(IndexFlag::IntentToAdd));
        let script: Vec<u8> =
            removals.chain(additions.flat_map(|(path, entry)| entry.info(path))).collect();
        self.run(there.git(["update-index", "-z", "--index-info"]).input(script))?;

        for (flag, option) in [
            (IndexFlag::AssumeUnchanged, "--assume-unchanged"),
            (IndexFlag::SkipWorktree, "--skip-worktree"),
        ] {
            let paths = RepoPath::join_nul(flagged(flag).map(|(path, _)| path));
            if !paths.is_empty() {
                self.run(there.git(["update-index", option, "-z", "--stdin"]).input(paths))?;
            }
        }
        self.intend_to_add(
            there,
            flagged(IndexFlag::IntentToAdd).map(|(path, entries)| (path, entries[0])),
        )
    }

    /// Gives Git the saved blobs of `index` again, and Git LFS the objects that they point to.
    fn restore_blobs(&self, there: &Repo, index: &Index, saved_files: &SavedFiles) -> Result<()> {
        let blobs = BTreeSet::from_iter(index.values().flatten().map(|entry| entry.id));
        let copies = blobs.into_iter().filter_map(|blob| Some((blob, saved_files.blob(blob)?)));
        for copies in Vec::from_iter(copies).chunks(100) {
            let (scratch, mut files) = (folders::scratch()?, Vec::new());
            for (blob, copy) in copies {
                let file = files.push_mut(scratch.path().join(blob.to_string()));
                copy.write_to(file).doing("write", &file)?;
            }
            self.run(there.git(["hash-object", "-w", "--no-filters", "--"]).args(files))?;
            for (blob, pointer) in copies {
                if let Some(copy) = saved_files.lfs_object(pointer)
                    && let Some(object) = there.lfs_object(*blob).filter(|it| !it.file.exists())
                {
                    copy.write_to(object.file.as_ref()).doing("restore", &object.file)?;
                }
            }
        }
        Ok(())
    }

    /// Only `git add` sets this flag, and it needs a file, so it runs on empty ones in a scratch folder.
    fn intend_to_add<'a>(
        &self,
        there: &Repo,
        paths: impl Iterator<Item = (&'a RepoPath, IndexEntry)>,
    ) -> Result<()> {
        let mut paths = paths.peekable();
        if paths.peek().is_none() {
            return Ok(());
        }
        let scratch = folders::scratch()?;
        for (path, entry) in paths {
            let file = scratch.path().join(platform::path_from_bytes(path.as_bytes()));
            fs::create_dir_all(file.parent().unwrap_or(scratch.path()))
                .and_then(|()| match entry.is_symlink() {
                    true => platform::symlink("target".as_ref(), &file),
                    false => fs::write(&file, "")
                        .and_then(|()| platform::set_mode(&file, entry.mode | 0o600)),
                })
                .doing("write", &file)?;
        }
        let add = crate::repo::git_in(
            scratch.path(),
            there.environment(),
            ["add", "--intent-to-add", "--force"],
        );
        let add = add.args(["--sparse", "--ignore-removal", "."]);
        self.run(add.env("GIT_DIR", there.git_dir()).env("GIT_WORK_TREE", scratch.path())).map(drop)
    }

    /// Replaces what is at each path of `files`.
    pub fn restore_files(
        &self,
        there: &Repo,
        files: &Files,
        saved_files: &SavedFiles,
    ) -> Result<()> {
        let root = there.root()?;
        for path in files.keys() {
            delete(root, path)?;
        }
        self.write_missing(there, files.iter(), saved_files)?;
        self.refresh_filtered(there, files.keys())
    }

    /// Git reports a file whose size has changed as edited, without running its filter. So this
    /// updates the size in the index for each file that the filter shows to be unchanged.
    fn refresh_filtered<'a>(
        &self,
        there: &Repo,
        paths: impl IntoIterator<Item = &'a RepoPath>,
    ) -> Result<()> {
        let filtered = there.filtered(paths)?;
        if filtered.is_empty() {
            return Ok(());
        }
        let index = there.index()?;
        let entries = filtered.iter().filter_map(|path| Some((path, index.get(path)?.first()?)));
        let entries = entries.filter(|(_, entry)| entry.stage == 0 && entry.flag.is_none());
        let script = Vec::from_iter(entries.flat_map(|(path, entry)| entry.info(path)));
        self.run(there.git(["update-index", "-z", "--index-info"]).input(script))?;
        let refresh = ["update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh"];
        self.attempt(there.git(refresh)).map(drop)
    }

    /// Writes those of `files` whose place is empty.
    fn write_missing<'a>(
        &self,
        there: &Repo,
        files: impl Iterator<Item = (&'a RepoPath, &'a FileState)>,
        saved_files: &SavedFiles,
    ) -> Result<()> {
        let root = there.root()?;
        let mut indexed = Vec::new();
        for (path, state) in files {
            let is_empty_folder =
                || path.under(root).read_dir().is_ok_and(|mut files| files.next().is_none());
            match path.under(root).symlink_metadata() {
                Ok(found) if !found.is_dir() || !is_empty_folder() => {}
                _ if *state == FileState::Indexed => indexed.push(path),
                _ => saved_files.write(root, path, state)?,
            }
        }
        if !indexed.is_empty() {
            let checkout = there.git([
                "checkout-index",
                "--force",
                "--index",
                "--ignore-skip-worktree-bits",
                "-z",
                "--stdin",
            ]);
            self.run(checkout.input(RepoPath::join_nul(indexed)))?;
        }
        Ok(())
    }

    /// Adds the worktree that `state` describes.
    pub fn restore_worktree(
        &self,
        root: &Utf8Path,
        state: &WorktreeState,
        saved_files: &SavedFiles,
    ) -> Result<()> {
        match &state.kept {
            Some(kept) => self.return_worktree(root, kept, saved_files),
            None => self
                .rebuild_worktree(root, state, saved_files)
                .inspect_err(|_| drop(self.abandon_worktree(root))),
        }
    }

    /// Adds the worktree of a version 1 entry, from its copies.
    fn rebuild_worktree(
        &self,
        root: &Utf8Path,
        state: &WorktreeState,
        saved_files: &SavedFiles,
    ) -> Result<()> {
        let git_dir = self.register_worktree(root, &state.head, false)?;
        // Git has copied the caller's sparse patterns and configuration, not this worktree's.
        for inherited in ["config.worktree", "info/sparse-checkout"] {
            let _ = fs::remove_file(git_dir.join(inherited));
        }
        for (path, file) in &state.settings {
            saved_files.write(&git_dir, path, file)?;
        }
        let there = self.repo().open_worktree(root)?;
        self.fill_worktree(&there)?;
        self.restore_uncommitted(&there, &state.uncommitted, saved_files)?;
        self.write_missing(&there, state.ignored.iter(), saved_files)?;
        for (folder, mode) in &state.folder_modes {
            platform::set_mode(&folder.under(root), *mode)
                .doing("set the mode of", folder.under(root))?;
        }
        self.release_worktree(&git_dir)
    }

    /// Puts back the files that a version 1 removal took before it was stopped. It overwrites nothing.
    pub fn refill_worktree(
        &self,
        root: &Utf8Path,
        state: &WorktreeState,
        saved_files: &SavedFiles,
    ) -> Result<()> {
        let link = root.join(".git");
        if link.symlink_metadata().is_err() {
            let git_dir = self.repo().worktree_at(root)?.git_dir;
            fs::create_dir_all(root)
                .and_then(|()| fs::write(&link, format!("gitdir: {git_dir}\n")))
                .doing("write", &link)?;
        }
        let there = self.repo().open_worktree(root)?;
        let index = there.index()?;
        let clean = index.iter().filter(|(path, entries)| {
            !state.uncommitted.contains_key(path) && !entries[0].hides_edits()
        });
        self.write_missing(
            &there,
            state.files().chain(clean.map(|(path, _)| (path, &FileState::Indexed))),
            saved_files,
        )
    }
}

/// Deletes a file or link, and the folders that this leaves empty.
fn delete(root: &Utf8Path, path: &RepoPath) -> Result<()> {
    let file = path.under(root);
    if !path.is_behind_a_link(root) && file.symlink_metadata().is_ok_and(|found| !found.is_dir()) {
        fs::remove_file(&file).doing("delete", &file)?;
        // As in Git, the caller's shell keeps its folder.
        let current = std::env::current_dir().ok();
        let folders = path.folders().rev().map(|folder| folder.under(root));
        let _ = folders.take_while(|it| Some(it) != current.as_ref()).try_for_each(fs::remove_dir);
    }
    Ok(())
}
