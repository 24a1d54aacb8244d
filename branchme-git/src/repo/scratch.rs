//! Trial merges, in an object store of their own, so that the repository is not written to.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::path::Path;

use bstr::ByteSlice;
use tempfile::TempDir;

use super::{LfsStore, Repo, Status, StatusEntry, records, unexpected};
use crate::process::Command;
use crate::{Code, Error, IoContext, ObjectId, RepoPath, Result, folders};

/// The uncommitted files of one worktree that a snapshot takes, and their bytes.
const MOST_FILES: usize = 10_000;
const MOST_BYTES: u64 = 256 << 20;

/// A private, temporary object store that can also read a repository's objects.
#[derive(Debug)]
pub struct Scratch(TempDir);

impl Scratch {
    /// Makes one over `repo`. It is deleted when dropped.
    pub fn new(repo: &Repo) -> Result<Self> {
        let folder = folders::scratch()?;
        let alternates = folder.path().join("info/alternates");
        fs::create_dir(folder.path().join("info"))
            .and_then(|()| fs::write(&alternates, repo.common_dir.join("objects").as_str()))
            .doing("write", &alternates)?;
        Ok(Self(folder))
    }

    pub(crate) fn apply(&self, git: Command) -> Command {
        git.env("GIT_OBJECT_DIRECTORY", self.0.path())
    }

    /// A commit with the files of `commit` that also descends from `others`, so that a merge with
    /// it starts from those.
    pub fn joined(&self, repo: &Repo, commit: ObjectId, others: &[ObjectId]) -> Result<ObjectId> {
        let parents = [&[commit], others].concat();
        ObjectId::from_git(&self.apply(repo.stand_in(commit, &parents, "Joined")).read()?)
    }

    /// The commit that the worktree `there` would have on `head` after `git add --all`.
    pub fn snapshot(&self, there: &Repo, head: ObjectId, status: &Status) -> Result<ObjectId> {
        let root = there.root()?;
        let is_file = |entry: &&StatusEntry| {
            entry.submodule.is_none() && !entry.path.as_bytes().ends_with(b"/")
        };
        let unstaged = status.entries.iter().filter(|entry| entry.worktree != '.').filter(is_file);
        let paths = Vec::from_iter(unstaged.flat_map(StatusEntry::paths));
        let size =
            |path: &&RepoPath| path.under(root).symlink_metadata().map_or(0, |file| file.len());
        if paths.len() > MOST_FILES || paths.iter().map(size).sum::<u64>() > MOST_BYTES {
            let message = "it has over 10,000 uncommitted files, or over 256 MiB of them";
            return Err(Error::new(Code::LimitExceeded, message));
        }

        let lfs = LfsStore::new(there)?;
        there.commit_with(head, &paths, self.0.path(), |git| lfs.apply(self.apply(git)))
    }

    /// Merges each pair of commits once, all in one process. Gives `None` for a clean merge, and
    /// otherwise the unmerged paths, of which some conflicts of folders have none.
    pub fn conflicts(
        &self,
        repo: &Repo,
        pairs: &[[ObjectId; 2]],
    ) -> Result<Vec<Option<Vec<RepoPath>>>> {
        let distinct = BTreeSet::from_iter(pairs);
        let input =
            String::from_iter(distinct.iter().map(|[ours, theirs]| format!("{ours} {theirs}\n")));
        let merge = self.apply(repo.merge_tree()).args(["--allow-unrelated-histories", "--stdin"]);
        let output = merge.input(input).cancel(repo.environment.cancel()).read()?;
        let mut merges = output.split_str(b"\0\0");
        let outcome = |pair: &[ObjectId; 2]| {
            let mut fields = records(merges.next().unwrap_or_default(), 0);
            match (fields.next(), fields.next()) {
                (Some(b"1"), Some(_)) => Ok(None),
                (Some(b"0"), Some(_)) => {
                    Ok(Some(fields.map(|path| in_place(path, pair)).collect()))
                }
                _ => Err(unexpected(&output)),
            }
        };
        let outcomes = distinct.iter().copied().map(outcome).collect::<Result<Vec<_>>>()?;
        let outcomes = BTreeMap::from_iter(distinct.into_iter().zip(outcomes));
        Ok(pairs.iter().map(|pair| outcomes[pair].clone()).collect())
    }
}

impl Repo {
    /// The commit that a paused merge would have the files of, once `resolved` are staged.
    pub(crate) fn commit_as_resolved(&self, resolved: &[RepoPath]) -> Result<ObjectId> {
        let (head, paths) = (self.head()?.require_commit()?, Vec::from_iter(resolved));
        self.commit_with(head, &paths, folders::scratch()?.path(), |git| git)
    }

    /// A commit on `head` of the index with `paths` added. The same files give the same commit. The
    /// index is copied to a folder in `scratch`, and `direct` says where the objects go.
    fn commit_with(
        &self,
        head: ObjectId,
        paths: &[&RepoPath],
        scratch: &Path,
        direct: impl Fn(Command) -> Command,
    ) -> Result<ObjectId> {
        let folder = tempfile::tempdir_in(scratch).doing("make a folder in", scratch)?;
        let (index, copy) = (self.git_dir.join("index"), folder.path().join("index"));
        if index.exists() {
            copy_with_time(index.as_ref(), &copy).doing("copy", &index)?;
        }
        let git = |words: &[&str]| {
            let git = direct(self.git(words.iter().copied())).env("GIT_INDEX_FILE", &copy);
            git.unhooked().config("core.splitIndex=false").config("core.safecrlf=false")
        };
        if !paths.is_empty() {
            let add = git(&["update-index", "--add", "--remove", "--replace", "-z", "--stdin"]);
            add.input(RepoPath::join_nul(paths.iter().copied())).read()?;
        }
        let tree = ObjectId::from_git(&git(&["write-tree"]).read()?)?;
        let by = "BranchMe <branchme> 0 +0000";
        let commit =
            format!("tree {tree}\nparent {head}\nauthor {by}\ncommitter {by}\n\nSnapshot\n");
        let write = git(&["hash-object", "-t", "commit", "-w", "--stdin"]);
        ObjectId::from_git(&write.input(commit).read()?)
    }
}

/// Git goes by an index's time to tell which of its entries it can't trust.
fn copy_with_time(from: &Path, to: &Path) -> std::io::Result<()> {
    let (mut from, mut to) = (File::open(from)?, File::create(to)?);
    std::io::copy(&mut from, &mut to)?;
    to.set_modified(from.metadata()?.modified()?)
}

/// The path of a file that a conflict has moved aside, as `<path>~<side>`.
fn in_place(path: &[u8], sides: &[ObjectId; 2]) -> RepoPath {
    let moved = sides.iter().find_map(|side| path.strip_suffix(format!("~{side}").as_bytes()));
    RepoPath::from_git(moved.unwrap_or(path))
}
