//! When a checkpoint is taken, of what, and what it records.

use super::*;

#[test]
fn each_event_of_an_agent_saves_what_has_changed() {
    let repo = project();
    let edit =
        json!({ "tool_name": "Write", "tool_input": { "file_path": repo.path.join(".env") } });
    let patch = json!({ "command": "*** Begin Patch\n*** Delete File: src/new.rs\n*** End Patch" });
    let events = [
        ("UserPromptSubmit", json!({ "prompt": "my own words" })),
        (
            "PreToolUse",
            json!({ "session_id": "s", "agent_id": "sub", "tool_name": "Bash", "tool_input": { "command": "ls" } }),
        ),
        ("PostToolUse", shell_event("make")),
        ("PreToolUse", edit),
        ("PreToolUse", json!({ "turn_id": "1", "tool_name": "apply_patch", "tool_input": patch })),
        ("Stop", json!({})),
    ];
    for (number, (name, event)) in events.into_iter().enumerate() {
        repo.write("count", number.to_string());
        assert_eq!(hook(&repo, name, event).exits(0).stdout, "");
    }
    let all = listed(&repo);
    let line =
        |it: &Value| format!("{} {} <- {}", it["actor"]["host"], it["cause"], it["changedBy"]);
    insta::assert_snapshot!(repo.sandbox.scrub(&Vec::from_iter(all.iter().map(line)).join("\n")), @r#"
    "claude" "at the end of a turn" <- "edit src/new.rs"
    "codex" "before edit src/new.rs" <- "edit .env"
    "claude" "before edit .env" <- null
    "claude" "after make" <- "make"
    "claude" "before ls" <- null
    "claude" "at a prompt" <- null
    "#);
    assert_eq!(all[4]["actor"], json!({ "host": "claude", "session": "s", "subagent": "sub" }));
    assert!(!fs::read_to_string(log_of(&repo)).unwrap().contains("my own words"));
}

#[test]
fn nothing_is_stored_if_nothing_has_changed() {
    let repo = project();
    let id = checkpoint(&repo);
    let size = stored(&repo, "");
    repo.write("node_modules/x/index.js", "1").write("data/__pycache__/a.pyc", "1");
    for cause in [before("a much longer command than the first"), Cause::Prompt, Cause::Stop] {
        assert_eq!(observe(&repo, cause).checkpoints[0].as_str(), id);
    }
    assert_eq!(repo.ok("create_checkpoint", json!({}))["checkpointId"], id);
    assert_eq!(stored(&repo, ""), size);
    assert_ne!(repo.ok("create_checkpoint", json!({ "label": "mine" }))["checkpointId"], id);
    assert_eq!(listed(&repo)[0]["label"], "mine");
}

#[test]
fn a_checkpoint_is_private_and_no_part_of_the_journal_or_of_git() {
    let repo = project();
    repo.git(&["add", "src/new.rs"]);
    let token = format!("ghp_{}", "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6");
    let untouched =
        (repo.state(), objects_and_refs(&repo), fs::read(repo.path.join(".git/index")).unwrap());
    let gits = repo.count_gits(|| {
        drop(observe(&repo, before(&format!("curl -H 'Authorization: Bearer {token}' \\\n  x"))))
    });
    assert_eq!(gits, 0);
    untouched.0.assert_same(&repo.state());
    assert_eq!(
        (untouched.1, untouched.2),
        (objects_and_refs(&repo), fs::read(repo.path.join(".git/index")).unwrap())
    );

    assert_eq!(listed(&repo)[0]["cause"], r"before curl -H 'Authorization: Bearer [REDACTED]' \ x");
    for file in below(repo.path.join(".git/branchme").as_ref()) {
        assert!(!String::from_utf8_lossy(&fs::read(&file).unwrap()).contains(&token), "{file:?}");
    }
    let own = log_of(&repo).ancestors().nth(2).unwrap().metadata().unwrap();
    assert_eq!(own.permissions().mode() & 0o777, 0o700);
    assert_eq!(repo.ok("list_operations", json!({}))["operations"], json!([]));
    repo.branchme(&["undo"]).exits(1);
}

#[test]
fn it_covers_each_worktree_that_a_command_reaches() {
    let repo = project();
    let [written, visited, other] = ["written", "visited", "other"].map(|name| repo.worktree(name));
    let [clone, only_read] = ["clone", "only-read"].map(|name| repo.sandbox.repo(name, &[]));
    for dir in [&written, &visited, &other, &clone] {
        dir.write("notes", "unsaved\n");
    }
    let command = "rm ../trees/written/notes ../clone/notes; (cd ../only-read; ls); cd ../trees/visited; perl -e 'unlink q(notes)'";
    act(&repo, command);
    for dir in [&written, &visited, &clone] {
        dir.branchme(&["rewind"]).exits(0);
        assert_eq!(dir.read("notes"), "unsaved\n");
    }
    assert!(listed(&other).is_empty() && !only_read.has(".git/branchme"));
}

#[test]
fn it_can_be_turned_off_but_not_by_a_typing_mistake() {
    let repo = project();
    repo.git(&["config", "branchme.checkpoints", "false"]);
    assert!(observe(&repo, before("ls")).checkpoints.is_empty() && !repo.has(".git/branchme"));
    repo.branchme(&["checkpoint"]).exits(0);

    repo.git(&["config", "branchme.checkpoints", "flase"]);
    repo.git(&["config", "branchme.checkpointFileSize", "16 megs"]);
    repo.write("more", "1");
    checkpoint(&repo);
    assert_eq!(listed(&repo).len(), 2);
    assert!(repo.branchme(&["doctor"]).exits(1).stdout.contains("branchme.checkpointFileSize"));
}

#[test]
fn a_denied_command_and_the_guard_alone_store_nothing() {
    let repo = project();
    assert_ne!(observe(&repo, before("git reset --hard")).decision, Decision::Allow);
    assert_eq!(repo.branchme(&["guard", "rm -rf src"]).exits(0).stdout, "allow\n");
    assert!(!repo.has(".git/branchme"));
}

#[test]
fn it_does_not_wait_for_a_change_that_holds_the_worktree() {
    let repo = project();
    repo.hook("pre-commit", &format!("'{BRANCHME}' checkpoint inside"));
    repo.branchme(&["commit", "-m", "Edit", "src"]).exits(0);
    assert_eq!(listed(&repo)[0]["label"], "inside");
}

/// Each makes the survey ask Git, or hides a change from `git status`.
#[test]
fn unusual_worktrees_come_back_too() {
    for (name, start) in [
        (
            "a submodule",
            "git init -q ../sub; git -C ../sub commit -q --allow-empty -m One; git submodule -q add ../sub sub; git commit -qm Sub",
        ),
        ("a nested worktree", "git worktree add -q .claude/worktrees/x"),
        (
            "a sparse index",
            "mkdir far; echo 1 > far/a; git add far; git commit -qm Far; git sparse-checkout set --sparse-index src",
        ),
        (
            "a skipped file",
            "git update-index --skip-worktree src/lib.rs; echo hidden >> src/lib.rs",
        ),
        (
            "a filter",
            "git config filter.strip.clean 'grep -v ^out:'; echo '*.nb filter=strip' > .gitattributes; printf 'in\\nout: 1\\n' > src/a.nb; touch -d 2020-01-01 src/a.nb; git add .gitattributes src/a.nb; git commit -qm Notebook",
        ),
        (
            "line endings",
            "echo '*.bat eol=crlf' > .gitattributes; printf 'a\\r\\n' > src/a.bat; touch -d 2020-01-01 src/a.bat; git add .gitattributes src/a.bat; git commit -qm Script",
        ),
        ("no commit", "git checkout -q --orphan first"),
        ("a relative ignore file", "git config core.excludesFile ../ignored"),
    ] {
        let repo = project();
        repo.sh(start);
        let (then, status) = (files(&repo), repo.git(&["status", "--porcelain"]));
        let (id, _) = act(&repo, "rm -rf src .env");
        restore(&repo, &id);
        assert_eq!((files(&repo), repo.git(&["status", "--porcelain"])), (then, status), "{name}");
    }
}

#[test]
#[cfg_attr(not(git_has_reftable), ignore = "it needs Git 2.45")]
fn it_works_with_reftable_and_sha256() {
    let repo = Sandbox::new().repo("repo", &["--ref-format=reftable", "--object-format=sha256"]);
    repo.sh("echo 1 > new; git add new; echo 2 > new; echo 3 > .env; chmod 600 README.md");
    let (then, index) = (files(&repo), repo.git(&["ls-files", "--stage"]));
    let id = checkpoint(&repo);
    repo.sh("git reset -q --hard; git clean -fdxq; git prune; rm README.md");
    restore(&repo, &id);
    assert_eq!((files(&repo), repo.git(&["ls-files", "--stage"])), (then, index));
}

#[test]
fn a_command_that_the_user_refused_gets_no_blame() {
    let repo = project();
    observe(&repo, before("rm README.md"));
    observe(repo.write("mine", "by hand\n"), Cause::Stop);
    assert_eq!(listed(&repo)[0]["changedBy"], Value::Null);
}

#[test]
fn a_password_that_a_command_writes_is_not_recorded() {
    let repo = project();
    for (command, recorded) in [
        (
            r#"echo 'DB_PASSWORD="correct horse"' >> .env"#,
            r#"echo 'DB_PASSWORD="[REDACTED]"' >> .env"#,
        ),
        ("echo 'DB_PASS=correct horse' >> .env", "echo 'DB_PASS=[REDACTED]' >> .env"),
        (r#"echo "API_TOKEN=a b" >> .env"#, r#"echo "API_TOKEN=[REDACTED]" >> .env"#),
        (
            "cat >> .env <<E\nJWT_SECRET=\"my own\"\nE",
            r#"cat >> .env <<E JWT_SECRET="[REDACTED]" E"#,
        ),
        ("echo 'password: horse' > a.yml", "echo 'password: [REDACTED]' > a.yml"),
        ("echo 'fix(auth): keep it' > note", "echo 'fix(auth): keep it' > note"),
        ("JWT_SECRET=plain touch a", "JWT_SECRET=[REDACTED] touch a"),
        ("echo PORT=80 TOKEN=$HOME >> .env", "echo PORT=80 TOKEN=$HOME >> .env"),
    ] {
        act(&repo, command);
        assert_eq!(listed(&repo)[0]["cause"], format!("after {recorded}"));
    }
}

#[test]
fn the_last_edit_in_another_worktree_is_saved_at_the_agents_next_event() {
    for next in [Cause::Stop, before("./tidy")] {
        let repo = project();
        let tree = repo.worktree("task");
        observe(&repo, Cause::Edit { paths: vec![tree.path.join("notes").into()] });
        tree.write("notes", "an hour of work\n");
        observe(&repo, next);
        tree.sh("rm notes");
        tree.branchme(&["rewind"]).exits(0);
        assert_eq!(tree.read("notes"), "an hour of work\n");
    }
}
