//! Makes untrusted text safe to show: redact, then escape, then bound.
//!
//! The order matters. A cut made first could split a token so that neither half is recognised.

use std::borrow::Cow;
use std::fmt::{Display, Write as _};
use std::sync::LazyLock;

use regex::Regex;

use crate::secrets::{self, Format};

/// Characters in a summary, a diagnostic or the automatic context.
pub const SUMMARY_LIMIT: usize = 4000;
/// Characters in a name, a subject or another short value.
pub const VALUE_LIMIT: usize = 512;
/// Characters in a path.
pub const PATH_LIMIT: usize = 4096;
/// What stands in for a secret.
pub const REDACTED: &str = "[REDACTED]";

/// Replaces the [`secrets`] that can be told in any text, and leaves code alone.
pub fn redact(text: &str) -> Cow<'_, str> {
    secrets::redact(text, Format::Text)
}

/// Whether a character can move the cursor, reorder text or hide in it.
pub(crate) fn is_invisible(c: char) -> bool {
    static FORMAT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"[\p{Cf}\p{Zl}\p{Zp}]").expect("the pattern is constant and tested")
    });
    c.is_control() || (!c.is_ascii() && FORMAT.is_match(c.encode_utf8(&mut [0; 4])))
}

/// Writes invisible characters as `\uXXXX`, except those in `kept`.
pub fn escape(text: &str, kept: &[char]) -> String {
    if text.bytes().all(|byte| (b' '..=b'~').contains(&byte)) {
        return text.to_owned();
    }
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if is_invisible(c) && !kept.contains(&c) {
            for unit in c.encode_utf16(&mut [0; 2]) {
                let _ = write!(escaped, "\\u{unit:04x}");
            }
        } else {
            escaped.push(c);
        }
    }
    escaped
}

/// Cuts to `limit` characters, the last of which is then `…`.
pub fn bound(mut text: String, limit: usize) -> String {
    if text.len() <= limit {
        return text;
    }
    let mut ends = text.char_indices().skip(limit.saturating_sub(1));
    if let (Some((cut, _)), Some(_)) = (ends.next(), ends.next()) {
        text.truncate(cut);
        text.push('…');
    }
    text
}

/// A value made safe for one line.
pub fn line(text: &str, limit: usize) -> String {
    bound(escape(&redact(text), &[]), limit)
}

/// Content made safe, with its line endings and tabs. A carriage return stays only before a
/// newline, where it can overwrite nothing.
pub fn block(text: &str, limit: usize) -> String {
    let runs: Vec<_> = redact(text).split("\r\n").map(|run| escape(run, &['\n', '\t'])).collect();
    bound(runs.join("\r\n"), limit)
}

/// A value made safe and put in JSON quotes, so that it can't pass for our own words.
pub fn quoted(value: impl Display) -> String {
    quoted_within(value, VALUE_LIMIT)
}

/// [`quoted`] with another limit.
pub fn quoted_within(value: impl Display, limit: usize) -> String {
    serde_json::Value::from(line(&value.to_string(), limit)).to_string()
}

/// Whether showing `text` would leave it as it is, so that a caller can pass it back.
pub fn is_exact(text: &str, limit: usize) -> bool {
    !text.contains(char::REPLACEMENT_CHARACTER) && line(text, limit) == text
}

/// "a, b and 3 more", for the first few of `total` things.
pub fn enumerate(shown: impl IntoIterator<Item = impl Display>, total: usize) -> String {
    let shown: Vec<_> =
        shown.into_iter().map(|item| line(&item.to_string(), VALUE_LIMIT)).collect();
    match total.saturating_sub(shown.len()) {
        0 => shown.join(", "),
        rest => format!("{} and {rest} more", shown.join(", ")),
    }
}

/// Reads a user's settings or script, unless it is over `mib` MiB.
pub fn read_at_most(path: impl AsRef<std::path::Path>, mib: u64) -> std::io::Result<Vec<u8>> {
    if path.as_ref().metadata()?.len() > mib << 20 {
        return Err(std::io::Error::other(format!("it is larger than {mib} MiB")));
    }
    std::fs::read(path)
}

/// The text of a file that a person saved: UTF-8, or what its byte order mark says.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// `word` as a POSIX shell must be given it, for a command that someone is to paste.
pub fn shell_word(word: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_./:@+,".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

/// "1 file", "2 files".
pub fn count(number: usize, noun: &str) -> String {
    let plural = if noun.ends_with("ch") { "es" } else { "s" };
    format!("{number} {noun}{}", if number == 1 { "" } else { plural })
}

/// A time that long past, roughly: "just now", "5 minutes ago", "3 days ago".
pub fn ago(elapsed: std::time::Duration) -> String {
    let minutes = usize::try_from(elapsed.as_secs() / 60).unwrap_or(usize::MAX);
    let (number, unit) = match minutes {
        0 => return "just now".to_owned(),
        1..120 => (minutes, "minute"),
        120..2880 => (minutes / 60, "hour"),
        _ => (minutes / 1440, "day"),
    };
    format!("{} ago", count(number, unit))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_escaped_then_bounded() {
        assert_eq!(line("a\n\u{202e}é", 99), "a\\u000a\\u202eé");
        assert_eq!(block("a\n\x1b", 99), "a\n\\u001b");
        assert_eq!(block("a\r\nb\rc", 99), "a\r\nb\\u000dc");
        assert_eq!(line("abcd", 4), "abcd");
        assert_eq!(line("abcde", 4), "abc…");
    }
}
