//! Secrets that are told by the text around them. Each reader gets the range of its cue.

use std::ops::Range;

use bstr::ByteSlice;

use super::Certainty::{self, Likely, Possible, Sample};
use super::value::{self, Alphabet, JUDGED, ahead, behind, run, run_back, token68, url_safe};

type Found = Option<(Range<usize>, Certainty)>;

/// A header that holds a chain of certificates is about this long.
const LONGEST_HEADER: usize = 4096;

/// `header.claims.signature`, of which the first two are JSON objects in Base64.
pub(super) fn web_token(text: &[u8], cue: Range<usize>) -> Found {
    let before = run_back(behind(text, cue.start, LONGEST_HEADER), url_safe);
    let start = cue.start - before.len() + before.find("eyJ")?;
    let claims_end = cue.end + run(&text[cue.end..], url_safe).len();
    let signature = run(text[claims_end..].strip_prefix(b".")?, url_safe);
    (signature.len() >= 8).then_some((start..claims_end + 1 + signature.len(), Likely))
}

/// The bot's number, a colon and 35 characters.
pub(super) fn bot_token(text: &[u8], cue: Range<usize>) -> Found {
    let number = run_back(behind(text, cue.start, 12), u8::is_ascii_digit);
    let key = run(ahead(text, cue.start + 1, 40), url_safe);
    ((8..=11).contains(&number.len()) && (34..=36).contains(&key.len()) && key.starts_with(b"AA"))
        .then_some((cue.start - number.len()..cue.start + 1 + key.len(), Likely))
}

/// A URL whose last part lets anyone post.
pub(super) fn webhook(text: &[u8], cue: Range<usize>) -> Found {
    let path = run(ahead(text, cue.end, JUDGED), |byte| url_safe(byte) || *byte == b'/');
    let (_, key) = path.rsplit_once_str("/")?;
    (key.len() >= 20 && !value::is_words(key)).then_some((cue.end..cue.end + path.len(), Likely))
}

/// What comes between `://` and `@`.
pub(super) fn user_info(text: &[u8], cue: Range<usize>) -> Found {
    let authority = run(&text[cue.end..], |byte| *byte > b' ' && !b"/\\\"'`<>".contains(byte));
    let (info, host) = authority.rsplit_once_str("@")?;
    let (user, password) = info.split_once_str(":").unwrap_or((info, b""));
    let scheme = run_back(behind(text, cue.start, 8), u8::is_ascii_alphabetic);
    // Over HTTP, a token is often passed as the user's name.
    let is_http = scheme.eq_ignore_ascii_case(b"http") || scheme.eq_ignore_ascii_case(b"https");
    let is_user_a_token = is_http && user.iter().all(token68) && !value::is_words(user);
    // In `host:80?to=me@example.com` the `@` belongs to the query.
    let port = run(password, u8::is_ascii_digit).len();
    let is_port = port > 0 && password.get(port).is_some_and(|byte| b"?#,".contains(byte));
    // A manual writes `[user[:password]@]`.
    let is_grammar = user.ends_with(b"[");

    let certainty = if is_user_a_token && user.len() >= 40 {
        Likely
    } else if is_http && info == b"token" {
        Sample
    } else if value::is_reference(password) || is_port || is_grammar {
        is_user_a_token.then_some(Possible)?
    } else if is_user_a_token && value::is_random(user) {
        Likely
    } else if password == user || value::is_stock_password(password) {
        Sample
    } else if is_made_up(host) && value::is_words(password) {
        Possible
    } else {
        Likely
    };
    let end = cue.end + info.len();
    Some((if is_http { cue.end } else { end - password.len() }..end, certainty))
}

/// Whether `host` is this machine, or a name that is reserved for documentation and tests.
fn is_made_up(host: &[u8]) -> bool {
    let name = run(host, value::dotted);
    let is_reserved = |label: &[u8]| matches!(label, b"example" | b"localhost" | b"invalid");
    matches!(name, b"" | b"host" | b"hostname" | b"127.0.0.1")
        || name.ends_with(b".test")
        || name.split_str(".").any(is_reserved)
}

