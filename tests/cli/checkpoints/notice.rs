//! What an agent is told after a command that destroyed work.

use super::*;

fn call_in(notice: &str) -> Value {
    serde_json::from_str(notice.split_once("call restore_checkpoint ").unwrap().1).unwrap()
}

#[test]
fn the_hook_gives_one_line_whose_call_restores_the_files() {
    let repo = project();
    let (then, command) = (files(&repo), "rm -rf src; : > .env; false");
    hook(&repo, "UserPromptSubmit", json!({ "session_id": "one" })).exits(0);
    hook(&repo, "PreToolUse", shell_event(command)).exits(0);
    repo.sh("rm -rf src; : > .env");
    let output =
        &hook(&repo, "PostToolUseFailure", shell_event(command)).envelope().0["hookSpecificOutput"];
    assert_eq!(output["hookEventName"], "PostToolUseFailure");
    let notice = output["additionalContext"].as_str().unwrap();
    let call = call_in(notice);
    insta::assert_snapshot!(repo.sandbox.scrub(notice).replace(call["checkpointId"].as_str().unwrap(), "<id>"), @r#"That command deleted or emptied uncommitted work that was there before this turn: ".env", "src/main.rs", "src/new.rs". If that was not meant, call restore_checkpoint {"checkpointId":"<id>","paths":[".env","src"],"worktreePath":"/sandbox/repo"}"#);
    assert_eq!(hook(&repo, "PostToolUse", shell_event("ls")).exits(0).stdout, "");
    repo.ok("restore_checkpoint", call);
    assert_eq!(files(&repo), then);
}

#[test]
fn nothing_is_said_where_no_work_of_the_users_is_lost() {
    for commands in [
        &["echo 1 > scratch", "rm scratch"][..],
        &["rm src/lib.rs"],
        &["mv src/new.rs src/renamed.rs"],
        &["echo more >> src/new.rs"],
        &["git stash -u"],
        &["git add -A; git stash"],
        &["git add -A; git commit -qm All", "rm src/new.rs"],
        &["git switch -qc topic; git add -A; git commit -qm All; git switch -q main"],
        &["mkdir node_modules; echo 1 > node_modules/x", "rm -r node_modules"],
    ] {
        let repo = project();
        observe(&repo, Cause::Prompt);
        for command in commands {
            assert_eq!(act(&repo, command).1, None, "{command}");
        }
    }
}

#[test]
fn the_call_restores_the_last_version_and_a_new_prompt_makes_the_agents_files_count() {
    let repo = project();
    observe(&repo, Cause::Prompt);
    act(&repo, "echo newer > src/new.rs; echo 1 > made");
    repo.ok("restore_checkpoint", call_in(&act(&repo, "rm src/new.rs").1.unwrap()));
    assert_eq!(repo.read("src/new.rs"), "newer\n");
    observe(&repo, Cause::Prompt);
    assert_eq!(call_in(&act(&repo, "rm made").1.unwrap())["paths"], json!(["made"]));
}

#[test]
fn a_call_that_begins_meanwhile_does_not_swallow_the_notice() {
    let repo = project();
    observe(&repo, Cause::Prompt);
    observe(&repo, before("rm .env"));
    repo.sh("rm .env");
    observe(&repo, before("ls"));
    let notice = observe(&repo, Cause::CommandEnded { command: "rm .env".into() }).notice;
    assert_eq!(call_in(&notice.unwrap())["paths"], json!([".env"]));
}

#[test]
fn for_another_repository_it_names_the_command() {
    let repo = project();
    let other = repo.sandbox.repo("it's other", &[]);
    other.write("my notes", "unsaved\n");
    let notice = act(&repo, r#"rm "../it's other/my notes""#).1.unwrap();
    repo.sh(&format!(
        "branchme() {{ '{BRANCHME}' \"$@\"; }}; {}",
        notice.split_once("run: ").unwrap().1
    ));
    assert_eq!(other.read("my notes"), "unsaved\n");
}

#[test]
fn files_that_a_call_cannot_name_are_copied_and_nothing_else_is_taken_back() {
    let repo = project();
    repo.sh(r"echo 1 > $(printf 'no\377utf')");
    observe(&repo, Cause::Prompt);
    let notice = act(&repo, "rm no*utf; echo 2 > feature").1.unwrap();
    let copy =
        repo.sandbox.dir(repo.ok("restore_checkpoint", call_in(&notice))["into"].as_str().unwrap());
    copy.sh("test -f no*utf");
    assert!(repo.has("feature"));
}

#[test]
fn files_of_a_folder_that_has_become_a_repository_are_copied() {
    let repo = project();
    observe(&repo, Cause::Prompt);
    let notice = act(&repo, "cd src; git init -q; rm new.rs").1.unwrap();
    let done = repo.ok("restore_checkpoint", call_in(&notice));
    assert_eq!(repo.sandbox.dir(done["into"].as_str().unwrap()).read("src/new.rs"), "new\n");
}
