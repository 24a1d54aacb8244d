//! No read shows a secret, or stores a file where others can find it.

use branchme_tests::json;
use branchme_tests::secrets::{armored, key_body, samples};

use super::*;

/// The whole envelope, with its details.
#[track_caller]
fn shown(repo: &Dir, tool: &str, arguments: Value) -> String {
    repo.call(tool, arguments).ok().to_string()
}

#[test]
fn no_kind_shows_in_a_diff_a_file_a_message_or_an_error() {
    let (repo, samples) = (Dir::repo(), samples());
    let all = String::from_iter(samples.iter().map(|sample| sample.text.as_str()));
    repo.write("README.md", &all).write("../message", format!("Add\n\n{all}"));
    let mut outputs = vec![shown(&repo, "git_diff", json!({}))];
    repo.git(&["commit", "--all", "--file=../message"]);
    outputs.push(shown(&repo, "git_show", json!({ "output": "patch" })));
    outputs.push(shown(&repo, "git_show", json!({ "output": "file", "path": "README.md" })));
    repo.write("README.md", "gone\n");
    outputs.push(shown(&repo, "commit_changes", json!({})));
    repo.hook("pre-commit", "cat ../message; exit 1");
    let commit = json!({ "action": "commit", "message": "fix: it" });
    outputs.push(repo.call("commit_changes", commit).error("git_failed").to_string());

    for output in outputs {
        assert!(output.matches("[REDACTED]").count() >= samples.len(), "{output}");
        for sample in &samples {
            assert!(!output.contains(&sample.telltale), "{} is in {output}", sample.name);
        }
    }
}

#[test]
fn a_hunk_that_begins_inside_or_below_a_key_shows_none_of_it() {
    let (repo, body) = (Dir::repo(), key_body(1));
    let text = armored("PRIVATE KEY", &body) + &"# note\n".repeat(6);
    let lines = Vec::from_iter(text.lines());
    repo.commit("deploy.txt", &text);
    for (at, context) in (0..lines.len()).flat_map(|at| [(at, 0), (at, 3)]) {
        let mut edited = lines.clone();
        let replacement = lines[at].chars().rev().collect::<String>();
        edited[at] = if (1..=24).contains(&at) { &replacement } else { "# edited" };
        repo.write("deploy.txt", edited.join("\n") + "\n");
        let diff = said(&repo, "git_diff", json!({ "contextLines": context }));
        assert!(diff.contains("\n-") && diff.contains("\n+"), "{diff}");
        assert!(body.iter().all(|line| !diff.contains(&line[..16])), "{diff}");
        assert!(!(1..=24).contains(&at) || !diff.contains(&replacement[..16]), "{diff}");
    }
}

#[test]
fn settings_lose_their_secret_values_in_a_patch_a_file_and_a_conflict() {
    let repo = Dir::repo();
    let settings = |port| {
        format!(
            "DB_PASSWORD=opensesame\n{}# port {port}\nMAIL_PASS=abracadabra{port}\n",
            "\n".repeat(5)
        )
    };
    repo.write("code.py", "DB_PASSWORD=readable\n")
        .write(".pgpass", "db:5432:app:app:opensesame\n");
    repo.commit("my app/.env.production", settings(1));
    let first = shown(&repo, "git_show", json!({ "output": "patch" }));
    assert!(
        first.contains("+DB_PASSWORD=readable") && first.contains("+DB_PASSWORD=[REDACTED]"),
        "{first}"
    );
    repo.worktree("topic").commit("my app/.env.production", settings(2));
    repo.commit("my app/.env.production", settings(3));
    repo.try_git(&["merge", "topic"]).unwrap_err();
    let path = "my app/.env.production";
    for output in [
        first,
        shown(&repo, "git_show", json!({ "output": "patch" })),
        shown(&repo, "git_show", json!({ "output": "file", "path": path })),
        shown(&repo, "git_conflicts", json!({ "path": path })),
        shown(&repo, "git_diff", json!({})),
    ] {
        assert!(output.contains("# port") && output.contains("MAIL_PASS=[REDACTED]"), "{output}");
        assert!(!output.contains("sesame") && !output.contains("cadabra"), "{output}");
    }
}

/// The filter stands in for Git LFS: it stores what it cleans where `lfs.storage` says. It also
/// notes the mode of each folder that is written to.
#[test]
fn a_read_keeps_files_in_private_folders_and_none_in_the_repository() {
    let repo = Dir::repo();
    repo.commit(".gitattributes", "*.bin filter=lfs\n");
    repo.commit("tracked.bin", "old\n");
    let [one, two] = ["one", "two"].map(|name| repo.worktree(name));
    let clean = r#"store=$(git config lfs.storage || echo "$(git rev-parse --git-common-dir)/lfs")
        mkdir -p "$store"; ls -ld "$store" $GIT_OBJECT_DIRECTORY >> ~/folders; tee "$store/object""#;
    repo.sandbox.install("clean", clean);
    repo.git(&["config", "filter.lfs.clean", "clean"]);
    one.write("same.bin", "one\n").write("tracked.bin", "longer\n");
    // The size is the same, so even a status has Git clean the file.
    two.write("same.bin", "two\n").write("tracked.bin", "new\n");

    assert_eq!(
        repo.ok("worktree_overview", json!({}))["conflicts"][0]["paths"],
        json!(["same.bin", "tracked.bin"])
    );
    assert!(said(&one, "git_diff", json!({})).contains("+longer"));
    assert!(said(&one, "commit_changes", json!({})).contains("+longer"));
    assert!(!repo.has(".git/lfs"));
    let folders = repo.read("../home/folders");
    assert!(folders.lines().count() >= 6, "{folders}");
    for line in folders.lines() {
        let folder = line.rsplit(' ').next().unwrap();
        assert!(line.starts_with("drwx------") && !repo.has(folder), "{line}");
    }
}
