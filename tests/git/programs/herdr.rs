use std::fs;

use branchme_core::herdr::Reply;

use super::*;

#[track_caller]
fn create(from: &Dir, branch: &str) -> (Dir, Value) {
    let made = from.ok(HERDR, on("create", branch));
    (
        from.sandbox.dir(made["path"].as_str().unwrap()),
        op("remove", json!({ "workspace": made["workspaceId"] })),
    )
}

fn forced(mut removal: Value) -> Value {
    removal["force"] = true.into();
    removal
}

fn last_call(dir: &Dir) -> String {
    dir.sandbox.scrub(dir.sandbox.dir("home").read("calls").lines().last().unwrap())
}

#[test]
fn every_recorded_reply_is_understood() {
    let files =
        fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/git/programs/herdr-replies")).unwrap();
    let mut count = 0;
    for file in files.map(|file| file.unwrap().path()) {
        let recorded: Value = fs::read_to_string(&file).unwrap().parse().unwrap();
        let stream = |name: &str| recorded[name].as_str().unwrap();
        let exit_code = recorded["exit_code"].as_i64().map(|code| code as i32);
        let name = file.file_stem().unwrap().to_str().unwrap();
        match (
            name.split('-').next().unwrap(),
            Reply::parse(exit_code, stream("stdout").as_bytes(), stream("stderr").as_bytes()),
        ) {
            ("list", Ok(Reply::Listed(listing))) => {
                assert_eq!(listing.worktrees.len(), stream("stdout").matches("is_bare").count())
            }
            ("create", Ok(Reply::Created(opened))) | ("open", Ok(Reply::Opened(opened))) => {
                assert_eq!(opened.worktree.open_workspace_id, Some(opened.workspace.workspace_id));
                assert_eq!(
                    opened.already_open,
                    stream("stdout").contains(r#""already_open":true"#)
                );
            }
            ("remove", Ok(Reply::Removed { workspace_id })) => {
                assert!(workspace_id.starts_with('w'))
            }
            ("error", Err(error)) => assert!(
                stream("stderr").contains(&format!(r#""code":{}"#, error.facts()["herdrCode"]))
            ),
            ("usage", Err(error)) => assert_eq!(error.code().as_str(), "unsupported_version"),
            ("version", _) => {
                let repo = in_herdr();
                let script = format!(
                    r#"[ "$1" = --version ] || exec {STAND_IN} "$@"; printf '{}'"#,
                    stream("stdout")
                );
                repo.sandbox.install("herdr", &script);
                repo.ok(HERDR, bare("list"));
            }
            (_, parsed) => panic!("{name}: {parsed:?}"),
        }
        count += 1;
    }
    assert_eq!(count, 43);
}

#[test]
fn from_a_linked_worktree_create_starts_at_the_callers_commit_without_focus() {
    let repo = in_herdr();
    let task = repo.worktree("task");
    let (head, before) = (task.commit("f", "x"), repo.state());
    let done = task.call(HERDR, on("create", "Feat/Login_v2"));
    assert_eq!(
        last_call(&repo),
        format!(
            "worktree create --cwd /sandbox/repo --branch Feat/Login_v2 --base {head} --no-focus"
        )
    );
    assert_eq!(repo.sandbox.dir("home/.herdr/worktrees/repo/feat-login-v2").rev("HEAD"), head);
    assert_eq!([&done.ok()["undo"], &done.ok()["details"]["paneId"]], ["partial", "w2:p1"]);
    says(&task.call(HERDR, bare("list")).ok()["text"], r#"Feat/Login_v2\", workspace \"w2"#);
    task.undo(&done);
    before.assert_same(&repo.state());
}

#[test]
fn a_path_is_confirmed_and_compared_as_it_resolves() {
    let repo = in_herdr();
    std::os::unix::fs::symlink("home", repo.sandbox.path("alias")).unwrap();
    let arguments = op(
        "create",
        json!({ "branch": "x", "path": repo.sandbox.path("alias/x"), "label": "My task", "focus": true }),
    );
    says(&declined(&repo, HERDR, arguments.clone()), "alias/x");
    let made = repo.ok(HERDR, arguments);
    assert_eq!([&made["path"], &made["label"]], [repo.sandbox.path("home/x").as_str(), "My task"]);
    assert!(last_call(&repo).ends_with("--focus"));
    repo.refuses(
        "destination_exists",
        HERDR,
        op("create", json!({ "branch": "y", "path": made["path"] })),
    );
}

#[test]
fn a_failed_create_leaves_nothing_or_says_what() {
    let repo = in_herdr();
    repo.git(&["branch", "old"]);
    repo.refuses("branch_exists", HERDR, on("create", "old"));
    create(&repo, "a/b");
    says(&repo.refuses("herdr_failed", HERDR, on("create", "A-B")), "already exists");

    repo.hook("post-checkout", "exit 1");
    let before = repo.state();
    let failed = repo.call(HERDR, on("create", "hooked"));
    assert_eq!(failed.error("herdr_failed")["state"], "partial");
    repo.undo(&failed);
    before.assert_same(&repo.state());
}

#[test]
fn open_takes_one_worktree_that_is_there() {
    let repo = in_herdr();
    let [task, gone] = ["task", "gone"].map(|branch| repo.worktree(branch));
    assert_eq!(task.ok(HERDR, on("open", "task"))["alreadyOpen"], false);
    assert_eq!(repo.ok(HERDR, op("open", json!({ "path": task.path })))["alreadyOpen"], true);
    fs::remove_dir_all(&gone.path).unwrap();
    repo.refuses("worktree_missing", HERDR, on("open", "gone"));
    repo.refuses("worktree_not_found", HERDR, on("open", "absent"));
    for arguments in [
        bare("open"),
        op("open", json!({ "path": task.path, "branch": "task" })),
        on("list", "task"),
    ] {
        repo.refuses("invalid_arguments", HERDR, arguments);
    }
}

#[test]
fn a_removal_names_and_saves_what_it_destroys() {
    let repo = in_herdr();
    repo.git(&["config", "status.showUntrackedFiles", "no"]);
    let (tree, removal) = create(&repo, "task");
    tree.write(".env", "secret");
    says(&declined(&repo, HERDR, removal.clone()), "ignored .env");
    tree.write("hidden", "untracked");
    repo.refuses("dirty_worktree", HERDR, removal.clone());
    let before = repo.state();
    let done = repo.call(HERDR, forced(removal));
    assert!(done.is_ok() && !tree.path.exists() && repo.has_branch("task"), "{done:?}");
    repo.undo(&done);
    before.assert_same(&repo.state());
}

#[test]
fn what_force_would_wreck_never_reaches_herdr() {
    let repo = in_herdr();
    let [nested, detached, locked, own] =
        ["nested", "detached", "locked", "own"].map(|branch| create(&repo, branch));
    nested.0.git(&["worktree", "add", "build/inner"]);
    detached.0.git(&["switch", "--detach"]);
    detached.0.commit("f", "x");
    locked.0.git(&["worktree", "lock", "."]);
    let (_, foreign) = create(&repo.sandbox.repo("other", &[]), "x");
    own.0.refuses("current_worktree", HERDR, own.1.clone());
    repo.sandbox.set_env("HERDR_WORKSPACE_ID", own.1["workspace"].as_str().unwrap());
    for (code, removal) in [
        ("nested_repository", nested.1),
        ("unreachable_commits", detached.1),
        ("worktree_locked", locked.1),
        ("current_worktree", own.1),
        ("workspace_not_found", foreign),
        ("main_worktree", op("remove", json!({ "workspace": "w1" }))),
        ("invalid_arguments", op("remove", json!({ "workspace": "2" }))),
    ] {
        repo.refuses(code, HERDR, forced(removal));
    }
    assert!(!repo.read("../home/calls").contains("worktree remove"));
}

#[test]
fn a_plain_workspace_is_removed_once_opened_and_so_is_a_missing_folder() {
    let repo = in_herdr();
    let task = repo.worktree("task");
    let workspaces = json!([{ "id": "w1", "path": repo.path }, { "id": "wA", "path": task.path, "label": "x", "isPlain": true }]);
    let removal = op("remove", json!({ "workspace": "wA" }));
    let error = repo.write("../home/herdr.json", workspaces.to_string()).refuses(
        "workspace_not_found",
        HERDR,
        removal.clone(),
    );
    says(&error["hint"], "Call open");
    repo.ok(HERDR, on("open", "task"));
    fs::remove_dir_all(&task.path).unwrap();
    repo.ok(HERDR, removal);
    assert_eq!(repo.git(&["worktree", "list"]).lines().count(), 1);
}
