//! Checkpoints, from the hook that takes them to the commands that bring them back.

mod expiry;
mod format;
mod hardship;
mod layouts;
mod limits;
mod notice;
mod people;
mod random;
mod restore;
mod taking;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use branchme_core::checkpoint::{Agent, Cause, Event};
use branchme_core::guard::{Decision, Observed, Rules};
use branchme_tests::{Dir, Sandbox, Value, json};

use crate::hook::hook;
use crate::support::{BRANCHME, Cli, Run};

/// A repository with committed sources, an edit, an untracked file and a `.env`.
fn project() -> Dir {
    let repo = Dir::repo();
    repo.write(".gitignore", ".env\n*.log\n*.db\ndata/\nnode_modules/\n");
    repo.write("src/lib.rs", "lib\n").commit("src/main.rs", "main\n");
    repo.write("src/main.rs", "edited\n").write("src/new.rs", "new\n").write(".env", "KEY=1\n");
    repo
}

fn observe(dir: &Dir, cause: Cause) -> Observed {
    let event = Event::new(cause, Agent::new(Some("test"), Some("one"), None));
    dir.session().observe(&event, Rules::All)
}

fn before(command: &str) -> Cause {
    Cause::Command { command: command.to_owned() }
}

/// Runs `command` as an agent would, and returns the checkpoint before it and what the agent is told.
#[track_caller]
fn act(dir: &Dir, command: &str) -> (String, Option<String>) {
    let first = observe(dir, before(command));
    assert_eq!((&first.decision, &first.failures), (&Decision::Allow, &Vec::new()));
    dir.sh(command);
    let last = observe(dir, Cause::CommandEnded { command: command.to_owned() });
    (first.checkpoints[0].to_string(), last.notice)
}

#[track_caller]
fn checkpoint(dir: &Dir) -> String {
    let observed = observe(dir, before("true"));
    assert_eq!(observed.failures, [""; 0]);
    observed.checkpoints[0].to_string()
}

fn shell_event(command: &str) -> Value {
    json!({ "session_id": "one", "tool_name": "Bash", "tool_input": { "command": command } })
}

/// Every checkpoint, newest first.
fn listed(dir: &Dir) -> Vec<Value> {
    let run = dir.branchme(&["timeline", "--json", "-n", "1000"]).exits(0);
    run.envelope().ok()["details"]["checkpoints"].as_array().unwrap().clone()
}

fn ids(dir: &Dir) -> Vec<String> {
    listed(dir).iter().map(|it| it["checkpointId"].as_str().unwrap().to_owned()).collect()
}

#[track_caller]
fn restore(dir: &Dir, id: &str) -> branchme_tests::Outcome {
    let done = dir.call("restore_checkpoint", json!({ "checkpointId": id }));
    done.ok();
    done
}

/// Each file and link below `dir`, with its mode and its bytes.
fn files(dir: &Dir) -> BTreeMap<PathBuf, String> {
    let describe = |file: &Path| match fs::read_link(file) {
        Ok(target) => format!("-> {target:?}"),
        Err(_) => {
            let mode = file.metadata().unwrap().permissions().mode();
            format!("{mode:o} {}", fs::read(file).unwrap().escape_ascii())
        }
    };
    let all = below(dir.path.as_ref()).into_iter();
    all.map(|file| (file.strip_prefix(&dir.path).unwrap().to_owned(), describe(&file))).collect()
}

fn below(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().map(Result::unwrap);
    let entries = entries.filter(|entry| entry.file_name() != ".git");
    let all = |it: fs::DirEntry| {
        if it.file_type().unwrap().is_dir() { below(&it.path()) } else { vec![it.path()] }
    };
    entries.flat_map(all).collect()
}

/// The length of all our files at or below `folder` of the state directory.
fn stored(repo: &Dir, folder: &str) -> u64 {
    let files = below(repo.path.join(".git/branchme").join(folder).as_ref());
    files.iter().map(|file| file.metadata().unwrap().len()).sum()
}

fn log_of(repo: &Dir) -> PathBuf {
    let all = below(repo.path.join(".git/branchme/checkpoints").as_ref());
    all.into_iter().find(|file| file.ends_with("main/timeline")).unwrap()
}

/// What no checkpoint may change.
fn objects_and_refs(repo: &Dir) -> [String; 2] {
    [repo.git(&["count-objects", "-v"]), repo.git(&["for-each-ref"])]
}
