mod worktree_create;
mod worktree_list;
mod worktree_remove;

use std::str::FromStr;

use crate::ops::managed::Managed;
use crate::session::Place;
use crate::tool::Listing;
use crate::tools::prelude::*;

pub(super) const TOOLS: &[&dyn Listing] = &[
    &worktree_create::WorktreeCreateTool,
    &worktree_list::WorktreeListTool,
    &worktree_remove::WorktreeRemoveTool,
];

/// Models copy paths with the `@` of Pi's file mentions, and send `""` for what they leave out.
fn given(text: Option<&String>) -> Option<&str> {
    let text = text?.trim();
    Some(text.strip_prefix('@').unwrap_or(text)).filter(|text| !text.is_empty())
}

fn parsed<T: FromStr<Err = Error>>(field: &str, text: Option<&String>) -> Result<T> {
    let text = given(text).ok_or_else(|| Error::invalid(format_args!("{field} is required here")));
    text.and_then(str::parse).map_err(|error| error.with_fact("field", field))
}

fn repository(call: &Call<'_>, repo_path: Option<&String>) -> Result<Place> {
    given(repo_path).map_or_else(|| call.here(), |folder| call.elsewhere(folder.as_ref()))
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Times {
    created_at: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    last_commit_at: Option<String>,
}

fn times(managed: &Managed) -> Times {
    Times {
        created_at: format!("{:.3}", managed.created_at),
        last_commit_at: managed.last_commit_at.map(|time| format!("{time:.3}")),
    }
}
