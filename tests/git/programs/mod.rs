//! Herdr, against its recorded replies and a stand-in, and Graphite, against the real `gt`.

mod argv;
mod faults;
mod graphite;
mod halts;
mod herdr;
mod layout;
mod secrets;

use std::sync::{Arc, Mutex};

use branchme_core::{Answer, Cancel, Host, Preview};
use branchme_tests::{Dir, Outcome, Value, json};

const HERDR: &str = "herdr_worktree";
const GRAPHITE: &str = "graphite";
const STAND_IN: &str = env!("CARGO_BIN_EXE_herdr-stand-in");

/// A repository in a Herdr pane. Each call's arguments go to `home/calls`.
fn in_herdr() -> Dir {
    let repo = Dir::repo();
    repo.enter_herdr(STAND_IN);
    repo
}

/// A Graphite repository with `main <- a <- b`, on `b`. Each branch adds a file of its name.
fn stack() -> Dir {
    let repo = Dir::repo();
    repo.init_graphite();
    for branch in ["a", "b"] {
        stage(&repo, branch, branch);
        gt(&repo, &["create", branch, "--message", branch]);
    }
    repo
}

#[track_caller]
fn gt(dir: &Dir, arguments: &[&str]) {
    dir.gt(arguments);
}

fn stage(dir: &Dir, file: &str, content: &str) {
    dir.write(file, format!("{content}\n")).git(&["add", "--force", file]);
}

/// Commits a file to another branch, and comes back.
fn commit_on(repo: &Dir, branch: &str, file: &str) -> String {
    repo.git(&["switch", branch]);
    let commit = repo.commit(file, format!("from {branch}\n"));
    repo.git(&["switch", "-"]);
    commit
}

fn op(operation: &str, mut fields: Value) -> Value {
    fields["operation"] = operation.into();
    fields
}

fn bare(operation: &str) -> Value {
    op(operation, json!({}))
}

fn on(operation: &str, branch: &str) -> Value {
    op(operation, json!({ "branch": branch }))
}

#[track_caller]
fn says(value: &Value, words: &str) {
    assert!(value.to_string().contains(words), "{words:?} is not in {value:#}");
}

/// Calls with a user who says no, which must change nothing, and gives the question.
#[track_caller]
fn declined(dir: &Dir, tool: &str, arguments: Value) -> Value {
    #[derive(Default)]
    struct User(Mutex<String>);

    impl Host for User {
        fn confirm(&self, change: &Preview) -> Answer {
            *self.0.lock().unwrap() = change.summary.clone();
            Answer::No
        }
    }

    let (user, before) = (Arc::<User>::default(), dir.state());
    let session = dir.toolbox().with_host(user.clone()).blocking(&Cancel::default());
    Outcome(json!(session.call(tool, arguments))).error("not_confirmed");
    before.assert_same(&dir.state());
    json!(*user.0.lock().unwrap())
}
