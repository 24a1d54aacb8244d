use branchme_tests::{Dir, Sandbox, json};
use insta::assert_snapshot;

use crate::support::{Cli, Run};

#[test]
fn a_name_that_git_would_misread_changes_nothing() {
    let repo = Dir::repo();
    let before = repo.state();
    for name in ["--force", "a..b", "@{-1}", "", "a b", "../up", "x\u{1b}[2J"] {
        for command in ["new", "merge", "undo"] {
            repo.branchme(&[command, "--json", "--", name])
                .exits(2)
                .envelope()
                .error("invalid_arguments");
            assert!(!repo.branchme(&[command, "--", name]).exits(2).stderr.contains('\u{1b}'));
        }
    }
    before.assert_same(&repo.state());
}

#[test]
fn wrong_fields_and_paths_change_nothing() {
    let repo = Dir::repo();
    let foreign = repo.sandbox.repo("foreign", &[]);
    let before = (repo.state(), foreign.state());
    for (arguments, code, exit) in [
        (json!({ "branchName": "fix", "extra": 1 }), "invalid_arguments", 2),
        (json!({ "branchName": 7 }), "invalid_arguments", 2),
        (json!({ "branchName": "fix", "worktreePath": "relative" }), "invalid_arguments", 2),
        (json!({ "branchName": "fix", "worktreePath": foreign.path }), "worktree_not_found", 1),
    ] {
        let run = repo.branchme(&["call", "create_branch", &arguments.to_string()]);
        run.exits(exit).envelope().error(code);
    }
    assert_snapshot!(repo.branchme(&["remove", "../foreign"]), @r#"
    err| error: no worktree has the branch or path "/sandbox/repo/../foreign"
    err| hint: to see the worktrees, run:
    err|   branchme list
    exit 1
    "#);
    assert_eq!(before, (repo.state(), foreign.state()));
}

#[test]
fn outside_a_repository_every_command_says_so() {
    let home = Sandbox::new().dir("home");
    for line in [
        "status",
        "list",
        "prune",
        "switch",
        "new x",
        "remove x",
        "merge",
        "log",
        "undo",
        "gc",
        "call list_branches",
    ] {
        let args = Vec::from_iter(line.split(' ').chain(["--json"]));
        home.branchme(&args).exits(1).envelope().error("not_a_repository");
    }
    assert!(home.branchme(&["context"]).exits(0).stdout.contains("unavailable"));
    assert_snapshot!(home.branchme(&[]), @r"
    err| error: /sandbox/home is not in a Git repository
    err| hint: to make a repository here, run:
    err|   git init
    exit 1
    ");
}

#[test]
fn without_git_a_change_says_what_is_missing() {
    let repo = Dir::repo();
    let before = repo.state();
    let without_git = |args: &[&str]| {
        let output = repo.branchme_command(args).env("PATH", repo.sandbox.path("home")).output();
        Run::new(&repo, output.unwrap())
    };
    without_git(&["new", "fix", "--json"]).exits(1).envelope().error("program_not_found");
    assert_snapshot!(without_git(&["new", "fix"]), @r"
    err| error: git is not on PATH
    err| hint: install it and put it on PATH; to check, run:
    err|   git --version
    exit 1
    ");
    before.assert_same(&repo.state());
}
