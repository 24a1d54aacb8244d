//! A change with a full journal beside one with an empty one.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::Goal::AtMost;
use crate::fixture::{Shape, output};
use crate::measure::{Side, process};
use crate::{Case, Result, case};

pub(crate) const CASES: &[Case] =
    &[case("change_branch, 10,000 journal entries / none", AtMost(1.2, 1), || {
        [10_000, 0].into_iter().map(switch_with_journal).collect()
    })];

/// Switches between two branches, each time with exactly `entries` in the journal.
fn switch_with_journal(entries: usize) -> Result<Side> {
    let fixture = Shape::PLAIN.build()?;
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
