//! A command that stopped at a conflict.
//!
//! `gt abort` resets every tracked branch to where it was when that command began, even if someone
//! else has moved it since. So we record where our own commands left each branch, and can then
//! recognise the commits of others.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use branchme_git::{BranchName, Code, Error, IoContext, ObjectId, Repo, Result};
use serde::{Deserialize, Serialize};

use crate::Moved;
use crate::stack::Stack;

const CONTINUATION_FILE: &str = ".gtcontinue";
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
    /// If the command was not begun through us, the branches that have moved since it halted.
    #[serde(default)]
    moved_meanwhile: BTreeSet<BranchName>,
}

/// `gt`'s own record of the command. The file remains after the halt has ended.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Continuation {
    event_id: String,
    rebased_branch_base: String,
}

pub(crate) fn is_rebasing(repo: &Repo) -> bool {
    repo.git_dir().join("rebase-merge").is_dir()
}

/// Whether a `gt` command has halted at a conflict here. Only `gt` can take it to its end.
pub fn has_halted(repo: &Repo) -> bool {
    Halt::require(repo).is_ok()
}

impl Halt {
    /// Refuses unless `gt` itself has halted a rebase here.
    pub(crate) fn require(repo: &Repo) -> Result<Self> {
        let read = |name| fs::read_to_string(repo.git_dir().join(name)).unwrap_or_default();
        let event_id = match serde_json::from_str::<Continuation>(&read(CONTINUATION_FILE)) {
            Ok(found) if found.rebased_branch_base == read("rebase-merge/onto").trim() => {
                found.event_id
            }
            _ if is_rebasing(repo) => {
                return Err(Error::new(
                    Code::NotHalted,
                    "the paused rebase is Git's own, not Graphite's",
                )
                .with_hint("Finish or abort it with conclude_merge."));
            }
            _ => return Err(Error::new(Code::NotHalted, "no Graphite command has halted here")),
        };
        let noted = serde_json::from_str::<Self>(&read(NOTE_FILE)).ok();
        Ok(noted.filter(|noted| noted.event_id == event_id).unwrap_or(Self {
            event_id,
            expected: None,
            moved_meanwhile: BTreeSet::new(),
        }))
    }

    /// Finds the branches that others have moved. If we have no record of the halt, the only
    /// evidence is the time of each branch's last move.
    pub(crate) fn look_for_moves(&mut self, repo: &Repo, tips: &Tips) -> Result<()> {
        if self.expected.is_some() {
            return Ok(());
        }
        let file = repo.git_dir().join(CONTINUATION_FILE);
        let halted = file.metadata().and_then(|file| file.modified()).doing("read", &file)?;
        for branch in tips.keys() {
            if repo
                .last_moved(&branch.full_ref())?
                .is_some_and(|moved| moved.try_into().is_ok_and(|moved| halted < moved))
            {
                self.moved_meanwhile.insert(branch.clone());
            }
        }
        Ok(())
    }

    /// Records the halt if our command has just stopped at a conflict, and deletes the record
    /// otherwise. The command began at the halt `earlier`, or else with the branches at `tracked`.
    pub(crate) fn note(
        repo: &Repo,
        earlier: Option<Self>,
        tracked: Tips,
        moved: &[Moved],
    ) -> Result<()> {
        let file = repo.git_dir().join(NOTE_FILE);
        let Ok(now) = Self::require(repo) else {
            let _ = fs::remove_file(file);
            return Ok(());
        };
        let mut halt = match earlier {
            Some(earlier) => Self { event_id: now.event_id, ..earlier },
            None => Self { expected: Some(tracked), ..now },
        };
        if let Some(expected) = &mut halt.expected {
            // A branch that someone else had moved stays unexpected.
            for Moved { branch, before, after } in moved {
                if expected.remove(branch) == *before {
                    expected.extend(after.map(|after| (branch.clone(), after)));
                }
            }
        }
        fs::write(&file, serde_json::json!(halt).to_string()).doing("write", &file)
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
                    // One that is no longer tracked is put back all the same.
                    BTreeSet::from_iter(stack.branches().chain(expected.keys()).filter(has_moved)),
                )
            }
            None => (
                "the command was not begun through this tool, and an abort might rewind branches that others have or have moved",
                BTreeSet::from_iter(elsewhere.iter().chain(&self.moved_meanwhile)),
            ),
        };
        if foreign.is_empty() {
            return Ok(());
        }
        let list = branchme_git::text::enumerate(foreign.iter().take(10), foreign.len());
        Err(Error::new(Code::ConcurrentChange, format_args!("{why}: {list}"))
            .with_hint("Resolve the conflict and call continue; another move can follow. Otherwise ask the user.")
            .with_fact("branches", foreign))
    }
}
