use std::collections::{BTreeSet, HashSet};

use bstr::ByteSlice;
use camino::Utf8Path;

use super::{Index, IndexEntry, Repo, records, unexpected};
use crate::process::Command;
use crate::{Code, Error, IoContext, ObjectId, RepoPath, Result};

/// A path that differs between two trees.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TreeChange {
    /// The path.
    pub path: RepoPath,
    /// What the second tree has there; `None` if nothing.
    pub incoming: Option<IndexEntry>,
}

impl TreeChange {
    /// Some file is written at `path` in `repo`.
    pub fn write(path: RepoPath, repo: &Repo) -> Self {
        Self {
            path,
            incoming: Some(IndexEntry {
                mode: 0o100_644,
                id: repo.null_id(),
                stage: 0,
                flag: None,
            }),
        }
    }
}

/// What merging two commits would do.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MergeForecast {
    /// The files that it would write or delete in our checkout.
    pub changes: Vec<TreeChange>,
    /// The paths that would conflict.
    pub conflicts: Vec<RepoPath>,
}

impl Repo {
    /// The files of `commit`; none for an unborn branch.
    pub fn tree(&self, commit: Option<ObjectId>) -> Result<Index> {
        let changes = self.tree_changes(None, commit)?.into_iter();
        Ok(changes.map(|change| (change.path, Vec::from_iter(change.incoming))).collect())
    }

    /// What going from one commit to another writes and deletes. `None` is the empty tree.
    pub fn tree_changes(
        &self,
        from: Option<ObjectId>,
        to: Option<ObjectId>,
    ) -> Result<Vec<TreeChange>> {
        if from == to {
            return Ok(Vec::new());
        }
        let [from, to] = [from, to].map(|commit| commit.unwrap_or_else(|| self.empty_tree()));
        parse_changes(&self.diff_tree(from, to).read()?)
    }

    /// What each commit that `head` has and `base` lacks writes and deletes, all in one list.
    pub fn changes_by_commit(&self, base: ObjectId, head: ObjectId) -> Result<Vec<TreeChange>> {
        let commits =
            self.git(["rev-list", "--no-merges", &format!("{base}..{head}"), "--"]).read()?;
        parse_changes(
            &self.raw_diff().args(["--stdin", "--root", "--no-commit-id"]).input(commits).read()?,
        )
    }

    fn diff_tree(&self, from: ObjectId, to: ObjectId) -> Command {
        self.raw_diff().args([from.to_string(), to.to_string(), "--".into()])
    }

    fn raw_diff(&self) -> Command {
        let words = [
            "diff-tree",
            "-r",
            "-z",
            "--raw",
            "--no-abbrev",
            "--no-renames",
            "--ignore-submodules=none",
        ];
        self.git(words)
    }

    /// Merges `theirs` into `ours` in a scratch object store, so the repository is not written to.
    pub fn forecast_merge(&self, ours: ObjectId, theirs: ObjectId) -> Result<MergeForecast> {
        let scratch = tempfile::tempdir().doing("make a folder in", std::env::temp_dir())?;
        let alternates = scratch.path().join("info/alternates");
        std::fs::create_dir(scratch.path().join("info"))
            .and_then(|()| std::fs::write(&alternates, self.common_dir.join("objects").as_str()))
            .doing("write", &alternates)?;
        let aside = |git: Command| git.env("GIT_OBJECT_DIRECTORY", scratch.path());

        let merge = self.git(["merge-tree", "--write-tree", "-z", "--name-only", "--no-messages"]);
        // A file that a conflict moves aside is named after its side, which `git merge` calls HEAD.
        let our_name =
            if self.head()?.commit == Some(ours) { "HEAD".to_owned() } else { ours.to_string() };
        let merged = aside(merge.args([our_name, theirs.to_string()])).output()?;
        let mut fields = records(&merged.stdout, 0);
        let tree =
            fields.next().filter(|_| merged.answer().is_ok()).ok_or_else(|| merged.failure())?;
        Ok(MergeForecast {
            changes: parse_changes(
                &aside(self.diff_tree(ours, ObjectId::from_git(tree)?)).read()?,
            )?,
            conflicts: fields.map(RepoPath::from_git).collect(),
        })
    }

