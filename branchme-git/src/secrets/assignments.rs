//! Secrets that are told by the name they are assigned to. Each reader gets the range of its cue.

use std::ops::Range;

use bstr::ByteSlice;

use super::Certainty::{Likely, Possible};
use super::names::Suffix;
use super::phrases::Found;
use super::value::{self, Alphabet, JUDGED, ahead, behind, run, run_back, token68, url_safe};

/// A generated value that is assigned to a name such as `api_key`, or any in a URL's query.
pub(super) fn key(text: &[u8], cue: Range<usize>) -> Found {
    let Assignment { name, suffix, start, quoted } = Assignment::at(text, cue)?;
    let before = &text[..name.start];
    let is_query = &text[name.end..start] == b"=" && matches!(before, [.., b'?' | b'&']);
    // The token of a README's badge is meant to be seen.
    if before.ends_with(b".svg?") {
        return None;
    }
    let alphabet: Alphabet = if is_query { |byte| token68(byte) || *byte == b'%' } else { token68 };
    let key = run(ahead(text, start, JUDGED), alphabet);
    let word = run(ahead(text, start, JUDGED), value::unquoted);
    // Without quotes, only a word that ends its line is known to be one value.
    let is_last = matches!(text.get(start + word.len()), None | Some(b'\r' | b'\n'));
    let is_bare = is_last && !is_query && word.find_byteset(".,;[]{}<>").is_none();
    let literal = quoted.or(is_bare.then_some(word)).unwrap_or_default();
    let whole = || {
        let goes_on = !is_query && word.get(key.len()).is_some_and(|it| b"#$!%^*@".contains(it));
        let length = run(&text[start..], if goes_on { value::unquoted } else { alphabet }).len();
        start..start + length.max(literal.len())
    };
    // A number such as an account's address is public, and a call is code.
    let is_code = key.starts_with(b"0x")
        || (quoted.is_none()
            && matches!(text[start + key.len()..], [b'(' | b'[', ..] | [b':', b':', ..]));
    // A label such as `django-insecure-` makes the whole look less random than it is.
    let unlabelled = quoted.map_or(key, |_| run_back(key, value::alphanumeric));
    let is_generated = [key, unlabelled].iter().any(|it| it.len() >= 20 && value::is_random(it));
    if (is_generated && !is_code) || value::is_scrambled(literal) {
        return Some((whole(), Likely));
    }
    (is_query && suffix == Suffix::Variant && key.len() >= 8 && !value::is_reference(key))
        .then(|| (whole(), Possible))
}

/// As [`key`], and also a literal that a person may have chosen.
pub(super) fn password(text: &[u8], cue: Range<usize>) -> Found {
    let Assignment { name, suffix, start, quoted } = Assignment::at(text, cue.clone())?;
    let bare = run(ahead(text, start, 128), |byte| value::unquoted(byte) && !b";,".contains(byte));
    let (word, after) = (quoted.unwrap_or(bare), text.get(start + bare.len()));
    let is_literal = match quoted {
        // A sentence is a message, and a quote before a comma has ended another string.
        Some(_) => !bare.is_empty() && (!word.contains(&b' ') || !value::is_words(bare)),
        // Shells, YAML and connection strings need no quotes. Code has spaces, brackets and commas.
        None if word.find_byteset("()[]{}<>.:").is_some() => false,
        None if text[name.end..start].contains(&b':') => {
            matches!(after, None | Some(b'\r' | b'\n'))
        }
        None => start == name.end + 1 && after != Some(&b','),
    };
    let is_chosen = word.len() >= 6
        && value::has_digit_and_letter(word)
        && !value::is_reference(word)
        && (suffix == Suffix::Variant || !value::is_words(word));
    let chosen = (is_literal && is_chosen).then(|| {
        let certainty = if word.len() >= 20 && value::is_random(word) { Likely } else { Possible };
        (start..start + word.len(), certainty)
    });
    match (key(text, cue), chosen) {
        (Some((key, sure)), Some((word, also))) => {
            Some((start..key.end.max(word.end), sure.max(also)))
        }
        (key, chosen) => key.or(chosen),
    }
}

/// A user and a password in Base64, as Docker's `auth` and npm's `_auth` keep them.
pub(super) fn encoded_login(text: &[u8], cue: Range<usize>) -> Found {
    let Assignment { suffix, start, quoted, .. } = Assignment::at(text, cue.clone())?;
    let login = run(ahead(text, start, JUDGED), value::base64);
    let is_whole = login == run(ahead(text, start, JUDGED), value::unquoted);
    let is_dockers = || quoted.is_some() && behind(text, cue.start, 1024).contains_str("auths");
    let is_login = (login.len() >= 20 && value::is_random(login))
        || (login.len() >= 8 && login.iter().any(u8::is_ascii_uppercase) && is_dockers());
    (suffix == Suffix::Variant && is_whole && is_login)
        .then(|| (start..start + run(&text[start..], value::base64).len(), Likely))
}

struct Assignment<'a> {
    name: Range<usize>,
    suffix: Suffix,
    /// Where the value starts, after any quote.
    start: usize,
    /// All of the value, if it is in quotes.
    quoted: Option<&'a [u8]>,
}

impl<'a> Assignment<'a> {
    /// The assignment to the name that has `cue` in it, unless that only describes a secret.
    fn at(text: &'a [u8], cue: Range<usize>) -> Option<Self> {
        let suffix = run(ahead(text, cue.end, 64), url_safe);
        let prefix = run_back(behind(text, cue.start, 64), url_safe);
        let name = cue.start - prefix.len()..cue.end + suffix.len();
        let skip = |at: usize, bytes: &[u8]| {
            at + ahead(text, at, 32).iter().take_while(|byte| bytes.contains(byte)).count()
        };
        let operator = skip(skip(name.end, b"\\\"']"), b" \t");
        let after = match text[operator..] {
            [b'=', b'=', ..] | [b':', b':', ..] => return None,
            [b':', b'=', ..] | [b'=', b'>', ..] => operator + 2,
            [b'=' | b':', ..] => operator + 1,
            // An option needs no operator: `--password value`.
            [next, ..] if prefix.starts_with(b"--") && text[name.end] == b' ' && next != b'-' => {
                operator
            }
            _ => return None,
        };
        let suffix = Some(Suffix::of(suffix)).filter(|it| *it != Suffix::Property)?;
        let start = skip(after, b" \t");
        let (start, quoted) = value::quoted(text, start)
            .map_or((start, None), |inner| (inner.start, Some(&text[inner])));
        Some(Self { name, suffix, start, quoted })
    }
}