/// The credentials after `Bearer`, or after another scheme in an `Authorization` header.
pub(super) fn authorization(text: &[u8], cue: Range<usize>) -> Found {
    let is_bearer = text[cue.clone()].eq_ignore_ascii_case(b"bearer ");
    if !is_bearer && !behind(text, cue.start, 24).to_ascii_lowercase().contains_str("authorization")
    {
        return None;
    }
    let credentials = run(&text[cue.end..], token68);
    let certainty = if value::is_random(credentials) {
        Likely
    } else if credentials.len() >= 8 && value::has_digit_and_letter(credentials) {
        Possible
    } else {
        (!is_bearer && !value::is_words(credentials)).then_some(Possible)?
    };
    Some((cue.end..cue.end + credentials.len(), certainty))
}

/// A generated value that is assigned to a name such as `api_key`, or any in a URL's query.
pub(super) fn assigned_key(text: &[u8], cue: Range<usize>) -> Found {
    let (start, _) = assigned_value(text, cue.end)?;
    let name = run_back(behind(text, cue.end, 64), url_safe);
    let before = &text[..cue.end - name.len()];
    let is_query = &text[cue.end..start] == b"=" && matches!(before, [.., b'?' | b'&']);
    // The token of a README's badge is meant to be seen.
    if before.ends_with(b".svg?") {
        return None;
    }
    let alphabet: Alphabet = if is_query { |byte| token68(byte) || *byte == b'%' } else { token68 };
    let key = run(ahead(text, start, JUDGED), alphabet);
    let whole = || start..start + run(&text[start..], alphabet).len();
    // A number such as an account's address is public, and a call is code.
    let is_code = key.starts_with(b"0x")
        || matches!(text[start + key.len()..], [b'(' | b'[', ..] | [b':', b':', ..]);
    if key.len() >= 20 && value::is_random(key) && !is_code {
        return Some((whole(), Likely));
    }
    (is_query && key.len() >= 8 && !value::is_reference(key)).then(|| (whole(), Possible))
}

/// As [`assigned_key`], and also a literal that a person may have chosen.
pub(super) fn password(text: &[u8], cue: Range<usize>) -> Found {
    let (start, quote) = assigned_value(text, cue.end)?;
    let word = run(ahead(text, start, 128), |byte| *byte > b' ' && !b"\"'`\\;,".contains(byte));
    let after = text.get(start + word.len());
    let is_literal = match quote {
        Some(quote) => after == Some(&quote) || after == Some(&b'\\'),
        // Shells, YAML and connection strings need no quotes. Code has spaces, brackets and commas.
        None if word.find_byteset("()[]{}<>.:").is_some() => false,
        None if text[cue.end..start].contains(&b':') => matches!(after, None | Some(b'\r' | b'\n')),
        None => start == cue.end + 1 && after != Some(&b','),
    };
    let is_chosen =
        word.len() >= 6 && value::has_digit_and_letter(word) && !value::is_reference(word);
    if !is_literal || !is_chosen {
        return assigned_key(text, cue);
    }
    let certainty = if word.len() >= 20 && value::is_random(word) { Likely } else { Possible };
    Some((start..start + word.len(), certainty))
}

/// Where the value starts that is assigned to the name which ends at `end`, and its opening quote.
fn assigned_value(text: &[u8], end: usize) -> Option<(usize, Option<u8>)> {
    let skip = |at: usize, bytes: &[u8]| {
        at + ahead(text, at, 32).iter().take_while(|byte| bytes.contains(byte)).count()
    };
    let operator = skip(skip(end, b"\\\"']"), b" \t");
    let after = match text[operator..] {
        [b'=', b'=', ..] | [b':', b':', ..] => return None,
        [b':', b'=', ..] | [b'=', b'>', ..] => operator + 2,
        [b'=' | b':', ..] => operator + 1,
        _ => return None,
    };
    let start = skip(after, b" \t");
    Some(match text[start..] {
        [quote @ (b'"' | b'\''), ..] => (start + 1, Some(quote)),
        [b'\\', b'"', ..] => (start + 2, Some(b'"')),
        _ => (start, None),
    })
}
