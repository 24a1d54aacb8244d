use std::{fs, thread};

use branchme_tests::json;

use super::{on_topic, upstream, with_origin};

#[test]
fn a_fetch_brings_one_branch_whatever_the_configuration_asks() {
    let (repo, origin) = with_origin();
    let (head, main) = (origin.advance("feature", "f", "1"), repo.rev("main"));
    origin.advance("main", "m", "1");
    origin.bare.git(&["tag", "feature", "main"]);
    origin.bare.git(&["tag", "v1", &head]);
    repo.git(&["config", "--add", "remote.origin.fetch", "+refs/heads/feature:refs/heads/stolen"]);
    repo.git(&["config", "remote.origin.tagOpt", "--tags"]);
    repo.git(&["update-ref", "--no-deref", "-d", "refs/remotes/origin/HEAD"]);
    assert_eq!(
        repo.ok("fetch_branch", json!({ "branch": "feature" }))["remoteTrackingRef"],
        "refs/remotes/origin/feature"
    );
    assert_eq!(
        repo.git(&["for-each-ref", "--format=%(refname) %(objectname)"]),
        format!(
            "refs/heads/main {main}\nrefs/remotes/origin/feature {head}\nrefs/remotes/origin/main {main}"
        )
    );
}

#[test]
fn a_force_push_is_followed_reported_and_undoable() {
    let (repo, origin) = with_origin();
    let old = origin.advance("main", "a", "1");
    repo.ok("fetch_branch", json!({}));
    origin.bare.git(&["update-ref", "refs/heads/main", "main~1"]);
    let new = origin.advance("main", "b", "2");
    let fetched = repo.call("fetch_branch", json!({}));
    assert_eq!(
        (repo.rev("origin/main"), &fetched.ok()["details"]["rewritten"]),
        (new, &json!(true))
    );
    assert!(fetched.ok()["warnings"][0].as_str().unwrap().contains(&old));
    repo.undo(&fetched);
    assert_eq!(repo.rev("origin/main"), old);
}

#[test]
fn the_only_remote_is_used_whatever_its_name() {
    let (repo, origin) = on_topic();
    repo.git(&["remote", "rename", "origin", "company"]);
    origin.advance("main", "m", "1");
    assert_eq!(repo.ok("fetch_remote", json!({}))["remote"], "company");
    assert_eq!(
        repo.ok("update_from_base", json!({ "baseBranch": "main" }))["status"],
        "merge_commit"
    );
    repo.ok("push_branch", json!({}));
    assert_eq!(upstream(&repo).unwrap(), "company/topic");
}

#[test]
fn each_failure_of_a_fetch_names_its_cause() {
    let (repo, origin) = on_topic();
    repo.refuses("no_upstream", "fetch_branch", json!({}));
    repo.refuses("invalid_arguments", "fetch_branch", json!({ "remote": "origin" }));
    for remote in [".", "--upload-pack=id", "https://host/r", "../origin.git"] {
        repo.refuses("invalid_arguments", "fetch_remote", json!({ "remote": remote }));
    }
    repo.refuses("remote_not_found", "fetch_remote", json!({ "remote": "fork" }));
    repo.refuses("remote_branch_not_found", "fetch_branch", json!({ "branch": "origin/main" }));
    fs::remove_dir_all(&origin.bare.path).unwrap();
    repo.refuses("remote_unreachable", "fetch_remote", json!({}));
    repo.git(&["switch", "--quiet", "--detach"]);
    repo.refuses("detached_head", "fetch_branch", json!({}));
}

#[test]
fn a_fetch_never_writes_through_an_alias() {
    for target in ["refs/heads/topic", "refs/heads/absent"] {
        let (repo, origin) = on_topic();
        origin.advance("feature", "f", "1");
        repo.git(&["symbolic-ref", "refs/remotes/origin/feature", target]);
        repo.refuses("symbolic_ref", "fetch_remote", json!({}));
        repo.refuses("symbolic_ref", "fetch_branch", json!({ "branch": "feature" }));
        repo.refuses("symbolic_ref", "track_branch", json!({ "branchName": "feature" }));
    }
}

