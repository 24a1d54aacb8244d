//! How much a branch changes.

use std::fmt;

use bstr::ByteSlice;
use gix::diff::blob::{Algorithm, Diff, InternedInput};
use serde::Serialize;

use super::{IndexEntry, Repo, records};
use crate::{ObjectId, Result, text};

const MOST_IN_PROCESS: usize = 100;

/// The size of a difference, as `git diff --shortstat` counts it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct ChangeSize {
    /// The files that differ.
    pub files: usize,
    /// The lines that are added.
    pub insertions: u64,
    /// The lines that are deleted.
    pub deletions: u64,
}

impl Repo {
    /// The size of each change from one commit to another. It takes one process at most.
    pub fn change_sizes(&self, changes: &[[ObjectId; 2]]) -> Result<Vec<ChangeSize>> {
        let small = Vec::from_iter(changes.iter().map(|change| self.size_in_process(*change)));
        let others = changes.iter().zip(&small).filter(|(_, size)| size.is_none());
        let mut others =
            self.ask_git_for_sizes(&Vec::from_iter(others.map(|(it, _)| *it)))?.into_iter();
        Ok(small
            .into_iter()
            .map(|size| size.or_else(|| others.next()).unwrap_or_default())
            .collect())
    }

    /// Git is faster at a large change, and alone knows which files were renamed.
    fn size_in_process(&self, [from, to]: [ObjectId; 2]) -> Option<ChangeSize> {
        self.in_process(|gix| {
            let changes = self.tree_changes(Some(from), Some(to))?;
            let may_rename = changes.iter().any(|it| it.outgoing.is_none())
                && changes.iter().any(|it| it.incoming.is_none());
            if may_rename || changes.len() > MOST_IN_PROCESS {
                return Err("the change is large, or may have renames".into());
            }
            let content = |entry: Option<IndexEntry>| {
                entry.map_or(Ok(Vec::new()), |entry| {
                    gix.find_blob(entry.id.0).map(|mut it| it.take_data())
                })
            };
            let mut size = ChangeSize { files: changes.len(), ..ChangeSize::default() };
            for change in changes {
                let sides = [content(change.outgoing)?, content(change.incoming)?];
                // Git takes a file for binary by a zero in its first 8,000 bytes.
                if !sides.iter().any(|side| side[..side.len().min(8000)].contains(&0)) {
                    let lines = InternedInput::new(&sides[0][..], &sides[1][..]);
                    let diff = Diff::compute(Algorithm::Myers, &lines);
                    size.insertions += u64::from(diff.count_additions());
                    size.deletions += u64::from(diff.count_removals());
                }
            }
            Ok(size)
        })
    }

    fn ask_git_for_sizes(&self, changes: &[[ObjectId; 2]]) -> Result<Vec<ChangeSize>> {
        let mut sizes = Vec::<ChangeSize>::new();
        if changes.is_empty() {
            return Ok(sizes);
        }
        let input = String::from_iter(changes.iter().map(|[from, to]| format!("{to} {from}\n")));
        let diff =
            self.git(["diff-tree", "--stdin", "--always", "-r", "--numstat", "--find-renames"]);
        // Each change begins with a line that has only its commit. A binary file has dashes for numbers.
        for line in records(&diff.env("GIT_NO_LAZY_FETCH", "1").input(input).read()?, b'\n') {
            let mut numbers = line.split_str("\t").map(|it| it.to_str_lossy().parse().unwrap_or(0));
            match (numbers.next(), numbers.next(), sizes.last_mut()) {
                (Some(insertions), Some(deletions), Some(size)) => {
                    size.files += 1;
                    size.insertions += insertions;
                    size.deletions += deletions;
                }
                _ => sizes.push(ChangeSize::default()),
            }
        }
        Ok(sizes)
    }
}

/// Writes, for example, "3 files +20 -4".
impl fmt::Display for ChangeSize {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} +{} -{}", text::count(self.files, "file"), self.insertions, self.deletions)
    }
}
