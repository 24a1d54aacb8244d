//! Which of the guard's rule sets apply.

use serde::Deserialize;

/// Which rules apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Rules {
    /// Protected checkouts stay as they are, and nothing is done that would lose work.
    All,
    /// Protected checkouts stay as they are. Lost work counts only where `branchme.guard` is true.
    Configured,
    /// As [`Self::Configured`], but a bare layout's own rule is lifted.
    WithoutLayout,
}
