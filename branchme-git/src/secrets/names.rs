//! What a name such as `DB_PASSWORD_PROD` says about the value that it is given.

/// Words that say which of several secrets is meant.
#[rustfmt::skip]
const VARIANTS: &[&str] = &[
    "prod", "production", "prd", "live", "staging", "stage", "stg", "dev", "development", "test", "testing",
    "qa", "uat", "sandbox", "preview", "demo", "local", "ci", "old", "new", "previous", "current", "next",
    "legacy", "primary", "secondary", "backup", "replica", "admin", "root", "readonly", "ro", "rw", "eu", "us",
    "value", "plain", "raw", "hex", "base", "b", "v",
];
/// Words that make a name mean something about a secret.
#[rustfmt::skip]
const PROPERTIES: &[&str] = &[
    "url", "uri", "endpoint", "host", "domain", "address", "file", "path", "dir", "id", "ids", "sid", "uuid",
    "guid", "arn", "ref", "name", "user", "username", "email", "header", "field", "prefix", "type", "format",
    "encoding", "encoder", "algorithm", "alg", "method", "scheme", "provider", "backend", "class", "model",
    "version", "region", "project", "issuer", "audience", "scope", "length", "size", "ttl", "expiry", "timeout",
    "policy", "pattern", "regex", "chars", "charset", "alphabet", "hash", "hasher", "digest", "sha", "checksum",
    "fingerprint", "thumbprint", "mint", "contract", "public", "pub",
];

/// What follows the word that makes a name a secret's.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Suffix {
    /// Nothing, or such as `_PROD` and `_2`: the value is the secret.
    Variant,
    /// Such as `_BILLING`: only the value can tell.
    Unknown,
    /// Such as `_URL` and `_MIN_LENGTH`, or the rest of a word such as `tokenizer`.
    Property,
}

impl Suffix {
    pub(super) fn of(suffix: &[u8]) -> Self {
        let words = snake_case(suffix);
        let mut words = words.rsplit('_').map(|word| word.trim_end_matches(char::is_numeric));
        match words.find(|word| !word.is_empty() && !VARIANTS.contains(word)) {
            _ if suffix.first().is_some_and(u8::is_ascii_lowercase) => Self::Property,
            None => Self::Variant,
            Some(last) if PROPERTIES.contains(&last) => Self::Property,
            // The cue was only the start of a word in capitals.
            Some(_) if matches!(suffix, [b'A'..=b'Z', b'A'..=b'Z' | b'_', ..] | [b'S']) => {
                Self::Property
            }
            Some(_) => Self::Unknown,
        }
    }
}

/// `name` in small letters, with `_` before each of its words.
pub(super) fn snake_case(name: &[u8]) -> String {
    let mut words = String::from("_");
    for (at, byte) in name.iter().enumerate() {
        if byte.is_ascii_uppercase() && name[..at].last().is_some_and(u8::is_ascii_lowercase) {
            words.push('_');
        }
        let is_in_word = byte.is_ascii_alphanumeric();
        words.push(if is_in_word { byte.to_ascii_lowercase().into() } else { '_' });
    }
    words
}
