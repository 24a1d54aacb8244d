//! All in a worktree that may differ from its commit, for saving it.
//!
//! Unlike a status it may name too much, and so needs no filter. It must not name too little, so
//! it has what Git doesn't see: hidden edits, filtered files and permission bits.

use std::collections::{BTreeMap, BTreeSet};

use super::{Look, in_process, porcelain};
use crate::repo::{Head, Index, IndexFlag, Repo};
use crate::{ObjectId, RepoPath, Result, platform};

/// Which files a survey looks at.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scope {
    Tracked,
    All,
}

pub(crate) struct Survey {
    pub head: Head,
    /// The paths whose index entries are not the commit's. A deleted path has none.
    pub staged: Index,
    /// The tracked files that differ from the index, or are gone.
    pub changed: BTreeSet<RepoPath>,
    /// The tracked files that may differ, each with its blob.
    pub doubtful: BTreeMap<RepoPath, ObjectId>,
    pub modes: Modes,
    pub strangers: Strangers,
}

/// What the index lacks. No path ends in `/`.
#[derive(Default)]
pub(crate) struct Strangers {
    /// Files and links.
    pub untracked: Vec<RepoPath>,
    /// Files, links and folders.
    pub ignored: Vec<RepoPath>,
    /// Folders with a `.git` of their own.
    pub repositories: Vec<RepoPath>,
}

/// The permission bits of the tracked files, of which Git records only one.
pub(crate) struct Modes {
    /// Those of most files that are not executable.
    pub usual: u32,
    pub unusual: BTreeMap<RepoPath, u32>,
}

impl Modes {
    /// Takes each file's path, its mode in the index, and its permission bits.
    pub(super) fn of<'a>(files: impl Iterator<Item = (&'a [u8], u32, u32)> + Clone) -> Self {
        let mut counts = [0_usize; 0o667];
        files.clone().for_each(|(.., bits)| counts[(bits & 0o666) as usize] += 1);
        let usual = (0..=0o666).max_by_key(|bits| (counts[*bits as usize], *bits == 0o644));
        let usual = usual.unwrap_or_default();
        let unusual = files.filter(|(_, mode, bits)| *bits != Self::expected(usual, *mode));
        let unusual = unusual.map(|(path, _, bits)| (RepoPath::from_git(path), bits)).collect();
        Self { usual, unusual }
    }

    /// The permission bits of a file with Git's `mode`, where others have the `usual` ones.
    pub(crate) fn expected(usual: u32, mode: u32) -> u32 {
        if mode & 0o100 != 0 && platform::IS_POSIX { usual | (usual & 0o444) >> 2 } else { usual }
    }
}

impl Repo {
    /// Lists all that may differ from the commit. It doesn't look into submodules.
    pub(crate) fn survey(&self, scope: Scope, look: Look<'_>) -> Result<Survey> {
        self.root()?;
        let in_process = self.in_process(|gix| in_process::survey(self, gix, scope, look));
        let mut survey = in_process.map_or_else(|| self.ask_git_for_survey(scope), Ok)?;
        if self.has_filters() {
            // A clean filter may keep part of a file out of its blob.
            let index = self.index()?;
            let filtered = self.filtered(index.keys())?.into_iter();
            let present = filtered.filter(|path| !survey.changed.contains(path));
            let watched = present.filter_map(|path| Some((*index.get(&path)?.first()?, path)));
            let watched = watched.filter(|(entry, _)| entry.flag != Some(IndexFlag::SkipWorktree));
            survey.doubtful.extend(watched.map(|(entry, path)| (path, entry.id)));
        }
        Ok(survey)
    }

    fn ask_git_for_survey(&self, scope: Scope) -> Result<Survey> {
        let reach = match scope {
            Scope::Tracked => "--untracked-files=no",
            Scope::All => "--ignored=matching",
        };
        let (root, head, index) = (self.root()?, self.head()?, self.index()?);
        let status = porcelain::read(self, &["--ignore-submodules=dirty", reach])?;

        let (mut staged, mut changed) = (Index::new(), BTreeSet::new());
        let ignored = status.ignored.iter().map(RepoPath::without_slash).collect();
        let mut strangers = Strangers { ignored, ..Strangers::default() };
        for entry in &status.entries {
            match entry.path.without_slash() {
                folder if folder != entry.path => strangers.repositories.push(folder),
                file if entry.is_untracked() => strangers.untracked.push(file),
                _ if entry.index != '.' || matches!(entry.worktree, 'A' | 'R') => {
                    let entries = |path| index.get(path).cloned().unwrap_or_default();
                    staged.extend(entry.paths().map(|path| (path.clone(), entries(path))));
                }
                file => changed.extend(entry.submodule.is_none().then_some(file)),
            }
        }

        let (mut doubtful, mut modes) = (BTreeMap::new(), Vec::new());
        for (path, entry) in index.iter().filter_map(|(path, it)| Some((path, it.first()?))) {
            let found = path.under(root).symlink_metadata().ok();
            if found.is_some() && entry.hides_edits() {
                doubtful.insert(path.clone(), entry.id);
            } else if found.is_none() && entry.flag != Some(IndexFlag::SkipWorktree) {
                // Git passes over a file that it can't look at, such as one behind a loop of links.
                changed.extend((!entry.is_submodule()).then(|| path.clone()));
            }
            let file = found.filter(|found| found.is_file());
            modes.extend(file.map(|file| (path.as_bytes(), entry.mode, platform::mode(&file))));
        }
        Ok(Survey {
            head,
            staged,
            changed,
            doubtful,
            modes: Modes::of(modes.into_iter()),
            strangers,
        })
    }
}
