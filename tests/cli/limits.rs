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
            "(4.0 GiB)",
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

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "only Linux enforces the cap")]
fn a_commit_message_of_70_mb_gets_an_envelope_under_a_cap_on_memory() {
    for subject in ["", "feat: a long story\n\n"] {
        let repo = Dir::repo();
        repo.sh(&format!(
            "(printf '{subject}'; head -c 70000000 /dev/zero | tr '\\0' x) | git commit --quiet --allow-empty --file=-"
        ));
        for (tool, arguments) in [
            ("git_show", r#"{"ref": "HEAD"}"#),
            ("git_log", "{}"),
            ("git_status", "{}"),
            ("branch_status", "{}"),
            ("list_branches", "{}"),
            ("worktree_overview", "{}"),
        ] {
            let call = |limit: &str| {
                let script = format!(r#"{limit} "$0" call {tool} '{arguments}'"#);
                let output = repo.command("sh").args(["-c", &script, BRANCHME]).output().unwrap();
                Run::new(&repo, output)
            };
            let whole = call("").exits(0);
            assert!(whole.stdout.len() < 50_000, "{tool}");
            // A debug build leaves no room for the 64 MiB that glibc reserves for each thread.
            let capped = call("ulimit -v 200000; MALLOC_ARENA_MAX=1").envelope();
            // Git holds so long a subject several times over, and may itself run out of memory.
            if subject.is_empty() && !capped.is_ok() {
                assert!(capped.error("git_failed")["message"].to_string().contains("memory"));
            } else {
                capped.ok();
            }
            if tool == "git_show" {
                let sizes = format!("of {} bytes", 70_000_000 + subject.len());
                assert!(whole.stdout.contains(&sizes), "{:.9000}", whole.stdout);
            }
        }
    }
}
