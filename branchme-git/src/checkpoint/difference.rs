//! What it takes to bring a worktree back to a checkpoint.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::rc::Rc;

use camino::Utf8Path;
use walkdir::WalkDir;

use super::selection::scope_of;
use super::{Limits, Snapshot, Version};
use crate::journal::{FileState, SavedFiles};
use crate::repo::{Index, IndexEntry, IndexFlag, Survey, git_in};
use crate::{IoContext, LiteralPath, ObjectId, Repo, RepoPath, Result, folders, platform};

/// A worktree as it is now, to be held against any number of checkpoints.
pub(crate) struct Present<'a> {
    repo: &'a Repo,
    root: &'a Utf8Path,
    /// Only these paths count; all do if there is none.
    paths: &'a [LiteralPath],
    survey: Survey,
    index: Index,
    /// The files that may differ from the index, and the untracked ones.
    dirty: BTreeSet<RepoPath>,
    trees: RefCell<HashMap<Option<ObjectId>, Option<Rc<Index>>>>,
    read: RefCell<HashMap<RepoPath, FileState>>,
}

/// The way from the present to a checkpoint.
#[derive(Debug, Default)]
pub(crate) struct Difference {
    /// What each file that differs is to become.
    pub files: BTreeMap<RepoPath, Version>,
    /// What each index entry that differs is to become.
    pub index: Index,
    /// What differs and stays as it is, and why.
    pub skipped: BTreeMap<RepoPath, &'static str>,
    /// Whether the index stays as it is because `HEAD` has moved.
    pub head_has_moved: bool,
    /// Whether the checkpoint's commit is gone, and with it the files that were clean.
    pub commit_is_gone: bool,
}

impl Difference {
    pub(crate) fn is_empty(&self) -> bool {
        self.files.is_empty() && self.index.is_empty()
    }
}

impl<'a> Present<'a> {
    pub(crate) fn read(repo: &'a Repo, paths: &'a [LiteralPath]) -> Result<Self> {
        let survey = repo.survey(scope_of(repo)?, crate::repo::Look::Thorough)?;
        let tracked =
            survey.changed.iter().chain(survey.doubtful.keys()).chain(survey.staged.keys());
        Ok(Self {
            repo,
            root: repo.root()?,
            paths,
            index: repo.index()?,
            dirty: tracked.chain(&survey.strangers.untracked).cloned().collect(),
            survey,
            trees: RefCell::default(),
            read: RefCell::default(),
        })
    }

    pub(crate) fn covers(&self, path: &RepoPath) -> bool {
        self.paths.is_empty() || self.paths.iter().any(|wanted| wanted.covers(path))
    }

    /// Whether there is a file or a link at `path`.
    pub(crate) fn has(&self, path: &RepoPath) -> bool {
        self.metadata(path).is_some_and(|found| !found.is_dir())
    }

    fn metadata(&self, path: &RepoPath) -> Option<fs::Metadata> {
        let found = path.under(self.root).symlink_metadata().ok()?;
        (!path.is_behind_a_link(self.root)).then_some(found)
    }

    /// The files of `commit`; `None` if it is gone.
    fn tree(&self, commit: Option<ObjectId>) -> Result<Option<Rc<Index>>> {
        if let Some(known) = self.trees.borrow().get(&commit) {
            return Ok(known.clone());
        }
        let is_there = commit.map_or(Ok(true), |commit| self.repo.has_commit(commit))?;
        let tree = is_there.then(|| self.repo.tree(commit)).transpose()?.map(Rc::new);
        // A walk back through the checkpoints meets each commit in one stretch.
        *self.trees.borrow_mut() = HashMap::from([(commit, tree.clone())]);
        Ok(tree)
    }

    /// What must change for the worktree to be as in `then`, whose content is in `copies`.
    pub(crate) fn difference(&self, then: &Snapshot, copies: &SavedFiles) -> Result<Difference> {
        let tree = self.tree(then.base.commit)?;
        let mut difference = Difference {
            head_has_moved: then.base.commit != self.survey.head.commit,
            commit_is_gone: tree.is_none(),
            ..Difference::default()
        };
        let tree = tree.unwrap_or_default();

        let modes = &self.survey.modes;
        let named = Vec::from_iter(self.paths.iter().filter_map(LiteralPath::to_repo_path));
        let mut paths = BTreeSet::from_iter(then.files.keys().chain(&self.dirty).chain(&named));
        paths.extend(then.modes.keys().chain(modes.unusual.keys()));
        if difference.head_has_moved || then.base.mode != modes.usual {
            paths.extend(tree.keys().chain(self.index.keys()));
        }
        let is_known =
            |path: &RepoPath| !difference.commit_is_gone || then.files.contains_key(path);
        for path in Vec::from_iter(paths.into_iter().filter(|it| self.covers(it) && is_known(it))) {
            let Some(goal) = then.version(path, entry_of(&tree, path)) else { continue };
            if self.is_at(path, &goal) {
                continue;
            }
            match self.reason_to_leave(path, &goal, copies) {
                Some(why) => drop(difference.skipped.insert(path.clone(), why)),
                None => drop(difference.files.insert(path.clone(), goal)),
            }
        }
        self.spare_what_was_ignored(&mut difference, copies)?;
        self.clear_the_way(&mut difference, then, &tree);
        if !difference.head_has_moved {
            self.compare_index(&mut difference, then, &tree, copies)?;
        }
        self.widen_sparse_checkout(&mut difference);
        Ok(difference)
    }

