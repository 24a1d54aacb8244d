//! Merging a pull request.

use serde_json::{Value, json};

use super::{Reply, error, ok};
use crate::github::{Hub, Merged, bare};

pub(super) fn merge(hub: &mut Hub, number: u64, input: &Value) -> Reply {
    let pull = hub.pull(number).clone();
    let method = input["merge_method"].as_str().unwrap_or("merge");
    let refuse = |message: &str| Err(error(405, message));
    if pull.closed || pull.test_merge.is_none() {
        return refuse("Pull Request is not mergeable");
    }
    if input["sha"].as_str().is_some_and(|sha| sha != pull.head_sha) {
        return Err(error(409, "Head branch was modified. Review and try the merge again."));
    }
    if pull.draft {
        return refuse("Pull Request is still a draft");
    }
    if hub.has_merge_queue {
        return refuse("Changes must be made through the merge queue");
    }
    if matches!(hub.merge_state(&pull), "blocked" | "behind") {
        return refuse("Repository rule violations found");
    }
    if !hub.merge_methods.contains(&method) {
        let what = match method {
            "merge" => "Merge commits",
            "squash" => "Squash merges",
            "rebase" => "Rebase merges",
            _ => return Err(error(422, "Invalid request.\n\nUnknown merge_method.")),
        };
        return refuse(&format!("{what} are not allowed on this repository."));
    }
    let Some(commit) = merge_now(hub, number, method) else {
        return refuse("This branch can't be rebased");
    };
    ok(json!({ "sha": commit, "merged": true, "message": "Pull Request successfully merged" }))
}

/// Moves the base, whatever the rules say, and returns its new tip; `None` for a conflict.
pub(in crate::github) fn merge_now(hub: &mut Hub, number: u64, method: &str) -> Option<String> {
    let (upstream, at) = (hub.upstream().bare.clone(), hub.next_id());
    let pull = hub.pull(number);
    let (base, head) = (&pull.base_sha, &pull.head_sha);
    let commit = match method {
        "merge" => bare::merge(&upstream, base, head, &format!("Merge pull request #{number}")),
        "squash" => bare::squash(&upstream, base, head, &format!("{} (#{number})", pull.title)),
        "rebase" => bare::rebase(&upstream, base, head),
        _ => panic!("{method} is no merge method"),
    }?;
    upstream.git(&["update-ref", &format!("refs/heads/{}", pull.base), &commit, base]);
    (pull.closed, pull.queued, pull.updated) = (true, false, at);
    pull.merged = Some(Merged { commit: commit.clone(), at });
    Some(commit)
}
