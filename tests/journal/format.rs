//! `v1/` is a journal as the first release wrote it. It must open in every later one: never
//! regenerate it. The scenarios' commits have fixed dates, so their ids repeat.

use std::fs;

use branchme_tests::{Dir, json};
use camino::Utf8Path;

use crate::scenarios::{self, Call};

type Scenario = fn(&Dir) -> Call;

const RECORDED: &[(&str, Scenario)] = &[
    ("abort_merge", scenarios::abort_merge),
    ("conclude_merge", scenarios::conclude_merge),
    ("create_worktree", scenarios::create_worktree),
    ("remove_dirty_worktree", scenarios::remove_dirty_worktree),
    ("retire_branch", scenarios::retire_branch),
];

#[test]
fn a_version_1_journal_still_undoes() {
    for (name, scenario) in RECORDED {
        let repo = Dir::repo();
        let (tool, arguments) = scenario(&repo);
        let before = repo.state();
        repo.ok(tool, arguments);

        let (recorded, state) = (
            Utf8Path::new(env!("CARGO_MANIFEST_DIR")).join("journal/v1").join(name),
            repo.common_dir().join("branchme"),
        );
        fs::remove_dir_all(&state).unwrap();
        for file in walkdir::WalkDir::new(&recorded)
            .into_iter()
            .flatten()
            .filter(|file| file.file_type().is_file())
        {
            let (mut content, relative) =
                (fs::read(file.path()).unwrap(), file.path().strip_prefix(&recorded).unwrap());
            if relative.starts_with("journal") {
                content = String::from_utf8(content)
                    .unwrap()
                    .replace("/sandbox/", repo.sandbox.path("").as_str())
                    .into();
            }
            repo.write(state.join(relative.to_str().unwrap()).as_str(), content);
        }

        let listed = repo.ok("list_operations", json!({}));
        repo.ok("undo_operation", json!({ "operationId": listed["operations"][0]["operationId"] }));
        before.assert_same(&repo.state());
    }
}
