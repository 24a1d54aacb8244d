//! The one list of tools, from which every door takes names, descriptions and schemas.

mod call;
mod schema;

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub(crate) use call::Call;

use crate::{Code, Effect, Error, Policy, Reply, Repo, Result, Toolset, text, tools};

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
    name: &'static str,
    effects: &'static [Effect],
    describe: fn() -> ToolInfo,
    run: fn(&Call<'_>, Value) -> Result<Reply>,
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

fn listings() -> impl Iterator<Item = &'static Listing> {
    tools::GROUPS.iter().copied().flatten()
}

/// Every tool, wherever it applies.
pub fn catalog() -> Vec<ToolInfo> {
    listings().map(|listing| (listing.describe)()).collect()
}

/// Whether some call of the tool `name` changes the repository or a remote.
pub(crate) fn can_change(name: &str) -> bool {
    let is_change = |effect| !matches!(effect, &Effect::Read | &Effect::Fetch);
    listings().any(|listing| listing.name == name && listing.effects.iter().any(is_change))
}

pub(crate) fn applicable(
    repo: Option<&Repo>,
    is_in_layout: bool,
    policy: &Policy,
) -> Vec<ToolInfo> {
    let is_usable =
        |tool: &ToolInfo| tool.effects.first().is_some_and(|effect| policy.allows(*effect));
    let toolsets: Vec<_> = Toolset::ALL
        .iter()
        .filter(|toolset| policy.offers(**toolset) && applies(**toolset, repo, is_in_layout))
        .collect();
    catalog()
        .into_iter()
        .filter(|tool| toolsets.contains(&&tool.toolset) && is_usable(tool))
        .collect()
}

fn applies(toolset: Toolset, repo: Option<&Repo>, is_in_layout: bool) -> bool {
    match (toolset, repo) {
        // Where a variable is mistyped the tools stay, so that a call can say so.
        #[cfg(feature = "github")]
        (Toolset::Github, Some(repo)) => {
            !crate::github::Site::of(repo).is_err_and(|error| error.code() == Code::NotOnGithub)
        }
        #[cfg(feature = "graphite")]
        (Toolset::Graphite, Some(repo)) => crate::graphite::applies(repo),
        #[cfg(feature = "herdr")]
        (Toolset::Herdr, Some(repo)) => crate::herdr::applies(repo.environment()),
        (Toolset::Managed, _) => !repo.is_some_and(Repo::is_bare),
        (Toolset::Bare, _) => is_in_layout,
        _ => toolset == Toolset::Git,
    }
}

pub(crate) fn dispatch(call: &Call<'_>, name: &str, arguments: Value) -> Result<Reply> {
    match listings().find(|listing| listing.name == name) {
        Some(listing) => (listing.run)(call, arguments),
        None => Err(Error::new(
            Code::UnknownTool,
            format_args!("there is no tool {}", text::quoted_within(name, 80)),
        )),
    }
}
