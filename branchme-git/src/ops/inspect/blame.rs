use std::collections::HashMap;
use std::fmt;
use std::str::FromStr;

use bstr::ByteSlice;

use super::plumbing::git;
use crate::name::serde_as_text;
use crate::repo::{records, unexpected};
use crate::secrets::{self, Format};
use crate::{
    Code, Error, IoContext, LiteralPath, ObjectId, Query, Repo, RepoPath, Result, platform, text,
};

const MOST_LINES: usize = 300;
const MOST_BYTES: usize = 24 << 10;
const LONGEST_LINE: usize = 300;
const LARGEST_FILE: u64 = 4 << 20;

/// Says which commit last changed each line of a tracked file, as it is in the working tree.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GitBlame {
    /// The file.
    pub path: LiteralPath,
    /// The lines; `None` for all. One answer has up to 300 of them, or 24 KiB.
    pub lines: Option<LineRange>,
}

/// Lines of a file, counted from 1 and written `10-20`, or `10` for one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineRange {
    first: usize,
    last: usize,
}

/// What [`GitBlame`] finds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Blame {
    /// The lines, in order.
    pub hunks: Vec<BlameHunk>,
    /// The lines that were asked for and did not fit.
    pub rest: Option<LineRange>,
}

/// Adjacent lines from one commit.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BlameHunk {
    /// The commit; `None` for lines that are not committed yet.
    pub origin: Option<BlameOrigin>,
    /// The number of the first line.
    pub start: usize,
    /// The lines, redacted and bounded. They are untrusted text.
    pub lines: Vec<String>,
}

/// The commit that some lines come from. Its text is untrusted.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BlameOrigin {
    /// Its id.
    pub commit: ObjectId,
    /// Its author's name.
    pub author: String,
    /// The author's day in UTC, `YYYY-MM-DD`.
    pub date: String,
    /// Its subject.
    pub subject: String,
}

impl FromStr for LineRange {
    type Err = Error;

    fn from_str(range: &str) -> Result<Self> {
        let (first, last) = range.split_once(['-', ',', ':']).unwrap_or((range, range));
        match (first.trim().parse(), last.trim().parse()) {
            (Ok(first @ 1..), Ok(last)) if first <= last => Ok(Self { first, last }),
            _ => Err(Error::invalid(format_args!(
                "{} is no range of lines, such as 10-20",
                text::quoted_within(range, 80)
            ))),
        }
    }
}

impl fmt::Display for LineRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.first, self.last)
    }
}

serde_as_text!(LineRange);

impl GitBlame {
    /// Blames the whole of `path`.
    pub fn new(path: LiteralPath) -> Self {
        Self { path, lines: None }
    }

    /// The whole file is redacted, since a range may begin in the middle of a private key.
    fn content(&self, repo: &Repo, path: &RepoPath) -> Result<String> {
        let (root, refuse) =
            (repo.root()?, |why| Error::about_paths(Code::UnusablePath, why, [path]));
        let file = path.under(root);
        let is_behind_a_link = path.folders().any(|folder| folder.under(root).is_symlink());
        match file.symlink_metadata() {
            Ok(found) if found.len() > LARGEST_FILE => {
                let hint = "Plain Git is fine for that: run git blame -L on it.";
                return Err(refuse("this file is over 4 MiB").with_hint(hint));
            }
            Ok(found)
                if !found.is_dir() && !is_behind_a_link && repo.index()?.contains_key(path) => {}
            _ => {
                let hint = "Name a tracked file from the repository's root. git_log with paths has the history of a deleted one.";
                return Err(refuse("this is no tracked file of the working tree").with_hint(hint));
            }
        }
        let mut bytes = Vec::new();
        secrets::read_file(&file, |piece| bytes.extend_from_slice(piece)).doing("read", &file)?;
        if bytes.contains(&0) {
            return Err(
                refuse("this file is binary").with_hint("git_log with paths has its history.")
            );
        }
        let content = repo.environment().hide_tokens(&bytes.to_str_lossy());
        Ok(secrets::redact(&content, Format::of(path.as_bytes())).into_owned())
    }
}

impl Query for GitBlame {
    const NAME: &'static str = "git_blame";
    type Answer = Blame;

    fn read(&self, repo: &Repo) -> Result<Blame> {
        repo.head()?.require_commit()?;
        let path =
            self.path.to_repo_path().ok_or_else(|| Error::invalid("path must name a file"))?;
        let content = self.content(repo, &path)?;
        let total = content.lines().count();
        let LineRange { first, last } = match self.lines {
            Some(range) if range.first > total => {
                let message = format_args!("{path} has only {}", text::count(total, "line"));
                return Err(Error::invalid(message).with_fact("field", "lines"));
            }
            Some(range) => LineRange { last: range.last.min(total), ..range },
            None if total == 0 => return Ok(Blame { hunks: Vec::new(), rest: None }),
            None => LineRange { first: 1, last: total },
        };
        let (mut lines, mut bytes) = (Vec::new(), 0);
        for line in content.lines().take(last).skip(first - 1).take(MOST_LINES) {
            let line = text::block(line, LONGEST_LINE);
            bytes += line.len();
            if bytes > MOST_BYTES {
                break;
            }
            lines.push(line);
        }
        let end = first + lines.len();
        let blame = git(repo, ["blame", "--incremental", "--no-textconv", "--encoding=UTF-8"])
            .args([format!("-L{first},{}", end - 1), "--".to_owned()])
            .arg(platform::path_from_bytes(path.as_bytes()));
        let origins = parse(repo, &blame.read_line_starts(4096)?)?;

        let mut hunks = Vec::<BlameHunk>::new();
        for (number, line) in (first..).zip(lines) {
            let origin = origins.get(&number);
            match hunks.last_mut() {
                Some(hunk) if hunk.origin.as_ref() == origin => hunk.lines.push(line),
                _ => hunks.push(BlameHunk {
                    origin: origin.cloned(),
                    start: number,
                    lines: vec![line],
                }),
            }
        }
        Ok(Blame { hunks, rest: (end <= last).then_some(LineRange { first: end, last }) })
    }
}

/// The origin of each committed line. Git describes a commit only when it first names it.
fn parse(repo: &Repo, printed: &[u8]) -> Result<HashMap<usize, BlameOrigin>> {
    let (mut commits, mut origins) = (HashMap::new(), HashMap::new());
    let mut lines = records(printed, b'\n').map(ByteSlice::to_str_lossy);
    while let Some(header) = lines.next() {
        let number = |word: &str| word.parse::<usize>().map_err(|_| unexpected(header.as_bytes()));
        let [id, _, start, count] = Vec::from_iter(header.split(' '))[..] else {
            return Err(unexpected(header.as_bytes()));
        };
        let (commit, start) = (ObjectId::from_git(id.as_bytes())?, number(start)?);
        let fields =
            Vec::from_iter(lines.by_ref().take_while(|line| !line.starts_with("filename ")));
        let field = |key: &str| {
            let value = fields.iter().find_map(|line| line.strip_prefix(key)).unwrap_or_default();
            text::line(&repo.environment().hide_tokens(value), 200)
        };
        let origin = commits.entry(commit).or_insert_with(|| {
            let time = field("author-time ")
                .parse()
                .ok()
                .and_then(|it| jiff::Timestamp::from_second(it).ok());
            let date = time.unwrap_or_default().strftime("%F").to_string();
            BlameOrigin { commit, author: field("author "), date, subject: field("summary ") }
        });
        if commit != repo.null_id() {
            origins.extend((start..start + number(count)?).map(|line| (line, origin.clone())));
        }
    }
    Ok(origins)
}
