//! Moves uncommitted work from one worktree to another by way of the journal's saved copies, so
//! that the shared stash is never used and an undo moves it back.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use crate::journal::{Change, Contents, Journal, Span};
use crate::repo::{IndexEntry, StatusEntry};
use crate::{Code, Error, IoContext, ObjectId, Repo, RepoPath, Result, Transaction, platform};

/// The staged, edited and untracked files of one worktree, on their way to another.
#[derive(Debug)]
pub struct Carry {
    /// The source's checkout, from how it is to clean.
    departure: Change,
    scope: BTreeSet<RepoPath>,
    /// The files that the two commits disagree on, each with the edit merged in.
    merged: BTreeMap<RepoPath, Merged>,
}

#[derive(Debug)]
struct Merged {
    content: Vec<u8>,
    /// The file's mode, if the edit changed that too.
    mode: Option<u32>,
    is_staged: bool,
}

impl Carry {
    /// Plans to move `source`'s changes onto commit `onto`, except at paths where `stays` is true.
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
            let is_it = |entry: &&StatusEntry| entry.path == change.path;
            // A file that is staged and then edited again has two versions, and one merge.
            let entry = status
                .entries
                .iter()
                .find(is_it)
                .filter(|entry| entry.is_staged() != entry.is_unstaged());
            let merge = entry
                .zip(base.copied().zip(change.incoming))
                .map(|(entry, versions)| merge(source, entry, versions));
            match merge.transpose()?.flatten() {
                Some(file) => drop(merged.insert(change.path, file)),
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
        let (commit, mut uncommitted) =
            (target.head()?.commit, self.leaving().before.uncommitted.clone());
        uncommitted.retain(|path, _| !self.merged.contains_key(path));
        Ok(Span {
            before: Contents::of(commit),
            after: Contents { uncommitted, ..Contents::of(commit) },
        })
    }

    /// Writes the work into `target`. [`Self::depart`] completes the move.
    pub fn arrive(&self, tx: &Transaction<'_>, target: &Repo) -> Result<()> {
        tx.ignore_cancellation();
        let saved_files = Journal::of(tx.repo()).saved_files(tx.id());
        // A hook may have written to a new worktree since the plan.
        self.arrival(target)?;
        tx.restore_contents(target, &self.arriving(target)?, &saved_files)?;
        for (path, merged) in &self.merged {
            let file = path.under(target.root()?);
            fs::write(&file, &merged.content)
                .and_then(|()| merged.mode.map_or(Ok(()), |mode| platform::set_mode(&file, mode)))
                .doing("write", &file)?;
        }
        let staged = self.merged.iter().filter(|(_, merged)| merged.is_staged);
        let staged = RepoPath::join_nul(staged.map(|(path, _)| path));
        if !staged.is_empty() {
            tx.run(target.git(["update-index", "-z", "--stdin"]).input(staged))?;
        }
        Ok(())
    }

    /// Takes the work from the transaction's own worktree, once it has arrived.
    pub fn depart(&self, tx: &Transaction<'_>) -> Result<()> {
        let source = tx.repo().reopen()?;
        source.exact_status()?;
        if !self.departure.reread(&source)?.is_unchanged() {
            let message =
                "the files were edited during the move, so they are now in both worktrees";
            return Err(Error::new(Code::ConcurrentChange, message));
        }
        tx.restore_contents(&source, self.leaving(), &Journal::of(&source).saved_files(tx.id()))
    }
}

fn refusal(why: &str, paths: Vec<RepoPath>) -> Error {
    Error::about_paths(Code::Conflict, format_args!("nothing was moved, since {why}"), paths)
        .with_hint("Commit the changes, or start the worktree from this one's commit with from.")
}

/// Merges the change from `base` to `theirs` into the edited file. `None` on a conflict.
fn merge(
    source: &Repo,
    entry: &StatusEntry,
    (base, theirs): (IndexEntry, IndexEntry),
) -> Result<Option<Merged>> {
    let edited = entry.path.under(source.root()?);
    let is_regular = |version: IndexEntry| version.mode & 0o170_000 == 0o100_000;
    let found = edited.symlink_metadata().ok().filter(fs::Metadata::is_file);
    let Some(found) = found.filter(|_| is_regular(base) && is_regular(theirs)) else {
        return Ok(None);
    };
    let scratch = crate::folders::scratch()?;
    let mut merge = source.git(["merge-file", "--stdout", "--quiet", "--"]).arg(&edited);
    for (name, version) in [("base", base), ("theirs", theirs)] {
        // As it would be checked out, with the edited file's line endings.
        let show = source
            .git(["cat-file", "--filters", "--path"])
            .arg(platform::path_from_bytes(entry.path.as_bytes()));
        let file = scratch.path().join(name);
        fs::write(&file, show.arg(version.id.to_string()).read()?).doing("write", &file)?;
        merge = merge.arg(file);
    }
    let (output, mode) = (merge.output()?, platform::mode(&found));
    Ok(output.is_success().then(|| Merged {
        content: output.stdout,
        mode: Some(mode).filter(|mode| (mode ^ base.mode) & 0o100 != 0),
        is_staged: entry.is_staged(),
    }))
}
