//! Assignments in files like `.env`, where a value needs no shape to be a secret.

use std::ops::Range;

use bstr::ByteSlice;

use super::names::{Suffix, snake_case};
use super::{Certainty, Finding, value};

const KIND: &str = "a secret setting";

/// What a setting's name ends in, if any value of it is secret.
#[rustfmt::skip]
const SECRET_ENDINGS: &[&str] = &[
    "password", "passwd", "passphrase", "_pass", "_pwd", "_pw", "secret", "token", "credentials",
    "apikey", "api_key", "secret_key", "access_key", "private_key", "encryption_key", "signing_key",
    "master_key", "app_key", "key_base", "_salt", "pass_word", "pass_phrase",
];
/// These also name what is no secret, as in `SORT_KEY=name`.
const DOUBTFUL_ENDINGS: &[&str] = &["key", "auth"];

/// The secret values that `line` of `text` assigns, even in a comment.
pub(super) fn find(text: &[u8], line: Range<usize>, is_template: bool) -> Vec<Finding> {
    let Some((name, range)) = setting(text, line) else { return Vec::new() };
    let secrets = match is_secret(name, &text[range.clone()]) {
        true => vec![range],
        false => Vec::from_iter(pairs(text, range.clone()).chain(login(text, range))),
    };
    let finding = |range: Range<usize>| {
        let secret = &text[range.clone()];
        let is_sample = value::says_sample(secret)
            || value::is_stock_password(secret)
            || (is_template && value::is_words(secret));
        let certainty = if is_sample { Certainty::Sample } else { Certainty::Likely };
        Finding { kind: KIND, range, certainty }
    };
    secrets.into_iter().map(finding).collect()
}

/// The secret values that `line` of a shell command assigns.
pub(super) fn find_in_command(text: &[u8], line: Range<usize>) -> Vec<Finding> {
    let finding = |range| Finding { kind: KIND, range, certainty: Certainty::Possible };
    let (mut found, mut start) =
        (Vec::from_iter(pairs(text, line.clone()).map(finding)), line.start);
    // A string or a line of a heredoc may be a line of YAML.
    for part in text[line].split(|byte| b"'\"".contains(byte)) {
        if part.find_byteset("=:").is_some_and(|at| part[at..].starts_with(b": ")) {
            found.extend(find(text, start..start + part.len(), false));
        }
        start += part.len() + 1;
    }
    found
}

/// The secrets among the pairs of a connection string, a query or a list of options.
fn pairs(text: &[u8], setting: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let (start, text) = (setting.start, &text[..setting.end]);
    text[start..].find_iter("=").filter_map(move |at| {
        let name = value::run_back(value::behind(&text[start..], at, 64), value::dotted);
        let (before, at) = (&text[start..start + at - name.len()], start + at + 1);
        let rest = value::ahead(text, at, 4 * value::JUDGED);
        let ends = match before.trim_ascii_end().last() {
            Some(b'?' | b'&') => "& ",
            Some(b';') => ";\"",
            _ if before.ends_with(b"'") => "'",
            _ if before.ends_with(b"\"") => "\"",
            _ => "; ",
        };
        let range = value::quoted(text, at)
            .unwrap_or_else(|| at..at + rest.find_byteset(ends).unwrap_or(rest.len()));
        is_secret(name, &text[range.clone()]).then_some(range)
    })
}

/// The password in `user:password@host`, which has no scheme to tell it from `mailto:me@host`.
fn login(text: &[u8], setting: Range<usize>) -> Option<Range<usize>> {
    let (info, host) = text[setting.clone()].rsplit_once_str("@")?;
    let (user, password) = info.split_once_str(":")?;
    let is_login = user.iter().all(value::url_safe)
        && password.iter().all(value::unquoted)
        && !password.starts_with(b"//")
        && !host.starts_with(b"sha256:")
        && !value::is_words(password)
        && !value::is_reference(password);
    is_login.then_some(setting.start + user.len() + 1..setting.start + info.len())
}

/// The name that `line` of `text` sets, and where its value is.
fn setting(text: &[u8], line: Range<usize>) -> Option<(&[u8], Range<usize>)> {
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
    (!is_prose).then_some((name, start..start + secret.len()))
}

/// Where the `quote` is that ends the string which `inner` continues.
fn closing(inner: &[u8], quote: u8) -> usize {
    let is_closing = |at: &usize| inner[*at] == quote && !inner[..*at].ends_with(b"\\");
    (0..inner.len()).find(is_closing).unwrap_or(inner.len())
}

fn is_secret(name: &[u8], value: &[u8]) -> bool {
    const PUBLIC: &[&str] = &["public_key", "publishable_key", "site_key"];
    let name = snake_case(value::behind(name, name.len(), value::JUDGED));
    let suffix = |endings: &[&str]| {
        let ends = endings.iter().flat_map(|it| name.match_indices(*it));
        ends.map(|(at, it)| Suffix::of(&name.as_bytes()[at + it.len()..])).min()
    };
    let is_opaque = value.iter().all(value::unquoted) && !value.contains_str("://");
    let is_chosen = value.len() >= 8
        && value.first().is_some_and(u8::is_ascii_alphabetic)
        && value::has_digit_and_letter(value);
    let is_named = match (suffix(SECRET_ENDINGS), suffix(DOUBTFUL_ENDINGS)) {
        (Some(Suffix::Variant), _) => true,
        _ if PUBLIC.iter().any(|it| name.contains(it)) => false,
        (_, Some(Suffix::Variant)) => !value::is_words(value),
        (Some(Suffix::Unknown), _) => is_opaque && (is_chosen || !value::is_words(value)),
        (_, Some(Suffix::Unknown)) => is_opaque && value::is_random(value),
        _ => false,
    };
    is_named && !is_inert(value)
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
