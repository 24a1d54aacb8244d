//! The start of content of any size, made safe in bounded memory.

use std::borrow::Cow;
use std::fmt::Write as _;

use bstr::ByteSlice;

use crate::secrets::{self, Format};
use crate::{Environment, text};

/// How much of a stream is kept. It is redacted as one piece, so no chunk boundary splits a secret.
const WINDOW: usize = 1 << 20;
/// The window's own end may split a secret, so this much before it is never shown.
const MARGIN: usize = 8 << 10;

/// The start of some content: redacted, then escaped, then cut.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Excerpt {
    /// What is shown. A byte that is not UTF-8 reads `\xNN`.
    pub text: String,
    /// The size of the whole: its first MiB as it would be shown, the rest as it is.
    pub total_bytes: u64,
    /// The lines of the whole.
    pub total_lines: u64,
}

/// Where an excerpt ends, whichever comes first.
#[derive(Clone, Copy)]
pub(super) struct Limit {
    pub bytes: usize,
    pub lines: usize,
}

impl Limit {
    /// For a diff or a file.
    pub(super) const PREVIEW: Self = Self { bytes: 32 << 10, lines: 1000 };
}

impl Excerpt {
    /// Whether there is more than [`Self::text`].
    pub fn is_truncated(&self) -> bool {
        (self.text.len() as u64) < self.total_bytes
    }

    pub(super) fn of(
        content: &[u8],
        format: Format,
        limit: Limit,
        environment: &Environment,
    ) -> Self {
        let mut window = Window::default();
        window.push(content);
        window.finish(|text| secrets::redact(text, format), limit, environment)
    }
}

/// Keeps the start of a stream, and counts the rest.
#[derive(Default)]
pub(super) struct Window {
    kept: Vec<u8>,
    dropped: u64,
    newlines: u64,
    ends_mid_line: bool,
}

impl Window {
    pub(super) fn push(&mut self, piece: &[u8]) {
        let (kept, dropped) = piece.split_at(piece.len().min(WINDOW - self.kept.len()));
        self.kept.extend_from_slice(kept);
        self.dropped += dropped.len() as u64;
        self.newlines += piece.find_iter("\n").count() as u64;
        self.ends_mid_line = piece.last().map_or(self.ends_mid_line, |last| *last != b'\n');
    }

    /// `redact` knows what kind of content it is.
    pub(super) fn finish(
        mut self,
        redact: impl Fn(&str) -> Cow<'_, str>,
        limit: Limit,
        environment: &Environment,
    ) -> Excerpt {
        if self.dropped > 0 {
            // The last character may be split, and would be counted as escapes.
            let (_, length) = bstr::decode_last_utf8(&self.kept);
            self.kept.truncate(WINDOW - length);
            self.dropped += length as u64;
        }
        let kept = environment.hide_tokens(&decode(&self.kept));
        let mut text = text::block(&redact(&kept), usize::MAX);
        let total_bytes = text.len() as u64 + self.dropped;
        let safe = text.len().saturating_sub(if self.dropped > 0 { MARGIN } else { 0 });
        let lines: usize = text.split_inclusive('\n').take(limit.lines).map(str::len).sum();
        text.truncate(text.floor_char_boundary(safe.min(lines).min(limit.bytes)));
        // Half a CRLF would have to be escaped.
        text.truncate(text.trim_end_matches('\r').len());
        text.shrink_to_fit();
        Excerpt { text, total_bytes, total_lines: self.newlines + u64::from(self.ends_mid_line) }
    }
}

/// Unlike a lossy conversion, this keeps two different names apart.
fn decode(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in <[u8]>::utf8_chunks(bytes) {
        text.push_str(chunk.valid());
        for byte in chunk.invalid() {
            let _ = write!(text, "\\x{byte:02x}");
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    const LITERAL: &str = "QZQZ0123456789QZQZ0123456789QZQZ01234567";

    /// Tokens are made of letters that nothing around them has, so any leak shows.
    fn token(rng: &mut Rng) -> String {
        let form = rng.usize(..8);
        let mut body = |length| (0..length).map(|_| ['Q', 'Z'][rng.usize(..2)]).collect::<String>();
        match form {
            0..5 => format!("gh{}_{}", ["p", "o", "u", "s", "r"][form], body(36)),
            5 => format!("github_pat_{}_{}", body(22), body(59)),
            6 => format!("ghs_12345_{}.{}-{}.{}", body(40), body(200), body(180), body(86)),
            _ => LITERAL.to_owned(),
        }
    }

    fn streamed(content: &str, limit: Limit, rng: &mut Rng) -> Excerpt {
        let (mut window, mut rest) = (Window::default(), content.as_bytes());
        while !rest.is_empty() {
            let (piece, more) = rest.split_at(rng.usize(..=rest.len().div_ceil(4)));
            window.push(piece);
            rest = more;
        }
        window.finish(text::redact, limit, &Environment::new([("GITHUB_TOKEN", LITERAL)]))
    }

    #[test]
    fn no_cut_or_chunk_boundary_leaks_a_token() {
        for seed in 0..2000 {
            let rng = &mut Rng::with_seed(seed);
            let before =
                rng.choice(["", "+", "key=\"", "word", "é", "\x1b", "%20", "a\r\n"]).unwrap();
            let content = format!("{before}{} and {before}{}\n", token(rng), token(rng));
            let limit = Limit { bytes: rng.usize(..80), lines: 9 };
            let shown = streamed(&content, limit, rng).text;
            assert!(!shown.contains(['Q', 'Z']) && shown.len() <= limit.bytes, "{seed}: {shown}");
        }
    }

    #[test]
    fn the_end_of_the_window_leaks_no_token() {
        for seed in 0..16 {
            let rng = &mut Rng::with_seed(seed);
            // Redaction shrinks this so much that the window's end comes within the limit.
            let filler = format!("ghp_{} ", "a".repeat(WINDOW - 5 - rng.usize(1..40)));
            let shown = streamed(&(filler + &token(rng)), Limit::PREVIEW, rng);
            assert!(shown.is_truncated() && !shown.text.contains(['Q', 'Z']), "{seed}: {shown:?}");
        }
    }

    #[test]
    fn ordinary_code_stays_as_it_is() {
        let words = [
            "token = await x()",
            "let access_token: String;",
            "Bearer ${token}",
            "highs_and_lows",
            "authorization = header.get(name)",
            "https://example.com/a?b=c",
            "git@github.com:o/r",
            "GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}",
            "starts_with(\"ghp_\")",
            "\"naïve\\n\"",
        ];
        for seed in 0..500 {
            let rng = &mut Rng::with_seed(seed);
            let mut code = String::new();
            for _ in 0..20 {
                code += rng.choice(words).unwrap();
                code += rng.choice([" ", "\t", "\n", "\r\n"]).unwrap();
            }
            let shown = streamed(&code, Limit::PREVIEW, rng);
            assert_eq!(shown.text, code, "{seed}");
            assert_eq!(shown.total_lines, code.lines().count() as u64, "{seed}");
            assert!(!shown.is_truncated(), "{seed}");
        }
    }
}
