use crate::context::LISTED_CHANGES;
use crate::ops::{BranchStatus, Context, RelatedPullRequest};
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

impl Tool for Arguments {
    const NAME: &'static str = "branch_status";
    const DESCRIPTION: &'static str =
        "Fresh branch, upstream, changes, related PR and recent commits. Never fetches.";
    const EFFECTS: &'static [Effect] = &[Effect::Read, Effect::Fetch];

    fn call(self, call: &Call<'_>) -> Result<Reply> {
        let repo = call.select(self.worktree_path.as_ref())?;
        let ancestry = self.ancestry.map(|pair| (pair.source_branch, pair.target_branch));
        let query =
            BranchStatus { ancestry, overlaps: true, ..call.session().fullest_status(&repo) };
        call.read(&repo, &query, |found| Reply::new(found.current_block(), details(&found)))
    }
}

fn repository(full_name: &str) -> Option<Value> {
    full_name.split_once('/').map(|(owner, repo)| json!({ "owner": owner, "repo": repo }))
}

fn details(found: &Context) -> Value {
    let counts = found.status.as_ref().map(|status| status.counts()).unwrap_or_default();
    let changes = found.unstaged().take(LISTED_CHANGES).map(|entry| {
        json!({ "status": entry.letters(), "path": entry.path })
            .merge(entry.original_path.as_ref().map(|path| json!({ "originalPath": path })))
            .merge(shapes::altered(entry.paths().all(|path| path.is_exact())))
    });
    let commits = found.recent_commits.iter().map(|commit| {
        let subject = text::line(&commit.subject, text::VALUE_LIMIT);
        json!({ "hash": commit.id, "shortHash": commit.short_id, "date": commit.date, "subject": subject })
    });
    let interrupted = found.interrupted.iter().map(
        |entry| json!({ "operationId": entry.id, "tool": entry.tool, "summary": entry.summary }),
    );
    let ancestry = found.ancestry.as_ref().map(|ancestry| {
        json!({ "ancestry": {
            "sourceBranch": ancestry.source.0,
            "targetBranch": ancestry.target.0,
            "sourceHead": ancestry.source.1,
            "targetHead": ancestry.target.1,
            "isAncestor": ancestry.is_ancestor,
        }})
    });
    json!({
        "repoRoot": found.root,
        "currentBranch": found.head.branch,
        "head": found.head.commit,
        "detached": found.head.branch.is_none(),
        "bare": found.status.is_none(),
        "upstream": found.upstream.as_ref().map(|upstream| upstream.short_name()),
        "hasChanges": !counts.is_clean(),
        "ahead": found.divergence.map(|by| by.ahead),
        "behind": found.divergence.map(|by| by.behind),
        "operations": found.paused,
        "interrupted": interrupted.collect::<Value>(),
        "overlaps": Value::from_iter(found.overlaps.iter().take(LISTED_CHANGES).map(|overlap| {
            json!({ "branch": overlap.with, "paths": Vec::from_iter(overlap.paths.iter().take(LISTED_CHANGES)) })
        })),
        "pullRequestAutofill": found.autofill,
        "workingTree": shapes::working_tree(counts),
        "unstagedChanges": {
            "entries": changes.collect::<Value>(),
            "omitted": found.unstaged().count().saturating_sub(LISTED_CHANGES),
        },
        "relatedPullRequest": match &found.pull_request {
            RelatedPullRequest::Found(pull) => json!({ "status": "found", "pullRequest": {
                "repository": repository(&pull.repository),
                "number": pull.number,
                "url": pull.url,
                "title": pull.title,
                "state": "open",
                "draft": pull.is_draft,
                "head": pull.head,
                "base": pull.base,
            }}),
            RelatedPullRequest::None => json!({ "status": "none" }),
            RelatedPullRequest::Unavailable(reason) => json!({ "status": "unavailable", "reason": reason }),
        },
        "recentCommits": commits.collect::<Value>(),
    })
    .merge(ancestry)
    .merge(found.github_repository.as_deref().map(|name| json!({ "githubRepository": repository(name) })))
}
