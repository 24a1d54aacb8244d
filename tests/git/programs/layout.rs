//! Herdr and Graphite under the rules of a bare layout.

use branchme_core::ops::bare::CloneLayout;
use branchme_tests::Sandbox;

use super::*;

/// The worktree `main` of a new bare layout.
fn layout() -> Dir {
    let sandbox = Sandbox::new();
    let seed = sandbox.repo("seed", &[]);
    seed.commit("f", "one\n");
    let root = sandbox.path("project").as_str().parse().unwrap();
    seed.session().clone_layout(&CloneLayout::new(seed.path.as_str(), root)).unwrap();
    sandbox.dir("project/main")
}

#[test]
fn herdr_works_in_a_bare_layout_but_leaves_its_main() {
    let main = layout();
    main.enter_herdr(STAND_IN);
    let made = main.ok(HERDR, on("create", "task"));
    let task = main.sandbox.dir(made["path"].as_str().unwrap());
    assert_eq!(task.git(&["branch", "--show-current"]), "task");
    assert_eq!(main.ok(HERDR, on("open", "task"))["workspaceId"], made["workspaceId"]);
    assert_eq!(task.ok(HERDR, on("open", "main"))["workspaceId"], "w1");
    says(&task.ok(HERDR, bare("list")), task.path.as_str());

    task.refuses("protected_branch", HERDR, op("remove", json!({ "workspace": "w1" })));
    main.ok(HERDR, op("remove", json!({ "workspace": made["workspaceId"] })));
    assert!(!task.path.exists() && main.has_branch("task"));
}

#[test]
#[cfg_attr(not(has_npm_packages), ignore = "needs gt: run scripts/test")]
fn graphite_works_in_a_bare_layout_but_switches_no_branch() {
    let main = layout();
    main.init_graphite();
    main.ok("worktree", json!({ "action": "create", "branch": "a" }));
    let a = main.sandbox.dir("project/a");
    gt(&a, &["track", "--parent", "main"]);
    let message = || json!({ "subject": "Add a", "body": "why" });
    for (content, request) in [
        ("1", op("modify_commit", message())),
        ("2", op("modify_commit", message())),
        ("3", bare("modify_amend")),
    ] {
        stage(&a, "a", content);
        a.ok(GRAPHITE, request);
    }
    a.ok(GRAPHITE, op("squash", message()));
    let trunk = main.commit("g", "later\n");
    a.ok(GRAPHITE, on("restack", "a"));
    assert_eq!((a.rev("a~"), a.read("a")), (trunk, "3\n".to_owned()));

    a.git(&["branch", "other"]);
    a.refuses("policy_denied", GRAPHITE, on("checkout", "other"));
    a.refuses("policy_denied", GRAPHITE, op("rename", json!({ "name": "b" })));
    stage(&a, "b", "1");
    let creating = json!({ "name": "b", "subject": "Add b", "body": "why" });
    a.refuses("policy_denied", GRAPHITE, op("create", creating));
}
