//! Moves uncommitted work from one worktree to another by way of the journal's saved copies, so
//! that the shared stash is never used and an undo moves it back.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use super::{Change, Contents, Journal, Span};
use crate::repo::IndexEntry;
use crate::{Code, Error, IoContext, ObjectId, Repo, RepoPath, Result, Transaction};

/// The staged, edited and untracked files of one worktree, on their way to another.
#[derive(Debug)]
pub struct Carry {
    /// The source's checkout, from how it is to clean.
    departure: Change,
    scope: BTreeSet<RepoPath>,
    /// The files that the two commits disagree on, each with the edit merged in.
    merged: BTreeMap<RepoPath, Vec<u8>>,
}

impl Carry {
    /// Plans the move from `source` onto commit `onto`, of all that `stays` doesn't claim.
    /// Submodules and nested repositories stay too. `None` if there is nothing to move.
    pub fn plan(
        source: &Repo,
        onto: Option<ObjectId>,
        stays: impl Fn(&RepoPath) -> bool,
    ) -> Result<Option<Self>> {
        source.require_idle()?;
        let status = source.exact_status()?;
        if !status.conflicts().is_empty() {
            return Err(refusal("files are unmerged", status.conflicts()));
        }
        let movable = status.entries.iter().filter(|entry| entry.submodule.is_none());
        let scope: BTreeSet<_> = movable
            .flat_map(|entry| entry.paths())
            .filter(|path| !path.as_bytes().ends_with(b"/") && !stays(path))
            .cloned()
            .collect();
        if scope.is_empty() {
            return Ok(None);
        }

        let from = source.head()?.commit;
        let mut differences = source.tree_changes(from, onto)?;
        differences.retain(|change| scope.contains(&change.path));
        let bases = if differences.is_empty() { Default::default() } else { source.tree(from)? };
        let (mut merged, mut conflicts) = (BTreeMap::new(), Vec::new());
        for change in differences {
            let base = bases.get(&change.path).and_then(|entries| entries.first());
            match merge(source, &change.path, base.copied().zip(change.incoming))? {
                Some(content) => drop(merged.insert(change.path, content)),
                None => conflicts.push(change.path),
            }
        }
        if !conflicts.is_empty() {
            return Err(refusal("the changes conflict with the target's commits", conflicts));
        }
        Ok(Some(Self { departure: Change::checkout(source, scope.clone())?, scope, merged }))
    }

    /// The paths that move.
    pub fn paths(&self) -> &BTreeSet<RepoPath> {
        &self.scope
    }

    /// What the move touches in the source, for the plan to declare.
    pub fn departure(&self) -> Change {
        self.departure.clone()
    }

    /// What it touches in a `target` that exists already. It refuses to overwrite anything there.
    pub fn arrival(&self, target: &Repo) -> Result<Change> {
        target.require_idle()?;
        let status = target.exact_status()?;
        let changed = status.entries.iter().flat_map(|entry| entry.paths());
        target.require_none_changed(changed.filter(|path| self.scope.contains(path)))?;
        self.arriving(target)?.require_clear_way(target)?;
        target.require_no_hidden_edits(
            target.index()?.iter().filter(|(path, _)| self.scope.contains(path)),
        )?;
        Change::checkout(target, self.scope.clone())
    }

    fn leaving(&self) -> &Span<Contents> {
        match &self.departure {
            Change::Checkout { span, .. } => span,
            _ => unreachable!("it was made as a checkout"),
        }
    }

    fn arriving(&self, target: &Repo) -> Result<Span<Contents>> {
        let (commit, mut dirt) = (target.head()?.commit, self.leaving().before.dirt.clone());
        dirt.retain(|path, _| !self.merged.contains_key(path));
        let before = Contents { commit, dirt: BTreeMap::new() };
        Ok(Span { before, after: Contents { commit, dirt } })
    }

    /// Writes the work into `target`, and only then takes it from the transaction's own worktree.
    pub fn apply(&self, tx: &Transaction<'_>, target: &Repo) -> Result<()> {
        tx.see_through();
        let vault = Journal::of(tx.repo()).vault(tx.id());
        // A hook may have written to a new worktree since the plan.
        self.arrival(target)?;
        tx.restore_contents(target, &self.arriving(target)?, &vault)?;
        for (path, content) in &self.merged {
            let file = path.under(target.root()?);
            fs::write(&file, content).doing("write", &file)?;
        }
        let source = tx.repo().reopen()?;
        source.exact_status()?;
        if !self.departure.reread(&source)?.is_still() {
            let message =
                "the files were edited during the move, so they are now in both worktrees";
            return Err(Error::new(Code::ConcurrentChange, message));
        }
        tx.restore_contents(&source, self.leaving(), &vault)
    }
}

fn refusal(why: &str, paths: Vec<RepoPath>) -> Error {
    Error::about_paths(Code::Conflict, format_args!("nothing was moved, since {why}"), paths)
        .with_hint("Commit the changes, or start the worktree from this one's commit with from.")
}

/// The edited file at `path` with what happened between two versions. `None` on a conflict.
fn merge(
    source: &Repo,
    path: &RepoPath,
    versions: Option<(IndexEntry, IndexEntry)>,
) -> Result<Option<Vec<u8>>> {
    let edited = path.under(source.root()?);
    let is_file = edited.symlink_metadata().is_ok_and(|found| found.is_file());
    let is_regular = |entry: &IndexEntry| entry.mode & 0o170_000 == 0o100_000;
    let Some((base, theirs)) =
        versions.filter(|(base, theirs)| is_file && is_regular(base) && is_regular(theirs))
    else {
        return Ok(None);
    };
    let scratch = tempfile::tempdir().doing("make a folder in", std::env::temp_dir())?;
    let mut merge = source.git(["merge-file", "--stdout", "--quiet", "--"]).arg(&edited);
    for (name, entry) in [("base", base), ("theirs", theirs)] {
        let (file, mut content) = (scratch.path().join(name), Vec::new());
        source.read_blob(entry.id, |piece| {
            content.extend_from_slice(piece);
            Ok(())
        })?;
        fs::write(&file, content).doing("write", &file)?;
        merge = merge.arg(file);
    }
    let output = merge.output()?;
    Ok(output.is_success().then_some(output.stdout))
}
