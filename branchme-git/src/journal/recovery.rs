//! Works out, by reading, what became of an operation whose caller was killed.

use std::fs;

use camino::Utf8Path;

use super::snapshot::differing_for_git;
use super::{
    Change, Ending, Entry, FileState, Journal, OpenEntry, OperationId, Position, Span, StaleLocks,
};
use crate::lock::Holder;
use crate::repo::{Head, Worktree};
use crate::{BranchName, Code, Error, IoContext, Lock, Repo, Result, Transaction};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Completion {
    NotBegun,
    Reached,
    Torn,
    /// Someone else has moved it since.
    Foreign,
}

/// Settles the abandoned entries that share a lock with `tx`. One that needs rolling back is
/// the error `interrupted`, unless `tx` is its undo: then it is handed over, still claimed.
pub(crate) fn reconcile(
    tx: &Transaction<'_>,
    locks: &[Lock],
    undoing: Option<&OperationId>,
) -> Result<Option<OpenEntry>> {
    let journal = Journal::of(tx.repo());
    let mut to_roll_back = None;
    let mut others = Vec::new();
    for entry in journal.open_entries() {
        let is_undone = undoing == Some(&entry.id);
        let Some(shared) = entry.locks.iter().find(|lock| locks.contains(lock)) else { continue };
        let mut claimed = None;
        let holder = || {
            Some(Holder {
                tool: entry.tool.clone(),
                pid: entry.actor.pid,
                call: entry.id.to_string(),
            })
        };
        tx.locker().wait_for(shared, holder, tx.cancel(), || {
            claimed = journal.claim(&entry).map_err(super::unavailable)?;
            Ok(claimed.is_some())
        })?;
        let Some(mut open) = claimed.filter(OpenEntry::is_open) else { continue };
        if settle(tx, &mut open)? {
            continue;
        }
        if is_undone {
            to_roll_back = Some(open);
        } else {
            others.push(entry);
        }
    }
    match others.last() {
        Some(entry) if to_roll_back.is_none() => Err(entry.interrupted()),
        _ => Ok(to_roll_back),
    }
}

/// Closes or discards the entry if that is safe, and says whether it did.
fn settle(tx: &Transaction<'_>, open: &mut OpenEntry) -> Result<bool> {
    let repo = tx.repo();
    if open.entry.ending.is_some() {
        return open.file_away().map(|()| true);
    }
    if adopt_worktree(repo, &mut open.entry)? {
        open.write()?;
    }
    if !StaleLocks::of(repo, &open.entry)?.is_empty() || !clean_up_worktrees(tx, &open.entry)? {
        return Ok(false);
    }
    let mut progress = Vec::new();
    let mut present = Vec::new();
    for planned in &open.entry.changes {
        // A fetch is recorded once it is over.
        match if planned.is_fetch() { Ok(planned.clone()) } else { planned.reread_erased(repo) } {
            Ok(now) => {
                let now = without_later_edits(&open.entry, now);
                progress.push(assess(repo, &open.entry, planned, &now)?);
                present.push(now);
            }
            Err(error) if error.code() == Code::WorktreeMissing => {
                progress.push(Some(Completion::Foreign));
            }
            Err(_) => return Ok(false),
        }
    }
    for erased in
        present.iter().filter(|it| matches!(it, Change::Edits { .. }) && !it.is_unchanged())
    {
        tx.warn_of_erased_edits(&open.entry.id, erased.paths());
    }
    let all_are = |wanted| progress.iter().flatten().all(|found| *found == wanted);
    if progress.contains(&Some(Completion::Foreign)) {
        let (id, summary) = (&open.entry.id, &open.entry.summary);
        tx.warn(format_args!("operation {id} ({summary}) was killed, and has been built upon since; files that it wrote may remain"));
        open.close(Ending::Overtaken)?;
    } else if all_are(Completion::NotBegun) && present.iter().all(Change::is_unchanged) {
        open.discard();
    } else if all_are(Completion::Reached) || all_are(Completion::NotBegun) {
        open.entry.changes = present;
        open.close(Ending::Recovered)?;
    } else {
        return Ok(false);
    }
    Ok(true)
}

/// Git moves `HEAD` after the files, so once it has, what differs is someone's later edit.
/// An undo works the other way round.
fn without_later_edits(entry: &Entry, mut now: Change) -> Change {
    if let Change::Checkout { span, .. } = &mut now
        && entry.undoes.is_none()
        && span.before.commit != span.after.commit
    {
        span.after.uncommitted.clear();
    }
    now
}

