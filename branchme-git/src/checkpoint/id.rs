use std::fmt;
use std::str::FromStr;
use std::time::{Duration, SystemTime};

use crate::journal::OperationId;
use crate::name::serde_as_text;
use crate::{Code, Error, NextStep, Result, text};

/// Names a checkpoint. It looks like an [`OperationId`], and sorts by time as that does.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CheckpointId(pub(crate) OperationId);

impl CheckpointId {
    /// An id that sorts after `previous`, even if the clock has been set back.
    pub(super) fn after(previous: Option<&Self>, now: SystemTime) -> Self {
        let earliest = previous.map(|id| id.time() + Duration::from_micros(1));
        Self(OperationId::at(earliest.map_or(now, |earliest| earliest.max(now))))
    }

    /// When the checkpoint was taken.
    pub fn time(&self) -> SystemTime {
        self.0.time()
    }

    /// The id as text.
    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }
}

impl FromStr for CheckpointId {
    type Err = Error;

    fn from_str(id: &str) -> Result<Self> {
        id.parse().map(Self).map_err(|_| {
            Error::invalid(format_args!("{} is not a checkpoint id", text::quoted_within(id, 80)))
                .with_next_step(NextStep::Usual(Code::CheckpointNotFound))
        })
    }
}

impl fmt::Display for CheckpointId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

serde_as_text!(CheckpointId);
