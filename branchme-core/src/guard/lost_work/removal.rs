//! Judges the deletion of a folder: home, or one that holds repositories.

use std::path::Path;

use super::{clone, search, worktree};
use crate::guard::denial::{Denial, Judged};
use crate::guard::owner::{Owner, Owners};
use crate::guard::paths::{UNKNOWN, resolve};
use crate::text::quoted;

/// Judges `rm -r` of `path`, and of whatever earlier commands would have moved there.
pub(in crate::guard) fn remove(owners: &Owners, path: &Path) -> Judged {
    remove_folder(owners, path)?;
    owners.moved_into(path).iter().try_for_each(|source| remove_folder(owners, source))
}

/// Judges `rm -r folder/*`, whose matches may be more than are followed one by one.
pub(in crate::guard) fn remove_all_in(owners: &Owners, folder: &Path) -> Judged {
    require_home_kept(owners, folder)?;
    // In a worktree the glob spares `.git`, so this is not the removal of the whole folder.
    if owners.of(folder).is_none() { remove(owners, folder) } else { Ok(()) }
}

/// Judges `rm -r` of a path that was `typed` in `folder` and has an unknown part.
pub(in crate::guard) fn remove_unknown(owners: &Owners, folder: &Path, typed: &str) -> Judged {
    let trimmed = typed.trim_end_matches('*').trim_end_matches('/');
    let path = resolve(folder, trimmed.as_ref(), false);
    let judge = || {
        // An empty variable leaves the folder before it, and `$UNSET/` is the root.
        match trimmed.strip_suffix(UNKNOWN) {
            Some("") if trimmed == typed => {}
            Some("") => require_home_kept(owners, Path::new("/"))?,
            Some(before) if before.ends_with('/') => {
                remove_all_in(owners, &resolve(folder, before.as_ref(), true))?
            }
            _ => {}
        }
        let Some(own) = owners.of(owners.start()).filter(|own| own.guards_work) else {
            return Ok(());
        };
        let pattern = path.to_string_lossy();
        let Some(((before, _), (_, after))) =
            pattern.split_once(UNKNOWN).zip(pattern.rsplit_once(UNKNOWN))
        else {
            return Ok(());
        };
        let mut worktrees = own.repo.worktrees().unwrap_or_default();
        worktrees.retain(|it| {
            it.path.parent().is_some_and(|parent| Some(parent.as_std_path()) == path.parent())
                && it.path.as_str().starts_with(before)
                && it.path.as_str().ends_with(after)
        });
        worktrees.iter().try_for_each(|worktree| remove(owners, worktree.path.as_ref()))
    };
    judge().map_err(Denial::of_unknown_path)
}

fn remove_folder(owners: &Owners, folder: &Path) -> Judged {
    if folder.is_symlink() || !folder.is_dir() || !owners.note_removal(folder) {
        return Ok(());
    }
    require_home_kept(owners, folder)?;
    let around = owners.of(folder).filter(|owner| owner.guards_work);
    if let Some(owner) = &around
        && ["objects", "refs", "refs/heads"]
            .iter()
            .any(|part| owner.repo.common_dir().join(part) == folder)
    {
        return clone::remove_history(owners, owner);
    }
    let found = search::repositories_in(owners, folder);
    found.repositories.iter().try_for_each(|owner| remove_repository(owners, owner, folder))?;
    let is_above = || {
        let own = owners.of(owners.start());
        own.is_some_and(|own| {
            own.guards_work && own.repo.location().parent().is_some_and(|it| it.starts_with(folder))
        })
    };
    if !found.is_complete && is_above() {
        return Err(Denial(format!(
            "{} holds this repository, and too much else to check for unsaved work. Delete by name only what you made, or ask the user.",
            quoted(folder.display())
        )));
    }
    Ok(())
}

/// Judges the loss of as much of a repository as lies in `folder`.
pub(super) fn remove_repository(owners: &Owners, owner: &Owner, folder: &Path) -> Judged {
    let repo = &owner.repo;
    if !owner.guards_work {
        return Ok(());
    }
    let root = repo.root().ok().filter(|root| root.starts_with(folder));
    if repo.common_dir().starts_with(folder) || (root.is_some() && !owner.is_linked()) {
        clone::remove_history(owners, owner)?;
    }
    match root {
        Some(root) if owner.is_linked() => repo.worktree_at(root).map_or_else(
            |_| clone::remove_files(owners, owner),
            |linked| worktree::remove(owners, owner, linked, true),
        ),
        Some(_) => clone::remove_files(owners, owner),
        None => Ok(()),
    }
}

/// Denies the loss of the home folder, which no repository has a copy of.
pub(in crate::guard) fn require_home_kept(owners: &Owners, folder: &Path) -> Judged {
    let home = owners.environment().home().map(|home| resolve(owners.start(), home, true));
    let holds_home = folder.parent().is_none() || home.is_some_and(|home| home.starts_with(folder));
    if holds_home && owners.guards_work() {
        return Err(Denial(format!(
            "Everything in {} would go, and with it the user's home folder. Delete by name only what you made, or ask the user.",
            quoted(folder.display())
        )));
    }
    Ok(())
}