/// `None` where a change says nothing about how far the operation got.
fn assess(
    repo: &Repo,
    entry: &Entry,
    planned: &Change,
    now: &Change,
) -> Result<Option<Completion>> {
    use Completion::{Foreign, NotBegun, Reached, Torn};
    let reached_if = |is_there: bool, otherwise| if is_there { Reached } else { otherwise };
    Ok(Some(match (planned, now) {
        (
            Change::External { .. }
            | Change::Repository { .. }
            | Change::Edits { .. }
            | Change::WorktreeFor { .. },
            _,
        ) => {
            return Ok(None);
        }
        _ if planned.is_fetch() => return Ok(None),
        _ if planned.left_paused(repo)?.is_some() => Torn,
        (Change::Head { commits: true, .. }, _) if now.is_unchanged() => NotBegun,
        // What was to stay as it is, or to move in a way not known, may not have needed to.
        _ if now.is_unchanged() && planned.is_unchanged() => return Ok(None),
        _ if now.is_unchanged() => NotBegun,
        // An upstream is written before its branch, which a later namesake must not inherit.
        (Change::Config { span, .. }, _)
            if span.before.is_empty()
                && let [branch] = &planned.branches()[..]
                && repo.find_branch(branch)?.is_none() =>
        {
            Torn
        }
        (Change::Ref { name, span }, Change::Ref { span: now, .. }) => {
            reached_if(now.after == span.after || was_moved_by(repo, name, entry)?, Foreign)
        }
        (Change::Head { span, .. }, Change::Head { span: now, .. })
            if !entry.accounts_for(span, &now.after.head) =>
        {
            Foreign
        }
        (Change::Head { worktree, span, .. }, Change::Head { span: now, .. }) => {
            let (branch, is_idle) =
                (&now.after.head.branch, repo.within(worktree, Repo::paused)?.is_empty());
            if *branch == span.after.head.branch
                && now.after.merge == span.after.merge
                && (is_idle || !span.after.merge.is_empty())
            {
                Reached
            } else {
                Torn
            }
        }
        (Change::Checkout { span, .. }, Change::Checkout { span: now, .. }) => reached_if(
            differing_for_git(&now.after.uncommitted, &span.after.uncommitted).is_empty(),
            Torn,
        ),
        (
            Change::Worktree { span: Span { after: Some(planned), .. }, .. },
            Change::Worktree { span: Span { after: Some(now), .. }, .. },
        ) if planned.head != now.head => Foreign,
        (Change::Worktree { .. }, Change::Worktree { span, .. }) => {
            reached_if(span.before.is_some() != span.after.is_some(), Torn)
        }
        // Git writes an index in one step, but files one by one.
        (Change::Files { span, .. }, _) if planned.is_unchanged() => {
            reached_if(now.paths().len() == span.before.len(), Torn)
        }
        _ => reached_if(planned.is_unchanged() || planned == now, Torn),
    }))
}

fn was_moved_by(repo: &Repo, name: &str, entry: &Entry) -> Result<bool> {
    let last = repo.git([
        "log",
        "--walk-reflogs",
        "--max-count=1",
        "--no-show-signature",
        "--format=%gs",
        name,
        "--",
    ]);
    let printed = last.output()?.stdout;
    let message = String::from_utf8_lossy(&printed);
    // A program's `update-ref` leaves no message, and a person's commit or merge does.
    let is_a_programs = message.trim().is_empty() || message.starts_with("branch:");
    Ok(message.contains(entry.id.as_str()) || entry.lacks_reflog_action && is_a_programs)
}

/// Notes in `entry` the worktree that another program added for it, or began to, and says whether
/// there is one. One that was only begun is marked as ours, to be cleared away like ours.
fn adopt_worktree(repo: &Repo, entry: &mut Entry) -> Result<bool> {
    let awaited = entry.changes.iter().enumerate().find_map(|(position, change)| match change {
        Change::WorktreeFor { head } => Some((position, head.clone())),
        _ => None,
    });
    let Some((position, head)) = awaited else { return Ok(false) };
    let lifetime = entry.lifetime(repo)?;
    let is_begun = |found: &Worktree| {
        let locked_at = found.git_dir.join("locked").metadata().and_then(|lock| lock.modified());
        locked_at.is_ok_and(|time| lifetime.contains(&time))
            && (found.lock.as_deref() == Some("initializing")
                || !found.git_dir.join("index").exists())
    };
    let is_it = |found: &Worktree| {
        !found.is_main
            && (found.head.branch == head.branch
                || found.head == Head::default() && is_begun(found))
    };
    let Some(found) = repo.worktrees()?.into_iter().find(is_it) else { return Ok(false) };
    if is_begun(&found) {
        found.mark_half_made(&entry.id)?;
    }
    entry.changes[position] = Change::add_worktree(found.path, head);
    Ok(true)
}

