//! What a value looks like: words, a generated key, a sample, or a reference to the real one.

use std::ops::Range;

use bstr::ByteSlice;

/// A value is judged by this many bytes at most, so that no text takes quadratic time.
pub(super) const JUDGED: usize = 256;

/// The characters that a value may have.
pub(super) type Alphabet = fn(&u8) -> bool;

pub(super) fn hex(byte: &u8) -> bool {
    byte.is_ascii_hexdigit()
}

pub(super) fn upper_case(byte: &u8) -> bool {
    byte.is_ascii_uppercase() || byte.is_ascii_digit()
}

pub(super) fn alphanumeric(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric()
}

pub(super) fn url_safe(byte: &u8) -> bool {
    alphanumeric(byte) || matches!(byte, b'_' | b'-')
}

pub(super) fn dotted(byte: &u8) -> bool {
    url_safe(byte) || *byte == b'.'
}

pub(super) fn base64(byte: &u8) -> bool {
    alphanumeric(byte) || matches!(byte, b'+' | b'/' | b'=')
}

/// The alphabet of credentials in an HTTP header.
pub(super) fn token68(byte: &u8) -> bool {
    dotted(byte) || base64(byte) || *byte == b'~'
}

/// The alphabet of a word that no space, quote or escape has ended.
pub(super) fn unquoted(byte: &u8) -> bool {
    *byte > b' ' && !b"\"'`\\".contains(byte)
}

/// The inside of the string that opens at `at`. If its line doesn't close it, its first word.
pub(super) fn quoted(text: &[u8], at: usize) -> Option<Range<usize>> {
    let quote = ["\"", "'", "\\\""].into_iter().find(|it| text[at..].starts_with_str(it))?;
    let start = at + quote.len();
    let (inner, mut length) = (ahead(text, start, 4 * JUDGED), 0);
    while !inner[length..].starts_with_str(quote) {
        length += match inner[length..] {
            [] | [b'\r' | b'\n', ..] => return Some(start..start + run(inner, unquoted).len()),
            [b'\\', b'\\' | b'"' | b'\'', ..] => 2,
            _ => 1,
        };
    }
    Some(start..start + length)
}

/// Up to `most` bytes of `text`, from `start` on.
pub(super) fn ahead(text: &[u8], start: usize, most: usize) -> &[u8] {
    &text[start..text.len().min(start + most)]
}

/// Up to `most` bytes of `text`, up to `end`.
pub(super) fn behind(text: &[u8], end: usize, most: usize) -> &[u8] {
    &text[end.saturating_sub(most)..end]
}

/// The start of `text` that is in `alphabet`, without a full stop at its end.
pub(super) fn run(text: &[u8], alphabet: Alphabet) -> &[u8] {
    let all = &text[..text.iter().take_while(|byte| alphabet(byte)).count()];
    &all[..all.rfind_not_byteset(".").map_or(0, |last| last + 1)]
}

/// The end of `text` that is in `alphabet`.
pub(super) fn run_back(text: &[u8], alphabet: Alphabet) -> &[u8] {
    &text[text.len() - text.iter().rev().take_while(|byte| alphabet(byte)).count()..]
}

/// Whether a word starts at `at`. One does after an escape such as `\n`, `%20` or a colour code.
pub(super) fn starts_word(text: &[u8], at: usize) -> bool {
    match &text[..at] {
        [.., b'\\', b'n' | b'r' | b't'] | [.., b'%', _, _] => true,
        [rest @ .., b'm'] => behind(rest, rest.len(), 12).contains_str("\x1b["),
        [.., last] => !alphanumeric(last),
        [] => true,
    }
}

/// How often a digit meets a letter, or a capital follows a small letter.
fn turns(value: &[u8]) -> usize {
    let is_turn = |pair: &&[u8]| {
        pair.iter().all(alphanumeric)
            && (pair[0].is_ascii_digit() != pair[1].is_ascii_digit()
                || pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
    };
    value.windows(2).filter(is_turn).count()
}

/// Whether it reads as a name, such as `1234-fix-oauth2-login`.
pub(super) fn is_words(value: &[u8]) -> bool {
    value.split(|byte| !alphanumeric(byte)).all(|word| {
        let digits = word.iter().filter(|byte| byte.is_ascii_digit()).count();
        word.len() < 16 && digits < 10 && turns(word) <= 2
    })
}

pub(super) fn has_digit_and_letter(value: &[u8]) -> bool {
    value.iter().any(u8::is_ascii_digit) && value.iter().any(u8::is_ascii_alphabetic)
}

/// Whether it is long and irregular enough to have been generated.
pub(super) fn is_random(value: &[u8]) -> bool {
    let bytes_per_turn = if has_digit_and_letter(value) { 5 } else { 4 };
    let is_irregular = turns(value) * bytes_per_turn >= value.len() && !is_words(value);
    (value.len() >= 16 && is_irregular) || (value.len() >= 32 && value.iter().all(hex))
}

/// Whether it was generated from an alphabet with punctuation, as Django's keys are.
pub(super) fn is_scrambled(value: &[u8]) -> bool {
    let signs = value.iter().filter(|byte| b"!@#$%^&*()+=?~".contains(byte)).count();
    // Sentences, URLs, patterns and templates have punctuation too.
    let has_syntax = value.contains(&b' ')
        || ["://", "{}", "{{", "[^", "(?", "]+", "]*", "\\d"]
            .iter()
            .any(|it| value.contains_str(it));
    value.len() >= 20
        && value.find_byteset("!@#$%^&*").is_some()
        && (signs + turns(value)) * 6 >= value.len()
        && value.iter().any(u8::is_ascii_lowercase)
        && has_digit_and_letter(value)
        && !has_syntax
        && !is_reference(value)
}

/// Whether it stands for a value that is kept elsewhere, as `${PASSWORD}`, `<key>` and `***` do.
pub(super) fn is_reference(value: &[u8]) -> bool {
    let is_name = |name: &[u8]| name.iter().all(url_safe) && is_words(name);
    match value {
        [b'$', b'{' | b'(', ..] | [b'{', b'{', ..] | [b'%', b's' | b'v'] | [b'%', b'(', ..] => true,
        [b'<', .., b'>'] | [b'[', .., b']'] | [b'{', .., b'}'] | [b'#', b'{', ..] => true,
        [b'%', name @ .., b'%'] | [b'$', name @ ..] => is_name(name),
        _ => value.contains_str("${") || value.iter().all(|byte| b"*.xX".contains(byte)),
    }
}

/// Whether it has a word by which documentation marks a made-up value.
pub(super) fn says_sample(value: &[u8]) -> bool {
    const MARKS: &[&str] = &[
        "example",
        "sample",
        "fake",
        "dummy",
        "placeholder",
        "changeme",
        "change_me",
        "change-me",
        "redacted",
        "your_",
        "your-",
        "xxxxxx",
    ];
    // In mixed case, the shorter words turn up in real keys.
    MARKS.iter().any(|mark| value.contains_str(mark) || value.contains_str(mark.to_uppercase()))
}

/// Whether it is one of the passwords that manuals and local test services use.
pub(super) fn is_stock_password(value: &[u8]) -> bool {
    const STOCK: &[&str] = &[
        "password",
        "passwd",
        "pass",
        "pwd",
        "secret",
        "token",
        "mypassword",
        "mysecretpassword",
        "test",
        "testing",
        "dev",
        "development",
        "local",
        "foo",
        "bar",
        "baz",
        "postgres",
        "root",
        "guest",
        "todo",
    ];
    STOCK.iter().any(|stock| value.eq_ignore_ascii_case(stock.as_bytes()))
}
