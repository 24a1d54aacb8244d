//! Which of the guard's rule sets apply.

use serde::Deserialize;

/// Which rules apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Rules {
    /// Denies changes to protected checkouts, and commands that would lose work.
    All,
    /// Denies changes to protected checkouts. Commands that would lose work are denied too, unless
    /// `branchme.guard` is false.
    Configured,
    /// Like [`Self::Configured`], but without the rules of a bare layout. It is the same as turning
    /// those off with [`Toolbox::with_layout_rules`](crate::Toolbox::with_layout_rules).
    WithoutLayout,
}
