//! What holds for all five tools, in any repository and under any configuration.

use std::fs::{self, File};
use std::time::SystemTime;

use branchme_tests::{Dir, Sandbox, Value, json};

use super::column;

fn read_all(repo: &Dir) -> [Value; 8] {
    [
        ("git_status", json!({})),
        ("git_diff", json!({})),
        ("git_diff", json!({ "output": "name-status" })),
        ("git_diff", json!({ "output": "stat" })),
        ("git_diff", json!({ "mode": "staged" })),
        ("git_log", json!({})),
        ("git_show", json!({ "output": "patch" })),
        ("git_conflicts", json!({})),
    ]
    .map(|(tool, arguments)| repo.ok(tool, arguments))
}

#[test]
fn configuration_and_the_current_folder_change_nothing() {
    let repo = Dir::repo();
    repo.write(".gitattributes", "* diff=odd\n").commit("src/é.txt", "a\n\nb\n");
    repo.git(&["mv", "README.md", "moved.md"]);
    repo.write("src/é.txt", "a\n\nc\n").write("moved.md", "more\n").write("order", "src/*\n");
    let plain = read_all(&repo);
    for setting in [
        "color.ui=always",
        "color.diff=always",
        "core.abbrev=20",
        "core.bigFileThreshold=1",
        "core.quotePath=true",
        "diff.algorithm=patience",
        "diff.context=0",
        "diff.external=false",
        "diff.mnemonicPrefix=true",
        "diff.noprefix=true",
        "diff.odd.command=false",
        "diff.odd.textconv=false",
        "diff.orderFile=order",
        "diff.relative=true",
        "diff.renames=copies",
        "diff.statGraphWidth=1",
        "diff.suppressBlankEmpty=true",
        "format.pretty=raw",
        "i18n.logOutputEncoding=latin1",
        "log.follow=true",
        "log.showRoot=false",
        "log.showSignature=true",
        "status.branch=true",
        "status.renames=false",
        "status.showUntrackedFiles=no",
    ] {
        let (key, value) = setting.split_once('=').unwrap();
        repo.git(&["config", key, value]);
    }
    assert_eq!(read_all(&repo.sandbox.dir("repo/src")), plain);
}

#[test]
fn the_index_is_neither_locked_nor_written() {
    let repo = Dir::repo();
    let touched = File::options().write(true).open(repo.path.join("README.md")).unwrap();
    touched.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    let index = || fs::read(repo.path.join(".git/index")).unwrap();
    let before = index();
    let answers = read_all(&repo);
    assert!(answers[1..5].iter().all(|diff| diff["hasDifferences"] == false), "{answers:#?}");
    assert_eq!(index(), before);
    repo.write(".git/index.lock", "");
    assert_eq!(read_all(&repo), answers);
}

#[test]
fn sha256_with_a_sparse_checkout() {
    let repo = Sandbox::new().repo("repo", &["--object-format=sha256"]);
    let head = repo.write("in/a", "a\n").commit("out/b", "b\n");
    repo.git(&["sparse-checkout", "set", "--sparse-index", "in"]);
    repo.write("in/a", "changed\n");
    let [status, patch, names, _, staged, log, ..] = read_all(&repo);
    assert_eq!(column(&status["entries"], "path"), ["in/a"]);
    assert_eq!(patch["diff"], repo.git(&["diff"]) + "\n");
    assert_eq!((&names["diff"], &staged["diff"]), (&json!("M\tin/a\n"), &json!("")));
    assert_eq!(log["start"], head);
    assert_eq!(repo.ok("git_show", json!({ "output": "file", "path": "out/b" }))["text"], "b\n");
    assert_eq!(repo.ok("git_show", json!({ "ref": "HEAD~1" }))["comparisonBase"], json!(null));
}

#[test]
fn a_submodule_is_one_entry() {
    let repo = Dir::repo();
    repo.git(&["submodule", "add", repo.sandbox.repo("library", &[]).path.as_str(), "sub"]);
    repo.git(&["commit", "--message", "Add sub"]);
    let moved = repo.sandbox.dir("repo/sub").commit("inner", "x\n");
    repo.git(&["config", "diff.ignoreSubmodules", "all"]);
    repo.git(&["config", "diff.submodule", "diff"]);
    let [status, patch, names, ..] = read_all(&repo);
    assert_eq!(column(&status["entries"], "submodule"), ["SC.."]);
    assert!(patch["diff"].as_str().unwrap().ends_with(&format!("+Subproject commit {moved}\n")));
    assert_eq!(names["diff"], "M\tsub\n");
    repo.refuses("unusable_path", "git_show", json!({ "output": "file", "path": "sub" }));
}

#[test]
fn before_the_first_commit() {
    let repo = Sandbox::new().dir("repo");
    repo.write("a", "a\n").git(&["init"]);
    repo.git(&["add", "a"]);
    let status = repo.ok("git_status", json!({}));
    assert_eq!((&status["head"], &status["branch"]), (&json!(null), &json!("main")));
    assert_eq!(
        repo.ok("git_diff", json!({ "mode": "staged", "output": "name-status" }))["diff"],
        "A\ta\n"
    );
    assert_eq!(repo.ok("git_log", json!({}))["unborn"], true);
    assert_eq!(repo.ok("git_conflicts", json!({}))["total"], 0);
    repo.refuses("revision_not_found", "git_show", json!({}));
}

#[test]
fn definitions_are_short() {
    for tool in branchme_core::catalog().iter().filter(|tool| tool.name.starts_with("git_")) {
        let size = tool.description.len() + tool.input_schema.to_string().len();
        assert!(size <= 650, "{} takes {size} bytes", tool.name);
    }
}
