use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};

use bstr::ByteSlice;
use sha2::{Digest, Sha256};

use super::secrets::{self, Scanner};
use crate::ops::index::stage::needs_staging;
use crate::repo::{Head, Index, StatusEntry};
use crate::{Code, Error, Fingerprint, LiteralPath, Repo, RepoPath, Result};

const GENERATED_FOLDERS: [&str; 6] =
    ["node_modules", "dist", "build", "target", "coverage", "vendor"];
const GENERATED_ENDINGS: [&str; 7] =
    [".lock", "-lock.json", "-lock.yaml", "go.sum", ".min.js", ".min.css", ".map"];

/// What a commit would record.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PendingCommit {
    /// What is checked out.
    pub head: Head,
    /// The changed files, sorted.
    pub files: Vec<PendingFile>,
    /// Of `HEAD`, the files' status and their content.
    pub fingerprint: Fingerprint,
    /// The staged paths that were not asked for.
    pub staged_elsewhere: Vec<RepoPath>,
    /// The submodules whose checkout is left out: it is at another commit, which is neither
    /// staged nor asked for by name.
    pub unstaged_submodules: Vec<RepoPath>,
}

/// A changed file, and what its name and content show.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PendingFile {
    /// How it differs.
    pub status: StatusEntry,
    /// Whether it is named as a secret is.
    pub has_secret_name: bool,
    /// Whether it holds a key or a token.
    pub has_secret_content: bool,
    /// Whether it could not be read, and so not be checked.
    pub is_unreadable: bool,
    /// Whether it holds a NUL byte.
    pub is_binary: bool,
}

impl PendingCommit {
    /// The changes at or below `paths`, or all of them.
    pub(super) fn read(repo: &Repo, paths: Option<&[LiteralPath]>) -> Result<Self> {
        if paths.is_some_and(<[_]>::is_empty) {
            return Err(Error::invalid("paths is empty; leave it out to take every change"));
        }
        let (head, status, index) = (repo.head()?, repo.exact_status()?, repo.index()?);
        // A merge moves a submodule's entry and not its checkout. Staging that would take it back.
        let (mut entries, mut unstaged_submodules) = (status.entries.clone(), Vec::new());
        for entry in &mut entries {
            let is_named = |path: &LiteralPath| path.to_repo_path().as_ref() == Some(&entry.path);
            if matches!((entry.worktree, entry.submodule), ('M', Some([_, b'C', ..])))
                && !paths.into_iter().flatten().any(is_named)
            {
                entry.worktree = '.';
                unstaged_submodules.push(entry.path.clone());
            }
        }
        let (chosen, others): (Vec<_>, Vec<_>) =
            entries.iter().filter(|entry| is_recordable(entry)).partition(|entry| {
                paths.is_none_or(|paths| paths.iter().any(|path| names(path, entry)))
            });
        let unchanged = paths.into_iter().flatten();
        let unchanged: Vec<_> =
            unchanged.filter(|path| !chosen.iter().any(|entry| names(path, entry))).collect();
        if !unchanged.is_empty() {
            return Err(Error::about_paths(Code::NothingToCommit, "nothing changed at", unchanged));
        }

        let mut hash = Sha256::new().chain_update(format!("{head:?}"));
        let mut files = Vec::new();
        for entry in chosen {
            let (file, content) = PendingFile::examine(repo, &index, entry)?;
            hash.update(format!("{entry:?}{content}"));
            files.push(file);
        }
        let staged = others.into_iter().filter(|entry| entry.is_staged());
        let staged_elsewhere = staged.map(|entry| entry.path.clone()).collect();
        Ok(Self {
            head,
            files,
            fingerprint: Fingerprint::of_stream(hash),
            staged_elsewhere,
            unstaged_submodules,
        })
    }

    /// The paths of the files for which `is_wanted` holds.
    pub fn paths_where(&self, is_wanted: impl Fn(&PendingFile) -> bool) -> Vec<RepoPath> {
        let wanted = self.files.iter().filter(|file| is_wanted(file));
        wanted.map(|file| file.status.path.clone()).collect()
    }
}

