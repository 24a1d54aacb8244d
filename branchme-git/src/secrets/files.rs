//! What a file's name says about its content.

use std::ops::Range;

use bstr::ByteSlice;

use super::{Certainty, Finding, settings};

/// How a text is read, besides for the secrets that can be told in any text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// Source, documentation, messages and all else.
    #[default]
    Text,
    /// A file like `.env`, in which a setting's name says whether its value is secret.
    Settings,
    /// Settings that are meant to be copied and filled in, such as `.env.example`.
    Template,
    /// A file that holds nothing but a credential.
    Credential,
    /// A shell command, which may set a variable or write a setting anywhere in a line.
    Command,
}

/// In these lists, a `*` stands for any text within the file's name.
#[rustfmt::skip]
const CREDENTIALS: &[&str] = &[
    "id_rsa", "id_dsa", "id_ecdsa", "id_ecdsa_sk", "id_ed25519", "id_ed25519_sk", ".netrc", "_netrc",
    ".pgpass", ".git-credentials", ".vault-token", ".dockercfg",
    "*.key", "*.p12", "*.pfx", "*.jks", "*.ppk",
];
#[rustfmt::skip]
const PRIVATE_SETTINGS: &[&str] = &[
    ".env", ".env.local", ".env.*.local", ".dev.vars", "credentials.json", ".credentials.json",
    "client_secret*.json", "service-account.json", "service_account.json", "kubeconfig", "*.kubeconfig",
    ".aws/credentials", ".cargo/credentials.toml", ".docker/config.json", ".kube/config",
];
#[rustfmt::skip]
const SETTINGS: &[&str] = &[
    ".env.*", ".env-*", ".env_*", "*.env", ".envrc", ".envrc.*", ".flaskenv", ".npmrc", ".yarnrc.yml", ".pypirc",
    ".my.cnf", ".s3cfg", ".aws/config", "*.tfvars", "gradle.properties", "application*.properties",
    "*secrets.json", "*secrets.toml", "*secrets.yaml", "*secrets.yml", "*credentials.toml",
    "*credentials.yaml", "*credentials.yml",
];
const TEMPLATE_WORDS: &[&str] =
    &["example", "sample", "template", "dist", "defaults", "test", "ci"];
const SOURCE_ENDINGS: &[&str] =
    &[".js", ".cjs", ".mjs", ".ts", ".py", ".rb", ".go", ".rs", ".php", ".md", ".rst"];
/// Public keys end in `.key` too.
const PUBLIC_WORDS: &[&str] = &["pub", "public", "pubkey", "gpg", "pgp"];

fn file_name(path: &[u8]) -> &[u8] {
    path.rsplit_once_str("/").map_or(path, |(_, name)| name)
}

fn is_listed(list: &[&str], path: &[u8]) -> bool {
    let path = path.to_ascii_lowercase();
    list.iter().any(|pattern| match pattern.split_once('*') {
        Some((start, end)) => {
            let rest = file_name(&path).strip_prefix(start.as_bytes());
            rest.is_some_and(|rest| rest.ends_with_str(end))
        }
        None => matches!(path.strip_suffix(pattern.as_bytes()), Some([] | [.., b'/'])),
    })
}

fn has_word(words: &[&str], path: &[u8]) -> bool {
    let mut parts = file_name(path).split(|byte| b".-_".contains(byte));
    parts.any(|part| words.iter().any(|word| part.eq_ignore_ascii_case(word.as_bytes())))
}

fn is_bare_credential(path: &[u8]) -> bool {
    is_listed(CREDENTIALS, path) && !has_word(PUBLIC_WORDS, path)
}

/// Whether a file at `path` is a credential by its kind, whatever it holds.
pub fn is_credential(path: &[u8]) -> bool {
    is_bare_credential(path) || is_listed(PRIVATE_SETTINGS, path)
}

impl Format {
    /// The format of the file at `path`.
    pub fn of(path: &[u8]) -> Self {
        if is_bare_credential(path) {
            Self::Credential
        } else if is_listed(PRIVATE_SETTINGS, path) {
            Self::Settings
        } else if !is_listed(SETTINGS, path)
            || SOURCE_ENDINGS.iter().any(|ending| path.ends_with_str(ending))
        {
            Self::Text
        } else if has_word(TEMPLATE_WORDS, path) {
            Self::Template
        } else {
            Self::Settings
        }
    }

    /// The secrets that `line` of `text` holds because it is in a file of this format.
    pub(super) fn find_in_line(self, text: &[u8], line: Range<usize>) -> Vec<Finding> {
        match self {
            Self::Text => Vec::new(),
            Self::Settings | Self::Template => settings::find(text, line, self == Self::Template),
            Self::Command => settings::find_in_command(text, line),
            Self::Credential if line.is_empty() || text[line.clone()].starts_with(b"-----") => {
                Vec::new()
            }
            Self::Credential => {
                vec![Finding { kind: "a credential", range: line, certainty: Certainty::Possible }]
            }
        }
    }
}
