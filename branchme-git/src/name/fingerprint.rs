use std::fmt;
use std::str::FromStr;

use sha2::{Digest, Sha256};

use super::serde_as_text;
use crate::{Code, Error, NextStep, Result, text};

/// The SHA-256 of some state that a caller has read, and that a change then expects.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Fingerprint([u8; 32]);

impl Fingerprint {
    /// The fingerprint of `pieces`, joined with nothing between them.
    pub fn of(pieces: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        Self::of_stream(
            pieces.into_iter().fold(Sha256::new(), |hash, piece| hash.chain_update(piece)),
        )
    }

    pub(crate) fn of_stream(hash: Sha256) -> Self {
        Self(hash.finalize().into())
    }

    /// Refuses unless this is what the caller `expected` of `what`. The refusal's next step is `reread`.
    pub fn require(self, expected: Self, what: impl fmt::Display, reread: NextStep) -> Result<()> {
        if self == expected {
            return Ok(());
        }
        Err(Error::new(
            Code::StaleExpectation,
            format_args!("{what} has changed since it was read"),
        )
        .with_next_step(reread))
    }
}

impl FromStr for Fingerprint {
    type Err = Error;

    fn from_str(digits: &str) -> Result<Self> {
        let mut bytes = [0; 32];
        hex::decode_to_slice(digits, &mut bytes).map_err(|_| {
            Error::invalid(format_args!(
                "{} is not a fingerprint of 64 hex digits",
                text::quoted_within(digits, 80)
            ))
        })?;
        Ok(Self(bytes))
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&hex::encode(self.0))
    }
}

impl fmt::Debug for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

serde_as_text!(Fingerprint);
