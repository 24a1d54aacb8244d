//! Compares our reads with what plain Git answers.

use branchme_core::RepoPath;
use branchme_tests::{Dir, Value, json};

#[track_caller]
pub(super) fn assert_agrees(dir: &Dir) {
    assert_status(dir);
    assert_merge_bases(dir);
    assert_history(dir);
    assert_branches(dir);
    assert_worktrees(dir);
}

#[track_caller]
pub(super) fn assert_status(dir: &Dir) {
    let words = ["--no-optional-locks", "status", "--porcelain", "-z", "-uall", "--renames"];
    let output = dir
        .command("git")
        .args(["-c", "core.fsmonitor=false", "-c", "core.untrackedCache=false"])
        .args(words)
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    let mut fields = output.stdout.split(|byte| *byte == 0).filter(|field| !field.is_empty());
    let mut expected = Vec::new();
    while let Some(record) = fields.next() {
        let letters = String::from_utf8_lossy(&record[..2]).into_owned();
        let from = letters.contains('R').then(|| RepoPath::from_git(fields.next().unwrap()));
        expected.push((letters, RepoPath::from_git(&record[3..]), from));
    }
    let repo = dir.session().repo().unwrap();
    let status = repo.status().unwrap();
    assert_eq!(status, repo.exact_status().unwrap());
    assert_eq!(status, repo.quick_status().unwrap());
    let mut found: Vec<_> = status
        .entries
        .iter()
        .map(|entry| (entry.letters(), entry.path.clone(), entry.original_path.clone()))
        .collect();
    expected.sort();
    found.sort();
    assert_eq!(found, expected);
}

/// Each branch against `HEAD`.
#[track_caller]
fn assert_merge_bases(dir: &Dir) {
    let repo = dir.session().repo().unwrap();
    let Some(head) = repo.head().unwrap().commit else { return };
    for tip in repo.refs("refs/heads/").unwrap().into_iter().map(|branch| branch.target) {
        let all =
            dir.try_git(&["merge-base", "--all", &tip.to_string(), "HEAD"]).unwrap_or_default();
        let base = repo.merge_base(tip, head).unwrap().map(|base| base.to_string());
        assert!(base.as_ref().map_or(all.is_empty(), |base| all.contains(base)), "{base:?}: {all}");
        let is_ancestor = dir.try_git(&["merge-base", "--is-ancestor", &tip.to_string(), "HEAD"]);
        assert_eq!(repo.is_ancestor(tip, head).unwrap(), is_ancestor.is_ok());
    }
}

#[track_caller]
fn assert_history(dir: &Dir) {
    let status = dir.ok("branch_status", json!({}));
    assert_eq!(status["repoRoot"], dir.git(&["rev-parse", "--show-toplevel"]));
    assert_eq!(words(&status, &["currentBranch"]), dir.git(&["branch", "--show-current"]));
    let log = dir.try_git(&["log", "-5", "--format=%H %h %as %s"]).unwrap_or_default();
    assert_eq!(rows(&status["recentCommits"], &["hash", "shortHash", "date", "subject"]), log);
}

#[track_caller]
pub(super) fn assert_branches(dir: &Dir) {
    let format = "--format=%(refname) %(objectname) %(symref) %(upstream)";
    let listing = dir.git(&["for-each-ref", format, "refs/heads", "refs/remotes"]);
    let with_counts = |line: &str| {
        let [_, head, _, upstream] = line.split(' ').collect::<Vec<_>>()[..] else { panic!() };
        let range = format!("{head}...{upstream}");
        let count = || dir.try_git(&["rev-list", "--left-right", "--count", &range]).ok();
        let counts = (!upstream.is_empty()).then(count).flatten();
        format!("{line} {}", counts.unwrap_or("\t".into()).replace('\t', " "))
    };
    let keys = ["fullRef", "head", "symbolicTarget", "upstream", "ahead", "behind"];
    assert_eq!(
        rows(&dir.ok("list_branches", json!({}))["branches"], &keys),
        listing.lines().map(with_counts).collect::<Vec<_>>().join("\n")
    );
}

#[track_caller]
pub(super) fn assert_worktrees(dir: &Dir) {
    let listing = dir.git(&["worktree", "list", "--porcelain"]);
    let expected = listing.split("\n\n").map(|record| {
        let field = |name| record.lines().find_map(|line| line.strip_prefix(name));
        let head = field("HEAD ").filter(|id| id.bytes().any(|digit| digit != b'0'));
        let texts = [field("worktree "), head, field("branch refs/heads/"), field("locked ")];
        let flags = ["bare", "detached", "locked", "prunable"].map(|name| field(name).is_some());
        let flags = flags.map(|flag| flag.to_string()).join(" ");
        format!("{} {flags}", texts.map(Option::unwrap_or_default).join(" "))
    });
    let keys = ["path", "head", "branch", "lockReason", "bare", "detached", "locked", "prunable"];
    assert_eq!(
        rows(&dir.ok("list_worktrees", json!({}))["worktrees"], &keys),
        expected.collect::<Vec<_>>().join("\n")
    );
}

fn rows(list: &Value, keys: &[&str]) -> String {
    list.as_array().unwrap().iter().map(|item| words(item, keys)).collect::<Vec<_>>().join("\n")
}

fn words(item: &Value, keys: &[&str]) -> String {
    let word = |key: &&str| match &item[key] {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    keys.iter().map(word).collect::<Vec<_>>().join(" ")
}
