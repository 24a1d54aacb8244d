//! The bodies of armored private keys, however their lines are quoted, escaped or prefixed.
//!
//! The armor alone is no secret: every program that parses keys has it in its source.

use std::ops::Range;

use bstr::ByteSlice;

use super::value::{self, base64};
use super::{Certainty, Finding};

pub(super) const KIND: &str = "a private key";

/// The most bytes of one body, with what stands between its lines.
pub(super) const LONGEST: usize = 16 << 10;
/// The most bytes between two lines of a body: indentation, a log's timestamps, or PGP's headers.
const GAP: usize = 160;
const DASHES: &str = "----";

/// The lines of the key whose first or last line of armor ends in `cue`. Either may be missing,
/// as in the start of a file or the end of a log.
pub(super) fn body(text: &[u8], cue: Range<usize>) -> Vec<Finding> {
    let before = value::behind(text, cue.start, 32);
    let Some(dashes) = before.rfind(DASHES) else { return Vec::new() };
    let label = before[dashes + DASHES.len()..].trim_ascii_start();
    let lines = if label.starts_with(b"BEGIN ") {
        after_begin(text, cue.end)
    } else if label.starts_with(b"END ") {
        before_end(text, cue.start - before.len() + dashes)
    } else {
        Vec::new()
    };
    let is_elided = matches!(&lines[..], [only] if text[only.end..].starts_with(b"..."));
    let certainty = if is_elided { Certainty::Sample } else { Certainty::Likely };
    lines.into_iter().map(|range| Finding { kind: KIND, range, certainty }).collect()
}

fn after_begin(text: &[u8], start: usize) -> Vec<Range<usize>> {
    let rest = value::ahead(text, start, LONGEST);
    let armor = rest.find(DASHES).map(|at| start + at);
    let runs = Vec::from_iter(runs(text, start..armor.unwrap_or(start + rest.len())));
    let Some(full) = full_lines(text, start, runs.iter()) else { return Vec::new() };
    let is_closed = armor.is_some_and(|armor| armor - full.end <= GAP);
    let is_last = |run: &Range<usize>| {
        run.start <= full.end + GAP && (is_closed || is_last_line(&text[run.clone()]))
    };
    let is_inside =
        |run: &Range<usize>| run.start >= full.start && (run.end <= full.end || is_last(run));
    runs.into_iter().filter(|run| is_inside(run) && is_line(text, run)).collect()
}

fn before_end(text: &[u8], end: usize) -> Vec<Range<usize>> {
    let rest = value::behind(text, end, LONGEST);
    let start = end - rest.len() + rest.rfind(DASHES).unwrap_or(0);
    let runs = Vec::from_iter(runs(text, start..end));
    let Some(full) = full_lines(text, end, runs.iter().rev()) else { return Vec::new() };
    runs.into_iter().filter(|run| run.start >= full.start && is_line(text, run)).collect()
}

/// The span of the full lines among `runs`, which lead away from the armor at `from`.
fn full_lines<'a>(
    text: &[u8],
    from: usize,
    runs: impl Iterator<Item = &'a Range<usize>>,
) -> Option<Range<usize>> {
    let mut span: Option<Range<usize>> = None;
    for run in runs {
        let so_far = span.clone().unwrap_or(from..from);
        if run.start > so_far.end + GAP || run.end + GAP < so_far.start {
            break;
        }
        if is_full_line(&text[run.clone()]) {
            let so_far = span.unwrap_or(run.clone());
            span = Some(so_far.start.min(run.start)..so_far.end.max(run.end));
        }
    }
    span
}

/// The runs of Base64 within `range`, without a patch's `+` or the letter of a `\n` before them.
pub(super) fn runs(text: &[u8], range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let pieces = text[range.clone()].split(|byte| !base64(byte));
    let runs = pieces.scan(range.start, |next, piece| {
        let start = std::mem::replace(next, *next + piece.len() + 1);
        let is_marked = matches!(
            (text[..start].last(), piece),
            (Some(b'\\'), [b'n' | b'r', ..]) | (None | Some(b'\n'), [b'+', ..])
        );
        Some(start + usize::from(is_marked)..start + piece.len())
    });
    runs.filter(|run| text[run.clone()].iter().any(value::alphanumeric))
}

fn is_full_line(run: &[u8]) -> bool {
    let capitals = run.iter().filter(|byte| byte.is_ascii_uppercase()).count();
    match run.len() {
        0..24 => false,
        24..60 => value::is_random(run) && capitals * 5 >= run.len(),
        _ => !value::is_words(run) || capitals * 5 >= run.len(),
    }
}

/// Whether `run` could end a body, and is no word.
fn is_last_line(run: &[u8]) -> bool {
    (run.ends_with(b"=") && run.len().is_multiple_of(2)) || !value::is_words(run)
}

/// Whether `run` is a line of a body, and not a part of what stands between two lines.
fn is_line(text: &[u8], run: &Range<usize>) -> bool {
    match text[run.end..] {
        [] | [b'\r' | b'\n' | b'\\' | b'"' | b'\'', ..] | [b'-', b'-', ..] => true,
        // The lines were joined by spaces.
        [b' ', b'-', ..] if text[..run.start].ends_with(b" ") => true,
        _ => run.len() >= 16,
    }
}
