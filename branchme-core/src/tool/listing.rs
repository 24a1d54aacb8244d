//! Tools with their types erased, so that one list can hold them all.

use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use super::{Call, Tool, arguments, details};
use crate::{Effect, Reply, Result, Toolset};

/// What a host needs in order to offer a tool to a model.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ToolInfo {
    /// The name to call it by.
    pub name: &'static str,
    /// When to pick it.
    pub description: &'static str,
    /// A line for the system prompt, wherever the tool is offered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<&'static str>,
    /// The JSON Schema of its arguments: one object that rejects unknown fields, with no `$ref`.
    pub input_schema: Value,
    /// The family that it belongs to.
    pub toolset: Toolset,
    /// All that it can do.
    pub effects: &'static [Effect],
    #[serde(skip)]
    details_schema: fn() -> Value,
}

impl ToolInfo {
    /// The JSON Schema of its `details`, built anew on each call. The dry run of a change answers
    /// with `{action, dryRun, plan, effects}` instead.
    pub fn details_schema(&self) -> Value {
        (self.details_schema)()
    }
}

/// The tools that an embedder has added to a toolbox.
#[derive(Clone, Default)]
pub(crate) struct AddedTools(pub Vec<Arc<dyn Listing>>);

/// A [`Tool`] as a trait object.
pub(crate) trait Listing: Send + Sync {
    fn name(&self) -> &'static str;
    fn toolset(&self) -> Toolset;
    fn effects(&self) -> &'static [Effect];
    fn required_effects(&self) -> &'static [Effect];
    /// Whether an optional `worktreePath` says where it acts.
    fn has_selector(&self) -> bool;
    fn info(&self) -> ToolInfo;
    fn run(&self, call: &Call<'_>, arguments: Value) -> Result<Reply>;
}

impl<T: Tool> Listing for T {
    fn name(&self) -> &'static str {
        T::NAME
    }

    fn toolset(&self) -> Toolset {
        T::TOOLSET
    }

    fn effects(&self) -> &'static [Effect] {
        T::EFFECTS
    }

    fn required_effects(&self) -> &'static [Effect] {
        T::REQUIRED_EFFECTS
    }

    fn has_selector(&self) -> bool {
        let (schema, name) = (arguments::schema::<T::Arguments>(), "worktreePath");
        let is_required =
            schema["required"].as_array().is_some_and(|all| all.contains(&name.into()));
        schema["properties"][name].is_object() && !is_required
    }

    fn info(&self) -> ToolInfo {
        ToolInfo {
            name: T::NAME,
            description: T::DESCRIPTION,
            note: T::NOTE,
            input_schema: arguments::schema::<T::Arguments>(),
            toolset: T::TOOLSET,
            effects: T::EFFECTS,
            details_schema: details::schema::<T::Details>,
        }
    }

    fn run(&self, call: &Call<'_>, given: Value) -> Result<Reply> {
        Ok(self.call(call, arguments::parse::<T>(given)?)?.into_reply())
    }
}

/// The effects of all these request types, for a tool that makes any of them.
macro_rules! effects {
    ($($request:ty),+) => {{
        const UNION: &([Effect; Effect::ALL.len()], usize) = &$crate::tool::union(&[$(<$request>::EFFECTS),+]);
        UNION.0.split_at(UNION.1).0
    }};
}
pub(crate) use effects;

/// The distinct effects in `lists` at the start of an array, and their count. It runs at compile
/// time, where there are no iterators.
pub(crate) const fn union(mut lists: &[&[Effect]]) -> ([Effect; Effect::ALL.len()], usize) {
    let (mut all, mut count, mut seen) = ([Effect::Read; Effect::ALL.len()], 0, 0u32);
    while let [list, other_lists @ ..] = lists {
        let mut list = *list;
        while let [effect, rest @ ..] = list {
            let bit = 1 << *effect as u32;
            if seen & bit == 0 {
                all[count] = *effect;
                (count, seen) = (count + 1, seen | bit);
            }
            list = rest;
        }
        lists = other_lists;
    }
    (all, count)
}
