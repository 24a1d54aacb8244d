use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use regex::Regex;

use super::style::{conventional_flaw, has_form};
use super::{CommitStyle, Message};
use crate::{Code, Error, Result};

/// What a model puts before a subject: a list marker, a label, or both.
static PREFIX: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:(?:[-*+>]|[0-9]+[.)]) +)?(?i-u:(?:(?:final|suggested) )?(?:commit message|commit subject|commit|message|subject): *)?")
        .expect("the pattern is constant and tested")
});

/// The one valid subject in a model's answer, once fences, quotes, labels and list markers are
/// stripped. Parsing takes a Conventional Commit's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Subject(String);

impl Subject {
    /// The first line of `answer` that is a subject in `style`.
    pub fn reduce(answer: &str, style: CommitStyle) -> Result<Self> {
        let is_fence = |line: &str| line.starts_with("```") && !line.contains(' ');
        let lines = answer.lines().map(str::trim).filter(|line| !is_fence(line));
        let lines: Vec<_> = lines.map(undress).filter(|line| !line.is_empty()).collect();
        let flaw = |line: &str| match style {
            CommitStyle::Conventional => conventional_flaw(line),
            CommitStyle::Free => line.ends_with(':').then(|| "only announces one".to_owned()),
        };
        if let Some(line) = lines.iter().find(|line| flaw(line).is_none()) {
            return Ok(Self(line.parse::<Message>()?.to_string()));
        }
        let closest = lines.iter().find(|line| has_form(line)).or(lines.first());
        let flaw = closest.and_then(|line| flaw(line)).unwrap_or_else(|| "is blank".to_owned());
        Err(Error::new(Code::InvalidMessage, format_args!("the subject {flaw}")))
    }

    /// The subject.
    pub fn as_str(&self) -> &str {
        &self.0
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

    fn from_str(answer: &str) -> Result<Self> {
        Self::reduce(answer, CommitStyle::Conventional)
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
