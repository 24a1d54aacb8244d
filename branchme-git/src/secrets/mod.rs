//! The one answer to "is this text a secret?", for output, for commits and for text sent to GitHub.
//!
//! One pass looks for the cues of every kind in `table`, and only the text around a cue is read.
//! Nothing is built at run time, since every command redacts what it prints.

mod assignments;
mod check;
mod files;
mod keys;
mod logins;
mod names;
mod patch;
mod phrases;
mod provisioned;
mod review;
mod scanner;
mod settings;
mod table;
#[cfg(test)]
mod tests;
mod value;

use std::borrow::Cow;
use std::ops::Range;

use bstr::{ByteSlice, ByteVec};

pub(crate) use check::Check;
pub use check::Reason;
pub use files::{Format, is_credential};
pub use patch::{find_in_patch, redact_patch};
pub use provisioned::ProvisionedFiles;
pub use review::Review;
pub(crate) use scanner::{Content, read_file};

use crate::text::REDACTED;

/// How sure it is that a finding is a secret. Every finding is hidden in output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// It has a secret's shape, but says that it is an example.
    Sample,
    /// It is not published, but may be committed: tests are full of such values.
    Possible,
    /// Committing it needs the user's consent.
    Likely,
}

/// A secret in some text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// What it is, such as "a GitHub token".
    pub kind: &'static str,
    /// Its bytes. They never span lines.
    pub range: Range<usize>,
    /// How sure that is.
    pub certainty: Certainty,
}

/// The secrets in `text`, in order and without overlaps.
pub fn find(text: &[u8], format: Format) -> Vec<Finding> {
    let mut found = table::find(text);
    found.extend(lines(text).flat_map(|line| format.find_in_line(text, line)));
    merged(found)
}

/// The kind of the first secret that keeps `text` from being published.
pub fn unpublishable(text: &str) -> Option<&'static str> {
    let found = table::find(text.as_bytes());
    found.iter().find(|found| found.certainty > Certainty::Sample).map(|found| found.kind)
}

/// Replaces the secrets in `text`, and leaves code alone.
pub fn redact(text: &str, format: Format) -> Cow<'_, str> {
    hide(text, &find(text.as_bytes(), format))
}

fn hide<'a>(text: &'a str, found: &[Finding]) -> Cow<'a, str> {
    if found.is_empty() {
        return Cow::Borrowed(text);
    }
    let (mut shown, mut done) = (Vec::with_capacity(text.len()), 0);
    for Finding { range, .. } in found {
        shown.push_str(&text.as_bytes()[done..range.start]);
        shown.push_str(REDACTED);
        done = range.end;
    }
    shown.push_str(&text.as_bytes()[done..]);
    Cow::Owned(shown.into_string_lossy())
}

/// Sorts `found`, and joins findings that overlap under the kind of the most certain one.
fn merged(mut found: Vec<Finding>) -> Vec<Finding> {
    found.sort_by_key(|found| found.range.start);
    found.dedup_by(|next, kept| {
        let overlaps = next.range.start < kept.range.end;
        if overlaps {
            kept.range.end = kept.range.end.max(next.range.end);
            if next.certainty > kept.certainty {
                (kept.kind, kept.certainty) = (next.kind, next.certainty);
            }
        }
        overlaps
    });
    found
}

/// Where each line of `text` is, without its line ending.
fn lines(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    text.lines_with_terminator().scan(0, |next, line| {
        let start = std::mem::replace(next, *next + line.len());
        Some(start..start + line.trim_ascii_end().len())
    })
}
