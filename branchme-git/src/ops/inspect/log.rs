use bstr::ByteSlice;

use super::cursor::{self, LogCursor, PageCursor};
use super::excerpt::{Excerpt, Limit, Window};
use super::plumbing::{git, limited_to};
use crate::process::Command;
use crate::repo::{records, unexpected};
use crate::secrets::{self, Format};
use crate::{
    Code, Error, Fingerprint, LiteralPath, NextStep, ObjectId, Query, Repo, Result, Revision,
};

const PAGE: usize = 25;
/// Git walks again past all that a page skips.
const LAST_OFFSET: usize = 100_000;
const MOST_PARENTS: usize = 16;
const SUBJECT: Limit = Limit { bytes: 512, lines: 1 };
/// What [`EntryParser`] reads.
pub(super) const FORMAT: &str = "%H%x00%P%x00%aI%x00%s";

/// Lists commits, children before parents, 25 to a page.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GitLog {
    /// The newest commit.
    pub start: Revision,
    /// Leaves out this commit and its ancestors.
    pub exclude: Option<Revision>,
    /// Only commits that change these files and folders; empty for all.
    pub paths: Vec<LiteralPath>,
    /// The [`LogPage::next`] of the page before.
    pub after: Option<LogCursor>,
}

/// One page of history.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LogPage {
    /// Where the history starts; `None` before the first commit.
    pub start: Option<ObjectId>,
    /// Where it stops.
    pub exclude: Option<ObjectId>,
    /// Whether the clone lacks older commits.
    pub is_shallow: bool,
    /// The commits.
    pub commits: Vec<LogEntry>,
    /// Whether no more follow.
    pub is_complete: bool,
    /// The cursor of the next page. There is none past 100,000 commits.
    pub next: Option<LogCursor>,
}

/// A commit in brief.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LogEntry {
    /// Its id.
    pub id: ObjectId,
    /// Its parents, in order.
    pub parents: Vec<ObjectId>,
    /// The author's date, in ISO 8601 with an offset.
    pub date: String,
    /// Up to 512 bytes of its subject.
    pub subject: Excerpt,
}

impl Query for GitLog {
    const NAME: &'static str = "git_log";
    type Answer = LogPage;

    fn read(&self, repo: &Repo) -> Result<LogPage> {
        let (start, exclude) = self.ends(repo)?;
        let is_shallow = repo.common_dir().join("shallow").exists();
        let mut page = LogPage {
            start,
            exclude,
            is_shallow,
            commits: Vec::new(),
            is_complete: true,
            next: None,
        };
        let Some(start) = start else { return Ok(page) };

        let Self { start: from, exclude: without, paths, .. } = self;
        let query =
            format!("{}\0{from} {without:?} {paths:?} {start} {exclude:?}", repo.location());
        let listing = Fingerprint::of([query]);
        let after = self.after.map(|after| after.page);
        let offset = PageCursor::offset_in(after, listing, LAST_OFFSET + 1)?;
        let walk = rev_list(repo, FORMAT, start)
            .args(exclude.map(|exclude| format!("^{exclude}")))
            .args([format!("--skip={offset}"), format!("--max-count={}", PAGE + 1)])
            .arg("--topo-order");
        let mut entry = EntryParser::default();
        let output = limited_to(walk, paths).stream(|mut chunk| {
            while page.commits.len() < PAGE
                && let Some(rest) = entry.push(chunk)
            {
                page.commits.push(std::mem::take(&mut entry).finish(repo)?);
                chunk = rest;
            }
            page.is_complete &= page.commits.len() < PAGE || chunk.is_empty();
            Ok(())
        })?;
        output.success()?;
        page.next = PageCursor::at(offset + PAGE, listing, LAST_OFFSET + 1)
            .filter(|_| !page.is_complete)
            .map(|page| LogCursor { page, start, exclude });
        Ok(page)
    }
}

impl GitLog {
    /// The first page of the history of `start`.
    pub fn new(start: Revision) -> Self {
        Self { start, exclude: None, paths: Vec::new(), after: None }
    }

    fn ends(&self, repo: &Repo) -> Result<(Option<ObjectId>, Option<ObjectId>)> {
        if let Some(LogCursor { start, exclude, .. }) = self.after {
            let is_there =
                repo.has_commit(start)? && exclude.map_or(Ok(true), |id| repo.has_commit(id))?;
            return if is_there { Ok((Some(start), exclude)) } else { Err(cursor::stale()) };
        }
        let start = if self.start == Revision::head() {
            repo.head()?.commit
        } else {
            Some(self.start.resolve(repo)?)
        };
        Ok((start, self.exclude.as_ref().map(|exclude| exclude.resolve(repo)).transpose()?))
    }
}

/// Unlike `git log`, this reads no `log.*` setting.
pub(super) fn rev_list(repo: &Repo, format: &str, start: ObjectId) -> Command {
    git(repo, ["rev-list", "--no-commit-header", "--encoding=UTF-8"])
        .args([format!("--format={format}"), start.to_string()])
}

/// Reads one line of [`FORMAT`] in pieces, since a subject can be of any size.
#[derive(Default)]
pub(super) struct EntryParser {
    /// All that comes before the subject.
    fields: Vec<u8>,
    separators: usize,
    subject: Window,
}

#[cfg(fuzzing)]
impl LogEntry {
    pub(crate) fn parse(line: &[u8], repo: &Repo) -> Result<Self> {
        let mut parser = EntryParser::default();
        parser.push(line);
        parser.finish(repo)
    }
}

impl EntryParser {
    /// Once the line has ended, returns what follows it.
    pub(super) fn push<'a>(&mut self, chunk: &'a [u8]) -> Option<&'a [u8]> {
        let split = chunk.split_once_str("\n");
        let mut line = split.map_or(chunk, |(line, _)| line);
        while self.separators < 3
            && let Some(byte) = line.split_off_first()
        {
            self.fields.push(*byte);
            self.separators += usize::from(*byte == 0);
        }
        self.subject.push(line);
        split.map(|(_, rest)| rest)
    }

    pub(super) fn finish(self, repo: &Repo) -> Result<LogEntry> {
        let [id, parents, date, _] = self.fields.split_str("\0").collect::<Vec<_>>()[..] else {
            return Err(unexpected(&self.fields));
        };
        let id = ObjectId::from_git(id)?;
        let parents: Vec<_> =
            records(parents, b' ').map(ObjectId::from_git).collect::<Result<_>>()?;
        if parents.len() > MOST_PARENTS {
            let message = format_args!("commit {id} has more than {MOST_PARENTS} parents");
            return Err(Error::new(Code::LimitExceeded, message)
                .with_next_step(NextStep::ExcludeFromLog { commit: id }));
        }
        // Git's versions differ in how they write UTC.
        let date = date.to_str_lossy().replace('Z', "+00:00");
        Ok(LogEntry {
            id,
            parents,
            date,
            subject: self.subject.finish(
                |text| secrets::redact(text, Format::Text),
                SUBJECT,
                repo.environment(),
            ),
        })
    }
}
