//! What a restore changes, and what it must leave.

use super::*;

#[test]
fn staged_content_comes_back_even_after_git_has_pruned_it() {
    let repo = project();
    repo.sh("git add src; echo later > src/new.rs");
    let (then, id) = (repo.state(), checkpoint(&repo));
    repo.sh("git reset -q --hard; git clean -fdxq; git gc -q --prune=now");
    let wrecked = repo.state();
    let done = restore(&repo, &id);
    then.assert_same(&repo.state());
    assert_eq!(repo.git(&["show", ":src/new.rs"]), "new");
    repo.undo(&done);
    wrecked.assert_same(&repo.state());
}

#[test]
fn after_a_commit_only_the_files_go_back() {
    let repo = project();
    repo.git(&["add", "src/new.rs"]);
    let (then, id) = (files(&repo), checkpoint(&repo));
    repo.write("src/lib.rs", "rewritten\n");
    let head = repo.commit("later", "1");
    let done = restore(&repo, &id);
    assert_eq!((files(&repo), repo.rev("HEAD")), (then, head));
    assert_eq!(repo.git(&["status", "--porcelain"]), " D later\n M src/lib.rs");
    assert!(done.0["warnings"][0].as_str().unwrap().contains("the branch and the index stay"));
}

#[test]
fn only_the_named_paths_are_touched() {
    let repo = project();
    let id = checkpoint(&repo);
    repo.sh("rm -r src .env; echo 1 > src; echo 1 > other");
    let arguments = json!({ "checkpointId": id, "paths": ["src/lib.rs"] });
    let details = repo.ok("restore_checkpoint", arguments);
    assert_eq!(
        (&details["restored"], &details["removed"]),
        (&json!(["src/lib.rs"]), &json!(["src"]))
    );
    assert!(repo.has("other") && !repo.has(".env") && !repo.has("src/new.rs"));

    for (code, paths) in [
        ("checkpoint_not_found", json!(["scr"])),
        ("invalid_arguments", json!(["../outside"])),
        ("invalid_arguments", json!([])),
    ] {
        repo.refuses(code, "restore_checkpoint", json!({ "checkpointId": id, "paths": paths }));
    }
}

