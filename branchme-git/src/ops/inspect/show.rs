use std::num::NonZeroU8;

use bstr::ByteSlice;

use super::content::BlobPreview;
use super::diff::{self, DiffFormat};
use super::excerpt::{Excerpt, Limit, Window};
use super::log::{self, EntryParser, LogEntry};
use super::plumbing::git;
use crate::repo::{IndexEntry, records, unexpected};
use crate::secrets::{self, Format};
use crate::{Code, Error, LiteralPath, ObjectId, Query, Repo, Result, Revision, text};

const MESSAGE: Limit = Limit { bytes: 4096, lines: 100 };

/// Shows a commit, with what it changed or with one of its files.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GitShow {
    /// The commit.
    pub revision: Revision,
    /// What to show of it.
    pub target: ShowTarget,
}

/// What to show of a commit.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum ShowTarget {
    /// Its difference from a parent.
    Changes {
        /// How it is written.
        format: DiffFormat,
        /// Which parent, counted from 1. A merge needs it.
        parent: Option<NonZeroU8>,
        /// Only this file or folder.
        path: Option<LiteralPath>,
    },
    /// A file as the commit has it.
    File(LiteralPath),
}

/// What [`GitShow`] finds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ShownCommit {
    /// The commit.
    pub commit: LogEntry,
    /// Up to 100 lines or 4,096 bytes of its message.
    pub message: Excerpt,
    /// What was asked for.
    pub shown: Shown,
}

/// The answer to a [`ShowTarget`].
#[derive(Clone, Debug)]
pub enum Shown {
    /// A difference.
    #[non_exhaustive]
    Changes {
        /// The parent; `None` for a root commit, which is compared with nothing.
        base: Option<ObjectId>,
        /// The difference.
        diff: Excerpt,
    },
    /// A file.
    #[non_exhaustive]
    File {
        /// Its path.
        path: LiteralPath,
        /// Its mode and blob.
        entry: IndexEntry,
        /// Its content.
        preview: BlobPreview,
    },
}

impl GitShow {
    /// What `revision` changed, against its only parent.
    pub fn changes(revision: Revision, format: DiffFormat) -> Self {
        Self::new(revision, ShowTarget::Changes { format, parent: None, path: None })
    }

    /// `target` of `revision`.
    pub fn new(revision: Revision, target: ShowTarget) -> Self {
        Self { revision, target }
    }
}

impl Query for GitShow {
    const NAME: &'static str = "git_show";
    type Answer = ShownCommit;

    fn read(&self, repo: &Repo) -> Result<ShownCommit> {
        let id = self.revision.resolve(repo)?;
        let (commit, message) = read_commit(repo, id)?;
        let shown = match &self.target {
            ShowTarget::Changes { format, parent, path } => {
                let base = choose_parent(&commit, *parent)?;
                let sides = [base.unwrap_or_else(|| repo.empty_tree()), id];
                Shown::Changes { base, diff: diff::between(repo, sides, *format, path.as_slice())? }
            }
            ShowTarget::File(path) => {
                let entry = find_file(repo, id, path)?;
                let preview = BlobPreview::read(repo, entry.id, path, Limit::PREVIEW)?;
                Shown::File { path: path.clone(), entry, preview }
            }
        };
        Ok(ShownCommit { commit, message, shown })
    }
}

/// Streams the message, which can be of any size.
fn read_commit(repo: &Repo, id: ObjectId) -> Result<(LogEntry, Excerpt)> {
    let list = log::rev_list(repo, &format!("{}%n%B", log::FORMAT), id);
    let (mut entry, mut is_in_message) = (EntryParser::default(), false);
    // Whitespace is held back until more text follows, so that none ends the message.
    let (mut message, mut whitespace) = (Window::default(), Vec::new());
    let output = list.args(["--max-count=1", "--"]).stream(|chunk| {
        let Some(chunk) = (if is_in_message { Some(chunk) } else { entry.push(chunk) }) else {
            return Ok(());
        };
        is_in_message = true;
        let (text, end) = chunk.split_at(chunk.trim_ascii_end().len());
        if !text.is_empty() || whitespace.len() > MESSAGE.bytes {
            message.push(&std::mem::take(&mut whitespace));
            message.push(text);
        }
        whitespace.extend_from_slice(end);
        Ok(())
    })?;
    output.success()?;
    Ok((
        entry.finish(repo)?,
        message.finish(|text| secrets::redact(text, Format::Text), MESSAGE, repo.environment()),
    ))
}

fn choose_parent(commit: &LogEntry, number: Option<NonZeroU8>) -> Result<Option<ObjectId>> {
    let refuse = |hint: &str| {
        let parents = text::count(commit.parents.len(), "parent");
        Error::new(Code::UnusableCommit, format_args!("commit {} has {parents}", commit.id))
            .with_hint(hint)
            .with_fact("parents", &commit.parents)
    };
    match number {
        None if commit.parents.len() > 1 => {
            Err(refuse("Pass parent to choose one; 1 is the branch that was merged into."))
        }
        None => Ok(commit.parents.first().copied()),
        Some(number) => match commit.parents.get(usize::from(number.get()) - 1) {
            Some(parent) => Ok(Some(*parent)),
            None => Err(refuse("Pass a parent that exists, or leave it out.")),
        },
    }
}

fn find_file(repo: &Repo, commit: ObjectId, path: &LiteralPath) -> Result<IndexEntry> {
    let list = git(repo, ["ls-tree", "-z", "--full-tree", &commit.to_string(), "--"]);
    let wanted = path.to_string();
    for record in records(&list.arg(path.pathspec()).read()?, 0) {
        let (fields, name) = record.split_once_str("\t").ok_or_else(|| unexpected(record))?;
        if let [mode, b"blob", id] = fields.fields().collect::<Vec<_>>()[..]
            && name == wanted.as_bytes()
        {
            return IndexEntry::parse(mode, id, 0);
        }
    }
    Err(Error::about_paths(
        Code::UnusablePath,
        format_args!("commit {commit} has no such file"),
        [path],
    )
    .with_hint("Name a file, not a folder or a submodule, from the repository's root."))
}
