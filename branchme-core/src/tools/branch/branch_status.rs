use crate::context::LISTED_CHANGES;
use crate::journal::OperationId;
use crate::ops::{BranchStatus, Context, RelatedPullRequest};
use crate::repo::Paused;
use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    /// Also check whether the target contains the source
    ancestry: Option<Pair>,
    worktree_path: Option<AbsolutePath>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Pair {
    source_branch: BranchName,
    target_branch: BranchName,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Details {
    repo_root: String,
    current_branch: Option<BranchName>,
    head: Option<ObjectId>,
    detached: bool,
    bare: bool,
    /// The worktree's own port; null while it is the only worktree.
    port: Option<u16>,
    upstream: Option<String>,
    has_changes: bool,
    ahead: Option<usize>,
    behind: Option<usize>,
    /// The newer of its base's local and remote-tracking branch.
    base: Option<BranchName>,
    ahead_of_base: Option<usize>,
    behind_base: Option<usize>,
    /// The Git operations that are paused here.
    operations: Vec<Paused>,
    /// The calls that were killed part way.
    interrupted: Vec<Interrupted>,
    /// The other worktrees that have changed the same paths.
    overlaps: Vec<Overlap>,
    pull_request_autofill: Option<bool>,
    working_tree: shapes::WorkingTree,
    unstaged_changes: Changes,
    related_pull_request: Related,
    recent_commits: Vec<Commit>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ancestry: Option<Ancestry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    github_repository: Option<shapes::GithubRepository>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Interrupted {
    operation_id: OperationId,
    tool: String,
    summary: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Overlap {
    branch: String,
    paths: Vec<RepoPath>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Changes {
    entries: Vec<Change>,
    omitted: usize,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Change {
    status: String,
    path: RepoPath,
    #[serde(skip_serializing_if = "Option::is_none")]
    original_path: Option<RepoPath>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    altered: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "status", rename_all = "snake_case", rename_all_fields = "camelCase")]
enum Related {
    Found { pull_request: PullRequest },
    None,
    Unavailable { reason: String },
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct PullRequest {
    repository: Option<shapes::GithubRepository>,
    number: u64,
    url: String,
    title: String,
    state: &'static str,
    draft: bool,
    head: String,
    base: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Commit {
    hash: ObjectId,
    short_hash: String,
    date: String,
    subject: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Ancestry {
    source_branch: BranchName,
    target_branch: BranchName,
    source_head: ObjectId,
    target_head: ObjectId,
    is_ancestor: bool,
}

pub(super) struct BranchStatusTool;

impl Tool for BranchStatusTool {
    const NAME: &'static str = "branch_status";
    const DESCRIPTION: &'static str =
        "Fresh branch, upstream, changes, related PR and recent commits. Never fetches.";
    const EFFECTS: &'static [Effect] = BranchStatus::EFFECTS;
    const REQUIRED_EFFECTS: &'static [Effect] = &[Effect::Read];
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        let repo = call.select(arguments.worktree_path.as_ref())?;
        let ancestry = arguments.ancestry.map(|pair| (pair.source_branch, pair.target_branch));
        let query =
            BranchStatus { ancestry, overlaps: true, ..call.session().fullest_status(&repo) };
        call.read(&repo, &query, |found| Reply::new(found.current_block(), details(&found)))
    }
}

fn repository(full_name: &str) -> Option<shapes::GithubRepository> {
    let (owner, repo) = full_name.split_once('/')?;
    Some(shapes::GithubRepository { owner: owner.to_owned(), repo: repo.to_owned() })
}

fn related(found: &RelatedPullRequest) -> Related {
    match found {
        RelatedPullRequest::Found(pull) => Related::Found {
            pull_request: PullRequest {
                repository: repository(&pull.repository),
                number: pull.number,
                url: pull.url.clone(),
                title: pull.title.clone(),
                state: "open",
                draft: pull.is_draft,
                head: pull.head.clone(),
                base: pull.base.clone(),
            },
        },
        RelatedPullRequest::None => Related::None,
        RelatedPullRequest::Unavailable(reason) => Related::Unavailable { reason: reason.clone() },
    }
}

fn details(found: &Context) -> Details {
    let counts = found.status.as_ref().map(|status| status.counts()).unwrap_or_default();
    let changes = found.unstaged().take(LISTED_CHANGES).map(|entry| Change {
        status: entry.letters(),
        path: entry.path.clone(),
        original_path: entry.original_path.clone(),
        altered: !entry.paths().all(|path| path.is_exact()),
    });
    let commits = found.recent_commits.iter().map(|commit| Commit {
        hash: commit.id,
        short_hash: commit.short_id.clone(),
        date: commit.date.clone(),
        subject: text::line(&commit.subject, text::VALUE_LIMIT),
    });
    let interrupted = found.interrupted.iter().map(|entry| Interrupted {
        operation_id: entry.id.clone(),
        tool: entry.tool.clone(),
        summary: entry.summary.clone(),
    });
    let overlaps = found.overlaps.iter().take(LISTED_CHANGES).map(|overlap| Overlap {
        branch: overlap.with.clone(),
        paths: overlap.paths.iter().take(LISTED_CHANGES).cloned().collect(),
    });
    Details {
        repo_root: found.root.to_string(),
        current_branch: found.head.branch.clone(),
        head: found.head.commit,
        detached: found.head.branch.is_none(),
        bare: found.status.is_none(),
        port: found.port,
        upstream: found.upstream.as_ref().map(|upstream| upstream.short_name().to_owned()),
        has_changes: !counts.is_clean(),
        ahead: found.divergence.map(|by| by.ahead),
        behind: found.divergence.map(|by| by.behind),
        base: found.base.as_ref().map(|(base, _)| base.name.clone()),
        ahead_of_base: found.base.as_ref().map(|(_, by)| by.ahead),
        behind_base: found.base.as_ref().map(|(_, by)| by.behind),
        operations: found.paused.clone(),
        interrupted: interrupted.collect(),
        overlaps: overlaps.collect(),
        pull_request_autofill: found.autofill,
        working_tree: shapes::working_tree(counts),
        unstaged_changes: Changes {
            entries: changes.collect(),
            omitted: found.unstaged().count().saturating_sub(LISTED_CHANGES),
        },
        related_pull_request: related(&found.pull_request),
        recent_commits: commits.collect(),
        ancestry: found.ancestry.as_ref().map(|ancestry| Ancestry {
            source_branch: ancestry.source.0.clone(),
            target_branch: ancestry.target.0.clone(),
            source_head: ancestry.source.1,
            target_head: ancestry.target.1,
            is_ancestor: ancestry.is_ancestor,
        }),
        github_repository: found.github_repository.as_deref().and_then(repository),
    }
}
