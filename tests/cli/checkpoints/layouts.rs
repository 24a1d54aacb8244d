//! Sparse checkouts and submodules.

use branchme_core::checkpoint::{Cause, Event};
use branchme_core::guard::Rules;
use branchme_tests::{Dir, json};

use crate::support::Cli;

fn with_a_submodule() -> Dir {
    let repo = Dir::repo();
    repo.sh("git clone . ../lib; git submodule add ../lib; git commit -m Library");
    repo
}

#[test]
fn the_undo_of_a_rewind_leaves_no_file_of_a_sparse_checkout_looking_deleted() {
    for index in ["--sparse-index", "--no-sparse-index"] {
        let repo = Dir::repo();
        repo.write("in/a", "in\n").commit("out/a", "out\n");
        let saved = repo.write("out/a", "mine\n").ok("create_checkpoint", json!({}));
        repo.sh(&format!("git checkout .; git sparse-checkout set {index} in"));
        let rewound =
            repo.call("restore_checkpoint", json!({ "checkpointId": saved["checkpointId"] }));
        assert_eq!(repo.git(&["diff", "--name-only"]), "out/a", "{rewound:?}");
        repo.undo(&rewound);
        assert_eq!((repo.git(&["status", "--short"]), repo.has("out/a")), (String::new(), false));
    }
}

#[test]
fn a_prompt_saves_each_submodule_too() {
    let repo = with_a_submodule();
    repo.write("lib/README.md", "mine\n");
    repo.session().observe(&Event::new(Cause::Prompt, Default::default()), Rules::All);
    repo.write("lib/README.md", "a script's\n");
    repo.branchme(&["-C", "lib", "rewind", "--yes"]).exits(0);
    assert_eq!(repo.read("lib/README.md"), "mine\n");
}

#[test]
fn files_in_the_folder_of_a_submodule_that_is_not_checked_out_come_back() {
    let repo = with_a_submodule();
    repo.sh("git submodule deinit lib; echo mine > lib/notes");
    repo.ok("create_checkpoint", json!({}));
    repo.sh("rm -r lib");
    repo.branchme(&["rewind", "--yes"]).exits(0);
    assert_eq!(repo.read("lib/notes"), "mine\n");
}

#[test]
fn an_edit_is_named_from_the_worktrees_root() {
    let repo = Dir::repo();
    for content in ["one", "two"] {
        let paths = vec![repo.path.join("notes").to_string()];
        repo.session().observe(&Event::new(Cause::Edit { paths }, Default::default()), Rules::All);
        repo.write("notes", content);
    }
    assert!(repo.branchme(&["timeline"]).stdout.contains("edit notes"));
}
