//! Pieces that several tools' replies share.

use schemars::JsonSchema;
use serde::Serialize;

use crate::ops::{self, Removed};
use crate::repo::{self, Counts};
use crate::text::{self, PATH_LIMIT};
use crate::{BranchName, Code, Error, ObjectId, Repo, RepoPath, Result};

/// Most paths that a reply lists.
pub(super) const LISTED_PATHS: usize = 100;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Worktree {
    path: String,
    head: Option<ObjectId>,
    branch: Option<BranchName>,
    detached: bool,
    bare: bool,
    locked: bool,
    lock_reason: Option<String>,
    prunable: bool,
    prune_reason: Option<&'static str>,
    main: bool,
    current: bool,
    /// A name was escaped or redacted for display, so it can't be passed back.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    altered: bool,
}

pub(super) fn worktree(worktree: &repo::Worktree, repo: &Repo) -> Worktree {
    let is_exact = text::is_exact(worktree.path.as_str(), PATH_LIMIT)
        && worktree.head.branch.as_ref().is_none_or(|branch| branch.require_exact().is_ok());
    Worktree {
        path: worktree.path.to_string(),
        head: worktree.head.commit,
        branch: worktree.head.branch.clone(),
        detached: worktree.is_detached(),
        bare: worktree.is_bare,
        locked: worktree.lock.is_some(),
        lock_reason: worktree.lock.clone().filter(|reason| !reason.is_empty()),
        prunable: worktree.prune_reason().is_some(),
        prune_reason: worktree.prune_reason(),
        main: worktree.is_main,
        current: worktree.git_dir == repo.git_dir(),
        altered: !is_exact,
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct WorkingTree {
    state: Cleanliness,
    staged: usize,
    unstaged: usize,
    untracked: usize,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Cleanliness {
    Clean,
    Dirty,
}

pub(super) fn working_tree(counts: Counts) -> WorkingTree {
    let state = if counts.is_clean() { Cleanliness::Clean } else { Cleanliness::Dirty };
    WorkingTree {
        state,
        staged: counts.staged,
        unstaged: counts.unstaged,
        untracked: counts.untracked,
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Repository {
    worktree_root: String,
    canonical_common_git_directory: String,
}

pub(super) fn repository(repo: &Repo) -> Repository {
    Repository {
        worktree_root: repo.location().to_string(),
        canonical_common_git_directory: repo.common_dir().to_string(),
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct GithubRepository {
    pub owner: String,
    pub repo: String,
}

/// The first [`LISTED_PATHS`] of `all`.
pub(super) fn listed<'a, T: Clone + 'a>(all: impl IntoIterator<Item = &'a T>) -> Vec<T> {
    all.into_iter().take(LISTED_PATHS).cloned().collect()
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct PathObject {
    path: RepoPath,
}

/// `[{path}]`, for the first [`LISTED_PATHS`].
pub(super) fn path_objects(paths: &[RepoPath]) -> Vec<PathObject> {
    listed(paths).into_iter().map(|path| PathObject { path }).collect()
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

/// Git's own output, bounded for `details.output`.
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

/// Says that a worktree is gone, and which files went with it.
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
fn kept(kept: &Option<ops::Kept>) -> String {
    kept.iter().map(|kept| format!("\n{kept}")).collect()
}

/// The files that a removal has saved for an undo.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Kept {
    paths: Vec<RepoPath>,
    count: usize,
    bytes: u64,
    until: String,
    summary: String,
}

pub(super) fn kept_object(kept: &Option<ops::Kept>) -> Option<Kept> {
    kept.as_ref().map(|kept| Kept {
        paths: kept.paths.clone(),
        count: kept.count,
        bytes: kept.bytes,
        until: kept.until.to_string(),
        summary: kept.to_string(),
    })
}

/// The line that names the branches which were stacked on a deleted one, if there are any.
pub(super) fn handover<'a>(children: impl IntoIterator<Item = &'a BranchName>) -> String {
    let names = Vec::from_iter(children.into_iter().map(text::quoted));
    if names.is_empty() {
        return String::new();
    }
    let names = text::enumerate(names.iter().take(10), names.len());
    format!("\nStacked on it, and now on its base: {names}. sync_branches moves them on.")
}

/// Says that an operation of this `kind` waits at `conflicts`, and how to go on.
pub(super) fn kept_conflicts(kind: repo::Paused, conflicts: &[RepoPath]) -> String {
    format!(
        r#"The {kind} is paused on conflicts in {}. Edit those files, then call conclude_merge {{"action": "conclude"}}."#,
        quoted_paths(conflicts)
    )
}