    /// Git takes a file into a sparse checkout as soon as it is there. That must be on record, or
    /// an undo would leave the file looking deleted.
    fn widen_sparse_checkout(&self, Difference { files, index, .. }: &mut Difference) {
        let is_sparse = self.repo.config().is_true("core.sparseCheckout");
        for (path, _) in files.iter().filter(|(_, goal)| is_sparse && **goal != Version::MISSING) {
            if let Some([entry]) = self.index.get(path).map(Vec::as_slice)
                && entry.flag == Some(crate::repo::IndexFlag::SkipWorktree)
            {
                let goal = index.entry(path.clone()).or_insert_with(|| vec![*entry]);
                goal.iter_mut().for_each(|entry| entry.flag = None);
            }
        }
    }

    /// Whether the file at `path` is `goal` already.
    pub(crate) fn is_at(&self, path: &RepoPath, goal: &Version) -> bool {
        let entry = entry_of(&self.index, path);
        let Some(found) = self.metadata(path).filter(|found| !found.is_dir()) else {
            let is_sparse = entry.is_some_and(|it| it.flag == Some(IndexFlag::SkipWorktree));
            return *goal == Version::MISSING
                || is_sparse && matches!(goal, Version::Committed(..));
        };
        match goal {
            Version::Saved(FileState::Missing | FileState::Indexed) => false,
            // The size spares a huge file from being read.
            Version::Saved(FileState::File { size, .. }) if *size != found.len() => false,
            Version::Saved(FileState::Symlink { .. }) if !found.is_symlink() => false,
            Version::Saved(file) => {
                let mut read = self.read.borrow_mut();
                let read_now =
                    |path: &_| FileState::read(self.root, path).unwrap_or(FileState::Missing);
                read.entry(path.clone()).or_insert_with_key(read_now) == file
            }
            Version::Committed(committed, bits) => {
                let is_clean =
                    !self.dirty.contains(path) && entry.is_some_and(|it| it.id == committed.id);
                let has_its_content = || {
                    let sizes = self.repo.blob_sizes(&[committed.id]).unwrap_or_default();
                    sizes.get(&committed.id) == Some(&found.len())
                        && self.repo.hash_as_it_is(&path.under(self.root)) == Some(committed.id)
                };
                let has_its_type = match found.is_symlink() {
                    true => committed.is_symlink(),
                    // Git checks a link out as a plain file where there are no links.
                    false if committed.is_symlink() => is_clean,
                    false => platform::mode(&found) == *bits,
                };
                has_its_type && (is_clean || has_its_content())
            }
        }
    }

