use std::fs;

use branchme_core::ops::bare::Probe;
use branchme_core::{Cancel, Effect, Policy};

use super::*;

#[test]
fn a_clone_has_one_local_branch_that_follows_its_remote() {
    let main = layout();
    assert_eq!(
        main.git(&["branch", "--all", "--format=%(refname:short) %(upstream:short)"])
            .lines()
            .count(),
        4
    );
    assert_eq!(
        main.git(&["branch", "--format=%(refname:short) %(upstream:short)"]),
        "main origin/main"
    );
    let failing = CloneLayout::new("/nowhere", main.sandbox.path("new").as_str().parse().unwrap());
    assert!(main.session().clone_layout(&failing).is_err() && !main.has("../../new"));
}

#[test]
fn the_tool_applies_throughout_the_layout_and_nowhere_else() {
    let main = layout();
    let offers = |dir: &Dir| dir.session().tools().iter().any(|tool| tool.name == "worktree");
    let (root, seed) = (main.sandbox.dir("project"), main.sandbox.dir("seed"));
    fs::remove_file(root.path.join(".git")).unwrap();
    assert_eq!([&main, &root, &seed].map(offers), [true, true, false]);
    create(&root, "task");
    seed.refuses("not_bare_layout", "worktree", act("create", "task"));
}

#[test]
fn create_takes_the_local_branch_then_the_remotes_then_the_base() {
    let main = layout();
    let base = main.rev("HEAD");
    main.git(&["branch", "local", "HEAD~"]);
    assert_eq!(create(&main, "local").rev("HEAD"), main.rev("HEAD~"));
    undoable(&main, "worktree", act("create", "published"), |_| {
        assert_eq!(main.git(&["rev-parse", "--abbrev-ref", "published@{u}"]), "origin/published");
    });
    let task = create(&main.sandbox.dir("project/local"), "feat/x");
    assert_eq!((task.rev("HEAD"), task.path), (base, main.sandbox.path("project/feat/x")));
    main.ok("worktree", with(act("create", "older"), json!({ "from": "main~1" })));
    assert_eq!(main.rev("older"), main.rev("HEAD~"));

    says(&main.refuses("branch_occupied", "worktree", act("create", "local")), "use");
    main.write("../full/file", "").refuses("destination_exists", "worktree", act("create", "full"));
    fs::create_dir(main.path.join("../empty")).unwrap();
    create(&main, "empty");
    link(&main, "../out", "../home");
    main.refuses("invalid_destination", "worktree", act("create", "out/x"));

    let text = main.call("worktree", json!({ "action": "list" })).ok()["text"].clone();
    says(&text, &format!("main\\t{}\\tactive, protected", main.path));
}

#[test]
fn create_fetches_copies_and_runs_commands() {
    let main = layout();
    let seed = main.sandbox.dir("seed");
    seed.git(&["switch", "--create", "late"]);
    let late = seed.commit("g", "x");
    main.write(".idea/deep/x.xml", "x").write("f", "edited");
    for (key, value) in [
        ("fetchBeforeCreate", "yes"),
        ("copy", "./.idea/"),
        ("copy", "f"),
        ("copy", "absent"),
        ("postCreate", "echo \"no luck\" >&2; exit 7"),
        ("postCreate", "cat .env > \"two words.log\""),
    ] {
        main.git(&["config", "--add", &format!("bare-worktrees.{key}"), value]);
    }
    let done = main.call("worktree", act("create", "late"));
    says(&done.ok()["warnings"], "exited with 7\\nno luck");
    let tree = main.sandbox.dir("project/late");
    assert_eq!(
        [tree.rev("HEAD"), tree.read("two words.log"), status(&tree)],
        [&late, "shared\n", ""]
    );
    assert!(tree.has(".idea/deep/x.xml"));

    fs::remove_dir_all(&seed.path).unwrap();
    says(&main.call("worktree", act("create", "offline")).ok()["warnings"], "not fetched");
}

#[test]
fn links_replace_only_stray_links() {
    let main = layout();
    let task = create(&main, "task");
    assert_eq!(
        fs::read_link(task.path.join(".env")).unwrap(),
        main.sandbox.path("project/.shared-env/.env")
    );
    main.write(".env", "mine\n");
    link(&main, "api", "../../home");
    let links = &main.ok("worktree", json!({ "action": "link" }))["links"];
    assert_eq!(links["conflicts"], json!([".env", "api/keys"]));
    assert!(main.read(".env") == "mine\n" && !main.has("../../home/keys"));

    fs::remove_file(task.path.join(".env")).unwrap();
    link(&task, ".env", "elsewhere");
    undoable(&main, "worktree", act("use", "task"), |_| assert_eq!(task.read(".env"), "shared\n"));
}

