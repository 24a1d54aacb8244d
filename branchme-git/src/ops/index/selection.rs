use std::collections::BTreeSet;

use bstr::ByteSlice;

use super::{IndexSnapshot, refuse_any};
use crate::journal::Change;
use crate::repo::{Head, Index, IndexEntry, Status};
use crate::{Code, Error, Fingerprint, Plan, Repo, RepoPath, Result, text, verify_that};

const MOST_FILES: usize = 25;
const LONGEST_PATH: usize = 512;
const MOST_BYTES: usize = 8 << 10;

/// A few distinct files, each named exactly. None is a pattern or a folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selection(Vec<RepoPath>);

impl Selection {
    /// Takes 1 to 25 paths, of up to 512 characters each and 8 KiB together.
    pub fn new(paths: impl IntoIterator<Item = RepoPath>) -> Result<Self> {
        let paths = Vec::from_iter(paths);
        let is_malformed = |path: &RepoPath| {
            let path = path.as_bytes();
            let leaves = |part: &[u8]| {
                matches!(part, b"" | b"." | b"..") || part.eq_ignore_ascii_case(b".git")
            };
            path.split_str("/").any(leaves)
                || path.iter().any(|byte| byte.is_ascii_control() || *byte == b'\\')
        };
        let flaw = if !(1..=MOST_FILES).contains(&paths.len()) {
            "must name 1 to 25 files"
        } else if BTreeSet::from_iter(&paths).len() < paths.len() {
            "names a file twice"
        } else if paths.iter().any(|path| path.as_bytes().chars().count() > LONGEST_PATH)
            || paths.iter().map(|path| path.as_bytes().len()).sum::<usize>() > MOST_BYTES
        {
            "may have 512 characters each, and 8 KiB together"
        } else if paths.iter().any(is_malformed) {
            "may have no backslash, control character, or empty, \".\", \"..\" or \".git\" part"
        } else {
            return Ok(Self(paths));
        };
        Err(Error::invalid(format_args!("paths {flaw}")).with_fact("field", "paths"))
    }

    /// The paths, in the order given.
    pub fn paths(&self) -> &[RepoPath] {
        &self.0
    }

    pub(super) fn contains(&self, path: &RepoPath) -> bool {
        self.0.contains(path)
    }

    /// Refuses the paths that `is_unusable`.
    pub(super) fn refuse(&self, why: &str, is_unusable: impl Fn(&RepoPath) -> bool) -> Result<()> {
        refuse_any(Code::UnusablePath, why, self.0.iter().filter(|path| is_unusable(path)))
    }

    /// Refuses the paths that have no one version in the index.
    pub(super) fn refuse_unmerged(&self, state: &SelectionState) -> Result<()> {
        self.refuse("these are unmerged", |path| {
            state.index.get(path).into_iter().flatten().any(|entry| entry.stage != 0)
        })
    }

    fn fingerprints(&self, repo: &Repo) -> Result<Vec<Fingerprint>> {
        let read = |path| {
            repo.file_fingerprint(path)?
                .map_err(|why| Error::about_paths(Code::UnusablePath, why, [path]))
        };
        self.0.iter().map(read).collect()
    }

    /// Reads what a change of these files starts from. What is odd about other paths is no obstacle.
    pub(super) fn state(&self, repo: &Repo, expected: &IndexSnapshot) -> Result<SelectionState> {
        let state = self.index_state(repo, expected)?;
        Ok(SelectionState { files: self.fingerprints(repo)?, ..state })
    }

    /// [`Self::state`] for a change that doesn't read the files, which may then be of any size.
    pub(super) fn index_state(
        &self,
        repo: &Repo,
        expected: &IndexSnapshot,
    ) -> Result<SelectionState> {
        let (head, index) = (expected.require(repo)?, repo.index()?);
        let has = |is: fn(&IndexEntry) -> bool| {
            let index = &index;
            move |path: &RepoPath| index.get(path).is_some_and(|entries| entries.iter().any(is))
        };
        self.refuse("a submodule is no file", has(IndexEntry::is_submodule))?;
        repo.require_no_hidden_edits(self.0.iter().filter_map(|path| index.get_key_value(path)))?;
        self.refuse(
            "these are outside the sparse checkout, or marked skip-worktree or assume-unchanged",
            has(IndexEntry::hides_edits),
        )?;
        Ok(SelectionState { head, files: Vec::new(), index })
    }

    /// Plans to `verb` these files, which drops the `displaced` entries from the index.
    pub(super) fn plan_index_change<W>(
        &self,
        repo: &Repo,
        verb: &str,
        status: &Status,
        displaced: Vec<RepoPath>,
        work: W,
    ) -> Result<Plan<W>> {
        let left_out = |path: &&RepoPath| !self.contains(path);
        let involved =
            status.entries.iter().filter(|entry| entry.paths().any(|path| self.contains(path)));
        refuse_any(
            Code::UnusablePath,
            "a rename has two sides; also name",
            involved.flat_map(|entry| entry.paths()).filter(left_out),
        )?;
        refuse_any(
            Code::UnusablePath,
            "a file and a folder trade places; also name",
            displaced.iter().filter(left_out),
        )?;
        Ok(Plan::new(format_args!("{verb} {self}"), work)
            .touching([Change::standing(repo)?, Change::index(repo, &self.0)?]))
    }

    /// Checks that nothing changed but these files' index entries.
    pub(super) fn verify_index_change(
        &self,
        repo: &Repo,
        before: &SelectionState,
    ) -> Result<IndexSnapshot> {
        before.verify_all_but(repo, |path| self.contains(path))?;
        verify_that(
            before.files.is_empty() || self.fingerprints(repo)? == before.files,
            "the files are as they were",
        )?;
        IndexSnapshot::of(repo)
    }
}

impl std::fmt::Display for Selection {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(&text::enumerate(&self.0, self.0.len()))
    }
}

/// A worktree before a change of some selected files.
#[derive(Debug)]
pub struct SelectionState {
    pub(super) head: Head,
    pub(super) index: Index,
    /// Of the selected files, in their order; empty if they were not read.
    pub(super) files: Vec<Fingerprint>,
}

impl SelectionState {
    /// The index entries that Git would drop to make room for files at `entering`.
    pub(super) fn displaced_by(&self, entering: &[&RepoPath]) -> Vec<RepoPath> {
        let clashes = |old: &&RepoPath| {
            entering.iter().any(|new| new != old && (old.is_within(new) || new.is_within(old)))
        };
        self.index.keys().filter(clashes).cloned().collect()
    }

    /// Checks that `HEAD` stands, and each index entry that is not `is_exempt`.
    pub(super) fn verify_all_but(
        &self,
        repo: &Repo,
        is_exempt: impl Fn(&RepoPath) -> bool,
    ) -> Result<()> {
        // Flags are left out: in a sparse checkout any write of the index may update them.
        let content = |index: &Index| -> Vec<_> {
            let kept = index.iter().filter(|(path, _)| !is_exempt(path));
            kept.flat_map(|(path, entries)| entries.iter().map(|entry| entry.info(path))).collect()
        };
        verify_that(repo.head()? == self.head, "HEAD is where it was")?;
        verify_that(content(&repo.index()?) == content(&self.index), "the rest of the index stands")
    }
}
