//! Where the programs don't apply, or misbehave.

use branchme_core::{Effect, Policy};

use super::*;

fn offers(dir: &Dir, tool: &str) -> bool {
    dir.session().tools().iter().any(|offered| offered.name == tool && offered.note.is_some())
}

fn inspect() -> Value {
    op("inspect", json!({ "target": "state" }))
}

/// A Graphite repository with a branch `a`, whose `gt` runs `body` for any change.
fn with_fake_gt(body: &str) -> Dir {
    let repo = Dir::repo();
    repo.write(".git/.graphite_repo_config", r#"{"trunk": "main"}"#).git(&["branch", "a"]);
    let script = format!(
        r#"case "$1$2" in --version) echo 1.8.6;; *state) echo '{{"main": {{"trunk": true}}}}';; *) {body};; esac"#
    );
    repo.sandbox.install("gt", &script);
    repo
}

#[test]
fn where_they_dont_apply_no_process_starts() {
    let repo = Dir::repo();
    for program in ["herdr", "gt"] {
        repo.sandbox.install(program, "touch ~/started");
    }
    assert!(!offers(&repo, HERDR) && !offers(&repo, GRAPHITE));
    repo.refuses("not_in_herdr", HERDR, bare("list"));
    repo.refuses("not_in_herdr", HERDR, on("create", "x"));
    repo.refuses("not_graphite", GRAPHITE, inspect());
    for config in ["{", r#"{"trunk": "absent"}"#] {
        repo.write(".git/.graphite_repo_config", config).refuses(
            "not_graphite",
            GRAPHITE,
            bare("fold"),
        );
    }
    repo.write(".git/.graphite_repo_config", r#"{"trunk": "main"}"#)
        .sandbox
        .set_env("HERDR_ENV", 1);
    assert!(offers(&repo, HERDR) && offers(&repo, GRAPHITE) && !repo.has("../home/started"));
}

#[test]
fn each_fault_of_a_program_has_its_error() {
    for (program, tool, arguments, version, repo) in [
        ("herdr", HERDR, bare("list"), "herdr 0.8.3-dev", in_herdr()),
        ("gt", GRAPHITE, inspect(), "1.8.6", with_fake_gt(":")),
    ] {
        repo.git(&["config", "branchme.timeoutSeconds", "2"]);
        let then = |body| format!(r#"[ "$1" = --version ] && exec echo {version}; {body}"#);
        for (code, script) in [
            ("unsupported_version", "echo 0.7.9".to_owned()),
            ("unexpected_output", "echo hello".to_owned()),
            ("unexpected_output", then("echo '<html>'")),
            ("timeout", then("sleep 600")),
        ] {
            repo.sandbox.install(program, &script);
            repo.refuses(code, tool, arguments.clone());
        }
        repo.sandbox.set_env("PATH", repo.sandbox.path("home"));
        says(&repo.call(tool, arguments).error("program_not_found")["hint"], "PATH");
    }
    let repo = in_herdr();
    std::fs::remove_file(repo.sandbox.path("home/herdr.json")).unwrap();
    repo.refuses("herdr_unavailable", HERDR, on("create", "x"));
}

#[test]
fn a_change_that_cant_be_verified_is_uncertain_and_runs_once() {
    let lying = format!(
        r#"{STAND_IN} "$@"; git -C ~/.herdr/worktrees/repo/x commit -q --allow-empty -m more"#
    );
    for (code, fault) in [
        ("verification_failed", &*lying),
        ("unexpected_output", "echo fine"),
        ("timeout", "sleep 600"),
    ] {
        let repo = in_herdr();
        repo.git(&["config", "branchme.timeoutSeconds", "3"]);
        let script =
            format!(r#"[ "$2" = create ] || exec {STAND_IN} "$@"; echo ran >> ~/runs; {fault}"#);
        repo.sandbox.install("herdr", &script);
        assert_eq!(repo.call(HERDR, on("create", "x")).error(code)["state"], "uncertain");
        assert_eq!(repo.read("../home/runs"), "ran\n");
    }
    let repo = with_fake_gt("echo ran >> ~/runs");
    assert_eq!(
        repo.call(GRAPHITE, on("checkout", "a")).error("verification_failed")["state"],
        "uncertain"
    );
    assert_eq!(repo.read("../home/runs"), "ran\n");
}

#[test]
fn a_policy_forbids_what_needs_consent() {
    for (repo, tool, arguments) in [
        (in_herdr(), HERDR, op("remove", json!({ "workspace": "w2" }))),
        (with_fake_gt(":"), GRAPHITE, on("delete", "a")),
        (with_fake_gt(":"), GRAPHITE, bare("abort")),
    ] {
        let toolbox = repo.toolbox().with_policy(Policy::default().deny(Effect::Destroy));
        Outcome(json!(toolbox.blocking(&Cancel::default()).call(tool, arguments)))
            .error("policy_denied");
    }
}
