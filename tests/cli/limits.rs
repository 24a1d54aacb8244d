//! Input without end is refused in words, under a cap on memory that reading it whole would break.

use branchme_tests::Dir;

use crate::support::{BRANCHME, Run};

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "only Linux enforces the cap")]
fn endless_input_and_huge_files_are_refused_under_a_cap_on_memory() {
    for (script, words) in [
        (r#"yes | "$0" call branch_status -"#, "1 MiB"),
        (r#"yes | "$0" guard --json -"#, "too much to follow"),
        (r#"yes | "$0" hook"#, "64 MiB"),
        (r#"head -c 600M /dev/zero | "$0" mcp"#, "MiB"),
        (r#"truncate -s 4G .env; "$0" doctor"#, ".env"),
        (r#"truncate -s 4G .worktreeinclude; "$0" new x"#, "larger than 1 MiB"),
        (r#"truncate -s 4G .mcp.json; "$0" setup claude"#, ".mcp.json"),
        (
            r#"mkdir -p .pi/worktree; truncate -s 4G .pi/worktree/setup.sh; "$0" call worktree_create '{"name": "x", "mode": "detached", "baseRef": "HEAD"}'"#,
            "setup.sh",
        ),
        (
            r#"git worktree add -q ../x; truncate -s 4G ../x/big; "$0" remove x --discard-changes"#,
            "more than the journal can save",
        ),
        (
            r#"for n in a b; do git worktree add -q ../$n; truncate -s 4G ../$n/big; done; "$0" list"#,
            "256 MiB",
        ),
    ] {
        let (repo, script) = (Dir::repo(), format!("ulimit -d 400000; {script}"));
        let run =
            Run::new(&repo, repo.command("sh").args(["-c", &script, BRANCHME]).output().unwrap());
        let said = format!("{:.2000}", run.to_string());
        assert!(said.contains(words) && !said.contains("memory"), "{script}\n{said}");
    }
}
