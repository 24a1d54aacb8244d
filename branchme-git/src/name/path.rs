use std::fmt;
use std::io::ErrorKind;
use std::ops::Deref;
use std::path::PathBuf;
use std::str::FromStr;

use bstr::ByteSlice;
use camino::{Utf8Component, Utf8Path, Utf8PathBuf};

use super::serde_as_text;
use crate::text::{self, PATH_LIMIT};
use crate::{Code, Error, IoContext, Result, platform};

/// A path inside a worktree as Git stores it: bytes, relative to the root, with `/` between parts.
///
/// It displays without loss, so two paths never look the same: a backslash is doubled, and a
/// byte that is invisible or not UTF-8 becomes `\xNN`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RepoPath(Vec<u8>);

impl RepoPath {
    /// A path that Git printed.
    pub fn from_git(bytes: impl Into<Vec<u8>>) -> Self {
        Self(bytes.into())
    }

    /// The path of `file` below `root`.
    pub fn below(root: &Utf8Path, file: &std::path::Path) -> Option<Self> {
        let parts: Vec<_> =
            file.strip_prefix(root).ok()?.iter().map(|part| part.as_encoded_bytes()).collect();
        Some(Self(parts.join(&b'/')))
    }

    /// The bytes.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// Where the file is in the worktree at `root`.
    pub fn under(&self, root: &Utf8Path) -> PathBuf {
        root.as_std_path().join(platform::path_from_bytes(self.0.trim_end_with(|c| c == '/')))
    }

    /// The folders above it, outermost first.
    pub fn folders(&self) -> impl DoubleEndedIterator<Item = RepoPath> + '_ {
        let slashes = self.0.iter().enumerate().filter(|(_, byte)| **byte == b'/');
        slashes.map(|(end, _)| Self(self.0[..end].to_vec()))
    }

    /// Whether a folder above it is a symbolic link in the worktree at `root`. Git then takes the
    /// file for missing, whatever the link leads to.
    pub(crate) fn is_behind_a_link(&self, root: &Utf8Path) -> bool {
        self.folders().any(|folder| folder.under(root).is_symlink())
    }

    /// The path of what is called `name` in this folder.
    pub(crate) fn join(&self, name: &[u8]) -> RepoPath {
        Self([&self.0[..], b"/", name].concat())
    }

    /// The same path without the `/` that Git puts after a folder.
    pub(crate) fn without_slash(&self) -> RepoPath {
        Self(self.0.trim_end_with(|c| c == '/').to_vec())
    }

    /// Its first part.
    pub fn top(&self) -> RepoPath {
        self.folders().next().unwrap_or_else(|| self.clone())
    }

    /// Whether it is `other` or lies below it.
    pub fn is_within(&self, other: &RepoPath) -> bool {
        self.0.strip_prefix(other.as_bytes()).is_some_and(|rest| matches!(rest, [] | [b'/', ..]))
    }

    /// Whether its displayed form can be passed back as an argument.
    pub fn is_exact(&self) -> bool {
        self.0.to_str().is_ok_and(|path| !path.contains('\\') && text::is_exact(path, PATH_LIMIT))
    }

    /// Joins paths with NUL, for Git's `-z --stdin`.
    pub(crate) fn join_nul<'a>(paths: impl IntoIterator<Item = &'a RepoPath>) -> Vec<u8> {
        paths.into_iter().flat_map(|path| path.0.iter().copied().chain([0])).collect()
    }

    /// Splits Git's `-z` output.
    pub fn split_nul(output: &[u8]) -> impl Iterator<Item = RepoPath> + '_ {
        output.split_str("\0").filter(|path| !path.is_empty()).map(Self::from_git)
    }
}

impl fmt::Display for RepoPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let escape = |f: &mut fmt::Formatter<'_>, bytes: &[u8]| {
            bytes.iter().try_for_each(|byte| write!(f, "\\x{byte:02x}"))
        };
        for chunk in <[u8]>::utf8_chunks(&self.0) {
            for c in chunk.valid().chars() {
                match c {
                    '\\' => f.write_str("\\\\")?,
                    c if text::is_invisible(c) => escape(f, c.encode_utf8(&mut [0; 4]).as_bytes())?,
                    c => fmt::Write::write_char(f, c)?,
                }
            }
            escape(f, chunk.invalid())?;
        }
        Ok(())
    }
}

