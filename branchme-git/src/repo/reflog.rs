//! Reads a ref's log for how the ref came to be where it is.

use bstr::ByteSlice;

use super::{Repo, records, unexpected};
use crate::{ObjectId, Result};

/// The moves of one ref, oldest first. It is empty where Git keeps no log.
#[derive(Debug, Default)]
pub(crate) struct Reflog(Vec<ReflogEntry>);

#[derive(Debug)]
pub(crate) struct ReflogEntry {
    /// `None` where the ref was created.
    pub old: Option<ObjectId>,
    pub new: ObjectId,
    pub message: String,
}

impl ReflogEntry {
    /// The command and its detail, as in `commit (amend): Fix it`.
    fn parts(&self) -> (&str, &str) {
        self.message.split_once(": ").unwrap_or((&self.message, ""))
    }

    /// Whether the new commit was made on this ref, and not brought from elsewhere.
    pub(crate) fn made_a_commit(&self) -> bool {
        let (action, detail) = self.parts();
        let command = action.split(' ').next().unwrap_or_default();
        match command {
            "commit" | "cherry-pick" | "revert" | "am" => true,
            // A rebase that had nothing to replay ends on its base.
            _ if self.is_rebase() => !detail.ends_with(&self.new.to_string()),
            _ => detail.starts_with("Merge made by"),
        }
    }

    fn is_rebase(&self) -> bool {
        let (action, _) = self.parts();
        action.ends_with("(finish)") || action.ends_with("finished")
    }

    /// Whether it replaced commits with new versions of them, by an amend or a rebase.
    pub(crate) fn is_rewrite(&self) -> bool {
        self.is_rebase() || self.parts().0.contains("amend")
    }

    /// Whether it is a fetch of a branch that was force-pushed.
    pub(crate) fn is_forced_update(&self) -> bool {
        self.message.ends_with(": forced-update")
    }

    /// Whether the message alone shows that the ref lost no commit.
    pub(crate) fn is_known_to_advance(&self) -> bool {
        self.made_a_commit() && !self.is_rewrite()
            || self.parts().1.to_ascii_lowercase().starts_with("fast-forward")
    }

    /// What a branch was created from, as the user typed it.
    pub(crate) fn created_from(&self) -> Option<&str> {
        self.message.strip_prefix("branch: Created from ")
    }
}

impl Reflog {
    /// Newest first.
    pub(crate) fn entries(&self) -> impl Iterator<Item = &ReflogEntry> {
        self.0.iter().rev()
    }

    /// The entry that created the ref, unless it has expired.
    pub(crate) fn creation(&self) -> Option<&ReflogEntry> {
        self.0.first().filter(|first| first.old.is_none())
    }

    /// The commits that were made on the ref, newest first.
    pub(crate) fn commits(&self) -> impl Iterator<Item = ObjectId> {
        self.entries().filter(|entry| entry.made_a_commit()).map(|entry| entry.new)
    }

    /// The commits that the ref has been at, newest first, but for those that an undo has left.
    pub(crate) fn tips_not_undone(&self) -> Vec<ObjectId> {
        let (mut tips, mut back_to) = (Vec::new(), None);
        for entry in self.entries() {
            if back_to.is_none_or(|commit| commit == entry.new) {
                tips.push(entry.new);
                back_to = entry.message.starts_with("branchme ").then_some(entry.new);
            }
        }
        tips.extend(self.0.first().and_then(|oldest| oldest.old));
        tips
    }

    /// Whether this repository has pushed `commit` to the branch that the ref mirrors.
    pub(crate) fn shows_a_push_of(&self, commit: ObjectId) -> bool {
        self.entries().any(|entry| entry.new == commit && entry.message == "update by push")
    }

    /// Whether this repository has pushed to the branch that the ref mirrors.
    pub(crate) fn shows_a_push(&self) -> bool {
        self.entries().any(|entry| entry.message == "update by push")
    }

    pub(crate) fn has_been_at(&self, commit: ObjectId) -> bool {
        self.entries().any(|entry| entry.new == commit || entry.old == Some(commit))
    }
}

impl Repo {
    /// The log of the ref with this full name.
    pub(crate) fn reflog(&self, name: &str) -> Result<Reflog> {
        let in_process = self.in_process(|gix| {
            let Some(reference) = gix.try_find_reference(name)? else { return Ok(Vec::new()) };
            let mut entries = Vec::new();
            for line in reference.log_iter().all()?.into_iter().flatten() {
                let line = line?;
                entries.push(ReflogEntry {
                    old: ObjectId(line.previous_oid()).non_null(),
                    new: ObjectId(line.new_oid()),
                    message: line.message.to_str_lossy().into_owned(),
                });
            }
            Ok(entries)
        });
        in_process.map_or_else(|| self.ask_git_for_reflog(name), Ok).map(Reflog)
    }

    fn ask_git_for_reflog(&self, name: &str) -> Result<Vec<ReflogEntry>> {
        let log = self.git(["log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs"]);
        // Git fails for a ref that doesn't exist, which has no log.
        let printed = log.args([name, "--"]).output()?.stdout;
        let lines = Vec::from_iter(records(&printed, b'\n'));
        // Git prints no old values, but it resolves one step past the oldest entry.
        let mut old = match lines.len() {
            0 => None,
            count => {
                let past = ["rev-parse", "--quiet", "--verify", &format!("{name}@{{{count}}}")];
                ObjectId::from_git(&self.git(past).output()?.stdout).ok()
            }
        };
        let parse = |line: &[u8]| {
            let (id, message) = line.split_once_str(" ").ok_or_else(|| unexpected(line))?;
            let (new, message) = (ObjectId::from_git(id)?, message.to_str_lossy().into_owned());
            Ok(ReflogEntry { old: old.replace(new).filter(|old| *old != new), new, message })
        };
        lines.into_iter().rev().map(parse).collect()
    }
}
