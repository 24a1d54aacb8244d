use super::*;

const SCRIPT: &str = ".pi/worktree/setup.sh";

fn approving(repo: &Dir, body: &str) -> Value {
    let id = repo.write(SCRIPT, body).git(&["hash-object", SCRIPT]);
    with(on_new_branch("task"), json!({ "setupHookApproved": true, "setupHookId": id }))
}

#[test]
fn both_stages_run_with_their_variables_and_no_lock() {
    let repo = Dir::repo();
    let body = r#"echo "$1 $PI_WORKTREE_PHASE $PWD $PI_WORKTREE_SOURCE_ROOT $PI_WORKTREE_TARGET" \
        "$PI_WORKTREE_BASE $PI_WORKTREE_BRANCH $PI_WORKTREE_NAME $PI_WORKTREE_MODE $PI_CODING_AGENT_DIR" >> ~/log
        for lock in $(find "$PI_WORKTREE_SOURCE_ROOT/.git/branchme/locks" -type f); do flock -w 30 "$lock" true || exit 1; done"#;
    let arguments = approving(&repo, body);
    let hook = repo.ok("worktree_create", arguments.clone())["setupHook"].clone();
    assert_eq!(
        [&hook["status"], &hook["blobId"]],
        [&json!("completed"), &arguments["setupHookId"]]
    );
    insta::assert_snapshot!(repo.sandbox.scrub(&repo.read("../home/log")), @r"
    before-create before-create /sandbox/repo /sandbox/repo /sandbox/home/.pi/worktrees/task HEAD task task new-branch /sandbox/home/.pi/agent
    after-create after-create /sandbox/home/.pi/worktrees/task /sandbox/repo /sandbox/home/.pi/worktrees/task HEAD task task new-branch /sandbox/home/.pi/agent
    ");
}

#[test]
fn approval_is_bound_to_the_content() {
    let repo = Dir::repo();
    let reviewed = approving(&repo, "touch ~/ran\n");
    for unapproved in [json!({ "setupHookId": "" }), json!({ "setupHookApproved": false })] {
        let error = repo.refuses(
            "setup_not_approved",
            "worktree_create",
            with(reviewed.clone(), unapproved),
        );
        assert_eq!(error["facts"]["setupHookId"], reviewed["setupHookId"]);
    }
    assert!(repo.session().dry_run("worktree_create", reviewed.clone()).as_result().is_ok());
    repo.write(SCRIPT, "touch ~/ran; echo more\n");
    says(&repo.refuses("setup_not_approved", "worktree_create", reviewed), "has changed");
    assert!(!repo.has("../home/ran"));

    let rewriting = approving(&repo, "echo 'touch ~/ran' > \"$0\"; exit\n");
    repo.call("worktree_create", rewriting).error("setup_not_approved");
    assert!(!repo.has("../home/ran") && !repo.has_branch("task"));
}

#[test]
fn a_failure_shows_the_redacted_end_of_the_output() {
    let repo = Dir::repo();
    let token = format!("ghp_{}", "a".repeat(36));
    let failing = format!("seq 300000; echo no database {token} >&2; exit 3\n");
    let error = repo.write(SCRIPT, &failing).refuses(
        "setup_failed",
        "worktree_create",
        approving(&repo, &failing),
    );
    says(&error, "300000\\nno database [REDACTED]");
    assert_eq!(error["facts"]["stage"], "before-create");
    says(
        &repo.refuses("setup_failed", "worktree_create", approving(&repo, "true\r\n")),
        "line endings",
    );

    let failed = repo.call("worktree_create", approving(&repo, "test $1 = before-create\n"));
    let error = failed.error("setup_failed");
    assert_eq!([&error["state"], &error["facts"]["stage"]], ["partial", "after-create"]);
    repo.ok(
        "worktree_remove",
        json!({ "worktreePath": error["facts"]["worktreePath"], "confirmed": true }),
    );
}

#[test]
fn a_script_that_hangs_is_stopped() {
    let repo = Dir::repo();
    repo.git(&["config", "branchme.timeoutSeconds", "1"]);
    repo.refuses("timeout", "worktree_create", approving(&repo, "sleep 600\n"));
}

#[test]
fn gits_own_words_reach_the_caller() {
    let repo = Dir::repo();
    repo.commit(".gitattributes", "* filter=broken\n");
    repo.git(&["config", "filter.broken.smudge", "echo out of ink >&2; false"]);
    repo.git(&["config", "filter.broken.required", "true"]);
    says(&repo.refuses("git_failed", "worktree_create", on_new_branch("task")), "out of ink");
}
