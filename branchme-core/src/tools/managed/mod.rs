mod worktree_create;
mod worktree_list;
mod worktree_remove;

use std::str::FromStr;

use crate::ops::managed::Managed;
use crate::session::Place;
use crate::tool::{Listing, listing};
use crate::tools::prelude::*;

pub(super) const TOOLS: &[Listing] = &[
    listing::<worktree_create::Arguments>(),
    listing::<worktree_list::Arguments>(),
    listing::<worktree_remove::Arguments>(),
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

/// The original leaves out what has no value.
fn without_nulls(mut object: Value) -> Value {
    object
        .as_object_mut()
        .into_iter()
        .for_each(|object| object.retain(|_, value| !value.is_null()));
    object
}

fn times(managed: &Managed) -> Value {
    json!({
        "createdAt": format!("{:.3}", managed.created_at),
        "lastCommitAt": managed.last_commit_at.map(|time| format!("{time:.3}")),
    })
}
