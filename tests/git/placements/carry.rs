//! `move`, which takes uncommitted changes along.

use super::*;

fn moving(action: &str, branch: &str) -> Value {
    with(act(action, branch), json!({ "move": true }))
}

#[test]
fn every_kind_of_change_moves_and_an_undo_moves_it_back() {
    for action in ["create", "use"] {
        let main = layout();
        main.ok("worktree", json!({ "action": "link" }));
        if action == "use" {
            create(&main, "task").write("own", "stays");
        }
        main.git(&["mv", "README.md", "RENAMED.md"]);
        main.write("f", "staged\n").git(&["add", "f"]);
        main.write("f", "edited\n").write("new/file", "x").write("kept.log", "ignored");
        main.write_script("run", "true");
        link(&main, "alias", "f");
        let (changes, task) = (status(&main), main.sandbox.dir("project/task"));
        undoable(&main, "worktree", moving(action, "task"), |_| {
            assert_eq!(status(&task).replace("?? own\n", ""), changes);
            assert_eq!([task.git(&["show", ":f"]), task.read("alias")], ["staged", "edited\n"]);
            assert!(status(&main).is_empty() && main.has("kept.log") && main.has("api/keys"));
        });
    }
}

#[test]
fn with_nothing_to_move_the_stash_is_left_alone() {
    let main = layout();
    main.write("f", "stashed").git(&["stash"]);
    assert_eq!(main.ok("worktree", moving("create", "task"))["moved"], json!([]));
    assert_eq!(status(&main.sandbox.dir("project/task")), "");
    assert_eq!(main.git(&["stash", "list"]).lines().count(), 1);
}

#[test]
fn an_edit_is_merged_into_a_file_that_differs_there() {
    let main = layout();
    let task = create(&main, "task");
    task.commit("f", "one\n2\n3\n4\n5\n6\n7\n");
    main.write("f", "ONE\n2\n3\n4\n5\n6\n7\n").refuses(
        "conflict",
        "worktree",
        moving("use", "task"),
    );
    main.write("f", "1\n2\n3\n4\n5\n6\nseven\n");
    undoable(&main, "worktree", moving("use", "task"), |_| {
        assert_eq!([task.read("f"), status(&main)], ["one\n2\n3\n4\n5\n6\nseven\n", ""]);
    });
}

#[test]
fn nothing_there_is_overwritten() {
    let main = layout();
    let task = create(&main, "task");
    main.write("new", "ours");
    task.write("new", "theirs");
    main.refuses("dirty_worktree", "worktree", moving("use", "task"));
    task.write(".gitignore", "new\n");
    main.refuses("file_collision", "worktree", moving("use", "task"));
    task.refuses("protected_branch", "worktree", moving("use", "main"));
}

#[test]
fn a_merged_file_keeps_its_line_endings_its_mode_and_its_place_in_the_index() {
    let main = layout();
    main.commit(".gitattributes", "f eol=crlf\n");
    let task = create(&main, "task");
    task.commit("f", "one\r\n2\r\n3\r\n4\r\n5\r\n6\r\n7\r\n");
    let edited = "1\r\n2\r\n3\r\n4\r\n5\r\n6\r\nseven\r\n";
    assert!(main.write("f", edited).command("chmod").args(["+x", "f"]).status().unwrap().success());
    main.git(&["add", "f"]);
    main.write("f", format!("{edited}8\r\n")).refuses(
        "conflict",
        "worktree",
        moving("use", "task"),
    );
    main.write("f", edited).ok("worktree", moving("use", "task"));
    assert_eq!([task.read("f"), status(&task)], [&edited.replace('1', "one"), "M  f"]);
    assert!(task.git(&["ls-files", "--stage", "f"]).starts_with("100755"));
}
