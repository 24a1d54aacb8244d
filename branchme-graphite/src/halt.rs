//! A command that stopped at a conflict.
//!
//! `gt abort` puts every tracked branch back to where it stood when that command began, whoever
//! has moved it since. So we note where our own commands left each, to tell others' commits.

use std::collections::BTreeMap;
use std::fs;

use branchme_git::{BranchName, Code, Error, IoContext, ObjectId, Repo, Result};
use serde::{Deserialize, Serialize};

use crate::stack::Stack;

const NOTE_FILE: &str = "branchme-graphite-halt.json";

/// Every local branch with its commit.
pub(crate) type Tips = BTreeMap<BranchName, ObjectId>;

pub(crate) fn tips(repo: &Repo) -> Result<Tips> {
    let refs = repo.refs("refs/heads/")?.into_iter();
    Ok(refs.filter_map(|found| Some((BranchName::from_ref(&found.name)?, found.target))).collect())
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Halt {
    event_id: String,
    /// Where the tracked branches stand if only the halted command has moved them.
    /// `None` if it was not begun through us.
    #[serde(default)]
    expected: Option<Tips>,
}

/// `gt`'s own record, which outlives the halt.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Continuation {
    event_id: String,
    rebased_branch_base: String,
}

pub(crate) fn is_rebasing(repo: &Repo) -> bool {
    repo.git_dir().join("rebase-merge").is_dir()
}

impl Halt {
    /// Refuses unless `gt` itself has halted a rebase here.
    pub(crate) fn require(repo: &Repo) -> Result<Self> {
        let read = |name| fs::read_to_string(repo.git_dir().join(name)).unwrap_or_default();
        let event_id = match serde_json::from_str::<Continuation>(&read(".gtcontinue")) {
            Ok(found) if found.rebased_branch_base == read("rebase-merge/onto").trim() => {
                found.event_id
            }
            _ if is_rebasing(repo) => {
                return Err(Error::new(
                    Code::NotHalted,
                    "the paused rebase is Git's own, not Graphite's",
                )
                .with_hint("Finish or abort it with Git."));
            }
            _ => return Err(Error::new(Code::NotHalted, "no Graphite command has halted here")),
        };
        let noted = serde_json::from_str::<Self>(&read(NOTE_FILE)).ok();
        Ok(noted
            .filter(|noted| noted.event_id == event_id)
            .unwrap_or(Self { event_id, expected: None }))
    }

    pub(crate) fn into_expected(self) -> Option<Tips> {
        self.expected
    }

    /// Notes the halt that our command has just met, or drops the note if it met none.
    pub(crate) fn note(repo: &Repo, expected: Option<Tips>) -> Result<()> {
        let file = repo.git_dir().join(NOTE_FILE);
        let Ok(halt) = Self::require(repo) else {
            let _ = fs::remove_file(file);
            return Ok(());
        };
        fs::write(&file, serde_json::json!(Self { expected, ..halt }).to_string())
            .doing("write", &file)
    }

    /// Refuses an abort that would rewind or delete what someone else has made.
    pub(crate) fn require_nothing_foreign(
        &self,
        stack: &Stack,
        tips: &Tips,
        elsewhere: &[BranchName],
    ) -> Result<()> {
        let (why, foreign) = match &self.expected {
            Some(expected) => {
                let has_moved = |branch: &&BranchName| expected.get(branch) != tips.get(branch);
                (
                    "an abort would rewind or delete branches that others have changed since",
                    Vec::from_iter(stack.branches().filter(has_moved)),
                )
            }
            None => (
                "the command was not begun through this tool, and an abort might rewind other worktrees' branches",
                Vec::from_iter(elsewhere.iter().filter(|branch| stack.tracks(branch))),
            ),
        };
        if foreign.is_empty() {
            return Ok(());
        }
        let list = branchme_git::text::enumerate(foreign.iter().take(10), foreign.len());
        Err(Error::new(Code::ConcurrentChange, format_args!("{why}: {list}"))
            .with_hint("Resolve the conflict and call continue; an undo or another move can follow. Otherwise ask the user.")
            .with_fact("branches", foreign))
    }
}
