//! What differs between commits, path by path.

use bstr::ByteSlice;
use gix::diff::tree::recorder::Change;
use gix::objs::tree::{EntryKind, EntryMode};

use super::{InProcess, Index, IndexEntry, Repo, records, unexpected};
use crate::process::Command;
use crate::{ObjectId, RepoPath, Result, platform};

/// A path that differs between two trees.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TreeChange {
    /// The path.
    pub path: RepoPath,
    /// What the first tree has there; `None` if nothing.
    pub outgoing: Option<IndexEntry>,
    /// What the second tree has there; `None` if nothing.
    pub incoming: Option<IndexEntry>,
}

impl TreeChange {
    /// Some file is written at `path` in `repo`.
    pub fn write(path: RepoPath, repo: &Repo) -> Self {
        Self { path, outgoing: None, incoming: file(EntryKind::Blob.into(), repo.null_id().0) }
    }

    /// The change that takes this one back.
    pub(super) fn inverse(&self) -> Self {
        Self { path: self.path.clone(), outgoing: self.incoming, incoming: self.outgoing }
    }
}

/// `None` for a folder.
fn file(mode: EntryMode, id: gix::ObjectId) -> Option<IndexEntry> {
    let mode = match mode.kind() {
        EntryKind::Tree => return None,
        kind => kind as u32,
    };
    Some(IndexEntry { mode, id: ObjectId(id), stage: 0, flag: None })
}

impl Repo {
    /// The files of `commit`; none for an unborn branch.
    pub fn tree(&self, commit: Option<ObjectId>) -> Result<Index> {
        let changes = self.tree_changes(None, commit)?.into_iter();
        Ok(changes.map(|change| (change.path, Vec::from_iter(change.incoming))).collect())
    }

    /// What going from one commit to another writes and deletes, by path. `None` is the empty tree.
    pub fn tree_changes(
        &self,
        from: Option<ObjectId>,
        to: Option<ObjectId>,
    ) -> Result<Vec<TreeChange>> {
        if from == to {
            return Ok(Vec::new());
        }
        if let Some(changes) = self.in_process(|gix| compare(gix, from, to)) {
            return Ok(changes);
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

    /// Whether `commit` has a file or a folder at `path`.
    pub fn has_path(&self, commit: ObjectId, path: &RepoPath) -> Result<bool> {
        match self.in_process(|gix| look_up(gix, commit, path)) {
            Some(found) => Ok(found.is_some()),
            None => Ok(!self.ask_git_for_files(commit, path)?.is_empty()),
        }
    }

    /// The file that `commit` has at `path`.
    pub(crate) fn file_at(&self, commit: ObjectId, path: &RepoPath) -> Result<Option<IndexEntry>> {
        if let Some(found) = self.in_process(|gix| look_up(gix, commit, path)) {
            return Ok(found.and_then(|(mode, id)| file(mode, id)));
        }
        let found = self.ask_git_for_files(commit, path)?.into_iter().find(|it| it.path == *path);
        Ok(found.and_then(|found| found.incoming))
    }

    fn ask_git_for_files(&self, commit: ObjectId, path: &RepoPath) -> Result<Vec<TreeChange>> {
        let all = self.diff_tree(self.empty_tree(), commit).env("GIT_LITERAL_PATHSPECS", "1");
        parse_changes(&all.arg(platform::path_from_bytes(path.as_bytes())).read()?)
    }

    pub(super) fn diff_tree(&self, from: ObjectId, to: ObjectId) -> Command {
        self.raw_diff().args([from.to_string(), to.to_string(), "--".into()])
    }

    pub(super) fn raw_diff(&self) -> Command {
        let words = ["diff-tree", "-r", "-z", "--raw", "--no-abbrev", "--no-renames"];
        self.git(words).arg("--ignore-submodules=none")
    }
}

fn look_up(
    gix: &gix::Repository,
    commit: ObjectId,
    path: &RepoPath,
) -> InProcess<Option<(EntryMode, gix::ObjectId)>> {
    let found = gix.find_commit(commit.0)?.tree()?.lookup_entry(path.as_bytes().split_str("/"))?;
    Ok(found.map(|entry| (entry.mode(), entry.object_id())))
}

pub(super) fn compare(
    gix: &gix::Repository,
    from: Option<ObjectId>,
    to: Option<ObjectId>,
) -> InProcess<Vec<TreeChange>> {
    let tree = |commit: Option<ObjectId>| -> InProcess<_> {
        commit.map_or(Ok(gix.empty_tree()), |id| Ok(gix.find_object(id.0)?.peel_to_tree()?))
    };
    let (from, to) = (tree(from)?, tree(to)?);
    let [from, to] =
        [&from, &to].map(|tree| gix::objs::TreeRefIter::from_bytes(&tree.data, gix.object_hash()));
    let mut recorder = gix::diff::tree::Recorder::default();
    gix::diff::tree(from, to, gix::diff::tree::State::default(), &gix.objects, &mut recorder)?;

    let changes = recorder.records.into_iter().filter_map(|record| {
        let (path, outgoing, incoming) = match record {
            Change::Addition { entry_mode, oid, path, .. } => (path, None, file(entry_mode, oid)),
            Change::Deletion { entry_mode, oid, path, .. } => (path, file(entry_mode, oid), None),
            Change::Modification { previous_entry_mode, previous_oid, entry_mode, oid, path } => {
                (path, file(previous_entry_mode, previous_oid), file(entry_mode, oid))
            }
        };
        let path = RepoPath::from_git(path);
        (outgoing != incoming).then_some(TreeChange { path, outgoing, incoming })
    });
    let mut changes = Vec::from_iter(changes);
    changes.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(changes)
}

pub(crate) fn parse_changes(output: &[u8]) -> Result<Vec<TreeChange>> {
    let mut fields = records(output, 0);
    std::iter::from_fn(|| Some(parse_change(fields.next()?, fields.next()?))).collect()
}

/// Reads one entry of `diff-tree --raw`.
pub(super) fn parse_change(header: &[u8], path: &[u8]) -> Result<TreeChange> {
    let fields = Vec::from_iter(header.trim_start_with(|c| c == ':').fields());
    let [old_mode, new_mode, old_id, new_id, _] = fields[..] else {
        return Err(unexpected(header));
    };
    let side = |mode, id| {
        IndexEntry::parse(mode, id, 0).map(|entry| Some(entry).filter(|entry| entry.mode != 0))
    };
    let (outgoing, incoming) = (side(old_mode, old_id)?, side(new_mode, new_id)?);
    Ok(TreeChange { path: RepoPath::from_git(path), outgoing, incoming })
}
