//! Nothing is lost under default settings: not by a removal, a hook, an abort or a refused undo.

mod hooks;
mod random;
mod removal;
mod users;
mod way_back;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::process::Command;

use branchme_tests::{Dir, Origin, Outcome, Value, json};

const BRANCHME: &str = env!("CARGO_BIN_EXE_branchme-under-test");

/// A repository that ignores `.env`, `*.db`, `data/`, `vendor/` and the usual caches, with its remote.
fn project() -> (Dir, Origin) {
    let repo = Dir::repo();
    repo.write("a", "a\n").write("b", "b\n");
    repo.commit(".gitignore", ".env\n*.db\ndata/\nvendor/\nnode_modules/\n*.pyc\ntarget/\n");
    let origin = Origin::of(&repo);
    (repo, origin)
}

/// A worktree on `branch`, whose one commit the remote's `main` has.
fn merged_on_the_remote(repo: &Dir, branch: &str) -> Dir {
    let tree = repo.worktree(branch);
    tree.commit(branch, "work\n");
    tree.git(&["push", "--quiet", "origin", "HEAD:main"]);
    tree
}

fn landing(branch: &str) -> Value {
    json!({ "sourceBranch": branch, "targetBranch": "main" })
}

fn forcing(tree: &Dir) -> Value {
    json!({ "worktreePath": tree.path, "deleteIgnored": true, "discardChanges": true })
}

fn undoing(done: &Outcome) -> Value {
    json!({ "operationId": done.operation_id() })
}

fn prune(call: impl Fn(&str, Value) -> Outcome) -> Outcome {
    let plan = call("prune_worktrees", json!({ "minAgeHours": 0 }));
    call("prune_worktrees", json!({ "expectedPlan": plan.ok()["details"]["plan"] }))
}

/// Has `branchme`, a command for that program, make a call.
fn call(mut branchme: Command, tool: &str, arguments: &Value) -> Outcome {
    let output = branchme.args(["call", tool, &arguments.to_string()]).output().unwrap();
    Outcome(serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}")))
}

/// Someone who, unlike root, must heed permissions. Where the tests don't run as root, that is
/// whoever runs them.
struct User {
    repo: Dir,
    id: u32,
}

impl User {
    const GROUP: u32 = 65534;

    /// Puts the programs under test where anyone can run them.
    fn new(repo: &Dir, id: u32) -> Self {
        repo.git(&["config", "--global", "safe.directory", "*"]);
        for program in [BRANCHME, env!("CARGO_BIN_EXE_herdr-stand-in")] {
            let place = repo.sandbox.path(program.rsplit('/').next().unwrap());
            repo.sh(&format!("[ -e {place} ] || ln {program} {place} || cp {program} {place}"));
        }
        repo.sandbox.dir("").sh("chmod 755 .");
        Self { repo: repo.clone(), id }
    }

    /// Gives the user all of the sandbox but those programs.
    fn take_over(&self) {
        if cfg!(runs_as_root) {
            let find = "find . ! -name branchme-under-test ! -name herdr-stand-in";
            self.repo.sandbox.dir("").sh(&format!(
                "{find} -exec chown -h {}:{} {{}} +",
                self.id,
                Self::GROUP
            ));
        }
    }

    fn branchme(&self) -> Command {
        let mut command = self.repo.command(self.repo.sandbox.path("branchme-under-test"));
        if cfg!(runs_as_root) {
            command.uid(self.id).gid(Self::GROUP);
        }
        command
    }

    fn call(&self, tool: &str, arguments: Value) -> Outcome {
        call(self.branchme(), tool, &arguments)
    }
}

/// Every file, link and folder below `dir`, with its mode and content. Of a large file, which is
/// mostly a hole, the inode stands for the content.
fn contents(dir: &Dir) -> BTreeMap<String, String> {
    let entries = walkdir::WalkDir::new(&dir.path).min_depth(1).into_iter().flatten();
    let describe = |entry: walkdir::DirEntry| {
        let (path, found) = (entry.path(), entry.metadata().unwrap());
        let content = match found.len() {
            _ if found.is_symlink() => format!("{:?}", fs::read_link(path)),
            _ if !found.is_file() => String::new(),
            size @ 1_000_000.. => format!("{size} bytes in inode {}", found.ino()),
            _ => format!("{:?}", fs::read(path).map(|it| it.escape_ascii().to_string()).ok()),
        };
        let name = path.strip_prefix(&dir.path).unwrap().to_string_lossy().into_owned();
        (name, format!("{:o} {content}", found.mode()))
    };
    entries.map(describe).collect()
}

#[track_caller]
fn says(value: &Value, words: &str) {
    assert!(value.to_string().contains(words), "{words:?} is not in {value:#}");
}
