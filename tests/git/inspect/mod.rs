//! The tools that read the status, differences, history and conflicts.

mod conflicts;
mod diff;
mod everywhere;
mod history;
mod secrets;
mod status;

use branchme_tests::{Dir, Value};

/// One key of each object in a list.
fn column<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap()).collect()
}

/// What a model is told.
#[track_caller]
fn said(repo: &Dir, tool: &str, arguments: Value) -> String {
    repo.call(tool, arguments).ok()["text"].as_str().unwrap().to_owned()
}
