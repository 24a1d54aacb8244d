//! What a tool is made of.

mod call;
mod describe;
mod schema;

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub(crate) use call::Call;
pub use describe::Describe;

use crate::{Effect, Reply, Result, Toolset};

/// The tools that an embedder has added to a toolbox.
#[derive(Clone, Default)]
pub(crate) struct AddedTools(pub Vec<std::sync::Arc<Listing>>);

/// A tool's wire form: the type is its arguments, and `call` maps them to a request and the
/// outcome to a reply. Doc comments on the fields become the schema's descriptions.
pub(crate) trait Tool: DeserializeOwned + JsonSchema {
    const NAME: &'static str;
    const DESCRIPTION: &'static str;
    const NOTE: Option<&'static str> = None;
    const TOOLSET: Toolset = Toolset::Git;
    /// All that it can do. The first is what it is of no use without: a policy that forbids that
    /// one hides the tool. Each request is judged by its own effects.
    const EFFECTS: &'static [Effect];

    fn call(self, call: &Call<'_>) -> Result<Reply>;
}

/// A [`Tool`] with its type erased.
pub(crate) struct Listing {
    pub name: &'static str,
    pub effects: &'static [Effect],
    pub describe: fn() -> ToolInfo,
    pub run: fn(&Call<'_>, Value) -> Result<Reply>,
}

pub(crate) const fn listing<T: Tool>() -> Listing {
    Listing {
        name: T::NAME,
        effects: T::EFFECTS,
        describe: || ToolInfo {
            name: T::NAME,
            description: T::DESCRIPTION,
            note: T::NOTE,
            input_schema: schema::of::<T>(),
            toolset: T::TOOLSET,
            effects: T::EFFECTS,
        },
        run: |call, arguments| schema::parse::<T>(arguments)?.call(call),
    }
}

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
}
