//! Secrets that are told by the text around them. Each reader gets the range of its cue.

use std::ops::Range;

use bstr::ByteSlice;

use super::Certainty::{self, Likely, Possible};
use super::value::{self, JUDGED, ahead, behind, run, run_back, token68, url_safe};

pub(super) type Found = Option<(Range<usize>, Certainty)>;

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
