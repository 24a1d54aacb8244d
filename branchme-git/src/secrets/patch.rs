//! Secrets in a patch, whose files have formats of their own and whose hunks may begin anywhere.

use std::borrow::Cow;
use std::ops::Range;

use bstr::ByteSlice;

use super::{Certainty, Finding, Format, hide, keys, lines, merged, table, value};

/// Replaces the secrets in a unified diff, and keeps its markers.
pub fn redact_patch(patch: &str) -> Cow<'_, str> {
    hide(patch, &find_in_patch(patch.as_bytes()))
}

/// The secrets in a unified diff, in order and without overlaps.
pub fn find_in_patch(patch: &[u8]) -> Vec<Finding> {
    let mut found = table::find(patch);
    // A hunk's lines have a marker for each parent. Outside a hunk there are none.
    let (mut format, mut markers) = (Format::Text, 0);
    let mut unarmored = Unarmored::default();
    for line in lines(patch) {
        let text = &patch[line.clone()];
        let content = if text.starts_with(b"diff --") {
            (format, markers) = (Format::of(path_in(text)), 0);
            unarmored.end(&mut found);
            continue;
        } else if text.starts_with(b"@@") {
            markers = text.iter().take_while(|byte| **byte == b'@').count() - 1;
            unarmored.end(&mut found);
            // After the line numbers, Git quotes a line from above the hunk.
            let heading = text
                .find("@ ")
                .and_then(|first| Some(first + 2 + text[first + 2..].find("@ ")? + 2));
            let heading = heading.map_or(line.end, |at| line.start + at)..line.end;
            unarmored.begin(patch, heading.clone(), text.starts_with(b"@@ -0,0 "));
            heading
        } else if markers > 0 && !text.starts_with(b"\\") {
            let marked = text.iter().take(markers).take_while(|byte| b"+- ".contains(byte));
            let content = line.start + marked.count()..line.end;
            unarmored.take(patch, content.clone(), &mut found);
            content
        } else {
            continue;
        };
        found.extend(format.find_in_line(patch, content));
    }
    unarmored.end(&mut found);
    merged(found)
}

/// The end of the path in a `diff --git` or `diff --cc` line, which is all that a format needs.
fn path_in(header: &[u8]) -> &[u8] {
    let header = header.strip_suffix(b"\"").unwrap_or(header);
    header.strip_prefix(b"diff --cc ").unwrap_or(header)
}

/// The lines of Base64 with which a hunk begins. Their armor is out of sight, so they count as
/// a key unless the hunk goes on to say that they are something else.
#[derive(Default)]
struct Unarmored {
    lines: Vec<Range<usize>>,
    is_open: bool,
}

impl Unarmored {
    fn begin(&mut self, patch: &[u8], heading: Range<usize>, is_new_file: bool) {
        self.is_open = !is_new_file;
        let run = bare_run(patch, heading);
        self.lines.extend(run.filter(|run| is_of_a_body(&patch[run.clone()])));
    }

    fn take(&mut self, patch: &[u8], line: Range<usize>, found: &mut Vec<Finding>) {
        if !self.is_open {
            return;
        }
        let text = &patch[line.clone()];
        let is_next = |run: &Range<usize>| match self.lines.is_empty() {
            true => run.len() >= 60 && is_of_a_body(&patch[run.clone()]),
            false => is_of_a_body(&patch[run.clone()]),
        };
        match bare_run(patch, line).filter(is_next) {
            Some(run) => self.lines.push(run),
            None if text.contains_str("-----END ") && !text.contains_str("PRIVATE KEY") => {
                *self = Self::default();
            }
            None => self.end(found),
        }
    }

    fn end(&mut self, found: &mut Vec<Finding>) {
        let finding = |range| Finding { kind: keys::KIND, range, certainty: Certainty::Possible };
        found.extend(std::mem::take(self).lines.into_iter().map(finding));
    }
}

/// The run of Base64 in `line`, if the rest is only punctuation.
fn bare_run(patch: &[u8], line: Range<usize>) -> Option<Range<usize>> {
    let mut runs = keys::runs(patch, line);
    runs.next().filter(|_| runs.next().is_none())
}

/// Names, hexadecimal digests and assignments are not, though they keep to Base64's alphabet.
fn is_of_a_body(run: &[u8]) -> bool {
    let digits = run.trim_end_with(|c| c == '=');
    let capitals = digits.iter().filter(|byte| byte.is_ascii_uppercase()).count();
    let is_mixed = digits.iter().any(u8::is_ascii_lowercase) && capitals * 5 >= digits.len();
    let is_irregular = run.len() >= 60 || run.ends_with(b"=") || value::is_random(run);
    is_mixed && is_irregular && !digits.contains(&b'=')
}
