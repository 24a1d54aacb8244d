use std::fmt;
use std::str::FromStr;

use super::Subject;
use crate::{Code, Error, Result, secrets};

const MOST_BYTES: usize = 1 << 20;

/// A whole commit message: the subject on its first line, then any body and trailers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message(String);

impl Message {
    /// The whole of it.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Its first line.
    pub fn subject(&self) -> &str {
        self.0.lines().next().unwrap_or_default().trim_end()
    }
}

impl FromStr for Message {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text.len() > MOST_BYTES {
            return Err(Error::new(Code::LimitExceeded, "the message is larger than 1 MiB")
                .with_hint("Shorten it."));
        }
        let text = text.trim().replace("\r\n", "\n");
        let is_stray = |c: char| c.is_control() && !matches!(c, '\n' | '\t');
        let (flaw, hint) = if text.is_empty() {
            ("is blank".to_owned(), "Say in its first line what has changed.")
        } else if let Some(stray) = text.chars().find(|c| is_stray(*c)) {
            (format!("holds the control character U+{:04X}", u32::from(stray)), "Take it out.")
        } else if let Some(kind) = secrets::unpublishable(&text) {
            let hint = "Take it out, or write a placeholder such as <token> in its place.";
            (format!("holds what looks like a secret: {kind}"), hint)
        } else {
            return Ok(Self(text));
        };
        Err(Error::new(Code::InvalidMessage, format_args!("the message {flaw}")).with_hint(hint))
    }
}

impl From<Subject> for Message {
    fn from(subject: Subject) -> Self {
        Self(subject.to_string())
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
