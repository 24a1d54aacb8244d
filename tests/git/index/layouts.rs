use super::*;

/// A sparse checkout with an edited submodule and a large ignored folder, and the commit that
/// added the submodule.
fn crowded(index: &str) -> (Dir, String) {
    let repo = Dir::repo();
    let library = repo.sandbox.repo("library", &[]);
    repo.git(&["submodule", "--quiet", "add", library.path.as_str(), "sub"]);
    let added = repo.commit("out/file", "1\n");
    repo.commit("in/file", "1\n");
    repo.git(&["sparse-checkout", "set", "--cone", index, "in"]);
    repo.write("sub/README.md", "edited inside\n");
    for number in 0..1000 {
        repo.write(&format!("build/{number}"), "built");
    }
    (repo, added)
}

fn works_in(repo: &Dir) {
    let before = repo.write("in/file", "2\n").state();
    let staged = repo.call("stage_changes", files(repo, &["in/file"]));
    repo.undo(&staged);
    before.assert_same(&repo.state());
    repo.ok("stage_changes", files(repo, &["in/file"]));
    repo.ok("unstage_changes", files(repo, &["in/file"]));
    repo.ok("commit_changes", committing());
    assert_eq!(repo.git(&["show", "--format=", "--name-status"]), "M\tin/file");
    repo.write("in/file", "3\n");
    repo.ok("restore_paths", reviewed(repo, files(repo, &["in/file"])));
    assert_eq!(repo.read("in/file"), "2\n");
    repo.ok("revert_changes", reverting(repo, &repo.rev("HEAD")));
    assert_eq!(status(repo), "M  in/file\n M sub");
    assert!(!repo.has("out") && repo.has("build/999"));
}

#[test]
fn a_sparse_index_stops_only_the_paths_outside_it() {
    let (repo, added) = crowded("--sparse-index");
    for path in ["out/file", "sub", "sub/README.md"] {
        repo.refuses("unusable_path", "stage_changes", files(&repo, &[path]));
    }
    repo.refuses("unusable_commit", "revert_changes", reverting(&repo, &added));
    works_in(&repo);
}

#[test]
fn a_split_index_stops_nothing() {
    let (repo, _) = crowded("--no-sparse-index");
    repo.git(&["update-index", "--split-index"]);
    works_in(&repo);
}

#[test]
fn each_tool_costs_a_model_little() {
    let ours = |name: &str| name.ends_with("_changes") || name == "restore_paths";
    for tool in branchme_core::catalog().iter().filter(|tool| ours(tool.name)) {
        let size = tool.description.len() + tool.input_schema.to_string().len();
        assert!(size <= 680, "{} takes {size} bytes", tool.name);
    }
}
