//! Graphite's commits go through the check for secrets.

use branchme_tests::secrets::token;

use super::*;

#[test]
#[cfg_attr(not(has_npm_packages), ignore = "needs gt: run scripts/test")]
fn no_command_commits_a_staged_secret_or_one_in_its_message() {
    let repo = stack();
    let creating = |body: &str| op("create", json!({ "name": "c", "subject": "c", "body": body }));
    let committing = op("modify_commit", json!({ "subject": "c", "body": "why" }));
    stage(&repo, "c", &token(1));
    repo.write("c", "only the staged version counts\n");
    for request in [creating("why"), committing, bare("modify_amend")] {
        assert_eq!(repo.refuses("unsafe_files", GRAPHITE, request)["facts"]["paths"], json!(["c"]));
    }
    says(&declined(&repo, GRAPHITE, creating("why")), "c (an npm token on line 1)");
    repo.git(&["config", "branchme.allowSecret", "c"]);
    repo.refuses("invalid_message", GRAPHITE, creating(&token(2)));
    repo.ok(GRAPHITE, creating("why"));
    assert_eq!(repo.git(&["show", "c:c"]), token(1));
}

#[test]
#[cfg_attr(not(has_npm_packages), ignore = "needs gt: run scripts/test")]
fn a_resolution_may_keep_a_secret_but_not_add_one() {
    let repo = stack();
    stage(&repo, "b", &token(1));
    gt(&repo, &["modify"]);
    commit_on(&repo, "main", "b");
    assert_eq!(repo.ok(GRAPHITE, on("restack", "b"))["conflicts"], json!(["b"]));
    stage(&repo, "b", &token(2));
    repo.refuses("unsafe_files", GRAPHITE, bare("continue"));
    stage(&repo, "b", &format!("resolved\n{}", token(1)));
    assert_eq!(repo.ok(GRAPHITE, bare("continue"))["branch"], "b");
}