#[test]
fn remove_spares_what_is_protected_or_unsaved() {
    let main = layout();
    let task = create(&main, "task");
    create(&main, "release/1/x");
    for name in ["main", "release/1/x"] {
        task.refuses(
            "protected_branch",
            "worktree",
            with(act("remove", name), json!({ "force": true })),
        );
    }
    task.commit("work", "x");
    main.refuses(
        "not_merged",
        "worktree",
        with(act("remove", "task"), json!({ "deleteBranch": true })),
    );
    task.write("new", "x");
    main.refuses("dirty_worktree", "worktree", act("remove", "task"));
    undoable(&main, "worktree", with(act("remove", "task"), json!({ "force": true })), |_| {
        assert!(!task.path.exists() && !main.has_branch("task"));
    });

    let clean = create(&main, "clean");
    main.ok("worktree", act("remove", clean.path.as_str()));
    assert!(main.has_branch("clean") && main.read("../.shared-env/.env") == "shared\n");
}

#[test]
fn doctor_finds_all_and_mends_what_loses_nothing() {
    let main = layout();
    let [gone, loose, staged] = ["gone", "loose", "staged"].map(|name| create(&main, name));
    loose.git(&["switch", "--detach"]);
    fs::remove_file(loose.path.join(".env")).unwrap();
    loose.commit(".env", "real\n");
    staged.write("new", "x").git(&["add", "new"]);
    [&gone, &staged].iter().for_each(|tree| fs::remove_dir_all(&tree.path).unwrap());

    let mut findings = json!({
        "missingLinks": [{ "worktree": "main", "files": [".env", "api/keys"] }],
        "conflicts": [{ "worktree": "loose", "files": [".env"] }],
        "detached": [{ "worktree": "loose", "unpushed": 1 }],
        "prunable": ["gone", "staged"],
        "fixed": null,
        "action": "doctor",
    });
    assert_eq!(main.ok("worktree", json!({ "action": "doctor", "fix": false })), findings);
    findings["fixed"] = json!({ "linked": 2, "pruned": 1 });
    assert_eq!(main.ok("worktree", json!({ "action": "doctor" })), findings);
    assert_eq!(main.ok("worktree", json!({ "action": "doctor" }))["prunable"], json!(["staged"]));
}

#[test]
fn doctor_asks_before_it_prunes_if_the_policy_says_so_and_links_if_it_may_not() {
    let main = layout();
    fs::remove_dir_all(create(&main, "gone").path).unwrap();
    let doctor = |policy| {
        let session = main.toolbox().with_policy(policy).blocking(&Cancel::default());
        branchme_tests::Outcome(json!(session.call("worktree", json!({ "action": "doctor" }))))
    };
    doctor(Policy::default().confirm(Effect::Destroy)).error("not_confirmed");
    let denied = doctor(Policy::default().deny(Effect::Destroy));
    assert_eq!(denied.ok()["details"]["fixed"], json!({ "linked": 2, "pruned": 0 }));
}

#[test]
fn start_up_needs_no_program() {
    let main = layout();
    create(&main, "task");
    main.sandbox.set_env("PATH", "");
    let state = main.session().layout(Default::default()).unwrap().unwrap();
    assert_eq!((state.worktrees.len(), state.missing_links), (2, 2));
    main.ok("worktree", json!({ "action": "link" }));
}

#[test]
fn doctor_never_prunes_a_worktree_that_was_only_renamed() {
    let main = layout();
    let task = create(&main, "feat/task");
    fs::rename(&task.path, task.path.with_file_name("renamed")).unwrap();
    fs::rename(main.sandbox.path("project"), main.sandbox.path("moved")).unwrap();
    let root = main.sandbox.dir("moved");
    let found = root.ok("worktree", json!({ "action": "doctor" }));
    assert_eq!(found["unlinked"], json!([root.path.join("feat/renamed"), root.path.join("main")]));
    root.git(&["worktree", "repair", "feat/renamed", "main"]);
    assert_eq!(root.git(&["-C", "feat/renamed", "branch", "--show-current"]), "feat/task");
}

#[test]
fn the_plain_tools_respect_the_layout() {
    let main = layout();
    says(
        &main.call("worktree", act("create", "other")).ok()["warnings"],
        "out of commits: api/keys",
    );
    create(&main, "task").refuses(
        "protected_branch",
        "remove_worktree",
        json!({ "worktreePath": main.path }),
    );
    let path = main.sandbox.path("project/.shared-env/x");
    let arguments = json!({ "worktreePath": path, "branchName": "x", "branchMode": "new" });
    main.refuses("invalid_destination", "create_worktree", arguments);
}

#[test]
fn protected_worktrees_stay_even_with_the_layouts_rules_off() {
    let main = layout();
    let (task, _) = (create(&main, "task"), create(&main, "kept"));
    let toolbox = task.toolbox().with_layout_rules(false);
    let session =
        toolbox.with_policy(Policy::default().protect("kept")).blocking(&Cancel::default());
    let worktrees = session.layout(Probe::None).unwrap().unwrap().worktrees;
    let protected = Vec::from_iter(worktrees.iter().map(|it| (it.name.as_str(), it.protected)));
    assert_eq!(protected, [("kept", true), ("main", true), ("task", false)]);

    let before = task.state();
    for branch in ["main", "kept"] {
        let removal = with(act("remove", branch), json!({ "force": true }));
        Outcome(json!(session.call("worktree", removal))).error("protected_branch");
    }
    before.assert_same(&task.state());
}
