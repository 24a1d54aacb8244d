use std::ffi::OsString;
use std::fmt;
use std::str::FromStr;

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};

use super::{AbsolutePath, RepoPath, serde_as_text};
use crate::text::{self, PATH_LIMIT};
use crate::{Error, Result};

/// A path from the repository's root as a caller names it. It is taken literally, never as a
/// glob, and can't reach outside the worktree or into `.git`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LiteralPath(String);

impl LiteralPath {
    /// The path as Git stores it; `None` for `.`, the whole worktree.
    pub(crate) fn to_repo_path(&self) -> Option<RepoPath> {
        (!self.0.is_empty()).then(|| RepoPath::from_git(self.0.as_bytes()))
    }

    /// The `path` that a person typed in the folder `start`, in the worktree at `root`. It need not
    /// exist, and if it is a link it means the link.
    pub fn typed(root: &Utf8Path, start: &Utf8Path, path: &std::path::Path) -> Result<Self> {
        let mut whole = Utf8PathBuf::new();
        for part in AbsolutePath::new(start.as_std_path().join(path))?.components() {
            match part {
                Utf8Component::ParentDir => drop(whole.pop()),
                part => whole.push(part),
            }
        }
        // The root may be reached through a link, as `$PWD` often has it.
        let is_root = |folder: &&Utf8Path| AbsolutePath::resolve_or_keep(folder) == root;
        match whole.ancestors().find(is_root).and_then(|root| whole.strip_prefix(root).ok()) {
            Some(inside) => Vec::from_iter(["."].into_iter().chain(inside)).join("/").parse(),
            None => Err(Error::invalid(format_args!("{whole} is outside the worktree {root}"))),
        }
    }

    /// Whether `path` is this one or lies below it.
    pub fn covers(&self, path: &RepoPath) -> bool {
        self.to_repo_path().is_none_or(|own| path.is_within(&own))
    }

    /// Its argument for Git. The magic is in the argument rather than the environment, which
    /// hooks would inherit.
    pub fn pathspec(&self) -> OsString {
        format!(":(top,literal){}", self.0).into()
    }
}

impl FromStr for LiteralPath {
    type Err = Error;

    fn from_str(path: &str) -> Result<Self> {
        let parts = || path.split('/').filter(|part| !matches!(*part, "" | "."));
        let flaw = if path.is_empty() {
            "is empty"
        } else if path.starts_with('/') || std::path::Path::new(path).is_absolute() {
            "is absolute; give it from the repository's root"
        } else if path.contains('\\') || !text::is_exact(path, PATH_LIMIT) {
            "holds a backslash, a control character or a secret, or is longer than 4096 characters"
        } else if parts().any(|part| part == ".." || part.eq_ignore_ascii_case(".git")) {
            "has a \"..\" or \".git\" part"
        } else {
            return Ok(Self(parts().collect::<Vec<_>>().join("/")));
        };
        Err(Error::invalid(format_args!("path {} {flaw}", text::quoted_within(path, 80))))
    }
}

impl fmt::Display for LiteralPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if self.0.is_empty() { "." } else { &self.0 })
    }
}

serde_as_text!(LiteralPath);
