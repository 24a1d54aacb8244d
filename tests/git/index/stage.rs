use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;

use super::*;

const BOTH: [&str; 2] = ["stage_changes", "unstage_changes"];

#[test]
fn each_reply_has_what_the_next_call_expects() {
    let repo = Dir::repo();
    repo.write("new", "1").write("other", "2");
    fs::remove_file(repo.path.join("README.md")).unwrap();
    let arguments = files(&repo, &["new", "README.md"]);
    let staged = repo.call("stage_changes", arguments.clone());
    assert_eq!(status(&repo), "D  README.md\nA  new\n?? other");
    let index = staged.ok()["details"]["index"].as_str().unwrap();
    assert!(staged.0["text"].as_str().unwrap().contains(index));
    repo.ok("unstage_changes", with(arguments, "expectedIndex", index));
    assert_eq!(status(&repo), " D README.md\n?? new\n?? other");
}

#[test]
fn head_is_null_before_the_first_commit_and_never_left_out() {
    let repo = unborn();
    repo.write("a", "1");
    let mut arguments = files(&repo, &["a"]);
    arguments.as_object_mut().unwrap().remove("expectedHead");
    repo.refuses("invalid_arguments", "stage_changes", arguments);
    repo.ok("stage_changes", files(&repo, &["a"]));
    assert_eq!(status(&repo), "A  a");
    repo.ok("unstage_changes", files(&repo, &["a"]));
    assert_eq!(status(&repo), "?? a");
}

#[test]
fn stale_expectations_are_refused_and_a_conflict_can_only_be_staged() {
    let (repo, merging) = (Dir::repo(), paused_merge());
    for tool in BOTH {
        let arguments = || files(&repo, &["README.md"]);
        repo.refuses("stale_expectation", tool, with(arguments(), "expectedHead", Value::Null));
        repo.refuses("stale_expectation", tool, with(arguments(), "expectedIndex", "0".repeat(64)));
    }
    merging.git(&["merge", "--quit"]);
    merging.refuses("unusable_path", "unstage_changes", files(&merging, &["README.md"]));
    merging.refuses("unusable_path", "commit_changes", committing());
    merging.ok("stage_changes", files(&merging, &["README.md"]));
    assert_eq!(merging.git(&["ls-files", "--unmerged"]), "");
}

#[test]
fn malformed_selections_are_refused() {
    let repo = Dir::repo();
    let many: Vec<_> = (0..26).map(|n| n.to_string()).collect();
    let odd = [".", "./a", "a//b", "../a", "/a", ".git/config", ".GIT/x", "a\nb", &"a".repeat(513)];
    for paths in
        odd.map(|path| json!([path])).into_iter().chain([json!([]), json!(["a", "a"]), json!(many)])
    {
        let arguments = expecting(&repo, json!({ "paths": paths }));
        repo.call("stage_changes", arguments).error("invalid_arguments");
    }
}

#[test]
fn only_plain_files_of_this_repository_are_staged() {
    let repo = Dir::repo();
    repo.write("dir/a", "1").write(".env", "A=1").write("large", vec![b'a'; (8 << 20) + 1]);
    symlink("dir", repo.path.join("link")).unwrap();
    repo.sandbox.repo("repo/nested", &[]);
    for path in ["dir", ".env", "missing", "link/a", "large", "nested", "nested/README.md"] {
        repo.call("stage_changes", files(&repo, &[path])).error("unusable_path");
    }
    repo.call("unstage_changes", files(&repo, &["dir/a"])).error("unusable_path");
    assert_eq!(repo.git(&["ls-files"]), ".gitignore\nREADME.md");
}

#[test]
fn a_rename_or_a_swap_of_file_and_folder_moves_whole() {
    let repo = Dir::repo();
    repo.commit("dir/a", "1\n");
    repo.git(&["mv", "README.md", "moved"]);
    for tool in BOTH {
        repo.refuses("unusable_path", tool, files(&repo, &["moved"]));
    }
    repo.ok("unstage_changes", files(&repo, &["moved", "README.md"]));
    fs::remove_dir_all(repo.path.join("dir")).unwrap();
    repo.write("dir", "file\n").refuses("unusable_path", "stage_changes", files(&repo, &["dir"]));
    repo.ok("stage_changes", files(&repo, &["dir", "dir/a"]));
    assert_eq!(status(&repo), " D README.md\nA  dir\nD  dir/a\n?? moved");
}

#[test]
fn odd_names_are_never_taken_for_others() {
    let repo = Dir::repo();
    let latin = repo.path.as_std_path().join(std::ffi::OsStr::from_bytes(b"caf\xe9"));
    fs::write(&latin, "1").unwrap();
    repo.write("a*", "1").write("ab", "1").write(":!ab", "1").write("caf\u{fffd}", "1");
    let odd = ["a*", ":!ab", "caf\\xe9"];
    repo.ok("stage_changes", files(&repo, &odd));
    assert_eq!(repo.git(&["diff", "--cached", "--name-only"]), ":!ab\na*\n\"caf\\351\"");

    repo.git(&["add", "."]);
    fs::write(&latin, "2").unwrap();
    repo.write("a*", "2").write("ab", "2").write("caf\u{fffd}", "2");
    repo.ok("restore_paths", reviewed(&repo, files(&repo, &odd)));
    assert_eq!(repo.git(&["diff", "--name-only"]), "ab\n\"caf\\357\\277\\275\"");

    repo.ok("commit_changes", committing());
    repo.write("a*", "3").write("ab", "3");
    repo.ok("commit_changes", with(committing(), "paths", ["a*"]));
    assert_eq!(status(&repo), " M ab");
}

#[test]
fn a_file_of_any_size_can_be_unstaged() {
    let repo = Dir::repo();
    repo.write("large", vec![0; 9 << 20]).git(&["add", "large"]);
    repo.ok("unstage_changes", files(&repo, &["large"]));
    assert_eq!(status(&repo), "?? large");
}
