use super::checkout::{CheckoutState, is_reusable};
use super::cursor::PageCursor;
use crate::repo::{Counts, StatusEntry};
use crate::{Fingerprint, LiteralPath, Query, Repo, Result};

const PAGE: usize = 50;
const PAGE_BYTES: usize = 24 << 10;
/// About what an entry takes in JSON beside its paths.
const ENTRY_BYTES: usize = 220;

/// Lists the changed and untracked paths, sorted, 50 or 24 KiB to a page.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GitStatus {
    /// Only these files and folders, with their files' fingerprints; empty for all, without.
    pub paths: Vec<LiteralPath>,
    /// The [`StatusPage::next`] of the page before.
    pub after: Option<PageCursor>,
}

/// One page of the status.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StatusPage {
    /// `HEAD`, the index and what is paused.
    pub state: CheckoutState,
    /// The fingerprint of the whole listing. It covers no file's content.
    pub snapshot: Fingerprint,
    /// The changes in the whole checkout, whatever the filter.
    pub counts: Counts,
    /// How many entries pass the filter.
    pub total: usize,
    /// How many of them lie before this page.
    pub offset: usize,
    /// The entries.
    pub entries: Vec<ChangedPath>,
    /// The cursor of the next page.
    pub next: Option<PageCursor>,
}

/// An entry of a [`StatusPage`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ChangedPath {
    /// The path, and how it differs.
    pub change: StatusEntry,
    /// Whether its paths can be passed back as they are shown.
    pub is_reusable: bool,
    /// The file's fingerprint, or why it has none. Only with a filter, and if it is reusable.
    pub fingerprint: Option<Result<Fingerprint, &'static str>>,
}

impl Query for GitStatus {
    const NAME: &'static str = "git_status";
    type Answer = StatusPage;

    fn read(&self, repo: &Repo) -> Result<StatusPage> {
        CheckoutState::steady(repo, |state| {
            let status = repo.exact_status()?;
            let filters = self.paths.iter().map(LiteralPath::to_string);
            let listing = status.entries.iter().map(|entry| format!("{entry:?}"));
            let snapshot = state.snapshot(repo, filters.chain(listing));

            let selected = || status.entries.iter().filter(|entry| is_selected(entry, &self.paths));
            let total = selected().count();
            let offset = PageCursor::offset_in(self.after, snapshot, total)?;
            let (mut entries, mut bytes) = (Vec::new(), 0);
            for entry in selected().skip(offset).take(PAGE) {
                bytes +=
                    ENTRY_BYTES + entry.paths().map(|path| path.to_string().len()).sum::<usize>();
                if bytes > PAGE_BYTES && !entries.is_empty() {
                    break;
                }
                entries.push(self.describe(repo, entry));
            }
            let next = PageCursor::at(offset + entries.len(), snapshot, total);
            Ok(StatusPage {
                state,
                snapshot,
                counts: status.counts(),
                total,
                offset,
                entries,
                next,
            })
        })
    }
}

impl GitStatus {
    /// The first page of the changes at or below `paths`.
    pub fn of(paths: impl IntoIterator<Item = LiteralPath>) -> Self {
        Self { paths: paths.into_iter().collect(), after: None }
    }

    fn describe(&self, repo: &Repo, entry: &StatusEntry) -> ChangedPath {
        let is_reusable = entry.paths().all(|path| is_reusable(repo, path));
        // One unreadable file must not hide the others.
        let fingerprint = (is_reusable && !self.paths.is_empty())
            .then(|| repo.file_fingerprint(&entry.path).unwrap_or(Err("it can't be read")));
        ChangedPath { change: entry.clone(), is_reusable, fingerprint }
    }
}

fn is_selected(entry: &StatusEntry, filters: &[LiteralPath]) -> bool {
    filters.is_empty() || entry.paths().any(|path| filters.iter().any(|filter| filter.covers(path)))
}
