//! Checkpoints that a release has stored open in every later one.

use super::*;

/// Written by format 1: a prompt, then a command that staged a file, edited it again and deleted others.
const LOG: &str = include_str!("v1.jsonl");
/// All the content that it names.
const CONTENT: [&str; 4] = ["edited\n", "new\n", "KEY=1\n", "later\n"];

#[test]
fn format_1_opens_whole() {
    let repo = project();
    CONTENT.iter().for_each(|content| drop(checkpoint(repo.write("filler", content))));
    fs::write(log_of(&repo), LOG).unwrap();
    repo.sh("git checkout -q .; git clean -fdxq");
    let all = ids(&repo);
    assert_eq!(listed(&repo)[1]["cause"], "at a prompt");

    restore(&repo, &all[0]);
    assert_eq!(
        repo.git(&["status", "--porcelain"]),
        " D src/lib.rs\n M src/main.rs\nAM src/new.rs\n?? link"
    );
    assert_eq!(
        (repo.git(&["show", ":src/new.rs"]), repo.read("link")),
        ("new".into(), "later\n".into())
    );
    assert_eq!(files(&repo)[Path::new("README.md")], r"100600 hello\n");
    restore(&repo, &all[1]);
    assert_eq!(files(&repo), files(&project()));
}

#[test]
fn a_newer_format_is_left_as_it_is() {
    let repo = project();
    checkpoint(&repo);
    repo.sh(r#"echo '{"version": 2}' >> "$(ls .git/branchme/checkpoints/*/main/timeline)"; echo 1 > more"#);
    let (log, size) = (fs::read(log_of(&repo)).unwrap(), stored(&repo, "store"));
    assert!(observe(&repo, Cause::Stop).failures[0].contains("by a newer BranchMe"));
    repo.branchme(&["gc"]).exits(0);
    assert_eq!((fs::read(log_of(&repo)).unwrap(), stored(&repo, "store")), (log, size));
}
