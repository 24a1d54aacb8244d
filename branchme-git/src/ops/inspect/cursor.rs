//! Where the next page starts, and what it must be a page of.

use std::fmt;
use std::str::FromStr;

use crate::name::serde_as_text;
use crate::{Code, Error, Fingerprint, ObjectId, Result, text};

/// A place in a listing. It holds only while the listing stays as it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PageCursor {
    pub(super) listing: Fingerprint,
    pub(super) offset: usize,
}

impl PageCursor {
    /// How many of the `total` items of `listing` lie before the page that `cursor` asks for.
    pub(super) fn offset_in(
        cursor: Option<Self>,
        listing: Fingerprint,
        total: usize,
    ) -> Result<usize> {
        match cursor {
            None => Ok(0),
            Some(cursor) if cursor.listing == listing && cursor.offset < total => Ok(cursor.offset),
            Some(_) => Err(stale()),
        }
    }

    /// The cursor at `offset`, unless the listing ends there.
    pub(super) fn at(offset: usize, listing: Fingerprint, total: usize) -> Option<Self> {
        (offset < total).then_some(Self { listing, offset })
    }

    fn parse(cursor: &str) -> Option<Self> {
        let (listing, digits) = cursor.strip_prefix("v1.")?.split_once('.')?;
        let offset = digits.parse().ok().filter(|_| !digits.starts_with(['0', '+']))?;
        Some(Self { listing: listing.parse().ok()?, offset })
    }
}

/// A place in a history. It pins the commits, so it holds when branches move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LogCursor {
    pub(super) page: PageCursor,
    pub(super) start: ObjectId,
    pub(super) exclude: Option<ObjectId>,
}

impl LogCursor {
    fn parse(cursor: &str) -> Option<Self> {
        let mut parts = cursor.splitn(3, '_');
        Some(Self {
            page: PageCursor::parse(parts.next()?)?,
            start: parts.next()?.parse().ok()?,
            exclude: parts.next().map(str::parse).transpose().ok()?,
        })
    }
}

pub(super) fn stale() -> Error {
    Error::new(
        Code::StaleExpectation,
        "the cursor is stale: it is of another checkout, query or state",
    )
    .with_hint("Start over without after, and keep the other arguments the same on each page.")
}

fn malformed(cursor: &str) -> Error {
    Error::invalid(format_args!("{} is not a cursor of this tool", text::quoted_within(cursor, 80)))
}

impl FromStr for PageCursor {
    type Err = Error;

    fn from_str(cursor: &str) -> Result<Self> {
        Self::parse(cursor).ok_or_else(|| malformed(cursor))
    }
}

impl FromStr for LogCursor {
    type Err = Error;

    fn from_str(cursor: &str) -> Result<Self> {
        Self::parse(cursor).ok_or_else(|| malformed(cursor))
    }
}

impl fmt::Display for PageCursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "v1.{}.{}", self.listing, self.offset)
    }
}

impl fmt::Display for LogCursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}_{}", self.page, self.start)?;
        self.exclude.iter().try_for_each(|exclude| write!(f, "_{exclude}"))
    }
}

serde_as_text!(PageCursor);
serde_as_text!(LogCursor);