    /// Whether `target` has all that `branch` changed, as after a squash or a rebase, so that
    /// merging it would do nothing. A branch that changes nothing proves nothing.
    pub fn has_changes_of(&self, target: ObjectId, branch: ObjectId) -> Result<bool> {
        let base = self.git(["merge-base", &target.to_string(), &branch.to_string()]).output()?;
        if !base.answer()? {
            return Ok(false);
        }
        let made = self.tree_changes(Some(ObjectId::from_git(&base.stdout)?), Some(branch))?;
        if made.is_empty() {
            return Ok(false);
        }
        let differences = self.tree_changes(Some(target), Some(branch))?;
        if self.may_drop_changes(&differences)? {
            let differing: HashSet<_> = differences.iter().map(|change| &change.path).collect();
            return Ok(made.iter().all(|change| !differing.contains(&change.path)));
        }
        let forecast = self.forecast_merge(target, branch)?;
        Ok(forecast.changes.is_empty() && forecast.conflicts.is_empty())
    }

    /// Whether any of these files is merged by a driver, such as `union` or a user's `ours`,
    /// that can drop one side's change and report success.
    fn may_drop_changes(&self, files: &[TreeChange]) -> Result<bool> {
        let paths = RepoPath::join_nul(files.iter().map(|change| &change.path));
        let output = self.git(["check-attr", "-z", "--stdin", "merge"]).input(paths).read()?;
        let fallback = self.config.get("merge.default").unwrap_or("text");
        Ok(output.split_str("\0").skip(2).step_by(3).any(|driver| {
            let driver = if driver == b"unspecified" { fallback.as_bytes() } else { driver };
            !matches!(driver, b"set" | b"unset" | b"text" | b"binary")
        }))
    }

    /// Refuses `changes` that would overwrite what Git doesn't track or doesn't look at.
    ///
    /// Git itself overwrites ignored files in a true merge and in a rebase, whatever it is told.
    pub fn require_clear_way(&self, changes: &[TreeChange]) -> Result<()> {
        self.require_clear_way_but(changes, |_| false)
    }

    /// [`Self::require_clear_way`], where the untracked files that `is_saved` accepts may go.
    pub fn require_clear_way_but(
        &self,
        changes: &[TreeChange],
        is_saved: impl Fn(&RepoPath) -> bool,
    ) -> Result<()> {
        if changes.is_empty() {
            return Ok(());
        }
        let (root, index) = (self.root()?, self.index()?);
        let mut obstacles = obstacles(root, &index, changes)?;
        obstacles.retain(|path| !is_saved(path));
        if !obstacles.is_empty() && self.config.is_true("core.ignoreCase") {
            let tracked: HashSet<_> =
                index.keys().map(|path| path.as_bytes().to_lowercase()).collect();
            obstacles.retain(|path| !tracked.contains(&path.as_bytes().to_lowercase()));
        }
        if !obstacles.is_empty() {
            let message = format_args!("untracked or ignored files in {root} would be overwritten");
            return Err(Error::about_paths(Code::FileCollision, message, obstacles)
                .with_fact("worktreePath", root));
        }
        self.require_no_hidden_edits(
            changes.iter().filter_map(|change| index.get_key_value(&change.path)),
        )
    }
}

fn parse_changes(output: &[u8]) -> Result<Vec<TreeChange>> {
    let mut changes = Vec::new();
    let mut fields = records(output, 0);
    while let (Some(header), Some(path)) = (fields.next(), fields.next()) {
        let [_, mode, _, id, _] = header.fields().collect::<Vec<_>>()[..] else {
            return Err(unexpected(header));
        };
        let incoming = Some(IndexEntry::parse(mode, id, 0)?).filter(|entry| entry.mode != 0);
        changes.push(TreeChange { path: RepoPath::from_git(path), incoming });
    }
    Ok(changes)
}

/// The untracked files that stand where a change needs a file or a folder.
fn obstacles(root: &Utf8Path, index: &Index, changes: &[TreeChange]) -> Result<BTreeSet<RepoPath>> {
    let mut obstacles = BTreeSet::new();
    for change in changes {
        let (path, Some(incoming)) = (&change.path, change.incoming) else { continue };
        let is_no_folder = |path: &RepoPath| {
            path.under(root).symlink_metadata().is_ok_and(|found| !found.is_dir())
        };
        if let Some(file) = path.folders().chain([path.clone()]).find(is_no_folder) {
            obstacles.extend((!index.contains_key(&file)).then_some(file));
        } else if !incoming.is_submodule() && path.under(root).is_dir() {
            for entry in walkdir::WalkDir::new(path.under(root)) {
                let entry = entry.doing("list", path.under(root))?;
                let file =
                    RepoPath::below(root, entry.path()).filter(|_| !entry.file_type().is_dir());
                obstacles.extend(file.filter(|file| !index.contains_key(file)));
            }
        }
    }
    Ok(obstacles)
}
