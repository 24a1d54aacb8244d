use std::collections::BTreeSet;
use std::os::unix::fs::PermissionsExt;
use std::{fs, io};

use camino::Utf8Path;
use walkdir::WalkDir;

use crate::Dir;

/// The files of a Git directory that say what is paused, where it began and what is left to do.
const PAUSE_FILES: &[&str] = &[
    "MERGE_HEAD",
    "rebase-apply/head-name",
    "rebase-apply/next",
    "rebase-apply/onto",
    "rebase-apply/orig-head",
    "rebase-merge/git-rebase-todo",
    "rebase-merge/head-name",
    "rebase-merge/onto",
    "rebase-merge/orig-head",
    "sequencer/head",
    "sequencer/todo",
];

/// Git takes each of these for a paused operation, even if it is empty.
const PAUSE_FOLDERS: &[&str] = &["rebase-apply", "rebase-merge", "sequencer"];

/// With reftable these are not files.
const PAUSE_REFS: &[&str] = &["CHERRY_PICK_HEAD", "REVERT_HEAD"];

/// The refs, configuration, worktrees, indexes, paused operations and files of a repository, one
/// fact to a line, as plain Git and the file system tell them.
///
/// Reading it panics if Git fails: two states without facts would be equal, and prove nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct State(pub BTreeSet<String>);

impl State {
    /// Of a folder that is in no repository, it has only the files.
    #[track_caller]
    pub(crate) fn of(dir: &Dir) -> Self {
        let mut state = Self(BTreeSet::new());
        if !is_in_repository(dir) {
            state.note_files(&dir.path);
            return state;
        }
        let refs = ask(dir, &["for-each-ref", "--format=%(refname) %(objectname) %(symref)"]);
        state.note("ref", refs.lines().filter(|line| !line.starts_with("refs/branchme/")));
        state.note("config", ask(dir, &["config", "--local", "--list"]).lines());
        for record in ask(dir, &["worktree", "list", "--porcelain", "-z"]).split_terminator("\0\0")
        {
            // It is kept warm, whatever becomes of a merge.
            if record.contains("locked branchme's merge queue") {
                continue;
            }
            state.note("worktree", [record.replace('\0', " ")]);
            let field = |name| record.split('\0').find_map(|field| field.strip_prefix(name));
            if field("bare").is_some() {
                continue;
            }
            let tree = dir.sandbox.dir(field("worktree ").unwrap());
            // Git doesn't call a locked worktree prunable, even if its folder is gone.
            let is_missing =
                field("prunable").is_some() || field("locked").is_some() && !tree.has(".git");
            if !is_missing {
                let index = ask(&tree, &["ls-files", "--stage", "-v"]);
                state.note(&format!("index of {}", tree.path), index.lines());
                state.note_pauses(&tree);
            }
            if !is_missing || tree.has("") {
                state.note_files(&tree.path);
            }
        }
        state
    }

    fn note(&mut self, label: &str, facts: impl IntoIterator<Item = impl std::fmt::Display>) {
        self.0.extend(facts.into_iter().map(|fact| format!("{label}: {fact}")));
    }

    #[track_caller]
    fn note_pauses(&mut self, tree: &Dir) {
        let label = format!("paused in {}", tree.path);
        let git_dir = git_dir_of(tree);
        self.note(&label, PAUSE_FOLDERS.iter().filter(|folder| git_dir.has(folder)));
        for name in PAUSE_FILES {
            match fs::read(git_dir.path.join(name)) {
                Ok(content) => self.note(&label, [format!("{name} {}", content.escape_ascii())]),
                Err(cause) if cause.kind() == io::ErrorKind::NotFound => {}
                Err(cause) => panic!("can't read {name} in {}: {cause}", git_dir.path),
            }
        }
        // Starting Git is the main cost of a state, so it is not asked for what can't be there.
        for name in PAUSE_REFS.iter().filter(|name| git_dir.has(name) || git_dir.has("reftable")) {
            // With this option, a ref that doesn't exist is no failure.
            let found = ask(tree, &["rev-parse", "--revs-only", name]);
            self.note(&label, found.lines().map(|commit| format!("{name} {commit}")));
        }
    }

    fn note_files(&mut self, root: &Utf8Path) {
        for entry in WalkDir::new(root).into_iter().filter_entry(|it| it.file_name() != ".git") {
            let entry = entry.unwrap();
            let path = entry.path();
            if entry.file_type().is_symlink() {
                self.note("link", [format!("{path:?} {:?}", fs::read_link(path).unwrap())]);
            } else if entry.file_type().is_file() {
                let mode = entry.metadata().unwrap().permissions().mode() & 0o777;
                let content = fs::read(path).unwrap();
                self.note("file", [format!("{path:?} {mode:o} {}", content.escape_ascii())]);
            }
        }
    }

    /// Whether a merge, rebase, cherry-pick or revert is paused in `tree`.
    pub fn is_paused_in(&self, tree: &Dir) -> bool {
        let label = format!("paused in {}: ", tree.path);
        self.0.iter().any(|fact| fact.starts_with(&label))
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

/// The Git directory of a worktree whose index Git has just read. Git is asked only if `.git`
/// doesn't plainly lead there.
#[track_caller]
fn git_dir_of(tree: &Dir) -> Dir {
    let link = fs::read_to_string(tree.path.join(".git")).unwrap_or_default();
    let folder = link.strip_prefix("gitdir: ").map_or(".git", |to| to.trim_end_matches('\n'));
    let git_dir = tree.sandbox.dir(tree.path.join(folder).as_str());
    if git_dir.has("HEAD") {
        return git_dir;
    }
    tree.sandbox.dir(&ask(tree, &["rev-parse", "--absolute-git-dir"]))
}

/// Git is not asked, because it says of a broken repository too that it is none.
fn is_in_repository(dir: &Dir) -> bool {
    let sandbox = dir.sandbox.path("");
    let folders = dir.path.ancestors().take_while(|folder| folder.starts_with(&sandbox));
    folders.map(|folder| dir.sandbox.dir(folder.as_str())).any(|folder| {
        let git = folder.path.join(".git");
        let is_bare = folder.has("objects") && folder.has("refs");
        is_bare || git.is_dir() || fs::read(git).is_ok_and(|link| link.starts_with(b"gitdir:"))
    })
}

/// Runs Git, which must neither fail nor warn: it passes over a broken ref with only a warning.
#[track_caller]
fn ask(dir: &Dir, args: &[&str]) -> String {
    let output =
        dir.command("git").args(["-c", "advice.sparseIndexExpanded=false"]).args(args).output();
    match output {
        Ok(output) if output.status.success() && output.stderr.is_empty() => {
            String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').to_owned()
        }
        _ => panic!("can't read the state of {}: git {args:?} gave {output:?}", dir.path),
    }
}
