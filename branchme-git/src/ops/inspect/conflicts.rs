use bstr::ByteSlice;

use super::checkout::{CheckoutState, is_reusable};
use super::content::BlobPreview;
use super::cursor::PageCursor;
use super::excerpt::Limit;
use super::plumbing::git;
use crate::repo::{Index, IndexEntry, records, unexpected};
use crate::{Code, Error, Fingerprint, LiteralPath, NextStep, Query, Repo, RepoPath, Result};

const PAGE: usize = 25;
const VERSION: Limit = Limit { bytes: 6 << 10, lines: 200 };

/// Lists the unmerged paths, 25 to a page, or shows the versions of one.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GitConflicts {
    /// Refuses unless the index has this fingerprint.
    pub expected_index: Option<Fingerprint>,
    subject: Subject,
}

#[derive(Clone, Debug)]
enum Subject {
    List(Option<PageCursor>),
    Path(LiteralPath, Option<ConflictStage>),
}

impl Default for Subject {
    fn default() -> Self {
        Self::List(None)
    }
}

/// One side of a conflict, numbered as in the index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConflictStage {
    /// The common ancestor.
    Base = 1,
    /// `HEAD`. In a rebase, that is the branch being rebased onto.
    Ours = 2,
    /// What is being brought in. In a rebase, that is the commit being replayed.
    Theirs = 3,
}

impl ConflictStage {
    /// All three, in order.
    pub const ALL: [Self; 3] = [Self::Base, Self::Ours, Self::Theirs];
}

/// What [`GitConflicts`] finds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ConflictReport {
    /// `HEAD`, the index and what is paused.
    pub state: CheckoutState,
    /// How many paths are unmerged.
    pub total: usize,
    /// For [`GitConflicts::list`], the page; otherwise empty.
    pub page: ConflictPage,
    /// For [`GitConflicts::versions`], the versions; otherwise empty.
    pub versions: Vec<ConflictVersion>,
}

/// One page of unmerged paths.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ConflictPage {
    /// The paths, sorted.
    pub entries: Vec<UnmergedPath>,
    /// The cursor of the next page.
    pub next: Option<PageCursor>,
}

/// A path with a conflict.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct UnmergedPath {
    /// The path.
    pub path: RepoPath,
    /// Whether it can be passed back as it is shown.
    pub is_reusable: bool,
    /// The sides that have it.
    pub stages: Vec<IndexEntry>,
}

/// A path as one side has it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ConflictVersion {
    /// The side.
    pub stage: ConflictStage,
    /// `None` if that side lacks the path.
    pub entry: Option<IndexEntry>,
    /// Up to 200 lines or 6 KiB. A submodule has none.
    pub preview: Option<BlobPreview>,
}

impl GitConflicts {
    /// The page of unmerged paths at `after`, or the first.
    pub fn list(after: Option<PageCursor>) -> Self {
        Self { expected_index: None, subject: Subject::List(after) }
    }

    /// The version of `path` at `stage`, or all three.
    pub fn versions(path: LiteralPath, stage: Option<ConflictStage>) -> Self {
        Self { expected_index: None, subject: Subject::Path(path, stage) }
    }
}

impl Query for GitConflicts {
    const NAME: &'static str = "git_conflicts";
    type Answer = ConflictReport;

    fn read(&self, repo: &Repo) -> Result<ConflictReport> {
        CheckoutState::steady(repo, |state| {
            if let Some(expected) = self.expected_index {
                state.index.require(expected, "the index", NextStep::ReadConflicts)?;
            }
            let unmerged = unmerged(repo)?;
            let total = unmerged.len();
            let (page, versions) = match &self.subject {
                Subject::List(after) => {
                    let listing = state.snapshot(repo, [Self::NAME.to_owned()].into_iter());
                    (page(repo, unmerged, listing, *after)?, Vec::new())
                }
                Subject::Path(path, stage) => {
                    (ConflictPage::default(), versions(repo, &unmerged, path, *stage)?)
                }
            };
            Ok(ConflictReport { state, total, page, versions })
        })
    }
}

fn unmerged(repo: &Repo) -> Result<Index> {
    let mut unmerged = Index::new();
    for record in records(&git(repo, ["ls-files", "--unmerged", "-z"]).read()?, 0) {
        let (fields, path) = record.split_once_str("\t").ok_or_else(|| unexpected(record))?;
        let [mode, id, &[stage @ b'1'..=b'3']] = fields.fields().collect::<Vec<_>>()[..] else {
            return Err(unexpected(record));
        };
        let entry = IndexEntry::parse(mode, id, stage - b'0')?;
        unmerged.entry(RepoPath::from_git(path)).or_default().push(entry);
    }
    Ok(unmerged)
}

fn page(
    repo: &Repo,
    unmerged: Index,
    listing: Fingerprint,
    after: Option<PageCursor>,
) -> Result<ConflictPage> {
    let total = unmerged.len();
    let offset = PageCursor::offset_in(after, listing, total)?;
    let describe =
        |(path, stages)| UnmergedPath { is_reusable: is_reusable(repo, &path), path, stages };
    Ok(ConflictPage {
        entries: unmerged.into_iter().skip(offset).take(PAGE).map(describe).collect(),
        next: PageCursor::at(offset + PAGE, listing, total),
    })
}

fn versions(
    repo: &Repo,
    unmerged: &Index,
    path: &LiteralPath,
    only: Option<ConflictStage>,
) -> Result<Vec<ConflictVersion>> {
    let entries = path.to_repo_path().and_then(|path| unmerged.get(&path)).ok_or_else(|| {
        Error::about_paths(Code::UnusablePath, "this path is not unmerged", [path])
            .with_next_step(NextStep::ListConflicts)
    })?;
    let read = |stage: ConflictStage| {
        let entry = entries.iter().find(|entry| entry.stage == stage as u8).copied();
        let blob = entry.filter(|entry| !entry.is_submodule());
        let preview =
            blob.map(|blob| BlobPreview::read(repo, blob.id, path, VERSION)).transpose()?;
        Ok(ConflictVersion { stage, entry, preview })
    };
    ConflictStage::ALL
        .into_iter()
        .filter(|stage| only.is_none_or(|only| only == *stage))
        .map(read)
        .collect()
}
