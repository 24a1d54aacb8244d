use std::collections::BTreeMap;

use bstr::ByteSlice;
use gix::index::entry::Flags;
use serde::{Deserialize, Serialize};

use super::{Repo, records, unexpected};
use crate::{ObjectId, RepoPath, Result};

const GITLINK: u32 = 0o160_000;
const SYMLINK: u32 = 0o120_000;

/// A mark on an index entry that changes how Git treats the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum IndexFlag {
    /// Git doesn't look at the file.
    AssumeUnchanged,
    /// Git neither looks at the file nor writes it, as outside a sparse checkout.
    SkipWorktree,
    /// The path is known and its content is not staged.
    IntentToAdd,
}

/// One version of a path in the index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct IndexEntry {
    /// Git's file mode, such as `0o100644`.
    pub mode: u32,
    /// The blob, or a submodule's commit.
    pub id: ObjectId,
    /// 0, or in a conflict 1 for the base, 2 for ours and 3 for theirs.
    pub stage: u8,
    /// Its mark, if any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub flag: Option<IndexFlag>,
}

impl IndexEntry {
    pub(crate) fn parse(mode: &[u8], id: &[u8], stage: u8) -> Result<Self> {
        let mode = u32::from_str_radix(&mode.to_str_lossy(), 8).map_err(|_| unexpected(mode))?;
        Ok(Self { mode, id: ObjectId::from_git(id)?, stage, flag: None })
    }

    /// Whether it stands for a submodule.
    pub fn is_submodule(&self) -> bool {
        self.mode == GITLINK
    }

    /// Whether it stands for a symbolic link.
    pub(crate) fn is_symlink(&self) -> bool {
        self.mode == SYMLINK
    }

    /// Whether `git status` is blind to edits of the file.
    pub(crate) fn hides_edits(&self) -> bool {
        matches!(self.flag, Some(IndexFlag::AssumeUnchanged | IndexFlag::SkipWorktree))
    }

    /// Its line for `git update-index -z --index-info`.
    pub(crate) fn info(&self, path: &RepoPath) -> Vec<u8> {
        [format!("{:o} {} {}\t", self.mode, self.id, self.stage).as_bytes(), path.as_bytes(), b"\0"]
            .concat()
    }
}

/// The entries of an index or a tree, by path.
pub type Index = BTreeMap<RepoPath, Vec<IndexEntry>>;

impl Repo {
    /// The whole index.
    pub fn index(&self) -> Result<Index> {
        let in_process = self.in_process(|gix| {
            let mut index = Index::new();
            let file = read_index(gix)?;
            if file.is_sparse() {
                return Err("the index is sparse".into());
            }
            for entry in file.entries() {
                let path = RepoPath::from_git(entry.path(&file).to_vec());
                index.entry(path).or_default().push(entry_of(entry)?);
            }
            Ok(index)
        });
        in_process.map_or_else(|| self.ask_git_for_index(), Ok)
    }

    fn ask_git_for_index(&self) -> Result<Index> {
        // Without this, Git drops the flag from each skipped file that it finds on disk.
        let list = self
            .git(["ls-files", "--stage", "-v", "-z"])
            .config("sparse.expectFilesOutsideOfPatterns=true");
        let mut index = parse_index(&list.read()?)?;
        // `ls-files` doesn't show this flag; only such entries are "added" in the working tree.
        let empty_blob = ObjectId(gix::ObjectId::empty_blob(self.hash_kind()));
        if index.values().flatten().any(|entry| entry.id == empty_blob) {
            let intended =
                self.git(["diff-files", "--name-only", "--diff-filter=A", "-z"]).read()?;
            for path in RepoPath::split_nul(&intended) {
                index
                    .entry(path)
                    .and_modify(|entries| entries[0].flag = Some(IndexFlag::IntentToAdd));
            }
        }
        Ok(index)
    }

    /// Those of `entries` whose file was edited although Git is told not to look at it.
    pub fn hidden_edits<'a>(
        &self,
        entries: impl IntoIterator<Item = (&'a RepoPath, &'a Vec<IndexEntry>)>,
    ) -> Result<Vec<RepoPath>> {
        let root = self.root()?;
        let entries = entries
            .into_iter()
            .flat_map(|(path, entries)| entries.iter().map(move |entry| (path, entry)));
        let suspects: Vec<u8> = entries
            .filter(|(path, entry)| {
                entry.hides_edits() && path.under(root).symlink_metadata().is_ok()
            })
            .flat_map(|(path, entry)| entry.info(path))
            .collect();
        if suspects.is_empty() {
            return Ok(Vec::new());
        }
        // In an index of their own the entries have no flags and no cached times to go by.
        let (scratch, lfs) = (crate::folders::scratch()?, super::LfsStore::new(self)?);
        let git = |words: [&'static str; 3]| {
            let git =
                lfs.apply(self.git(words)).env("GIT_INDEX_FILE", scratch.path().join("index"));
            let plain =
                ["core.ignoreStat=false", "core.sparseCheckout=false", "core.splitIndex=false"];
            plain.into_iter().fold(git, |git, setting| git.config(setting))
        };
        git(["update-index", "-z", "--index-info"]).input(suspects).read()?;
        Ok(RepoPath::split_nul(&git(["ls-files", "-z", "--modified"]).read()?).collect())
    }
}

/// Reads the output of `git ls-files --stage -v -z`.
pub(crate) fn parse_index(listing: &[u8]) -> Result<Index> {
    let mut index = Index::new();
    for record in records(listing, 0) {
        let (fields, path) = record.split_once_str("\t").ok_or_else(|| unexpected(record))?;
        let [&[tag], mode, id, &[stage @ b'0'..=b'3']] = fields.fields().collect::<Vec<_>>()[..]
        else {
            return Err(unexpected(record));
        };
        let flag = match tag {
            b'S' | b's' => Some(IndexFlag::SkipWorktree),
            b'a'..=b'z' => Some(IndexFlag::AssumeUnchanged),
            _ => None,
        };
        let entry = IndexEntry { flag, ..IndexEntry::parse(mode, id, stage - b'0')? };
        index.entry(RepoPath::from_git(path)).or_default().push(entry);
    }
    Ok(index)
}

pub(super) fn entry_of(entry: &gix::index::Entry) -> super::InProcess<IndexEntry> {
    let flags = [
        (Flags::INTENT_TO_ADD, IndexFlag::IntentToAdd),
        (Flags::SKIP_WORKTREE, IndexFlag::SkipWorktree),
        (Flags::ASSUME_VALID, IndexFlag::AssumeUnchanged),
    ];
    Ok(IndexEntry {
        mode: entry.mode.bits(),
        id: ObjectId(entry.id),
        stage: entry.stage_raw().try_into()?,
        flag: flags.into_iter().find(|(bit, _)| entry.flags.contains(*bit)).map(|(_, flag)| flag),
    })
}

/// Reads the index anew: the copy that gix shares is refreshed by time alone.
pub(super) fn read_index(gix: &gix::Repository) -> super::InProcess<gix::index::File> {
    let (file, options) = (gix.index_path(), Default::default());
    Ok(gix::index::File::at_or_default(file, gix.object_hash(), true, options)?)
}
