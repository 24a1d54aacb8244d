//! The tools over other programs. Each has one flat set of arguments for all its operations.

#[cfg(feature = "graphite")]
mod graphite;
#[cfg(feature = "herdr")]
mod herdr_worktree;

use crate::tool::Listing;
use crate::tools::prelude::*;

/// The most characters of a program's output that a model is given.
const TEXT_LIMIT: usize = 40_000;

pub(super) const TOOLS: &[&dyn Listing] = &[
    #[cfg(feature = "herdr")]
    &herdr_worktree::HerdrWorktreeTool,
    #[cfg(feature = "graphite")]
    &graphite::GraphiteTool,
];

/// Refuses a field that the operation doesn't take, and a missing one that is not marked `?`.
fn require_fields(arguments: &impl Serialize, fields: &str) -> Result<()> {
    let given = json!(arguments);
    let refuse = |flaw: &str, field: &str| {
        let operation = &given["operation"];
        Err(Error::invalid(format_args!("the operation {operation} {flaw} {field}"))
            .with_hint(format_args!("Give it just {{{}}}.", fields.replace(' ', ", ")))
            .with_fact("field", field))
    };
    let is_taken = |name: &str| {
        name == "operation" || fields.split(' ').any(|field| field.trim_end_matches('?') == name)
    };
    let mut members = given.as_object().into_iter().flatten();
    if let Some((name, _)) = members.find(|(name, value)| !value.is_null() && !is_taken(name)) {
        return refuse("takes no", name);
    }
    let missing =
        fields.split_whitespace().find(|field| !field.ends_with('?') && given[field].is_null());
    missing.map_or(Ok(()), |field| refuse("needs", field))
}
