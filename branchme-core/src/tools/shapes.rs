//! Pieces that several tools' replies share.

use branchme_git::repo::{Counts, Worktree};
use serde_json::{Value, json};

use crate::ops::{Kept, Removed};
use crate::text::{self, PATH_LIMIT};
use crate::{Code, Error, Repo, RepoPath, Result};

/// Most paths that a reply lists.
pub(super) const LISTED_PATHS: usize = 100;

/// Joins JSON objects, for keys that only some outcomes have.
pub(super) trait Merge {
    fn merge(self, more: impl IntoIterator<Item = Value>) -> Value;
}

impl Merge for Value {
    fn merge(mut self, more: impl IntoIterator<Item = Value>) -> Value {
        for object in more {
            if let (Value::Object(members), Value::Object(more)) = (&mut self, object) {
                members.extend(more);
            }
        }
        self
    }
}

pub(super) fn worktree(worktree: &Worktree, repo: &Repo) -> Value {
    let is_exact = text::is_exact(worktree.path.as_str(), PATH_LIMIT)
        && worktree.head.branch.as_ref().is_none_or(|branch| branch.require_exact().is_ok());
    json!({
        "path": worktree.path,
        "head": worktree.head.commit,
        "branch": worktree.head.branch,
        "detached": worktree.is_detached(),
        "bare": worktree.is_bare,
        "locked": worktree.lock.is_some(),
        "lockReason": worktree.lock.as_ref().filter(|reason| !reason.is_empty()),
        "prunable": worktree.prune_reason().is_some(),
        "pruneReason": worktree.prune_reason(),
        "main": worktree.is_main,
        "current": worktree.git_dir == repo.git_dir(),
    })
    .merge(altered(is_exact))
}

/// Marks a listed thing whose name is not shown as it is, and so can't be passed back.
pub(super) fn altered(is_exact: bool) -> Option<Value> {
    (!is_exact).then(|| json!({ "altered": true }))
}

pub(super) fn working_tree(counts: Counts) -> Value {
    json!({ "state": if counts.is_clean() { "clean" } else { "dirty" } }).merge([json!(counts)])
}

/// `[{path}]`, for the first [`LISTED_PATHS`].
pub(super) fn path_objects(paths: &[RepoPath]) -> Value {
    paths.iter().take(LISTED_PATHS).map(|path| json!({ "path": path })).collect()
}

/// A few quoted paths and the count of the rest, for `text`.
pub(super) fn quoted_paths(paths: &[RepoPath]) -> String {
    text::enumerate(paths.iter().take(20).map(|path| text::quoted_within(path, 200)), paths.len())
}

/// A path that the model may need to pass back, in full.
pub(super) fn quoted_path(path: impl std::fmt::Display) -> String {
    text::quoted_within(path, PATH_LIMIT)
}

/// A list under its heading, and how to get the page after it.
pub(super) fn page(
    heading: String,
    lines: impl IntoIterator<Item = String>,
    next: Option<&str>,
) -> String {
    let more =
        next.map(|next| format!("More follow: call again with after {}.", quoted_path(next)));
    [heading]
        .into_iter()
        .chain(lines.into_iter().map(|line| format!("- {line}")))
        .chain(more)
        .collect::<Vec<_>>()
        .join("\n")
}

/// What Git said, for `details.output`.
pub(super) fn output(said: &str) -> String {
    text::block(said, text::SUMMARY_LIMIT)
}

/// The page of `all` that follows the item whose key is `after`, and the cursor of the next.
pub(super) fn page_after<'a, T>(
    all: &'a [T],
    after: Option<&str>,
    size: usize,
    key: impl Fn(&T) -> &str,
) -> Result<(&'a [T], Option<&'a str>)> {
    let start = match after {
        None => 0,
        Some(after) => {
            1 + all.iter().position(|item| key(item) == after).ok_or_else(|| {
                Error::new(
                    Code::StaleExpectation,
                    format_args!("{} is no longer listed", quoted_path(after)),
                )
                .with_hint("Call again without after.")
            })?
        }
    };
    let page = &all[start..all.len().min(start + size)];
    Ok((page, page.last().filter(|_| start + size < all.len()).map(key)))
}

/// That a worktree is gone, and what went with it.
pub(super) fn removal(removed: &Removed) -> String {
    format!("Removed worktree {}.{}", quoted_path(&removed.worktree.path), losses(removed))
}

pub(super) fn losses(removed: &Removed) -> String {
    let disposable = removed.unsaved.iter().take(10).map(|path| text::quoted_within(path, 200));
    let deleted = (!removed.unsaved.is_empty()).then(|| {
        let paths = text::enumerate(disposable, removed.unsaved.len());
        format!("\nDeleted for good, since a build or an install makes them again: {paths}")
    });
    kept(&removed.kept) + &deleted.unwrap_or_default()
}

/// The line that says what a removal has kept, and until when.
fn kept(kept: &Option<Kept>) -> String {
    kept.iter().map(|kept| format!("\n{kept}")).collect()
}

/// The same for `details.kept`.
pub(super) fn kept_object(kept: &Option<Kept>) -> Value {
    json!(kept).merge(kept.iter().map(|kept| json!({ "summary": kept.to_string() })))
}
