use branchme_tests::{Dir, json};

use super::said;

#[test]
fn each_mode_shows_what_git_does() {
    let repo = Dir::repo();
    let fork = repo.rev("HEAD");
    repo.worktree("side").commit("side.txt", "side\n");
    repo.commit("main.txt", "1\n2\n3\n");
    repo.write("README.md", "staged\n").git(&["add", "README.md"]);
    repo.write("main.txt", "1\ntwo\n3\n").write("intended", "soon\n").write("untracked", "no\n");
    repo.git(&["add", "--intent-to-add", "intended"]);
    for (arguments, options) in [
        (json!({}), &[][..]),
        (json!({ "contextLines": 0 }), &["-U0"]),
        (json!({ "output": "stat" }), &["--stat=100,70"]),
        (json!({ "output": "name-status" }), &["--name-status"]),
        (json!({ "mode": "staged" }), &["--cached"]),
        (json!({ "mode": "range", "baseRef": "side" }), &["side", "HEAD"]),
        (json!({ "mode": "range", "baseRef": "side", "mergeBase": true }), &[&fork, "HEAD"]),
    ] {
        let expected = repo.git(&[&["diff"], options].concat()) + "\n";
        let diff = repo.ok("git_diff", arguments);
        assert_eq!(
            (&diff["diff"], &diff["totalBytes"]),
            (&json!(expected), &json!(expected.len()))
        );
    }
}

#[test]
fn a_cut_is_stated_exactly() {
    let repo = Dir::repo();
    for (content, shown) in
        [("line\n".repeat(400_000), "1000 of 400006 lines"), ("é".repeat(1 << 20), "7 of 8 lines")]
    {
        repo.write("README.md", content);
        let whole = repo.git(&["diff"]) + "\n";
        let diff = repo.ok("git_diff", json!({}));
        let text = diff["diff"].as_str().unwrap();
        assert!(whole.starts_with(text) && text.len() <= 32 << 10 && diff["truncated"] == true);
        let cut = format!("cut to {shown}, {} of {} bytes", text.len(), whole.len());
        let heading = said(&repo, "git_diff", json!({})).lines().next().unwrap().to_owned();
        assert!(heading.contains(&cut), "{cut} is not in {heading}");
    }
}

#[test]
fn content_loses_secrets_and_controls_and_keeps_its_lines() {
    let repo = Dir::repo();
    repo.sandbox.set_env("GITHUB_TOKEN", "of-no-known-shape");
    repo.write(
        "README.md",
        format!("ghp_{}\r\nof-no-known-shape\r\n\x1b[2J\rx\r\n", "a".repeat(36)),
    );
    let text = said(&repo, "git_diff", json!({}));
    assert!(text.ends_with("+[REDACTED]\r\n+[REDACTED]\r\n+\\u001b[2J\\u000dx\r\n"), "{text}");
}

#[test]
fn refusals() {
    let repo = Dir::repo();
    for arguments in [
        json!({ "mode": "range" }),
        json!({ "baseRef": "HEAD" }),
        json!({ "mode": "staged", "targetRef": "HEAD" }),
        json!({ "mergeBase": true }),
        json!({ "contextLines": 21 }),
        json!({ "mode": "range", "baseRef": "--output=x" }),
    ] {
        repo.refuses("invalid_arguments", "git_diff", arguments);
    }
    repo.refuses(
        "revision_not_found",
        "git_diff",
        json!({ "mode": "range", "baseRef": "nowhere" }),
    );

    let commit = |options: &[&str]| repo.git(&[&["commit-tree", "HEAD^{tree}"], options].concat());
    let (a, b) = (commit(&["-ma"]), commit(&["-mb"]));
    let crossed = [commit(&["-mc", "-p", &a, "-p", &b]), commit(&["-md", "-p", &b, "-p", &a])];
    for [base, target] in [[a, b], crossed] {
        let arguments =
            json!({ "mode": "range", "baseRef": base, "targetRef": target, "mergeBase": true });
        repo.refuses("unusable_commit", "git_diff", arguments);
    }
}

#[test]
fn an_empty_diff_names_the_paths_that_are_not_tracked() {
    let repo = Dir::repo();
    let diff = repo.write("new", "1").call("git_diff", json!({ "paths": ["README.md", "new"] }));
    assert!(diff.ok()["text"].as_str().unwrap().ends_with(r#"not compared: "new"."#), "{diff:?}");
}
