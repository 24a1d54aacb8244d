//! Closes the journal entries of operations whose caller was killed, before another one begins.

use std::fs;

use camino::Utf8Path;

use crate::journal::{
    self, Change, Completion, Ending, Entry, FileState, Journal, OpenEntry, OperationId, Span,
    StaleLocks, assess,
};
use crate::lock::Holder;
use crate::repo::{Head, Worktree};
use crate::{BranchName, Code, IoContext, Lock, Repo, Result, Transaction};

/// Closes the abandoned entries that share a lock with `tx`. If one of them must be rolled back,
/// this fails with `interrupted`, unless `tx` is the undo of that entry: then it returns the entry.
pub(super) fn reconcile(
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
            claimed = journal.claim(&entry).map_err(journal::unavailable)?;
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
                progress.push(Some(Completion::Overtaken));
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
    if progress.contains(&Some(Completion::Overtaken)) {
        let (id, summary) = (&open.entry.id, &open.entry.summary);
        tx.warn(format_args!("operation {id} ({summary}) was killed, and has been built upon since; files that it wrote may remain"));
        open.close(Ending::Overtaken)?;
    } else if all_are(Completion::NotBegun) && present.iter().all(Change::is_unchanged) {
        open.discard();
    } else if all_are(Completion::Reached)
        || all_are(Completion::NotBegun)
        || has_halted(repo, &open.entry)
    {
        open.entry.changes = present;
        open.close(Ending::Recovered)?;
    } else {
        return Ok(false);
    }
    Ok(true)
}

/// Whether another program did the work, and its rebase has stopped at a conflict. Only that
/// program can continue or abort it, and an open entry would keep it from both.
fn has_halted(repo: &Repo, entry: &Entry) -> bool {
    // A rebase that was killed is paused too, but has not stopped at any commit.
    let has_stopped = |there: &Repo| Ok(there.git_dir().join("rebase-merge/stopped-sha").exists());
    let is_halted = |change: &Change| {
        matches!(change, Change::Head { worktree, pauses: None, .. }
            if repo.within(worktree, has_stopped).unwrap_or(false))
    };
    entry.changes.iter().any(|change| matches!(change, Change::External { .. }))
        && entry.changes.iter().any(is_halted)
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

/// Notes in `entry` the worktree that another program added for it, or began to, and says whether
/// there is one. An unfinished one gets our lock reason, so that recovery deletes it too.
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

/// Deletes a worktree that the entry was adding, and completes or reverts one that it was removing
/// or restoring. Returns `false` if a worktree is still half done.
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
            .filter(|change| !matches!(change, Change::External { .. } | Change::Config { .. }))
            .filter(|change| !change.is_unchanged())
            .collect();
        if let [Change::Ref { name, span: Span { before: None, after: made @ Some(_) } }, _] =
            planned[..]
            && repo.find_ref(name)?.map(|found| found.target) == *made
            && BranchName::from_ref(name)
                .is_some_and(|branch| repo.require_unoccupied(&branch).is_ok())
        {
            tx.set_refs(&[(name, *made, None)])?;
            for change in &entry.changes {
                if let Change::Config { section, span } = change {
                    tx.set_config(section, &span.before)?;
                }
            }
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
