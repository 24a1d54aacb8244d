use branchme_tests::{Dir, Sandbox};
use insta::assert_snapshot;

use crate::support::{BRANCHME, Cli};

#[test]
fn doctor_gives_each_problem_its_cure() {
    let repo = Dir::repo();
    repo.sandbox.install(
        "git",
        r#"[ "$7" = --version ] && echo git version 2.50.1 && exit; PATH=${PATH#*:} exec git "$@""#,
    );
    repo.sandbox.install("pi", "");
    repo.branchme(&["setup", "claude"]).exits(0);
    repo.write(".env", "GH_TOKEN=ghp_0123456789\n");
    assert_snapshot!(repo.branchme(&["doctor"]), @r"
    out| Git          git version 2.50.1
    out| Repository   /sandbox/repo
    out| For undo     nothing is held
    out| Checkpoints  taken by the hooks of each agent that is set up
    out| GitHub       no remote is on it; for Enterprise, set GH_HOST
    out| Token        GH_TOKEN (.env)
    out| Claude Code  has the MCP server and the hooks
    out| Codex        not set up; to do so, run: branchme setup codex
    out| Gemini CLI   not set up; to do so, run: branchme setup gemini
    out| opencode     not set up; to do so, run: branchme setup opencode
    out| Pi           on PATH; to check its extension, type /branchme in it
    out| 
    out| Found 0 problems
    exit 0
    ");

    repo.sh("git worktree add ../gone; rm -r ../gone; git config branchme.journalDays soon
        echo '{' > .mcp.json; git config user.name ''; touch -d '3 hours ago' .git/index.lock");
    assert_snapshot!(repo.branchme(&["doctor"]).exits(1).stdout.split_once("\n\n").map(|(_, rest)| repo.sandbox.scrub(rest)).unwrap(), @r#"
    Problem: branchme.journalDays is "soon" in Git configuration; expected a whole number
      Correct it with git config, or take it out with git config --unset.

    Problem: Git doesn't know who commits
      Set user.name and user.email with git config --global.

    Problem: the folder of worktree /sandbox/gone is missing
      If it moved, run git worktree repair there. If it is gone, run: branchme remove --discard-changes '/sandbox/gone'

    Problem: Git's lock file /sandbox/repo/.git/index.lock was made 3 hours ago
      If no Git is running there, delete it.

    Problem: /sandbox/repo/.mcp.json: it is no JSON object: EOF while parsing an object at line 2 column 0
      Correct that file.

    Found 5 problems
    "#);
}

#[test]
fn doctor_works_outside_a_repository_and_with_an_old_git() {
    let home = Sandbox::new().dir("home");
    home.sandbox.install("git", "echo git version 2.30.2");
    let report = home.branchme(&["doctor", "--json"]).exits(1).envelope();
    let problems = &report.ok()["details"]["problems"];
    assert_eq!(problems[0]["cause"], "git --version is 2.30.2; 2.39 or newer is needed");
    assert!(problems[1]["cure"].as_str().unwrap().contains("git init"));
}

#[test]
fn bash_completes_a_command_and_each_command_has_a_man_page() {
    let repo = Dir::repo();
    let script = r#"eval "$("$0" completions bash)"; COMP_WORDS=(branchme do) COMP_CWORD=1
        _branchme branchme do branchme; echo "${COMPREPLY[@]}""#;
    assert_eq!(
        repo.command("bash").args(["-c", script, BRANCHME]).output().unwrap().stdout,
        b"doctor\n"
    );
    repo.branchme(&["man", "pages"]).exits(0);
    assert!(repo.read("pages/branchme-prune.1").contains(r"\-\-min\-age\-hours"));
    assert!(repo.branchme(&["man"]).exits(0).stdout.contains(".TH branchme 1"));
}
