//! What GitHub does inside a repository, done with plain Git.

use std::collections::HashMap;

use super::Pull;
use crate::Dir;

/// With a committer of its own, a rebased commit never keeps its id.
const AS_GITHUB: [&str; 4] = ["-c", "user.name=GitHub", "-c", "user.email=noreply@example.com"];

/// Each branch's commit.
pub(super) fn tips(bare: &Dir) -> HashMap<String, String> {
    let listed =
        bare.git(&["for-each-ref", "--format=%(refname:strip=2) %(objectname)", "refs/heads"]);
    let pairs = listed.lines().filter_map(|line| line.split_once(' '));
    pairs.map(|(branch, commit)| (branch.into(), commit.into())).collect()
}

/// A merge commit that no ref holds yet; `None` for a conflict.
pub(super) fn merge(bare: &Dir, base: &str, head: &str, message: &str) -> Option<String> {
    commit_merged_tree(bare, base, head, &["-p", base, "-p", head, "-m", message])
}

pub(super) fn squash(bare: &Dir, base: &str, head: &str, message: &str) -> Option<String> {
    commit_merged_tree(bare, base, head, &["-p", base, "-m", message])
}

fn commit_merged_tree(bare: &Dir, base: &str, head: &str, options: &[&str]) -> Option<String> {
    let tree = bare.try_git(&["merge-tree", "--write-tree", base, head]).ok()?;
    Some(bare.git(&[&AS_GITHUB, &["commit-tree", &tree][..], options].concat()))
}

pub(super) fn rebase(bare: &Dir, base: &str, head: &str) -> Option<String> {
    in_worktree(bare, head, |tree| {
        tree.try_git(&[&AS_GITHUB[..], &["rebase", "--force-rebase", base]].concat()).ok()?;
        Some(tree.rev("HEAD"))
    })
}

pub(super) fn in_worktree<T>(bare: &Dir, commit: &str, work: impl FnOnce(&Dir) -> T) -> T {
    let tree = Dir { path: bare.path.with_extension("work"), ..bare.clone() };
    bare.git(&["worktree", "add", "--quiet", "--detach", tree.path.as_str(), commit]);
    let result = work(&tree);
    bare.git(&["worktree", "remove", "--force", tree.path.as_str()]);
    result
}

/// The pull request's commits, oldest first.
pub(super) fn commits(bare: &Dir, pull: &Pull) -> Vec<String> {
    let range = format!("{}..{}", pull.base_sha, pull.head_sha);
    bare.git(&["rev-list", "--reverse", &range]).lines().map(Into::into).collect()
}

pub(super) struct Change {
    pub path: String,
    pub previous_path: Option<String>,
    pub status: &'static str,
    /// `None` for a removed file.
    pub blob: Option<String>,
    pub additions: u64,
    pub deletions: u64,
}

pub(super) fn changes(bare: &Dir, pull: &Pull) -> Vec<Change> {
    let range = format!("{}...{}", pull.base_sha, pull.head_sha);
    let printed = bare.git(&["diff", "-z", "-M", "--raw", "--numstat", "--no-abbrev", &range]);
    let mut fields = printed.split('\0').peekable();
    let mut changes = Vec::new();
    while let Some(raw) = fields.next_if(|field| field.starts_with(':')) {
        let raw: Vec<_> = raw.split(' ').collect();
        let status = match &raw[4][..1] {
            "A" => "added",
            "D" => "removed",
            "R" => "renamed",
            "T" => "changed",
            _ => "modified",
        };
        let mut path = || fields.next().unwrap().to_owned();
        changes.push(Change {
            previous_path: (status == "renamed").then(&mut path),
            path: path(),
            status,
            blob: (status != "removed").then(|| raw[3].into()),
            additions: 0,
            deletions: 0,
        });
    }
    for change in &mut changes {
        // A binary file has dashes for counts.
        let mut counts = fields.next().unwrap().split('\t').map(|count| count.parse().unwrap_or(0));
        (change.additions, change.deletions) = (counts.next().unwrap(), counts.next().unwrap());
        if change.previous_path.is_some() {
            fields.nth(1);
        }
    }
    changes
}
