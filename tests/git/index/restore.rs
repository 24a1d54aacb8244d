use super::*;

#[test]
fn a_source_replaces_and_deletes_files_and_leaves_the_index() {
    let repo = Dir::repo();
    let first = repo.rev("HEAD");
    repo.write("new", "1").commit("README.md", "second\n");
    repo.write("README.md", "edited\n");
    let before = repo.state();
    let arguments = with(files(&repo, &["README.md", "new"]), "sourceRef", "HEAD~1");
    let preview = repo.call("restore_paths", with(arguments.clone(), "preview", true));
    let (text, details) = (preview.ok()["text"].as_str().unwrap(), &preview.0["details"]);
    assert!(text.contains(&first) && text.contains(&details["expectedFiles"].to_string()));
    assert_eq!(details["preview"][1]["operation"], "delete");

    let arguments = reviewed(&repo, arguments);
    repo.refuses("invalid_arguments", "restore_paths", arguments.clone());
    let done = repo.call("restore_paths", with(arguments, "sourceRef", first));
    assert_eq!(
        (repo.read("README.md"), status(&repo)),
        ("hello\n".into(), " M README.md\n D new".into())
    );
    repo.undo(&done);
    before.assert_same(&repo.state());
}

#[test]
fn only_reviewed_edits_are_discarded() {
    let repo = Dir::repo();
    repo.write("README.md", "edited\n").write("untracked", "1");
    let arguments = reviewed(&repo, files(&repo, &["README.md"]));
    for (code, key, value) in [
        ("invalid_arguments", "discardChanges", json!(false)),
        ("invalid_arguments", "expectedFiles", json!([])),
        ("invalid_arguments", "paths", json!([".gitignore"])),
        ("revision_not_found", "sourceRef", json!("1".repeat(40))),
    ] {
        repo.refuses(code, "restore_paths", with(arguments.clone(), key, value));
    }
    repo.write("README.md", "edited again\n").refuses(
        "stale_expectation",
        "restore_paths",
        arguments,
    );
    repo.refuses(
        "unusable_path",
        "restore_paths",
        with(files(&repo, &["untracked"]), "preview", true),
    );
}

#[test]
fn hidden_edits_and_files_in_the_way_survive() {
    let repo = Dir::repo();
    repo.commit("a.log/file", "1");
    std::fs::remove_dir_all(repo.path.join("a.log")).unwrap();
    repo.write("a.log", "ignored").git(&["update-index", "--assume-unchanged", "README.md"]);
    repo.write("README.md", "hidden\n");
    for (code, path) in [("hidden_edits", "README.md"), ("file_collision", "a.log/file")] {
        repo.refuses(code, "restore_paths", with(files(&repo, &[path]), "preview", true));
    }
}
