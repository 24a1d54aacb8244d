//! The kinds of secret that can be told in any text.

use std::ops::{Range, RangeInclusive};

use super::value::{
    self, Alphabet, JUDGED, alphanumeric, base64, dotted, hex, upper_case, url_safe,
};
use super::{Certainty, Finding, assignments, keys, logins, phrases};

struct Kind {
    name: &'static str,
    /// Text that is part of every such secret, or stands beside it. It has three bytes or more.
    cues: &'static [&'static str],
    shape: Shape,
}

/// Finds the secret that belongs to the cue at some range of a text.
type Reader = fn(&[u8], Range<usize>) -> Option<(Range<usize>, Certainty)>;

enum Shape {
    /// The cue in its exact case, and then so many characters of an alphabet.
    Token(Alphabet, RangeInclusive<usize>),
    /// The cue in any case, and what the reader finds there.
    Phrase(Reader),
    /// The cue ends the first or the last line of an armored key.
    Armor,
}

/// The greatest length of a token that has none.
const ANY: usize = JUDGED;

const fn token(
    name: &'static str,
    cues: &'static [&'static str],
    alphabet: Alphabet,
    length: RangeInclusive<usize>,
) -> Kind {
    Kind { name, cues, shape: Shape::Token(alphabet, length) }
}

