use bstr::ByteSlice;
use sha2::{Digest, Sha256};

use crate::ops::index::stage::needs_staging;
use crate::repo::{Head, Index, StatusEntry};
use crate::secrets::{Check, Content, ProvisionedFiles, Reason, Review};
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
    /// The new files that are left out because provisioning copied or linked them here.
    pub provisioned: Vec<StatusEntry>,
}

/// A changed file, and what its name and content show.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PendingFile {
    /// How it differs.
    pub status: StatusEntry,
    /// Whether it is new, and a credential by its kind.
    pub has_secret_name: bool,
    /// Whether it gains a key, a token or a password.
    pub has_secret_content: bool,
    /// Whether it could not be read, and so not be checked.
    pub is_unreadable: bool,
    /// Whether it holds a NUL byte.
    pub is_binary: bool,
    unsafe_by: Option<Reason>,
}

impl PendingCommit {
    /// The changes at or below `paths`, or all of them. With `staged` they are those of the index.
    pub(super) fn read(repo: &Repo, paths: Option<&[LiteralPath]>, staged: bool) -> Result<Self> {
        if paths.is_some_and(<[_]>::is_empty) {
            return Err(Error::invalid("paths is empty; leave it out to take every change"));
        }
        let (head, status, index) = (repo.head()?, repo.exact_status()?, repo.index()?);
        // A merge moves a submodule's entry and not its checkout. Staging that would take it back.
        let (mut entries, mut unstaged_submodules) = (status.entries.clone(), Vec::new());
        entries.retain(|entry| !repo.is_own_worktree(entry));
        if staged {
            entries.retain(|entry| entry.is_staged() || entry.is_conflict());
            entries.iter_mut().filter(|it| it.is_staged()).for_each(|it| it.worktree = '.');
        }
        for entry in &mut entries {
            let is_named = |path: &LiteralPath| path.to_repo_path().as_ref() == Some(&entry.path);
            if matches!((entry.worktree, entry.submodule), ('M', Some([_, b'C', ..])))
                && !paths.into_iter().flatten().any(is_named)
            {
                entry.worktree = '.';
                unstaged_submodules.push(entry.path.clone());
            }
        }
        let given = ProvisionedFiles::of(repo)?;
        let is_given = |entry: &mut StatusEntry| {
            matches!((entry.index, entry.worktree), ('?' | 'A' | 'R' | 'C', _) | (_, 'A' | 'R'))
                && given.contains(&entry.path)
        };
        let mut provisioned = Vec::from_iter(entries.extract_if(.., is_given));
        let named =
            Vec::from_iter(paths.into_iter().flatten().filter_map(LiteralPath::to_repo_path));
        given
            .refuse(provisioned.iter().map(|entry| &entry.path).filter(|it| named.contains(it)))?;
        // Git takes a new file for a rename if a similar one was deleted. The deletion stays.
        entries.extend(provisioned.iter_mut().filter_map(split_off_deletion));
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        // What is staged would be committed whatever `paths` says.
        provisioned.retain(|entry| {
            entry.is_staged()
                || paths.is_none_or(|paths| paths.iter().any(|path| names(path, entry)))
        });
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
        let check = Check::new(repo, head.commit, &chosen);
        for entry in chosen {
            let (file, content) = PendingFile::examine(repo, &index, &check, entry)?;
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
            provisioned,
        })
    }

    /// The files that need the user's consent.
    pub(super) fn review(&self) -> Review {
        let suspects =
            self.files.iter().filter_map(|file| Some((file.status.path.clone(), file.unsafe_by?)));
        Review::new(suspects.collect(), self.fingerprint)
    }

    /// The paths of the files for which `is_wanted` holds.
    pub fn paths_where(&self, is_wanted: impl Fn(&PendingFile) -> bool) -> Vec<RepoPath> {
        let wanted = self.files.iter().filter(|file| is_wanted(file));
        wanted.map(|file| file.status.path.clone()).collect()
    }
}

/// Makes a rename an addition, and returns the deletion that was its other half.
fn split_off_deletion(entry: &mut StatusEntry) -> Option<StatusEntry> {
    let path = entry.original_path.take()?;
    let (index, worktree) = match (entry.index, entry.worktree) {
        ('R', _) => ('D', '.'),
        (_, 'R') => ('.', 'D'),
        _ => return None,
    };
    Some(StatusEntry { path, index, worktree, ..entry.clone() })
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
    fn examine(
        repo: &Repo,
        index: &Index,
        check: &Check<'_>,
        status: &StatusEntry,
    ) -> Result<(Self, Fingerprint)> {
        let mut file = Self {
            status: status.clone(),
            has_secret_name: false,
            has_secret_content: false,
            is_unreadable: false,
            is_binary: false,
            unsafe_by: None,
        };
        let mut hash = Sha256::new();
        if !file.is_deletion() && !file.is_nested_repository() && status.submodule.is_none() {
            // The file may be missing or differ unseen, if its entry has a flag.
            let staged = index.get(&status.path).and_then(|entries| entries.first());
            let staged = staged.filter(|_| !needs_staging(status)).map(|staged| staged.id);
            let content = Content::read(repo, &status.path, staged, |piece| {
                hash.update(piece);
                file.is_binary |= piece.contains(&0);
            })?;
            file.is_unreadable = matches!(content, Content::Unreadable);
            file.unsafe_by = check.judge(status, content)?;
            file.has_secret_name = file.unsafe_by == Some(Reason::Name);
            file.has_secret_content = matches!(file.unsafe_by, Some(Reason::Content { .. }));
        }
        Ok((file, Fingerprint::of_stream(hash)))
    }

    /// Whether the commit would delete it.
    pub fn is_deletion(&self) -> bool {
        self.status.worktree == 'D' || (self.status.index, self.status.worktree) == ('D', '.')
    }

    /// Whether committing it needs the user's consent.
    pub fn is_unsafe(&self) -> bool {
        self.unsafe_by.is_some()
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