#[test]
fn files_made_since_go_unless_they_are_ignored_or_were_left_out() {
    let repo = project();
    repo.git(&["config", "branchme.checkpointFileSize", "1k"]);
    repo.write("large", [b'x'; 2000]).write("node_modules/x/index.js", "1");
    let id = checkpoint(&repo);
    repo.write("large", "small now")
        .write("made", "1")
        .write("made.db", "1")
        .write("huge", [b'x'; 2000]);
    repo.sh("rm .gitignore; git init -q nested; echo 1 > nested/work");
    let done = restore(&repo, &id);
    assert_eq!(done.0["details"]["removed"], json!(["made"]));
    for kept in ["large", "huge", "made.db", "node_modules/x/index.js", "nested/work", ".gitignore"]
    {
        assert!(repo.has(kept), "{kept}");
    }
    insta::assert_snapshot!(done.0["warnings"], @r#"["left out of the checkpoint: large (too large)","left as they are: huge (too large to save)"]"#);
    repo.undo(&done);
    assert_eq!(repo.read("made"), "1");
}

#[test]
fn an_ignored_file_in_the_way_stays_and_the_rest_comes_back() {
    let repo = project();
    repo.write("out", "a file\n");
    let id = checkpoint(&repo);
    repo.sh("rm out .env; mkdir out; echo 1 > out/new.db");
    let done = restore(&repo, &id);
    assert!(repo.has("out/new.db") && repo.has(".env"));
    assert!(done.0["warnings"][0].as_str().unwrap().contains("out (a file that must stay"));
}

#[test]
fn nothing_is_written_through_a_link_or_into_another_worktree() {
    let repo = project();
    repo.write("inner/file", "mine\n");
    let (id, outside) = (checkpoint(&repo), repo.sandbox.dir("outside"));
    outside.write("main.rs", "theirs\n");
    repo.sh("rm -r src inner; ln -s ../outside src; git worktree add -q inner");
    let inner = files(&repo.sandbox.dir("repo/inner"));
    restore(&repo, &id);
    assert_eq!(
        (repo.read("src/main.rs"), outside.read("main.rs")),
        ("edited\n".into(), "theirs\n".into())
    );
    assert_eq!((files(&outside).len(), files(&repo.sandbox.dir("repo/inner"))), (1, inner));
}

#[test]
fn a_checkpoint_of_another_worktree_is_refused_with_the_call_that_works() {
    let repo = project();
    let tree = repo.worktree("task");
    tree.write("work", "unsaved\n").git(&["add", "work"]);
    tree.write("work", "newer\n");
    let (then, id) = (files(&tree), checkpoint(&tree));
    let follow = || {
        let refusal = repo.refuses(
            "checkpoint_not_found",
            "restore_checkpoint",
            json!({ "checkpointId": id }),
        );
        let hint = refusal["hint"].as_str().unwrap();
        let call = &hint[hint.find('{').unwrap()..=hint.rfind('}').unwrap()];
        repo.ok("restore_checkpoint", serde_json::from_str(call).unwrap())
    };
    tree.sh("rm work");
    follow();
    assert_eq!(files(&tree), then);

    repo.git(&["worktree", "remove", "--force", tree.path.as_str()]);
    assert_eq!(repo.ok("list_checkpoints", json!({}))["removedWorktrees"], json!([tree.path]));
    let listed = repo.ok("list_checkpoints", json!({ "worktreePath": tree.path }));
    assert_eq!(listed["checkpoints"][0]["checkpointId"], id);
    let copy = repo.sandbox.dir(follow()["into"].as_str().unwrap());
    assert_eq!(copy.read(".staged/work"), "unsaved\n");
    copy.sh("rm -r .staged");
    assert_eq!(files(&copy), then);
}

#[test]
fn a_new_worktree_is_not_rewound_to_an_earlier_one_of_its_name_unless_asked() {
    let repo = project();
    let tree = repo.worktree("task");
    tree.write("work", "unsaved\n");
    let id = checkpoint(&tree);
    repo.sh("git worktree remove --force ../trees/task; sleep 0.05; git worktree add -q ../trees/task task");
    tree.branchme(&["rewind"]).exits(1);
    tree.branchme(&["rewind", "--at", &id]).exits(0);
    assert_eq!(tree.read("work"), "unsaved\n");
}

#[test]
fn checkpoints_follow_a_repository_and_a_worktree_that_move() {
    let repo = project();
    repo.worktree("task").write("work", "unsaved\n");
    act(&repo, "rm -r src ../trees/task/work");
    repo.sh("git worktree move ../trees/task ../moved-task; cd ..; mv repo moved; git -C moved worktree repair");
    for (folder, file) in [("moved", "src/new.rs"), ("moved-task", "work")] {
        let dir = repo.sandbox.dir(folder);
        dir.branchme(&["rewind"]).exits(0);
        assert!(dir.has(file));
    }
}

#[test]
fn what_is_held_comes_back_when_its_commit_is_gone() {
    let repo = project();
    let id = checkpoint(&repo);
    repo.sh("git reset -q --hard HEAD~; git clean -fdxq; rm .git/ORIG_HEAD; git reflog expire --expire=now --all; git gc -q --prune=now");
    let done = restore(&repo, &id);
    assert!(done.0["warnings"][0].as_str().unwrap().contains("is gone, so only the uncommitted"));
    assert!(repo.read("src/main.rs") == "edited\n" && repo.has("README.md"));
}

#[test]
fn a_damaged_copy_replaces_no_file() {
    let repo = project();
    let id = checkpoint(&repo);
    let copies = below(repo.path.join(".git/branchme/store").as_ref());
    let copy = copies.iter().find(|it| it.metadata().unwrap().len() == 7).unwrap();
    fs::write(copy, [0; 7]).unwrap();
    repo.write("src/main.rs", "good\n");
    let refusal =
        repo.refuses("checkpoint_not_found", "restore_checkpoint", json!({ "checkpointId": id }));
    assert_eq!(refusal["facts"]["paths"], json!(["src/main.rs"]));
    let run = repo.branchme(&["rewind", "--at", &id, "--into", "../out"]);
    assert!(run.stderr.contains("damaged") && !repo.has("../out/src/main.rs"), "{run}");

    // The same content is stored afresh.
    act(&repo, "echo edited > src/main.rs");
    let (id, _) = act(&repo, "rm src/main.rs");
    restore(&repo, &id);
    assert_eq!(repo.read("src/main.rs"), "edited\n");
}

#[test]
fn a_search_of_the_whole_folder_neither_finds_nor_harms_the_copies() {
    let repo = project();
    let then = files(repo.write("data/rows.jsonl", "edited\n"));
    let (id, _) = act(&repo, "grep -rl edited . | xargs sed -i s/edited/EDITED/");
    repo.sh(r#"test "$(grep -rl KEY=1 .)" = ./.env"#);
    act(&repo, "find . -name '*.jsonl' -delete");
    restore(&repo, &id);
    assert_eq!(files(&repo), then);
}

#[test]
fn the_folder_that_the_caller_is_in_stays() {
    let repo = project();
    act(&repo, "mkdir made; echo 1 > made/file");
    let inside = repo.sandbox.dir("repo/made");
    inside.branchme(&["rewind"]).exits(0);
    assert!(!inside.has("file"));
    inside.branchme(&["undo"]).exits(0);
    assert!(inside.has("file"));
}

#[test]
fn a_warning_says_what_does_not_come_back_or_go() {
    let repo = Dir::repo();
    repo.sh("git switch -qc side; echo side > README.md; git commit -qam Side; git switch -q main
        echo main > README.md; git commit -qam Main; git merge side || echo resolved > README.md");
    let id = checkpoint(&repo);
    repo.sh("git merge --abort; echo 1 > .env");
    let done = repo
        .call("restore_checkpoint", json!({ "checkpointId": id, "paths": ["README.md", ".env"] }));
    assert_eq!(repo.read("README.md"), "resolved\n");
    insta::assert_snapshot!(done.0["warnings"], @r#"["left as they are: .env (ignored files are never removed)","a merge was paused then, and is not now; only its files come back"]"#);
}
