use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use regex::Regex;

use crate::{Code, Error, Result, text};

pub(super) const TYPES: &str = "feat|fix|refactor|docs|test|chore|build|ci|perf|style|revert";

static FORM: LazyLock<Regex> = LazyLock::new(|| {
    let form = format!(r"^(?:{TYPES})(?:\([A-Za-z0-9._/-]+\))?!?: +[^ ]");
    Regex::new(&form).expect("the pattern is constant and tested")
});

/// What a model puts before a subject: a list marker, a label, or both.
static PREFIX: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:(?:[-*+>]|[0-9]+[.)]) +)?(?i-u:(?:(?:final|suggested) )?(?:commit message|commit subject|commit|message|subject): *)?")
        .expect("the pattern is constant and tested")
});

/// A Conventional Commit subject: `type(scope)!: summary`, with no final period.
///
/// It is parsed from the first line of a message that is one, once fences, quotes, labels and
/// list markers are stripped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Subject {
    line: String,
    dropped_lines: usize,
}

impl Subject {
    /// The subject.
    pub fn as_str(&self) -> &str {
        &self.line
    }

    /// How many other lines with text the message had.
    pub fn dropped_lines(&self) -> usize {
        self.dropped_lines
    }
}

fn unquote(line: &str) -> &str {
    let inside = |quote| line.strip_prefix(quote)?.strip_suffix(quote);
    ["```", "`", "\"", "'", "**"].into_iter().find_map(inside).unwrap_or(line).trim()
}

fn undress(line: &str) -> &str {
    let line = unquote(line);
    unquote(&line[PREFIX.find(line).map_or(0, |prefix| prefix.end())..])
}

impl FromStr for Subject {
    type Err = Error;

    fn from_str(message: &str) -> Result<Self> {
        let is_fence = |line: &str| line.starts_with("```") && !line.contains(':');
        let lines = message.lines().map(str::trim).filter(|line| !is_fence(line));
        let lines: Vec<_> = lines.map(undress).filter(|line| !line.is_empty()).collect();
        let formed = || lines.iter().filter(|line| FORM.is_match(line));
        let flaw = match formed().find(|line| !line.ends_with('.')) {
            Some(line) if text::is_exact(line, line.len()) => {
                return Ok(Self { line: (*line).to_owned(), dropped_lines: lines.len() - 1 });
            }
            Some(_) => "holds a control character or a secret".to_owned(),
            None if lines.is_empty() => "is blank".to_owned(),
            None if formed().next().is_some() => "ends in a period".to_owned(),
            None => format!("is not \"type(scope): summary\" with a type of {TYPES}"),
        };
        Err(Error::new(Code::InvalidMessage, format_args!("the subject {flaw}")))
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.line)
    }
}