#[test]
fn tracking_refs_are_pruned_only_when_asked_and_tags_never() {
    let (repo, origin) = with_origin();
    origin.advance("feature", "f", "1");
    repo.git(&["remote", "set-head", "origin", "main"]);
    repo.ok("fetch_remote", json!({}));
    origin.bare.git(&["branch", "--delete", "--force", "feature"]);
    repo.git(&["tag", "mine"]);
    repo.git(&["config", "fetch.prune", "true"]);
    repo.git(&["config", "fetch.pruneTags", "true"]);
    let before = repo.state();
    assert_eq!(repo.ok("fetch_remote", json!({}))["updateCount"], 0);

    let pruned = repo.call("fetch_remote", json!({ "prune": true }));
    assert_eq!(
        repo.git(&["for-each-ref", "--format=%(refname)", "refs/remotes", "refs/tags"]),
        "refs/remotes/origin/HEAD\nrefs/remotes/origin/main\nrefs/tags/mine"
    );
    repo.git(&["gc", "--quiet", "--prune=now"]);
    repo.undo(&pruned);
    before.assert_same(&repo.state());
}

#[test]
fn a_remote_branch_is_tracked_under_any_name() {
    let (repo, origin) = with_origin();
    let head = origin.advance("feature", "f", "1");
    repo.git(&["switch", "--quiet", "--detach"]);
    let tracked =
        repo.ok("track_branch", json!({ "branchName": "mine", "remoteBranch": "feature" }));
    assert_eq!(
        (&tracked["upstream"], repo.rev("HEAD"), upstream(&repo).unwrap()),
        (&json!("origin/feature"), head, "origin/feature".into())
    );
    repo.refuses("branch_exists", "track_branch", json!({ "branchName": "mine" }));
    repo.refuses("remote_branch_not_found", "track_branch", json!({ "branchName": "absent" }));
}

#[test]
fn tracking_and_a_first_push_wait_for_the_configuration() {
    for (tool, arguments) in
        [("track_branch", json!({ "branchName": "feature" })), ("push_branch", json!({}))]
    {
        let (repo, origin) = on_topic();
        origin.advance("feature", "f", "1");
        repo.write(".git/config.lock", "");
        let published = if tool == "push_branch" { "origin/topic" } else { "origin/feature" };
        thread::scope(|scope| {
            let call = scope.spawn(|| repo.ok(tool, arguments));
            branchme_tests::wait_until("the network part is over", || {
                repo.try_git(&["rev-parse", published]).is_ok()
            });
            thread::sleep(std::time::Duration::from_millis(200));
            fs::remove_file(repo.path.join(".git/config.lock")).unwrap();
            call.join().unwrap();
        });
        assert_eq!(upstream(&repo).unwrap(), published);
    }
}

#[test]
fn a_branch_that_became_a_folder_or_the_reverse_needs_pruning() {
    for (old, new) in [("x", "x/y"), ("x/y", "x")] {
        let (repo, origin) = with_origin();
        origin.bare.git(&["branch", old, "main"]);
        repo.git(&["fetch", "--quiet"]);
        origin.bare.git(&["branch", "--move", old, new]);
        let before = repo.state();
        for (tool, arguments) in
            [("fetch_remote", json!({})), ("fetch_branch", json!({ "branch": new }))]
        {
            let refusal = repo.refuses("branch_name_clash", tool, arguments);
            assert_eq!(refusal["facts"]["staleRef"], format!("refs/remotes/origin/{old}"));
        }
        let pruned = repo.call("fetch_remote", json!({ "prune": true }));
        assert_eq!(repo.rev(&format!("origin/{new}")), repo.rev("main"), "{pruned:?}");
        repo.undo(&pruned);
        before.assert_same(&repo.state());
    }
}

#[test]
fn an_unborn_branch_can_track_its_namesake() {
    let (repo, origin) = with_origin();
    let head = origin.advance("fresh", "f", "1");
    repo.git(&["switch", "--quiet", "--orphan", "fresh"]);
    let before = repo.state();
    let tracked = repo.call("track_branch", json!({ "branchName": "fresh" }));
    assert!(tracked.is_ok(), "{tracked:?}");
    assert_eq!((repo.rev("HEAD"), upstream(&repo).unwrap()), (head, "origin/fresh".into()));
    repo.undo(&tracked);
    before.assert_same(&repo.state());
}