/// Whether `path` takes in `entry`. A deleted file goes with the folder that has replaced it.
fn names(path: &LiteralPath, entry: &StatusEntry) -> bool {
    let has_replaced = |inner: RepoPath| entry.worktree == 'D' && inner.is_within(&entry.path);
    entry.paths().any(|changed| path.covers(changed))
        || path.to_repo_path().is_some_and(has_replaced)
}

/// Edits inside a submodule are not this repository's to commit.
fn is_recordable(entry: &StatusEntry) -> bool {
    !matches!(
        (entry.index, entry.worktree, entry.submodule),
        ('.', 'M', Some([_, b'.', ..])) | ('.', '.', _)
    )
}

impl PendingFile {
    /// Reads the content that would be committed, and returns its fingerprint too.
    fn examine(repo: &Repo, index: &Index, status: &StatusEntry) -> Result<(Self, Fingerprint)> {
        let mut file = Self {
            status: status.clone(),
            has_secret_name: secrets::is_secret_name(&status.path),
            has_secret_content: false,
            is_unreadable: false,
            is_binary: false,
        };
        let has_content =
            !file.is_deletion() && !file.is_nested_repository() && status.submodule.is_none();
        let (mut hash, mut scanner) = (Sha256::new(), Scanner::default());
        let mut take = |piece: &[u8]| {
            hash.update(piece);
            scanner.feed(piece);
            file.is_binary |= piece.contains(&0);
        };
        match index.get(&status.path).and_then(|entries| entries.first()) {
            _ if !has_content => {}
            // The file may be missing or differ unseen, if its entry has a flag.
            Some(staged) if !needs_staging(status) => repo.read_blob(staged.id, |piece| {
                take(piece);
                Ok(())
            })?,
            _ => file.is_unreadable = read_file(&status.path.under(repo.root()?), take).is_err(),
        }
        file.has_secret_content = scanner.has_found;
        Ok((file, Fingerprint::of_stream(hash)))
    }

    /// Whether the commit would delete it.
    pub fn is_deletion(&self) -> bool {
        self.status.worktree == 'D' || (self.status.index, self.status.worktree) == ('D', '.')
    }

    /// Whether committing it needs the user's consent.
    pub fn is_unsafe(&self) -> bool {
        !self.is_deletion()
            && (self.has_secret_name || self.has_secret_content || self.is_unreadable)
    }

    /// Whether its name says that a program wrote it.
    pub fn is_generated(&self) -> bool {
        let path = self.status.path.as_bytes();
        let is_output = |folder: &[u8]| GENERATED_FOLDERS.iter().any(|it| it.as_bytes() == folder);
        GENERATED_ENDINGS.iter().any(|ending| path.ends_with_str(ending))
            || path.rsplit_str("/").skip(1).any(is_output)
    }

    /// Whether staging it would turn another repository into a bare pointer.
    pub fn is_nested_repository(&self) -> bool {
        let StatusEntry { path, worktree, submodule, .. } = &self.status;
        path.as_bytes().ends_with(b"/") || (submodule.is_some() && matches!(worktree, 'A' | 'T'))
    }
}

/// Hands `take` what Git would store: a link's target, or a file's content.
pub(super) fn read_file(path: &std::path::Path, mut take: impl FnMut(&[u8])) -> io::Result<()> {
    let found = path.symlink_metadata()?;
    if found.is_symlink() {
        take(fs::read_link(path)?.as_os_str().as_encoded_bytes());
        return Ok(());
    }
    if !found.is_file() {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    let mut reader = BufReader::with_capacity(64 << 10, File::open(path)?);
    loop {
        let piece = reader.fill_buf()?;
        if piece.is_empty() {
            return Ok(());
        }
        take(piece);
        let length = piece.len();
        reader.consume(length);
    }
}
