//! What looks like a secret, by name and by content.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use crate::RepoPath;

/// How much of one piece is searched again with the next, so that no secret hides in the seam.
const OVERLAP: usize = 4096;

fn compile(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the patterns are constant and tested")
}

static NAME: LazyLock<Regex> = LazyLock::new(|| {
    compile(concat!(
        r"(?i-u)(?:^|/)(?:\.env|\.envrc|[._]netrc|\.npmrc|\.pypirc|\.dockercfg|kubeconfig",
        r"|id_(?:rsa|dsa|ecdsa|ed25519)|\.kube/config|\.docker/config\.json|\.aws/config)$",
        r"|\.(?:pem|key|p12|pfx|crt|cer|kubeconfig)$",
        r"|(?:^|[/._-])(?:secrets?|credentials?|private[_-]key|service[_-]account)(?:[._-][^/]*)?$",
    ))
});

static CONTENT: LazyLock<Regex> = LazyLock::new(|| {
    compile(concat!(
        r"(?-u)-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----",
        r#"|(?i:authorization["']?[ \t]*[:=][ \t]*["']?bearer) +[\w.~+/=-]{16,}"#,
        r"|\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}",
        r"|\b(?:AKIA|ASIA)[A-Z0-9]{16}\b",
        r"|\b(?:gh[pousr]_|github_pat_)\w{20,}",
        r"|\b(?:glpat|sk)-[\w-]{20,}",
        r"|\bxox[abeprs]-[\w-]{10,}",
    ))
});

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    compile(r"(?i-u)example|fake|dummy|placeholder|sample|changeme|redacted|your[_-]|xxxxxx")
});

/// Too weak to stop a commit, but reason enough to keep a line from a model: a quoted value
/// of a password or the like, or a line of a key's body.
static SUSPECT: LazyLock<Regex> = LazyLock::new(|| {
    compile(concat!(
        r#"(?i-u)(?:password|passwd|secret|token|api[_-]?key)\w*["']?\s*[:=]\s*["'][^"'\s]{6,}["']"#,
        r"|(?-i:(?:PASSWORD|SECRET|TOKEN|KEY)\w*=\S{6,})|^[ +-]?[a-z0-9+/]{60,}=*\s*$",
    ))
});

/// Whether it is `.env.example` or the like, which only its content can make unsafe.
pub(super) fn is_env_variant(path: &RepoPath) -> bool {
    path.as_bytes().rsplit_str("/").next().is_some_and(|name| name.starts_with(b".env."))
}

pub(super) fn is_secret_name(path: &RepoPath) -> bool {
    !is_env_variant(path) && NAME.is_match(path.as_bytes())
}

fn holds_secret(content: &[u8]) -> bool {
    CONTENT.find_iter(content).any(|found| !PLACEHOLDER.is_match(found.as_bytes()))
}

pub(super) fn is_sensitive_line(line: &[u8]) -> bool {
    holds_secret(line) || SUSPECT.is_match(line)
}

/// Searches content of any size, piece by piece.
#[derive(Default)]
pub(super) struct Scanner {
    window: Vec<u8>,
    pub has_found: bool,
}

impl Scanner {
    pub(super) fn feed(&mut self, piece: &[u8]) {
        self.window.drain(..self.window.len().saturating_sub(OVERLAP));
        self.window.extend_from_slice(piece);
        self.has_found = self.has_found || holds_secret(&self.window);
    }
}
