use std::fs::File;

use branchme_tests::Dir;

use crate::support::{Cli, Run};

/// Runs `branchme` with a recording `git` first on `PATH`; also says whether that was started.
fn recorded(repo: &Dir, args: &[&str]) -> (String, bool) {
    let shims = repo.sandbox.dir("");
    shims.write_script("shims/git", r#"echo "$*" >> "$0.record"; PATH=${PATH#*:} exec git "$@""#);
    let path = format!("{}:{}", repo.sandbox.path("shims"), repo.sandbox.variables()["PATH"]);
    let output = repo.branchme_command(args).env("PATH", path).output().unwrap();
    (Run::new(repo, output).exits(0).stdout, shims.has("shims/git.record"))
}

#[test]
fn context_starts_no_process() {
    let repo = Dir::repo();
    repo.write("README.md", "edited\n").write("new.txt", "");
    let (block, started_git) = recorded(&repo, &["context"]);
    assert!(!started_git);
    assert!(block.contains("staged 0, unstaged 1, untracked 1"), "{block}");
    assert_eq!(block.trim_end(), repo.session().context());

    let (_, started_git) = recorded(&repo, &["new", "fix"]);
    assert!(started_git, "the shim records nothing");
}

#[test]
fn context_starts_no_process_with_a_long_history_and_an_upstream() {
    let repo = Dir::repo();
    let commits = (0..10_000).map(|number| {
        let from = if number == 0 { "from refs/heads/main^0\n" } else { "" };
        let time = 1_800_000_000 + number;
        format!(
            "commit refs/heads/main\ncommitter T <t@example.com> {time} +0000\ndata 2\nc\n{from}\n"
        )
    });
    repo.sandbox.dir("").write("stream", commits.collect::<String>());
    let mut import = repo.command("git");
    import.args(["fast-import", "--quiet"]).stdin(File::open(repo.sandbox.path("stream")).unwrap());
    assert!(import.status().unwrap().success());
    repo.git(&["remote", "add", "origin", "../origin"]);
    repo.git(&["update-ref", "refs/remotes/origin/main", "main~3"]);
    repo.git(&["branch", "--set-upstream-to=origin/main"]);

    let (block, started_git) = recorded(&repo, &["context"]);
    assert!(!started_git);
    assert!(block.contains(r#"upstream "origin/main"; ahead 3, behind 0"#), "{block}");
}
