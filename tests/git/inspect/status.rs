use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;

use branchme_core::Fingerprint;
use branchme_tests::{Dir, json};

use super::{column, said};

#[test]
fn the_text_has_what_a_change_expects() {
    let repo = Dir::repo();
    repo.git(&["mv", "README.md", "moved.md"]);
    fs::remove_file(repo.path.join(".gitignore")).unwrap();
    repo.write("large", vec![0; (8 << 20) + 1]);

    let arguments = json!({ "paths": ["README.md", ".gitignore", "large"] });
    let (status, text) =
        (repo.ok("git_status", arguments.clone()), said(&repo, "git_status", arguments));
    assert_eq!(column(&status["entries"], "path"), [".gitignore", "large", "moved.md"]);
    assert_eq!(status["entries"][1]["worktreeExpectation"]["fingerprint"], json!(null));
    assert_eq!(status["entries"][2]["originalPath"], "README.md");
    let index = Fingerprint::of([repo.git(&["ls-files", "--stage", "-v", "-z"])]);
    for expected in [
        format!("expectedHead: {}", repo.rev("HEAD")),
        format!("expectedIndex: {index}"),
        format!(".D \".gitignore\"; fingerprint {}", Fingerprint::of(["missing"])),
    ] {
        assert!(text.contains(&expected), "{expected} is not in {text}");
    }
}

#[test]
fn a_cursor_holds_for_one_checkout_filter_and_state() {
    let repo = Dir::repo();
    let other = repo.worktree("other");
    for number in 0..60 {
        for tree in [&repo, &other] {
            tree.write(&format!("new/{number:02}"), "");
        }
    }
    let first = repo.ok("git_status", json!({}));
    let next = first["next"].as_str().unwrap();
    assert!(said(&repo, "git_status", json!({})).contains(next));
    let second = repo.ok("git_status", json!({ "after": next }));
    assert_eq!(column(&first["entries"], "path").len(), 50);
    assert_eq!(column(&second["entries"], "path")[0], "new/50");
    assert_eq!((&second["total"], &second["complete"]), (&json!(60), &json!(true)));

    let stale = |arguments| repo.refuses("stale_expectation", "git_status", arguments);
    stale(json!({ "after": next, "paths": ["new"] }));
    stale(json!({ "after": next, "worktreePath": other.path }));
    stale(json!({ "after": next.replace(".50", ".60") }));
    repo.write("one more", "");
    stale(json!({ "after": next }));
    for arguments in [
        json!({ "after": next.replace(".50", ".0") }),
        json!({ "paths": [] }),
        json!({ "paths": ["../x"] }),
    ] {
        repo.refuses("invalid_arguments", "git_status", arguments);
    }
}

#[test]
fn long_names_shorten_a_page() {
    let repo = Dir::repo();
    let folder = format!("{}/", "d".repeat(200)).repeat(4);
    for number in 0..40 {
        repo.write(&format!("{folder}{number}"), "");
    }
    let status = repo.ok("git_status", json!({}));
    assert!(status["entries"].to_string().len() <= 24 << 10);
    assert_eq!(status["complete"], false);
}

#[test]
#[cfg(target_os = "linux")]
fn odd_names_are_listed_and_never_taken_for_another() {
    let repo = Dir::repo();
    for name in [&b"*"[..], b"a[b]", b"ab", b"caf\xe8", b"caf\xe9", b"caf\\xe9"] {
        fs::write(repo.path.as_std_path().join(OsStr::from_bytes(name)), "x\n").unwrap();
    }
    repo.git(&["add", "--all"]);
    let entries = &repo.ok("git_status", json!({}))["entries"];
    assert_eq!(column(entries, "path"), ["*", "a[b]", "ab", r"caf\\xe9", r"caf\xe8", r"caf\xe9"]);
    assert!((0..6).all(|at| entries[at]["reusablePath"] == (at < 3)), "{entries:#}");
    let names = |paths| {
        repo.ok("git_diff", json!({ "mode": "staged", "output": "name-status", "paths": paths }))["diff"].clone()
    };
    assert!(names(["."]).as_str().unwrap().ends_with("A\tcaf\\xe8\nA\tcaf\\xe9\n"));
    for name in ["*", "a[b]"] {
        assert_eq!(
            column(&repo.ok("git_status", json!({ "paths": [name] }))["entries"], "path"),
            [name]
        );
        assert_eq!(names([name]), format!("A\t{name}\n"));
    }
}

#[test]
fn a_checkout_that_changes_during_the_call_is_refused() {
    let repo = Dir::repo();
    // After each listing, this Git stages a file that the one before didn't have.
    let shim = r#"PATH=${PATH#*:}; git "$@"; code=$?
case "$*" in *--porcelain=v2*|*--unmerged*) touch "new$$"; git add "new$$";; esac; exit $code"#;
    let shim = repo.sandbox.dir("bin").write_script("git", shim);
    let path = format!("{}:{}", shim.parent().unwrap(), repo.sandbox.variables()["PATH"]);
    repo.sandbox.set_env("PATH", path);
    for tool in ["git_status", "git_conflicts"] {
        repo.call(tool, json!({})).error("concurrent_change");
    }
}
