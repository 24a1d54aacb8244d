use std::fmt;
use std::str::FromStr;

use branchme_git::{Error, Result, text};

/// A managed worktree's folder name: runs of `a-z0-9` joined by single hyphens, at most 40 long.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ManagedName(String);

impl FromStr for ManagedName {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let is_word = |word: &str| {
            !word.is_empty() && word.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9'))
        };
        let flaw = if name.len() > 40 || !name.split('-').all(is_word) {
            "use at most 40 lowercase letters, digits and single hyphens"
        } else if !branchme_git::IS_POSIX && is_device(name) {
            "Windows reserves it"
        } else {
            return Ok(Self(name.to_owned()));
        };
        let name = text::quoted_within(name, 80);
        Err(Error::invalid(format_args!("{name} is not a worktree name: {flaw}")))
    }
}

fn is_device(name: &str) -> bool {
    matches!(
        name.as_bytes(),
        b"con"
            | b"prn"
            | b"aux"
            | b"nul"
            | [b'c', b'o', b'm', b'1'..=b'9']
            | [b'l', b'p', b't', b'1'..=b'9']
    )
}

impl fmt::Display for ManagedName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn windows_devices_are_known() {
        assert!(["con", "nul", "com1", "lpt9"].into_iter().all(super::is_device));
        assert!(!["com0", "com10", "console"].into_iter().any(super::is_device));
    }
}