impl fmt::Debug for RepoPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{self}\"")
    }
}

/// Reads the displayed form back, and refuses a path that could leave its worktree.
impl FromStr for RepoPath {
    type Err = Error;

    fn from_str(shown: &str) -> Result<Self> {
        let bytes = <Vec<u8> as bstr::ByteVec>::unescape_bytes(shown);
        let leaves = |part: &[u8]| matches!(part, b"" | b"." | b".." | b".git");
        if bytes.contains(&0) || bytes.split_str("/").any(leaves) {
            return Err(Error::invalid(format_args!(
                "{} is not a path from the repository's root: it has an empty, \".\", \"..\" or \".git\" part",
                text::quoted_within(shown, 80)
            )));
        }
        Ok(Self(bytes))
    }
}

serde_as_text!(RepoPath);

/// An absolute path that can be shown and passed on exactly.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AbsolutePath(Utf8PathBuf);

impl AbsolutePath {
    /// Checks `path`.
    pub fn new(path: impl AsRef<std::path::Path>) -> Result<Self> {
        path.as_ref().to_string_lossy().parse()
    }

    /// Resolves symlinks and `..` as far as the path exists, and keeps the missing rest.
    pub fn resolved(&self) -> Result<Utf8PathBuf> {
        let resolved = resolve(&self.0)?;
        if !text::is_exact(resolved.as_str(), PATH_LIMIT) {
            let message = format_args!("{} leads to {}", self.0, text::quoted(&resolved));
            return Err(Error::new(Code::InexactIdentity, message));
        }
        Ok(resolved)
    }

    /// Resolves a path that another program reported, or returns it as it is if that fails.
    pub fn resolve_or_keep(path: &Utf8Path) -> Utf8PathBuf {
        Self::new(path).and_then(|path| path.resolved()).unwrap_or_else(|_| path.to_owned())
    }
}

fn resolve(path: &Utf8Path) -> Result<Utf8PathBuf> {
    match dunce::canonicalize(path) {
        Ok(real) => Ok(real.to_string_lossy().into_owned().into()),
        Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            match (path.parent(), path.components().next_back()) {
                (Some(parent), Some(Utf8Component::Normal(name))) => {
                    Ok(resolve(parent)?.join(name))
                }
                _ => Err(Error::invalid(format_args!("{path} goes through a missing folder"))),
            }
        }
        Err(cause) => Err(cause).doing("resolve", path),
    }
}

impl FromStr for AbsolutePath {
    type Err = Error;

    fn from_str(path: &str) -> Result<Self> {
        let flaw = if !Utf8Path::new(path).is_absolute() {
            "is not an absolute path"
        } else if path.chars().nth(PATH_LIMIT).is_some() {
            "is longer than 4096 characters"
        } else if !text::is_exact(path, PATH_LIMIT) {
            "holds a control character, a secret or bytes that are not UTF-8"
        } else {
            return Ok(Self(path.into()));
        };
        Err(Error::invalid(format_args!("{} {flaw}", text::quoted_within(path, 80))))
    }
}

impl Deref for AbsolutePath {
    type Target = Utf8Path;

    fn deref(&self) -> &Utf8Path {
        &self.0
    }
}

impl fmt::Display for AbsolutePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

serde_as_text!(AbsolutePath);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn display_loses_nothing() {
        for bytes in [&b"a b/c"[..], b"caf\xe9", b"a\\xe9", b"line\nbreak", "é\u{202e}".as_bytes()]
        {
            let path = RepoPath::from_git(bytes);
            assert_eq!(path.to_string().parse::<RepoPath>().unwrap(), path);
        }
    }

    #[test]
    fn a_path_stays_in_its_worktree() {
        for path in ["", "/etc", "a/../b", ".git/config", "\\x2e\\x2e/b", "a//b"] {
            assert!(path.parse::<RepoPath>().is_err(), "{path}");
        }
    }
}