    /// Why the file at `path` must stay as it is, though it isn't `goal`.
    fn reason_to_leave(
        &self,
        path: &RepoPath,
        goal: &Version,
        copies: &SavedFiles,
    ) -> Option<&'static str> {
        let is_repository =
            |folder: RepoPath| folder.under(self.root).join(".git").symlink_metadata().is_ok();
        let is_large = |found: fs::Metadata| found.len() > Limits::of(self.repo.config()).file_size;
        match goal {
            _ if path.folders().any(is_repository) => {
                Some("in another repository; copy it out with into")
            }
            Version::Saved(FileState::Missing)
                if !self.dirty.contains(path) && !self.index.contains_key(path) =>
            {
                Some("ignored files are never removed")
            }
            Version::Saved(FileState::Missing) if self.metadata(path).is_some_and(is_large) => {
                Some("too large to save")
            }
            Version::Saved(FileState::File { sha256, size, .. }) => {
                (copies.find(sha256).is_none_or(|copy| copy.size != *size))
                    .then_some("its copy is missing or damaged")
            }
            _ => None,
        }
    }

    /// Keeps the files that are only untracked because an ignore rule has gone since the checkpoint.
    /// It may lack them because they were disposable, and they are ignored again after the restore.
    fn spare_what_was_ignored(
        &self,
        difference: &mut Difference,
        copies: &SavedFiles,
    ) -> Result<()> {
        let is_rules = |path: &RepoPath| {
            path.as_bytes().rsplit(|byte| *byte == b'/').next() == Some(b".gitignore")
        };
        let is_removal = |(path, goal): &(&RepoPath, &Version)| {
            **goal == Version::MISSING && !self.index.contains_key(path)
        };
        let removals =
            Vec::from_iter(difference.files.iter().filter(is_removal).map(|(path, _)| path));
        if removals.is_empty() || !difference.files.keys().any(is_rules) {
            return Ok(());
        }

        let scratch = folders::scratch()?;
        let Some(place) = Utf8Path::from_path(scratch.path()) else { return Ok(()) };
        let folders = BTreeSet::from_iter(removals.iter().flat_map(|path| path.folders()));
        let rule_files = folders.iter().map(|folder| folder.join(b".gitignore"));
        for path in rule_files.chain([RepoPath::from_git(".gitignore")]) {
            let mut rules = Vec::new();
            match difference.files.get(&path) {
                Some(Version::Committed(entry, _)) => self.repo.read_blob(entry.id, |piece| {
                    rules.extend_from_slice(piece);
                    Ok(())
                })?,
                Some(Version::Saved(FileState::File { sha256, .. })) => {
                    rules = copies.find(sha256).and_then(|it| it.read().ok()).unwrap_or_default();
                }
                Some(_) => {}
                None => rules = fs::read(path.under(self.root)).unwrap_or_default(),
            }
            let file = path.under(place);
            let folder = file.parent().map_or(Ok(()), fs::create_dir_all);
            folder.and_then(|()| fs::write(&file, rules)).doing("write", &file)?;
        }
        let check =
            git_in(place, self.repo.environment(), ["check-ignore", "--no-index", "-z", "--stdin"]);
        // A leading `./` keeps a name that begins with a colon from being taken for magic.
        let asked = Vec::from_iter(
            removals.iter().map(|it| RepoPath::from_git([b"./", it.as_bytes()].concat())),
        );
        let check = check.env("GIT_DIR", self.repo.git_dir()).env("GIT_WORK_TREE", place);
        let output = check.input(RepoPath::join_nul(&asked)).output()?;
        // It exits with 1 if none is ignored.
        let ignored = if output.code == Some(1) { Vec::new() } else { output.success()?.stdout };
        for path in RepoPath::split_nul(&ignored) {
            let path = path.as_bytes();
            difference.files.remove(&RepoPath::from_git(path.strip_prefix(b"./").unwrap_or(path)));
        }
        Ok(())
    }

    /// Where a file stands in place of a folder that is to come back, or the other way round, adds
    /// its removal. If it may not be removed, what it is in the way of is skipped.
    fn clear_the_way(&self, difference: &mut Difference, then: &Snapshot, tree: &Index) {
        let writes = difference.files.iter().filter(|(_, goal)| **goal != Version::MISSING);
        for path in Vec::from_iter(writes.map(|(path, _)| path.clone())) {
            let in_the_way = match path.folders().find(|folder| self.has(folder)) {
                Some(file) => vec![file],
                None => self.files_below(&path),
            };
            let may_go = |file: &RepoPath| {
                difference.files.get(file) == Some(&Version::MISSING)
                    || !self.covers(file)
                        && (self.dirty.contains(file) || self.index.contains_key(file))
                        && then.version(file, entry_of(tree, file)) == Some(Version::MISSING)
            };
            if in_the_way.iter().all(may_go) {
                difference
                    .files
                    .extend(in_the_way.into_iter().map(|file| (file, Version::MISSING)));
            } else {
                difference.files.remove(&path);
                difference.skipped.insert(path, "a file that must stay is in its way");
            }
        }
    }

    fn files_below(&self, folder: &RepoPath) -> Vec<RepoPath> {
        if !self.metadata(folder).is_some_and(|found| found.is_dir()) {
            return Vec::new();
        }
        let path = |entry: walkdir::Result<walkdir::DirEntry>| match entry {
            Ok(entry) if entry.file_type().is_dir() => None,
            Ok(file) => RepoPath::below(self.root, file.path()),
            Err(unread) => RepoPath::below(self.root, unread.path()?),
        };
        WalkDir::new(folder.under(self.root)).into_iter().filter_map(path).collect()
    }

    fn compare_index(
        &self,
        difference: &mut Difference,
        then: &Snapshot,
        tree: &Index,
        copies: &SavedFiles,
    ) -> Result<()> {
        let paths = BTreeSet::from_iter(then.index.keys().chain(self.survey.staged.keys()));
        for path in paths.into_iter().filter(|path| self.covers(path)) {
            let now = self.index.get(path).map(Vec::as_slice).unwrap_or_default();
            // A mark that hides edits is a setting of the user's, and no part of what is staged.
            let flag = now.first().filter(|entry| entry.hides_edits()).and_then(|entry| entry.flag);
            let committed = entry_of(tree, path).map(|entry| IndexEntry { flag, ..*entry });
            let goal = then.index.get(path).cloned().unwrap_or_else(|| Vec::from_iter(committed));
            if goal == now {
                continue;
            }
            let mut blobs = goal
                .iter()
                .filter(|it| !it.is_submodule() && it.flag != Some(IndexFlag::IntentToAdd));
            let is_lost = |entry: &IndexEntry| {
                copies.blob(entry.id).is_none() && !self.repo.has_blob(entry.id).unwrap_or(false)
            };
            if blobs.any(is_lost) {
                difference.skipped.insert(path.clone(), "its staged content was not saved");
            } else {
                difference.index.insert(path.clone(), goal);
            }
        }
        Ok(())
    }
}

fn entry_of<'a>(index: &'a Index, path: &RepoPath) -> Option<&'a IndexEntry> {
    index.get(path)?.first()
}
