use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::PermissionsExt;

use walkdir::WalkDir;

use crate::Dir;

/// The refs, configuration, worktrees, indexes and files of a repository, one fact to a line,
/// as plain Git and the file system tell them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct State(pub BTreeSet<String>);

impl State {
    pub(crate) fn of(dir: &Dir) -> Self {
        let mut facts = BTreeSet::new();
        let mut note = |label: &str, printed: Result<String, String>| {
            facts
                .extend(printed.unwrap_or_default().lines().map(|line| format!("{label}: {line}")));
        };
        note("ref", dir.try_git(&["for-each-ref", "--format=%(refname) %(objectname) %(symref)"]));
        note("config", dir.try_git(&["config", "--local", "--list"]));
        let listing = dir
            .try_git(&["worktree", "list", "--porcelain"])
            .unwrap_or(format!("worktree {}", dir.path));
        for record in listing.split("\n\n") {
            note("worktree", Ok(record.replace('\n', " ")));
            let root = record.lines().next().unwrap().strip_prefix("worktree ").unwrap();
            if record.contains("\nbare") {
                continue;
            }
            let tree = dir.sandbox.dir(root);
            note(&format!("index of {root}"), tree.try_git(&["ls-files", "--stage", "-v"]));
            note(
                &format!("merge in {root}"),
                tree.try_git(&["rev-parse", "--quiet", "--verify", "MERGE_HEAD"]),
            );
            for entry in WalkDir::new(root)
                .into_iter()
                .filter_entry(|entry| entry.file_name() != ".git")
                .flatten()
            {
                let path = entry.path();
                if entry.file_type().is_symlink() {
                    note("link", Ok(format!("{path:?} {:?}", fs::read_link(path).unwrap())));
                } else if entry.file_type().is_file() {
                    let mode = entry.metadata().unwrap().permissions().mode() & 0o777;
                    note(
                        "file",
                        Ok(format!("{path:?} {mode:o} {}", fs::read(path).unwrap().escape_ascii())),
                    );
                }
            }
        }
        facts.retain(|fact| !fact.starts_with("ref: refs/branchme/"));
        Self(facts)
    }

    /// Fails with the lines that differ.
    #[track_caller]
    pub fn assert_same(&self, now: &Self) {
        let lost = self.0.difference(&now.0).map(|fact| format!("- {fact:.300}"));
        let gained = now.0.difference(&self.0).map(|fact| format!("+ {fact:.300}"));
        let differences: Vec<_> = lost.chain(gained).take(40).collect();
        assert!(differences.is_empty(), "the repository differs:\n{}", differences.join("\n"));
    }
}
