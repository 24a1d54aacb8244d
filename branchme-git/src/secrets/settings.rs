//! Assignments in files like `.env`, where a value needs no shape to be a secret.

use std::ops::Range;

use bstr::ByteSlice;

use super::{Certainty, Finding, value};

/// What a setting's name ends in, if any value of it is secret.
#[rustfmt::skip]
const SECRET_ENDINGS: &[&str] = &[
    "password", "passwd", "passphrase", "_pass", "_pwd", "_pw", "secret", "token", "credentials",
    "apikey", "api_key", "secret_key", "access_key", "private_key", "encryption_key", "signing_key",
    "master_key", "app_key", "key_base", "_salt",
];
/// These also name what is no secret, as in `SORT_KEY=name`.
const DOUBTFUL_ENDINGS: &[&str] = &["key", "auth"];

/// The secret value that `line` of `text` assigns, even in a comment.
pub(super) fn find(text: &[u8], line: Range<usize>, is_template: bool) -> Option<Finding> {
    let content = &text[line.clone()];
    // The name in `.npmrc` has a colon of its own: `//registry.example.com/:_authToken=…`.
    let is_scoped = content.trim_ascii_start().starts_with(b"//");
    let operator = content.find_byteset(if is_scoped { "=" } else { "=:" })?;
    let name = content[..operator].trim_end_with(|c| matches!(c, ' ' | '\t' | '"' | '\''));
    let name = value::run_back(name, value::dotted);
    let is_prose = content.starts_with(b"#") && content[operator] == b':';

    let rest = content[operator + 1..].trim_ascii_start();
    let (start, secret) = match rest {
        [quote @ (b'"' | b'\'' | b'`'), inner @ ..] => {
            (line.end - inner.len(), &inner[..closing(inner, *quote)])
        }
        [b'#', ..] if content[operator + 1] != b'#' => return None,
        _ => {
            (line.end - rest.len(), rest[..rest.find(" #").unwrap_or(rest.len())].trim_ascii_end())
        }
    };
    if is_prose || !is_secret(name, secret) {
        return None;
    }
    let is_sample = value::says_sample(secret)
        || value::is_stock_password(secret)
        || (is_template && value::is_words(secret));
    let certainty = if is_sample { Certainty::Sample } else { Certainty::Likely };
    Some(Finding { kind: "a secret setting", range: start..start + secret.len(), certainty })
}

/// Where the `quote` is that ends the string which `inner` continues.
fn closing(inner: &[u8], quote: u8) -> usize {
    let is_closing = |at: &usize| inner[*at] == quote && !inner[..*at].ends_with(b"\\");
    (0..inner.len()).find(is_closing).unwrap_or(inner.len())
}

fn is_secret(name: &[u8], value: &[u8]) -> bool {
    let name = format!("_{}", name.to_str_lossy().to_ascii_lowercase().replace(['-', '.'], "_"));
    let name = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_');
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
    let is_public =
        ["public_key", "publishable_key", "site_key"].iter().any(|it| name.ends_with(it));
    let is_named =
        ends_in(SECRET_ENDINGS) || (ends_in(DOUBTFUL_ENDINGS) && !value::is_words(value));
    is_named && !is_public && !is_inert(value)
}

/// Whether `value` is a switch, a path, a reference, or encrypted.
fn is_inert(value: &[u8]) -> bool {
    const SWITCHES: &[&str] =
        &["true", "false", "yes", "no", "on", "off", "null", "none", "0", "1"];
    const STARTS: &[&str] =
        &["./", "../", "~/", "op://", "encrypted:", "ENC[", "ENC(", "-----BEGIN"];
    let bare = value.strip_suffix(b",").unwrap_or(value);
    SWITCHES.iter().any(|switch| bare.eq_ignore_ascii_case(switch.as_bytes()))
        || matches!(bare, b"{" | b"[" | b"|" | b"|-" | b">" | b">-")
        || STARTS.iter().any(|start| value.starts_with_str(start))
        || ((value.starts_with(b"/") || value.ends_with(b".json")) && value::is_words(value))
        || value::is_reference(value)
}
