use std::fmt;
use std::str::FromStr;

use super::serde_as_text;
use crate::{Code, Error, Result, text};

/// The full SHA-1 or SHA-256 id of a Git object.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(pub(crate) gix::ObjectId);

impl ObjectId {
    /// The first digits, for people. Never pass them back to Git.
    pub fn short(self) -> String {
        self.0.to_hex_with_len(8).to_string()
    }

    /// Reads an id that Git printed.
    pub fn from_git(hex: &[u8]) -> Result<Self> {
        gix::ObjectId::from_hex(hex.trim_ascii()).map(Self).map_err(|_| {
            let printed = text::quoted(String::from_utf8_lossy(hex));
            Error::new(Code::GitFailed, format_args!("Git printed {printed} for an object id"))
        })
    }

    /// `None` for the all-zero id, by which Git means "no object".
    pub(crate) fn non_null(self) -> Option<Self> {
        (!self.0.is_null()).then_some(self)
    }
}

impl FromStr for ObjectId {
    type Err = Error;

    fn from_str(hex: &str) -> Result<Self> {
        gix::ObjectId::from_hex(hex.as_bytes()).map(Self).map_err(|_| {
            Error::invalid(format_args!(
                "{} is not a full commit id of 40 or 64 hex digits",
                text::quoted_within(hex, 80)
            ))
        })
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

impl fmt::Debug for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

serde_as_text!(ObjectId);