/// Clears away the entry's half-made worktree, and settles one that was half removed or half
/// brought back. Says whether nothing half done is left.
fn clean_up_worktrees(tx: &Transaction<'_>, entry: &Entry) -> Result<bool> {
    let repo = tx.repo();
    for change in &entry.changes {
        let Change::Worktree { worktree: root, span } = change else { continue };
        let found = repo.find_worktree(root)?;
        if let (Some(kept), Some(found)) = (change.kept_worktree(), &found) {
            let _repository = tx.lock_repository()?;
            tx.settle_removal(
                found,
                &Journal::of(repo).saved_files_of(entry).worktree(&kept.name),
            )?;
            continue;
        }
        if let (Some(state), Some(undone)) = (&span.after, &entry.undoes)
            && let (Some(kept), Some(git_dir)) = (&state.kept, repo.half_made_git_dir(&entry.id))
        {
            tx.finish_return(root, &git_dir, kept, &Journal::of(repo).saved_files(undone))?;
            continue;
        }
        // Version 1 had Git delete the folder, and then the registry's entry.
        if span.before.is_some() {
            match found {
                Some(found) if !root.exists() => remove_folder(&found.git_dir)?,
                Some(found) if found.is_missing => return Ok(false),
                _ => {}
            }
            continue;
        }
        match repo.half_made_git_dir(&entry.id) {
            Some(git_dir) if holds_nothing_new(tx, root, &git_dir, change)? => {
                let _repository = tx.lock_repository()?;
                remove_folder(root)?;
                remove_folder(&git_dir)?;
            }
            // Someone has committed in it, so it is theirs now.
            Some(git_dir)
                if found
                    .as_ref()
                    .zip(span.after.as_ref())
                    .is_some_and(|(found, planned)| found.head != planned.head) =>
            {
                tx.release_worktree(&git_dir)?;
                continue;
            }
            Some(_) => return Ok(false),
            None if found.is_some() => continue,
            None => drop(fs::remove_dir(root)),
        }
        let planned: Vec<_> = (entry.changes.iter())
            .filter(|change| !change.is_unchanged() && !matches!(change, Change::External { .. }))
            .collect();
        if let [Change::Ref { name, span: Span { before: None, after: made @ Some(_) } }, _] =
            planned[..]
            && repo.find_ref(name)?.map(|found| found.target) == *made
            && BranchName::from_ref(name)
                .is_some_and(|branch| repo.require_unoccupied(&branch).is_ok())
        {
            tx.set_refs(&[(name, *made, None)])?;
        }
    }
    Ok(true)
}

/// Whether a half-made worktree has only what its checkout wrote.
fn holds_nothing_new(
    tx: &Transaction<'_>,
    root: &Utf8Path,
    git_dir: &Utf8Path,
    planned: &Change,
) -> Result<bool> {
    if fs::read_dir(root).into_iter().flatten().flatten().all(|file| file.file_name() == ".git") {
        return Ok(true);
    }
    let Ok(there) = tx.repo().open_worktree(root) else { return Ok(false) };
    if !git_dir.join("index").exists() {
        let _ = fs::remove_file(git_dir.join("index.lock"));
        tx.attempt_uncancellable(there.git(["read-tree", "HEAD"]))?.success()?;
    }
    let (Change::Worktree { span: planned, .. }, Change::Worktree { span: now, .. }) =
        (planned, planned.reread(tx.repo())?)
    else {
        return Ok(false);
    };
    let is_unwritten =
        |file: &FileState| matches!(file, FileState::Missing | FileState::File { size: 0, .. });
    Ok(planned.after.iter().zip(&now.after).all(|(planned, now)| {
        planned.head == now.head
            && now.unsaved.is_empty()
            && now.files().all(|(_, file)| is_unwritten(file))
    }))
}

fn remove_folder(folder: &Utf8Path) -> Result<()> {
    if folder.exists() { fs::remove_dir_all(folder).doing("delete", folder) } else { Ok(()) }
}

impl Entry {
    /// Whether `head` is where this operation began or was going, or on a branch that it moves.
    fn accounts_for(&self, span: &Span<Position>, head: &Head) -> bool {
        let moves = |branch: &BranchName| {
            self.changes.iter().any(
                |change| matches!(change, Change::Ref { name, .. } if *name == branch.full_ref()),
            )
        };
        *head == span.before.head
            || *head == span.after.head
            || head.branch.as_ref().map_or(self.lacks_reflog_action, moves)
    }

    /// Whether someone else has moved a ref or `HEAD` that this unfinished operation touches.
    #[doc(hidden)]
    pub fn is_overtaken(&self, repo: &Repo) -> Result<bool> {
        for planned in self
            .changes
            .iter()
            .filter(|change| matches!(change, Change::Ref { .. } | Change::Head { .. }))
        {
            if assess(repo, self, planned, &planned.reread(repo)?)? == Some(Completion::Foreign) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(crate) fn interrupted(&self) -> Error {
        let (id, tool, summary) = (&self.id, &self.tool, &self.summary);
        Error::new(
            Code::Interrupted,
            format_args!("operation {id} ({tool}: {summary}) was interrupted half way"),
        )
        .with_hint(format_args!(
            "Roll it back with undo_operation {{\"operationId\": \"{id}\"}}, then call again."
        ))
        .with_fact("operationId", id)
        .with_fact("tool", tool)
    }
}
