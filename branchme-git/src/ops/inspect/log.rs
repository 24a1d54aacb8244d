use bstr::ByteSlice;

use super::cursor::{self, LogCursor, PageCursor};
use super::excerpt::{Excerpt, Limit, Window};
use super::plumbing::{git, limited_to};
use crate::process::Command;
use crate::repo::{records, unexpected};
use crate::secrets::{self, Format};
use crate::{
    Code, Error, Fingerprint, LiteralPath, NextStep, ObjectId, Query, Repo, Result, Revision, text,
};

/// Past this, the rest of an author's name or address is dropped.
const LONGEST_FIELD: usize = 64 << 10;
/// Git walks again past all that a page skips.
const LAST_OFFSET: usize = 100_000;
const MOST_PARENTS: usize = 16;
const SUBJECT: Limit = Limit { bytes: 512, lines: 1 };
/// What [`EntryParser`] reads.
pub(super) const FORMAT: &str = "%H%x00%P%x00%aI%x00%aN%x00%aE%x00%s";

/// Lists commits, children before parents, a page at a time.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GitLog {
    /// The newest commit.
    pub start: Revision,
    /// Leaves out this commit and its ancestors.
    pub exclude: Option<Revision>,
    /// Only commits that change these files and folders; empty for all.
    pub paths: Vec<LiteralPath>,
    /// Only commits whose author's name or address holds this text, in any case.
    pub author: Option<String>,
    /// Only commits whose message holds this text, in any case.
    pub grep: Option<String>,
    /// Only commits that add or remove this text.
    pub pickaxe: Option<String>,
    /// The length of a page: 25 unless set.
    pub limit: usize,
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
    /// The author's name, as `.mailmap` gives it. It is untrusted text.
    pub author: String,
    /// The author's address, likewise.
    pub author_email: String,
    /// Up to 512 bytes of its subject.
    pub subject: Excerpt,
}

impl Query for GitLog {
    const NAME: &'static str = "git_log";
    type Answer = LogPage;

    fn read(&self, repo: &Repo) -> Result<LogPage> {
        if !(1..=Self::LONGEST_PAGE).contains(&self.limit) {
            return Err(Error::invalid(format_args!(
                "limit must be from 1 to {}",
                Self::LONGEST_PAGE
            )));
        }
        let (filters, (start, exclude)) = (self.filters()?, self.ends(repo)?);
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

        let Self { start: from, exclude: without, paths, limit, .. } = self;
        let query = format!(
            "{}\0{from} {without:?} {paths:?} {start} {exclude:?} {filters:?}",
            repo.location()
        );
        let listing = Fingerprint::of([query]);
        let after = self.after.map(|after| after.page);
        let offset = PageCursor::offset_in(after, listing, LAST_OFFSET + 1)?;
        // Git would skip commits before the pickaxe has picked among them.
        let mut to_skip = if self.pickaxe.is_some() { offset } else { 0 };
        let walk =
            if filters.is_empty() { rev_list(repo, FORMAT, start) } else { log(repo, start) };
        let walk = (walk.args(filters))
            .args(exclude.map(|exclude| format!("^{exclude}")))
            .args([
                format!("--skip={}", offset - to_skip),
                format!("--max-count={}", to_skip + limit + 1),
            ])
            .arg("--topo-order");
        let mut entry = EntryParser::default();
        let output = limited_to(walk, paths).stream(|mut chunk| {
            while page.commits.len() < *limit
                && let Some(rest) = entry.push(chunk)
            {
                let read = std::mem::take(&mut entry);
                match to_skip.checked_sub(1) {
                    Some(fewer) => to_skip = fewer,
                    None => page.commits.push(read.finish(repo)?),
                }
                chunk = rest;
            }
            page.is_complete &= page.commits.len() < *limit || chunk.is_empty();
            Ok(())
        })?;
        output.success()?;
        page.next = PageCursor::at(offset + limit, listing, LAST_OFFSET + 1)
            .filter(|_| !page.is_complete)
            .map(|page| LogCursor { page, start, exclude });
        Ok(page)
    }
}

impl GitLog {
    /// The largest [`Self::limit`].
    pub const LONGEST_PAGE: usize = 100;

    /// The first page of the history of `start`.
    pub fn new(start: Revision) -> Self {
        let (author, grep, pickaxe) = (None, None, None);
        Self {
            start,
            exclude: None,
            paths: Vec::new(),
            author,
            grep,
            pickaxe,
            limit: 25,
            after: None,
        }
    }

    /// The options of `git log` for the filters that are set.
    fn filters(&self) -> Result<Vec<String>> {
        let mut options = Vec::new();
        let filters = [
            ("author", "--author=", &self.author),
            ("grep", "--grep=", &self.grep),
            ("pickaxe", "-S", &self.pickaxe),
        ];
        for (name, option, value) in filters {
            let Some(value) = value else { continue };
            // Git takes each line of a pattern for a pattern of its own.
            let has_lines = name != "pickaxe" && value.contains('\n');
            if !(1..=4096).contains(&value.len()) || value.contains('\0') || has_lines {
                let message = format_args!(
                    "{name} must be 1 to 4,096 bytes of text, on one line unless it is the pickaxe"
                );
                return Err(Error::invalid(message).with_fact("field", name));
            }
            options.push(format!("{option}{value}"));
        }
        if self.author.is_some() || self.grep.is_some() {
            options.extend(["--fixed-strings", "--regexp-ignore-case"].map(String::from));
        }
        Ok(options)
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

/// Only `git log` has the pickaxe, and matches authors as `.mailmap` names them.
fn log(repo: &Repo, start: ObjectId) -> Command {
    git(repo, ["log", "--no-patch", "--no-notes", "--no-show-signature", "--use-mailmap"])
        .config("log.follow=false")
        .config("log.showRoot=true")
        .args(["--no-ext-diff", "--no-textconv", "--no-color", "--encoding=UTF-8"])
        .args([format!("--format={FORMAT}"), start.to_string()])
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
        while self.separators < 5
            && let Some(byte) = line.split_off_first()
        {
            if *byte == 0 || self.separators < 3 || self.fields.len() < LONGEST_FIELD {
                self.fields.push(*byte);
            }
            self.separators += usize::from(*byte == 0);
        }
        self.subject.push(line);
        split.map(|(_, rest)| rest)
    }

    pub(super) fn finish(self, repo: &Repo) -> Result<LogEntry> {
        let [id, parents, date, author, email, _] =
            self.fields.split_str("\0").collect::<Vec<_>>()[..]
        else {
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
        let safe =
            |field: &[u8]| text::line(&repo.environment().hide_tokens(&field.to_str_lossy()), 200);
        Ok(LogEntry {
            id,
            parents,
            date,
            author: safe(author),
            author_email: safe(email),
            subject: self.subject.finish(
                |text| secrets::redact(text, Format::Text),
                SUBJECT,
                repo.environment(),
            ),
        })
    }
}
