//! Bad input gets a stable code and changes nothing.

use std::fs;

use branchme_core::catalog;
use branchme_tests::{Dir, Value, json};

/// Well-formed arguments for `schema`, with only what it requires.
fn sample(schema: &Value, repo: &Dir) -> Value {
    let names = schema["required"].as_array().into_iter().flatten().flat_map(Value::as_str);
    let value = |name: &str| match name {
        "worktreePath" => json!(repo.sandbox.path("new")),
        "expectedHead" => json!("1".repeat(40)),
        "force" | "confirmed" => json!(false),
        "number" => json!(1),
        "checkpointId" => json!("1j3kq0v7a2b9cd"),
        "labels" => json!(["bug"]),
        "url" => json!("https://host/r"),
        "commit" => json!("1".repeat(40)),
        "expectedConfig" | "expectedIndex" => json!("1".repeat(64)),
        "sourceBranches" => json!(["topic"]),
        "commits" => json!(["HEAD"]),
        "paths" => json!(["README.md"]),
        _ => schema["properties"][name]["enum"].get(0).cloned().unwrap_or(json!(name)),
    };
    let one_of_two = schema["properties"].get("unset").map(|_| ("unset", json!(true)));
    names.map(|name| (name, value(name))).chain(one_of_two).collect()
}

fn bad_values(name: &str, schema: &Value) -> Vec<Value> {
    let huge = "x".repeat(100_000);
    let mut values = vec![json!(-1.5), json!({ "x": 1 }), json!([1])];
    if name.to_lowercase().contains("branch") || name == "baseRef" || name == "expectedHead" {
        let names = ["--force", "a..b", "@{-1}", "", "a b", "a\0b", "main~1", "a:b", &huge];
        let is_revision = |value: &&str| name == "baseRef" && matches!(*value, "@{-1}" | "main~1");
        values.extend(names.into_iter().filter(|it| !is_revision(it)).map(Value::from));
    }
    values.extend(match name {
        "worktreePath" => {
            ["relative", "", "~/x", "/a\nb", &format!("/{huge}")].map(Value::from).into()
        }
        "operationId" => ["../x", "", &huge].map(Value::from).into(),
        "patterns" => vec![json!([]), json!(["--all"]), json!([huge]), json!(vec!["x"; 26])],
        "ancestry" => vec![json!(["main", "main"]), json!({ "sourceBranch": "main" })],
        _ => Vec::new(),
    });
    if let Some(word) = schema["enum"][0].as_str() {
        values.extend([json!("--force"), json!({ word: null })]);
    }
    values
}

#[test]
fn every_tool_refuses_malformed_arguments() {
    let repo = Dir::repo();
    let before = repo.state();
    for tool in catalog() {
        let with = |name: &str, value| {
            let mut arguments = sample(&tool.input_schema, &repo);
            arguments[name] = value;
            arguments
        };
        let mut cases = vec![json!([]), json!("x"), with("unknown", json!(1))];
        for (name, schema) in tool.input_schema["properties"].as_object().unwrap() {
            cases.extend(bad_values(name, schema).into_iter().map(|value| with(name, value)));
        }
        for arguments in cases {
            let case = format!("{} {:.200}", tool.name, arguments.to_string());
            let outcome = repo.call(tool.name, arguments).0;
            assert_eq!(outcome["error"]["code"], "invalid_arguments", "{case}");
            assert!(outcome.to_string().len() < 10_000, "{case}");
        }
    }
    before.assert_same(&repo.state());
}

#[test]
fn a_refusal_shows_how_to_call() {
    let refusal = Dir::repo().session().call("change_branch", json!({ "branchName": "--force" }));
    assert_eq!(refusal.exit_code(), 2);
    insta::assert_snapshot!(refusal.model_text(), @r#"
    invalid_arguments (nothing changed): change_branch: branchName: "--force" is not a branch name: it starts with a dash
    Next: Call change_branch with {branchName, worktreePath?}.
    "#);
    Dir::repo().refuses("unknown_tool", "git", json!({}));
}

#[test]
fn tools_need_a_repository() {
    let home = Dir::repo().sandbox.dir("home");
    let makes_its_own = ["init_repository", "undo_operation"];
    for tool in catalog().iter().filter(|tool| !makes_its_own.contains(&tool.name)) {
        for dir in [&home, &home.sandbox.dir("absent")] {
            dir.call(tool.name, sample(&tool.input_schema, dir)).error("not_a_repository");
        }
    }
}

#[test]
fn a_change_needs_git() {
    let repo = Dir::repo();
    let (before, path) = (repo.state(), repo.sandbox.variables()["PATH"].clone());
    repo.sandbox.set_env("PATH", repo.sandbox.path("home"));
    let tree = repo.sandbox.path("new");
    let outcomes = [
        repo.call("create_branch", json!({ "branchName": "fix" })),
        repo.call(
            "create_worktree",
            json!({ "worktreePath": tree, "branchName": "fix", "branchMode": "new" }),
        ),
        repo.sandbox.dir("home").call("init_repository", json!({})),
    ];
    repo.sandbox.set_env("PATH", path);
    for outcome in outcomes {
        assert_eq!(outcome.error("program_not_found")["state"], "unchanged");
    }
    before.assert_same(&repo.state());
}

#[test]
fn the_selector_takes_only_the_root_of_a_live_worktree_of_this_repository() {
    let repo = Dir::repo();
    let [tree, gone, taken] = ["fix", "gone", "taken"].map(|name| repo.worktree(name));
    tree.write("sub/file", "");
    fs::remove_dir_all(&gone.path).unwrap();
    fs::remove_dir_all(&taken.path).unwrap();
    repo.sandbox.repo("trees/taken", &[]);
    for (code, path) in [
        ("worktree_not_found", tree.path.join("sub")),
        ("worktree_not_found", tree.path.join("sub/file")),
        ("worktree_not_found", repo.sandbox.path("absent")),
        ("worktree_not_found", repo.sandbox.repo("foreign", &[]).path),
        ("worktree_missing", gone.path),
        ("worktree_missing", taken.path),
    ] {
        repo.refuses(code, "create_branch", json!({ "branchName": "new", "worktreePath": path }));
    }
    let link = repo.sandbox.path("link");
    std::os::unix::fs::symlink(&tree.path, &link).unwrap();
    assert_eq!(repo.ok("branch_status", json!({ "worktreePath": link }))["currentBranch"], "fix");
}
