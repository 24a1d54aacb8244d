//! What is timed. A new case is one entry of [`ALL`] and the function that sets it up.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::fixture::{Fixture, output};
use crate::measure::{Side, process};
use crate::{Result, guard, layout};

pub(crate) struct Case {
    pub name: &'static str,
    /// The most that the ratio of the medians may be.
    pub goal: f64,
    pub may_start_git: bool,
    /// Gives what is measured, then its baseline.
    pub set_up: fn() -> Result<[Side; 2]>,
}

pub(crate) const ALL: &[Case] = &[
    Case {
        name: "context, 1,000 files / git status",
        goal: 2.5,
        may_start_git: false,
        set_up: || context_and_status(10),
    },
    Case {
        name: "context, 1,000 files, 10,000 commits / git status",
        goal: 2.5,
        may_start_git: false,
        set_up: || context_and_status(10_000),
    },
    Case {
        name: "change_branch, 10,000 journal entries / none",
        goal: 1.2,
        may_start_git: true,
        set_up: || Ok([switch_with_journal(10_000)?, switch_with_journal(0)?]),
    },
    Case {
        name: "guard in process, a build / git --version",
        goal: 0.05,
        may_start_git: false,
        set_up: || guard::in_process(guard::BUILD),
    },
    Case {
        name: "guard in process, a write / git --version",
        goal: 0.05,
        may_start_git: false,
        set_up: || guard::in_process(guard::WRITE),
    },
    Case {
        name: "hook, a build / git --version",
        goal: 2.0,
        may_start_git: false,
        set_up: || guard::hook(guard::BUILD),
    },
    Case {
        name: "hook, a write / git --version",
        goal: 2.0,
        may_start_git: false,
        set_up: || guard::hook(guard::WRITE),
    },
    Case {
        name: "layout start-up in process, 40 worktrees, 12 shared files / git worktree list",
        goal: 1.0,
        may_start_git: false,
        set_up: layout::start_up,
    },
];

fn context_and_status(commits: usize) -> Result<[Side; 2]> {
    let fixture = std::rc::Rc::new(Fixture::repository(commits)?);
    // `context` reports a failure inside its block, and would be timed all the same.
    let block = output(&mut fixture.branchme(&["context"])?)?;
    if !(block.contains("ahead 1, behind 0") && block.contains("Working tree: clean")) {
        return Err(format!("the context is wrong:\n{block}").into());
    }
    let same = fixture.clone();
    Ok([
        process(move || fixture.branchme(&["context"])),
        process(move || Ok(same.git_command(&["status", "--porcelain=v2", "--branch"]))),
    ])
}

/// Switches between two branches, each time with exactly `entries` in the journal.
fn switch_with_journal(entries: usize) -> Result<Side> {
    let fixture = Fixture::repository(10)?;
    output(&mut fixture.branchme(&["call", "create_branch", r#"{"branchName": "other"}"#])?)?;
    let journal = fixture.path(".git/branchme/journal");
    let kept = multiply_entry(&journal, entries)?;
    // This also brings the journal's running total up to date, as real calls would have.
    let counted = output(&mut fixture.branchme(&["gc", "--json"])?)?;
    if !counted.contains(&format!(r#""kept":{entries},"#)) {
        return Err(format!("the journal lacks its {entries} entries: {counted}").into());
    }

    let mut branches = ["main", "other"];
    Ok(process(move || {
        for file in fs::read_dir(&journal)? {
            let file = file?.path();
            if !kept.contains(&file) {
                fs::remove_file(file)?;
            }
        }
        let arguments = format!(r#"{{"branchName": "{}"}}"#, branches[0]);
        branches.reverse();
        fixture.branchme(&["call", "change_branch", &arguments])
    }))
}

/// Replaces the journal's one entry with `count` copies, under ids of about the same time.
fn multiply_entry(journal: &Path, count: usize) -> Result<HashSet<PathBuf>> {
    let original = fs::read_dir(journal)?.next().ok_or("the journal is empty")??.path();
    let id = original.file_stem().and_then(|stem| stem.to_str()).ok_or("the entry has no id")?;
    let (time, _) = id.split_at_checked(id.len().saturating_sub(4)).ok_or("the id is not ASCII")?;
    let entry = fs::read_to_string(&original)?;
    fs::remove_file(&original)?;
    let copies = (0..count).map(|number| {
        let copy = format!("{time}{number:04x}");
        let file = journal.join(format!("{copy}.json"));
        fs::write(&file, entry.replace(id, &copy))?;
        Ok(file)
    });
    copies.collect()
}
