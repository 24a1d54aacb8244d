//! A journal that is damaged or can't be written.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::process::Command;

use branchme_tests::{Dir, Outcome, Value, json};

use crate::scenarios;

#[test]
fn an_unreadable_entry_is_skipped_and_named() {
    type Spoil = fn(String) -> String;
    let spoilers: [(Spoil, &str); 4] = [
        (|json| json[..json.len() / 2].to_owned(), "damaged"),
        (|_| String::new(), "damaged"),
        (|json| json.replace("\"effects\":[", "\"effects\":[7,"), "damaged"),
        (|json| json.replace("\"version\":2", "\"version\":3"), "newer BranchMe"),
    ];
    for (spoil, cause) in spoilers {
        for folder in ["journal", "open"] {
            let repo = Dir::repo();
            let done = repo.call("create_branch", json!({ "branchName": "one" }));
            let (state, file) =
                (repo.common_dir().join("branchme"), format!("{}.json", done.operation_id()));
            let json = fs::read_to_string(state.join("journal").join(&file)).unwrap();
            fs::remove_file(state.join("journal").join(&file)).unwrap();
            fs::write(state.join(folder).join(&file), spoil(json)).unwrap();

            repo.ok("branch_status", json!({}));
            repo.ok("create_branch", json!({ "branchName": "two" }));
            let listed = repo.call("list_operations", json!({}));
            assert_eq!(listed.ok()["details"]["operations"].as_array().unwrap().len(), 1);
            assert!(listed.ok()["warnings"][0].as_str().unwrap().contains(cause));
            let error = repo.refuses(
                "operation_not_found",
                "undo_operation",
                json!({ "operationId": done.operation_id() }),
            );
            assert!(error["message"].as_str().unwrap().contains(cause));
        }
    }
}

#[test]
fn a_damaged_copy_stops_the_undo_before_it_begins() {
    for (scenario, damage) in [
        (scenarios::abort_merge as fn(&Dir) -> _, "for f in store/*/*; do echo rot > $f; done"),
        (scenarios::remove_dirty_worktree, "rm -r kept/*/fix/files"),
    ] {
        let repo = Dir::repo();
        let (tool, arguments) = scenario(&repo);
        let id = json!({ "operationId": repo.call(tool, arguments).operation_id() });
        repo.sandbox.dir("repo/.git/branchme").sh(damage);
        repo.refuses("not_undoable", "undo_operation", id);
    }
}

fn call(mut branchme: Command, tool: &str, arguments: &Value) -> Outcome {
    let output = branchme.args(["call", tool, &arguments.to_string()]).output().unwrap();
    Outcome(serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}")))
}

/// With a file size limit of zero every write fails, as on a full disk, and no mount is needed.
#[test]
fn on_a_full_disk_reads_work_and_nothing_is_destroyed() {
    let repo = Dir::repo();
    let calls = [scenarios::remove_dirty_worktree(&repo), scenarios::retire_branch(&repo)];
    let on_a_full_disk = || {
        let mut shell = repo.command("sh");
        shell.args([
            "-c",
            r#"trap '' XFSZ; ulimit -f 0; exec "$0" "$@""#,
            env!("CARGO_BIN_EXE_branchme-under-test"),
        ]);
        shell
    };
    let before = repo.state();
    for tool in ["branch_status", "list_branches", "list_worktrees", "list_operations"] {
        call(on_a_full_disk(), tool, &json!({})).ok();
    }
    for (tool, arguments) in calls {
        let refused = call(on_a_full_disk(), tool, &arguments);
        assert!(
            ["journal_unavailable", "io_error", "git_failed"]
                .iter()
                .any(|code| refused.0["error"]["code"] == *code),
            "{refused:?}"
        );
        assert_eq!(refused.0["error"]["state"], "unchanged");
    }
    let tree = repo.worktree("plain");
    call(on_a_full_disk(), "remove_worktree", &json!({ "worktreePath": tree.path }))
        .error("journal_unavailable");
    repo.git(&["worktree", "remove", tree.path.as_str()]);
    repo.git(&["branch", "--delete", "plain"]);
    before.assert_same(&repo.state());
}

#[test]
fn in_a_read_only_git_directory_reads_work_and_nothing_is_destroyed() {
    const NOBODY: u32 = 65534;
    let repo = Dir::repo();
    let (tool, arguments) = scenarios::remove_dirty_worktree(&repo);
    repo.git(&["config", "--global", "safe.directory", "*"]);
    // Root may write anywhere, so it has another user make the calls, with a binary in their reach.
    let is_root = repo.path.metadata().unwrap().uid() == 0;
    let binary = repo.sandbox.path("branchme");
    assert!(
        repo.command("cp")
            .args([env!("CARGO_BIN_EXE_branchme-under-test"), binary.as_str()])
            .status()
            .unwrap()
            .success()
    );
    fs::set_permissions(repo.sandbox.path(""), fs::Permissions::from_mode(0o755)).unwrap();
    let branchme = || {
        let mut command = repo.command(&binary);
        if is_root {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    };
    let chmod = |mode| {
        assert!(repo.command("chmod").args(["-R", mode, ".git"]).status().unwrap().success())
    };

    let before = repo.state();
    chmod("a-w");
    let (status, refused) =
        (call(branchme(), "branch_status", &json!({})), call(branchme(), tool, &arguments));
    chmod("u+w");
    assert_eq!(status.ok()["details"]["currentBranch"], "main");
    refused.error("journal_unavailable");
    before.assert_same(&repo.state());
}