const fn phrase(name: &'static str, cues: &'static [&'static str], reader: Reader) -> Kind {
    Kind { name, cues, shape: Shape::Phrase(reader) }
}

#[rustfmt::skip]
const KINDS: &[Kind] = &[
    token("an age key", &["AGE-SECRET-KEY-1"], upper_case, 58..=58),
    token("an Atlassian token", &["ATATT3"], url_safe, 100..=ANY),
    token("an AWS access key", &["AKIA", "ASIA"], upper_case, 16..=16),
    token("a Databricks token", &["dapi"], hex, 32..=32),
    token("a DigitalOcean token", &["dop_v1_", "doo_v1_", "dor_v1_"], hex, 64..=64),
    token("a Docker token", &["dckr_pat_", "dckr_oat_"], url_safe, 20..=ANY),
    token("a Doppler token", &["dp.pt.", "dp.st.", "dp.sa."], dotted, 40..=ANY),
    token("a GitHub token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], dotted, 16..=ANY),
    token("a GitLab token", &["glpat-", "gldt-", "glrt-", "glptt-", "glcbt-", "gloas-"], dotted, 20..=ANY),
    token("a Google API key", &["AIza"], url_safe, 35..=40),
    token("a Google OAuth secret", &["GOCSPX-", "ya29."], dotted, 24..=ANY),
    token("a Grafana token", &["glsa_"], url_safe, 32..=ANY),
    token("a Groq key", &["gsk_"], alphanumeric, 48..=ANY),
    token("a Hugging Face token", &["hf_"], alphanumeric, 34..=40),
    token("a Linear key", &["lin_api_"], alphanumeric, 32..=ANY),
    token("an npm token", &["npm_"], alphanumeric, 36..=ANY),
    token("an OpenAI or Anthropic key", &["sk-"], url_safe, 20..=ANY),
    token("a Postman key", &["PMAK-"], url_safe, 50..=ANY),
    token("a Pulumi token", &["pul-"], hex, 40..=40),
    token("a PyPI token", &["pypi-AgE"], url_safe, 32..=ANY),
    token("a RubyGems key", &["rubygems_"], hex, 48..=48),
    token("a SendGrid key", &["SG."], dotted, 60..=72),
    token("a Sentry token", &["sntrys_", "sntryu_"], base64, 40..=ANY),
    token("a Shopify token", &["shpat_", "shpca_", "shppa_", "shpss_"], hex, 32..=32),
    token("a Slack token", &["xoxa-", "xoxb-", "xoxe-", "xoxp-", "xoxr-", "xoxs-", "xapp-"], url_safe, 10..=ANY),
    token("a Stripe key", &["sk_live_", "rk_live_", "sk_test_", "rk_test_", "whsec_"], alphanumeric, 16..=ANY),
    token("a Supabase key", &["sbp_", "sb_secret_"], url_safe, 30..=ANY),
    token("a Tailscale key", &["tskey-"], url_safe, 30..=ANY),
    token("a Twilio key", &[
        "SK0", "SK1", "SK2", "SK3", "SK4", "SK5", "SK6", "SK7", "SK8", "SK9", "SKa", "SKb", "SKc", "SKd", "SKe", "SKf",
    ], hex, 31..=31),
    token("a Vault token", &["hvs.", "hvb."], url_safe, 24..=ANY),
    token("an xAI key", &["xai-"], alphanumeric, 60..=ANY),
    // The first line of a PKCS #8, RSA, EC or OpenSSH key in Base64, as Kubernetes keeps it.
    token("a private key", &[
        "LS0tLS1CRUdJTiBQUklW", "LS0tLS1CRUdJTiBSU0EgUFJJ", "LS0tLS1CRUdJTiBFQyBQUklW", "LS0tLS1CRUdJTiBPUEVOU1NI",
    ], base64, 64..=ANY),
    // Docker's `{"auths":` in Base64, as Kubernetes keeps it.
    token("a registry's login", &["eyJhdXRocyI6", "ewoJImF1dGhz", "ewogICJhdXRo"], base64, 32..=ANY),
    Kind { name: keys::KIND, cues: &["PRIVATE KEY----", "PRIVATE KEY ----", "PRIVATE KEY BLOCK----"], shape: Shape::Armor },
    phrase("a JSON Web Token", &[".eyJ"], phrases::web_token),
    phrase("a Telegram bot token", &[":AA"], phrases::bot_token),
    phrase("a webhook's URL", &["hooks.slack.com/", "discord.com/api/webhooks/", "discordapp.com/api/webhooks/"], phrases::webhook),
    phrase("a password in a URL", &["://"], logins::url),
    phrase("a password in a connection string", &["@tcp(", "@tcp4(", "@tcp6(", "@unix(", "@cloudsql("], logins::data_source),
    phrase("a password in a connection string", &["password=", "pwd="], logins::connection_string),
    // The short option may be the last of several, as in `-sSu`.
    phrase("a password in a command", &[
        " -u", "-u ", "fu ", "iu ", "ku ", "lu ", "su ", "vu ", "--user", "--proxy-user",
    ], logins::user_option),
    phrase("a password in a command", &[" -p"], logins::password_option),
    phrase("a registry's login", &["auth"], assignments::encoded_login),
    phrase("an authorization header", &["bearer ", "basic ", "token "], phrases::authorization),
    phrase("a password", &["password", "passwd", "passphrase"], assignments::password),
    phrase("a key or a token", &[
        "secret", "token", "apikey", "api_key", "api-key", "secretkey", "secret_key", "secret-key", "secret_key_base",
        "accesskey", "access_key", "access-key", "privatekey", "private_key", "accountkey",
    ], assignments::key),
];

/// For each of a cue's first three places and each byte, a bit for every kind that has a cue with
/// that byte there. It is worked out by the compiler, so no command pays for it at its start.
static CUE_STARTS: [[u64; 256]; 3] = {
    assert!(KINDS.len() <= u64::BITS as usize);
    let mut starts = [[0; 256]; 3];
    let mut kind = 0;
    while kind < KINDS.len() {
        let mut cues = KINDS[kind].cues;
        while let [cue, rest @ ..] = cues {
            let mut place = 0;
            while place < starts.len() {
                let byte = cue.as_bytes()[place];
                starts[place][byte.to_ascii_lowercase() as usize] |= 1 << kind;
                starts[place][byte.to_ascii_uppercase() as usize] |= 1 << kind;
                place += 1;
            }
            cues = rest;
        }
        kind += 1;
    }
    starts
};

/// Calls `visit` for each cue in `text`, from left to right.
fn for_each_cue(text: &[u8], mut visit: impl FnMut(&Kind, Range<usize>)) {
    let [first, second, third] = &CUE_STARTS;
    let mut rest = text;
    while let [a, b, c, ..] = *rest {
        let mut candidates = first[a as usize] & second[b as usize] & third[c as usize];
        while candidates != 0 {
            let kind = &KINDS[candidates.trailing_zeros() as usize];
            candidates &= candidates - 1;
            for cue in kind.cues.iter().map(|cue| cue.as_bytes()) {
                let is_here = match kind.shape {
                    Shape::Phrase(_) => value::ahead(rest, 0, cue.len()).eq_ignore_ascii_case(cue),
                    _ => rest.starts_with(cue),
                };
                if is_here {
                    let start = text.len() - rest.len();
                    visit(kind, start..start + cue.len());
                }
            }
        }
        rest = &rest[1..];
    }
}

/// The secrets in `text`. Some may overlap.
pub(super) fn find(text: &[u8]) -> Vec<Finding> {
    let (mut found, mut covered) = (Vec::new(), 0);
    for_each_cue(text, |kind, cue| {
        let secret = match &kind.shape {
            _ if cue.end <= covered => None,
            Shape::Phrase(read) => read(text, cue),
            Shape::Token(alphabet, length) => read_token(text, cue, *alphabet, length),
            Shape::Armor => return found.extend(keys::body(text, cue)),
        };
        if let Some((range, certainty)) = secret {
            let is_sample = value::says_sample(&text[range.clone()]);
            let certainty = if is_sample { Certainty::Sample } else { certainty };
            // A short, weak finding may have a stronger one inside it.
            if certainty == Certainty::Likely || range.len() >= JUDGED {
                covered = covered.max(range.end);
            }
            found.push(Finding { kind: kind.name, range, certainty });
        }
    });
    found
}

fn read_token(
    text: &[u8],
    prefix: Range<usize>,
    alphabet: Alphabet,
    length: &RangeInclusive<usize>,
) -> Option<(Range<usize>, Certainty)> {
    let body = value::run(value::ahead(text, prefix.end, JUDGED), alphabet);
    let is_cut_short =
        body.len() < JUDGED && text.get(prefix.end + body.len()).is_some_and(alphanumeric);
    if !length.contains(&body.len()) || is_cut_short || value::is_words(body) {
        return None;
    }
    // Inside a word only a long token with a distinct prefix counts.
    let is_unmistakable = prefix.len() >= 4
        && text[prefix.end - 1] == b'_'
        && body.split(|byte| !alphanumeric(byte)).any(|part| part.len() >= 30);
    if !is_unmistakable && !value::starts_word(text, prefix.start) {
        return None;
    }
    let end = prefix.end + value::run(&text[prefix.end..], alphabet).len();
    Some((prefix.start..end, Certainty::Likely))
}
