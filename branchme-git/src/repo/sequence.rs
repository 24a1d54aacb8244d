//! What Git has noted of a paused rebase, cherry-pick or revert.

use std::fs;

use camino::Utf8PathBuf;

use super::paused::reserved_branches;
use super::{Head, Paused, Repo};
use crate::{BranchName, Code, Error, ObjectId, Result};

/// A rebase, cherry-pick or revert that is paused in a checkout.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PausedSequence {
    /// Which of the three it is.
    pub kind: Paused,
    /// Where the checkout was when it began, and where an abort takes it.
    pub origin: Head,
    /// The commit that `HEAD` is at.
    pub head: ObjectId,
    /// The commit that it has stopped at.
    pub stopped_at: Option<ObjectId>,
    /// The commits that it has yet to take after that one.
    pub remaining: Vec<ObjectId>,
    /// The branches that it moves. A rebase with `--update-refs` has several.
    pub(crate) branches: Vec<BranchName>,
    /// Where Git keeps its notes.
    pub(crate) folder: Utf8PathBuf,
}

impl PausedSequence {
    /// The content of one of Git's notes; `None` if there is no such file.
    pub(crate) fn note(&self, name: &str) -> Option<String> {
        let content = fs::read(self.folder.join(name)).ok()?;
        Some(String::from_utf8_lossy(&content).trim_end().to_owned())
    }

    pub(crate) fn noted_commit(&self, name: &str) -> Option<ObjectId> {
        self.note(name)?.parse().ok()
    }

    /// The commits that an undo needs, to bring it back as it is or as it began.
    pub(crate) fn commits_to_pin(&self) -> Vec<ObjectId> {
        let noted = [self.origin.commit, self.stopped_at, self.noted_commit("autostash")];
        noted.into_iter().flatten().chain([self.head]).collect()
    }

    /// Whether a rebase waits at a step such as `edit` or `break`, for commits to be made by hand.
    pub(crate) fn awaits_commits(&self) -> bool {
        self.kind == Paused::Rebase && (self.stopped_at.is_none() || self.note("amend").is_some())
    }

    /// Git's subcommand.
    pub(crate) fn command(&self) -> &'static str {
        match self.kind {
            Paused::Rebase => "rebase",
            Paused::Revert => "revert",
            _ => "cherry-pick",
        }
    }

    fn read_rebase(&mut self, repo: &Repo) -> Result<()> {
        if self.note("applying").is_some() {
            return Err(repo.in_progress("git am").with_hint(
                "Plain Git is fine for that: run git am --continue or git am --abort.",
            ));
        }
        let Some((name, commit)) = self.note("head-name").zip(self.noted_commit("orig-head"))
        else {
            let message = "a rebase was killed before it noted where it began";
            return Err(
                Error::new(Code::OperationInProgress, message).with_hint("Run git rebase --quit.")
            );
        };
        self.origin = Head { branch: BranchName::from_ref(&name), commit: Some(commit) };
        self.branches = reserved_branches(repo.git_dir());
        self.remaining = self.listed_in(repo, "git-rebase-todo")?;
        Ok(())
    }

    fn read_picks(&mut self, repo: &Repo) -> Result<()> {
        // Git takes nothing back once someone has moved `HEAD` in the middle of a series.
        if self.noted_commit("abort-safety").is_none_or(|noted| noted == self.head) {
            self.origin.commit = self.noted_commit("head").or(self.origin.commit);
        }
        self.branches = Vec::from_iter(self.origin.branch.clone());
        // Unlike a rebase's list, this one still has the commit that it stopped at.
        self.remaining = self.listed_in(repo, "todo")?.into_iter().skip(1).collect();
        Ok(())
    }

    /// The commits in a list of steps, where Git may have shortened their ids.
    fn listed_in(&self, repo: &Repo, name: &str) -> Result<Vec<ObjectId>> {
        let steps = self.note(name).unwrap_or_default();
        let is_id = |word: &&str| word.len() >= 4 && word.bytes().all(|it| it.is_ascii_hexdigit());
        let ids = steps.lines().filter(|step| !step.starts_with('#'));
        let ids = ids.filter_map(|step| step.split(' ').skip(1).take(2).find(is_id));
        let commit = |id: &str| id.parse().map_or_else(|_| repo.ask_git_for(id), |id| Ok(Some(id)));
        ids.filter_map(|id| commit(id).transpose()).collect()
    }
}

impl Repo {
    /// The rebase, cherry-pick or revert that is paused here.
    pub fn paused_sequence(&self) -> Result<Option<PausedSequence>> {
        let reverts = || {
            fs::read(self.git_dir.join("sequencer/todo")).is_ok_and(|it| it.starts_with(b"revert"))
        };
        let (kind, pseudo_ref) = match self.paused()?.into_iter().find(|it| *it != Paused::Merge) {
            None => return Ok(None),
            Some(Paused::Rebase) => (Paused::Rebase, "REBASE_HEAD"),
            Some(Paused::Revert) => (Paused::Revert, "REVERT_HEAD"),
            Some(Paused::Sequencer) if reverts() => (Paused::Revert, "REVERT_HEAD"),
            Some(_) => (Paused::CherryPick, "CHERRY_PICK_HEAD"),
        };
        let folder = match kind {
            Paused::Rebase if self.git_dir.join("rebase-apply").exists() => "rebase-apply",
            Paused::Rebase => "rebase-merge",
            _ => "sequencer",
        };
        let origin = self.head()?;
        let mut sequence = PausedSequence {
            kind,
            head: origin.require_commit()?,
            origin,
            stopped_at: self.ask_git_for(pseudo_ref)?,
            remaining: Vec::new(),
            branches: Vec::new(),
            folder: self.git_dir.join(folder),
        };
        match kind {
            Paused::Rebase => sequence.read_rebase(self)?,
            _ => sequence.read_picks(self)?,
        }
        Ok(Some(sequence))
    }

    /// Whether a cherry-pick is under way that began at `from`.
    pub(crate) fn is_picking(&self, from: ObjectId) -> Result<bool> {
        Ok(match fs::read_to_string(self.git_dir.join("sequencer/head")) {
            Ok(noted) => noted.is_empty() || noted.trim_end() == from.to_string(),
            Err(_) => {
                let is_pick = |it: &Paused| matches!(it, Paused::CherryPick | Paused::Sequencer);
                // Git makes the commit before it clears its notes away.
                let head = self.head()?.require_commit()?;
                self.paused()?.iter().any(is_pick)
                    && (head == from || self.parents(head)? == [from])
            }
        })
    }
}
