//! Programs that some cases compare with, where they are installed.

use std::env;
use std::fmt;
use std::path::PathBuf;
use std::process::Command;

use crate::Result;
use crate::fixture::output;

/// A case that lacks this program is shown as skipped.
#[derive(Debug)]
pub(crate) struct Missing(&'static str);

impl fmt::Display for Missing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "it needs {}", self.0)
    }
}

impl std::error::Error for Missing {}

/// The newest Git on `PATH`.
pub(crate) fn newest_git() -> Result<PathBuf> {
    let number = |git: &PathBuf| {
        let printed = output(Command::new(git).arg("version")).unwrap_or_default();
        Vec::<u32>::from_iter(printed.split([' ', '.', '\n']).flat_map(str::parse))
    };
    Ok(on_path("git").max_by_key(number).ok_or(Missing("Git"))?)
}

pub(crate) fn git_with_a_monitor() -> Result<PathBuf> {
    let git = newest_git()?;
    let built = output(Command::new(&git).args(["version", "--build-options"]))?;
    let found = built.contains("fsmonitor--daemon").then_some(git);
    Ok(found.ok_or(Missing("a Git that has a file system monitor"))?)
}

pub(crate) fn worktrunk() -> Result<PathBuf> {
    Ok(on_path("wt").next().ok_or(Missing("worktrunk"))?)
}

fn on_path(program: &str) -> impl Iterator<Item = PathBuf> {
    let folders = Vec::from_iter(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
    folders.into_iter().map(move |folder| folder.join(program)).filter(|file| file.is_file())
}
