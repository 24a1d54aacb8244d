//! What a merge would do, worked out without touching the repository.

use std::collections::HashSet;

use super::diff::parse_changes;
use super::{Repo, Scratch, TreeChange, records};
use crate::process::{Command, Output};
use crate::{ObjectId, RepoPath, Result};

/// What merging two commits would do.
#[derive(Clone, Debug)]
pub(crate) struct MergeForecast {
    /// The files that it would write or delete in our checkout.
    pub changes: Vec<TreeChange>,
    /// The paths that would conflict.
    pub conflicts: Vec<RepoPath>,
}

impl Repo {
    /// Merges `theirs` into `ours` in a [`Scratch`], unless they have changed different files.
    pub(crate) fn forecast_merge(&self, ours: ObjectId, theirs: ObjectId) -> Result<MergeForecast> {
        if let Some(changes) = self.changes_beside(ours, theirs)? {
            return Ok(MergeForecast { changes, conflicts: Vec::new() });
        }
        // A file that a conflict moves aside is named after its side, which `git merge` calls HEAD.
        let our_name =
            if self.head()?.commit == Some(ours) { "HEAD".to_owned() } else { ours.to_string() };
        self.try_merge(&Scratch::new(self)?, ours, [our_name, theirs.to_string()])
    }

    /// [`Self::forecast_merge`] from `fork_point`, which one side has and the other has replaced.
    pub(crate) fn forecast_merge_from(
        &self,
        fork_point: ObjectId,
        ours: ObjectId,
        theirs: ObjectId,
    ) -> Result<MergeForecast> {
        let scratch = Scratch::new(self)?;
        let run = |git| scratch.apply(git).output();
        let base = self.base_at(fork_point, [ours, theirs], run)?;
        self.try_merge_on(&scratch, base, [ours, theirs])
    }

    /// What making the change from one commit `to` another would do to `ours`.
    pub(crate) fn forecast_pick(
        &self,
        ours: ObjectId,
        from: ObjectId,
        to: ObjectId,
    ) -> Result<MergeForecast> {
        self.try_merge_on(&Scratch::new(self)?, from, [ours, to])
    }

    /// Git 2.39 can't be told a merge base, so both sides are copied onto it.
    fn try_merge_on(
        &self,
        scratch: &Scratch,
        base: ObjectId,
        [ours, theirs]: [ObjectId; 2],
    ) -> Result<MergeForecast> {
        let on_base =
            |side| ObjectId::from_git(&scratch.apply(self.stand_in(side, &[base], "Side")).read()?);
        let sides = [on_base(ours)?, on_base(theirs)?].map(|side| side.to_string());
        self.try_merge(scratch, ours, sides)
    }

    /// The commit to merge `sides` from: `fork_point`, with whatever else the two share.
    pub(crate) fn base_at(
        &self,
        fork_point: ObjectId,
        [ours, theirs]: [ObjectId; 2],
        run: impl Fn(Command) -> Result<Output>,
    ) -> Result<ObjectId> {
        match self.merge_base(ours, theirs)? {
            Some(shared) if !self.is_ancestor(shared, fork_point)? => {
                let sides = [fork_point, shared].map(|side| side.to_string());
                let (tree, _) = merged_tree(&run(self.merge_tree().args(sides))?)?;
                ObjectId::from_git(&run(self.stand_in(tree, &[], "Base"))?.success()?.stdout)
            }
            _ => Ok(fork_point),
        }
    }

    /// The command that writes a commit with the files of `source`, which no ref will point to.
    pub(crate) fn stand_in(
        &self,
        source: ObjectId,
        parents: &[ObjectId],
        subject: &str,
    ) -> Command {
        let mut git = self.git(["commit-tree", "--no-gpg-sign", "-m", subject]);
        for role in ["AUTHOR", "COMMITTER"] {
            git = git.env(&format!("GIT_{role}_NAME"), "BranchMe");
            git = git.env(&format!("GIT_{role}_EMAIL"), "branchme");
        }
        let parents = parents.iter().flat_map(|parent| ["-p".to_owned(), parent.to_string()]);
        git.args(parents).arg(format!("{source}^{{tree}}"))
    }

    pub(super) fn merge_tree(&self) -> Command {
        self.git(["merge-tree", "--write-tree", "-z", "--name-only", "--no-messages"])
    }

    fn try_merge(
        &self,
        scratch: &Scratch,
        ours: ObjectId,
        sides: [String; 2],
    ) -> Result<MergeForecast> {
        let (tree, conflicts) =
            merged_tree(&scratch.apply(self.merge_tree()).args(sides).output()?)?;
        let changes = parse_changes(&scratch.apply(self.diff_tree(ours, tree)).read()?)?;
        Ok(MergeForecast { changes, conflicts })
    }

    /// The changes of `theirs`, if they can't meet those of `ours`, not even through a rename.
    fn changes_beside(&self, ours: ObjectId, theirs: ObjectId) -> Result<Option<Vec<TreeChange>>> {
        let Some(base) = self.only_merge_base(ours, theirs) else { return Ok(None) };
        let our_changes = self.tree_changes(Some(base), Some(ours))?;
        let their_changes = self.tree_changes(Some(base), Some(theirs))?;
        Ok((!may_meet(&our_changes, &their_changes)).then_some(their_changes))
    }
}

/// Whether a merge of the two could do more than make each change, as it could through a rename.
pub(super) fn may_meet(ours: &[TreeChange], theirs: &[TreeChange]) -> bool {
    let may_reach = |one: &[TreeChange], other: &[TreeChange]| {
        let paths = HashSet::<_>::from_iter(other.iter().map(|change| &change.path));
        // Git moves a new file along with its folder, if the other side has renamed that.
        let may_move = one.iter().any(|change| change.outgoing.is_none())
            && other.iter().any(|change| change.incoming.is_none());
        may_move
            || one.iter().map(|change| &change.path).any(|path| {
                paths.contains(path) || path.folders().any(|folder| paths.contains(&folder))
            })
    };
    may_reach(ours, theirs) || may_reach(theirs, ours)
}

/// The tree and the conflicts that `git merge-tree` has printed.
fn merged_tree(merged: &Output) -> Result<(ObjectId, Vec<RepoPath>)> {
    let mut fields = records(&merged.stdout, 0);
    let tree = fields.next().filter(|_| merged.answer().is_ok()).ok_or_else(|| merged.failure())?;
    Ok((ObjectId::from_git(tree)?, fields.map(RepoPath::from_git).collect()))
}
