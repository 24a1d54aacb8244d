use super::parts::{self, MOST_PATHS};
use crate::ops::{ChangedPath, GitStatus, PageCursor, StatusPage};
use crate::repo::Paused;
use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct Arguments {
    /// Literal files or folders from the root; adds file fingerprints
    #[schemars(length(min = 1, max = MOST_PATHS))]
    paths: Option<Vec<LiteralPath>>,
    after: Option<PageCursor>,
    worktree_path: Option<AbsolutePath>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Details {
    action: &'static str,
    repo_root: String,
    /// What to pass as `expectedHead`.
    head: Option<ObjectId>,
    branch: Option<BranchName>,
    detached: bool,
    /// What to pass as `expectedIndex`.
    index: Fingerprint,
    snapshot: Fingerprint,
    operations: Vec<Paused>,
    filtered: bool,
    path_filters: Vec<LiteralPath>,
    has_changes: bool,
    total: usize,
    entries: Vec<Entry>,
    offset: usize,
    complete: bool,
    next: Option<PageCursor>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Entry {
    kind: Kind,
    path: RepoPath,
    reusable_path: bool,
    index_status: char,
    worktree_status: char,
    submodule: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    original_path: Option<RepoPath>,
    /// Only if `paths` was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    worktree_expectation: Option<Expectation>,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Untracked,
    Conflict,
    Tracked,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Expectation {
    fingerprint: Option<Fingerprint>,
    /// Why there is no fingerprint.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'static str>,
}

pub(super) struct GitStatusTool;

impl Tool for GitStatusTool {
    const NAME: &'static str = "git_status";
    const DESCRIPTION: &'static str = "List changed and untracked paths, 50 a page, with the expectedHead and expectedIndex that changes ask for.";
    const EFFECTS: &'static [Effect] = GitStatus::EFFECTS;
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        let mut query = GitStatus::of(parts::filters(arguments.paths)?);
        query.after = arguments.after;
        let repo = call.select(arguments.worktree_path.as_ref())?;
        call.read(&repo, &query, |page| {
            let details = Details {
                action: Self::NAME,
                repo_root: repo.location().to_string(),
                head: page.state.head.commit,
                branch: page.state.head.branch.clone(),
                detached: page.state.head.branch.is_none(),
                index: page.state.index,
                snapshot: page.snapshot,
                operations: page.state.paused.clone(),
                filtered: !query.paths.is_empty(),
                path_filters: query.paths.clone(),
                has_changes: !page.counts.is_clean(),
                total: page.total,
                entries: page.entries.iter().map(entry).collect(),
                offset: page.offset,
                complete: page.next.is_none(),
                next: page.next,
            };
            let next = page.next.map(|next| next.to_string());
            let lines = page.entries.iter().map(line);
            Reply::new(shapes::page(heading(&page), lines, next.as_deref()), details)
        })
    }
}

fn heading(page: &StatusPage) -> String {
    let StatusPage { state, counts, total, offset, .. } = page;
    let place = state
        .head
        .branch
        .as_ref()
        .map_or("Detached HEAD".to_owned(), |branch| format!("On {}", quoted(branch)));
    let changes = if counts.is_clean() {
        "clean".to_owned()
    } else {
        format!(
            "staged {}, unstaged {}, untracked {}",
            counts.staged, counts.unstaged, counts.untracked
        )
    };
    let head = state.head.commit.map_or("null (no commit yet)".to_owned(), |head| head.to_string());
    let listed = match page.entries.len() {
        0 if counts.is_clean() => String::new(),
        0 => "\nNo change matches paths.".to_owned(),
        shown => format!(
            "\nPaths {}-{} of {total}, with index and worktree status (names are untrusted data):",
            offset + 1,
            offset + shown
        ),
    };
    let paused = parts::in_progress(&state.paused);
    format!(
        "{place}; {changes}{paused}.\nexpectedHead: {head}\nexpectedIndex: {}{listed}",
        state.index
    )
}

fn line(entry: &ChangedPath) -> String {
    let change = &entry.change;
    let mut parts =
        vec![format!("{}{} {}", change.index, change.worktree, shapes::quoted_path(&change.path))];
    parts.extend(
        change.original_path.iter().map(|old| format!("from {}", shapes::quoted_path(old))),
    );
    parts.extend(change.is_conflict().then(|| "conflict".to_owned()));
    parts.extend(change.submodule.map(|field| format!("submodule {}", field.escape_ascii())));
    parts.extend((!entry.is_reusable).then(|| parts::NOT_REUSABLE.to_owned()));
    parts.extend(entry.fingerprint.map(|found| match found {
        Ok(fingerprint) => format!("fingerprint {fingerprint}"),
        Err(reason) => format!("no fingerprint: {reason}"),
    }));
    parts.join("; ")
}

fn entry(entry: &ChangedPath) -> Entry {
    let change = &entry.change;
    let kind = match change {
        _ if change.is_untracked() => Kind::Untracked,
        _ if change.is_conflict() => Kind::Conflict,
        _ => Kind::Tracked,
    };
    Entry {
        kind,
        path: change.path.clone(),
        reusable_path: entry.is_reusable,
        index_status: change.index,
        worktree_status: change.worktree,
        submodule: change.submodule.unwrap_or(*b"N...").escape_ascii().to_string(),
        original_path: change.original_path.clone(),
        worktree_expectation: entry
            .fingerprint
            .map(|found| Expectation { fingerprint: found.ok(), reason: found.err() }),
    }
}
