//! A write or a deletion is left to the checkpoint before it, unless that can't hold the file or
//! would be deleted too.

use std::path::Path;

use branchme_git::checkpoint::Timeline;

use super::listed;
use crate::checkpoint::{Limits, Omission};
use crate::guard::denial::{Denial, Judged};
use crate::guard::owner::{Owner, Owners};
use crate::text::quoted;
use crate::{Repo, RepoPath};

/// Judges all that a script would destroy, once the whole of it has been followed.
pub(in crate::guard) fn require_within_limits(owners: &Owners) -> Judged {
    for (owner, paths) in owners.destroyed().iter().filter(|(owner, _)| owner.guards_work) {
        require_checkpoints_kept(&owner.repo, paths)?;
        if !surely_fit(&owner.repo, paths) {
            require_held(owner, paths, |file| paths.iter().any(|path| file.is_within(path)))?;
        }
    }
    Ok(())
}

/// Judges the deletion of each file below `folder` whose name matches `glob`.
pub(in crate::guard) fn remove_named(owners: &Owners, folder: &Path, glob: &str) -> Judged {
    let Some(owner) = owners.of(folder).filter(|owner| owner.guards_work) else { return Ok(()) };
    let root = owner.repo.location();
    require_held(&owner, &[], |file| {
        let file = file.under(root);
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        file.starts_with(folder) && branchme_git::matches_glob(glob, &name)
    })
}

/// Judges a write over `file` by way of `link`. A checkpoint holds only the link, and a file in no
/// worktree has no checkpoint of its own.
pub(in crate::guard) fn write_through(owners: &Owners, link: &Path, file: &Path) -> Judged {
    let is_lost = link != file
        && !owners.may_be_absent(link)
        && file.metadata().is_ok_and(|found| found.is_file() && found.len() > 0)
        && owners.of(file).is_none()
        && owners.of(link).is_some_and(|owner| owner.guards_work);
    if !is_lost {
        return Ok(());
    }
    Err(Denial(format!(
        "{} is a link to {}, which no checkpoint holds. Append to it or edit it, or copy it aside and then write to its real path.",
        quoted(link.display()),
        quoted(file.display())
    )))
}

/// Denies the loss of a file that `is_destroyed`, if a checkpoint that saves `first` first leaves it out.
fn require_held(
    owner: &Owner,
    first: &[RepoPath],
    is_destroyed: impl Fn(&RepoPath) -> bool,
) -> Judged {
    let repo = &owner.repo;
    if !Limits::of(repo.config()).is_automatic {
        return Ok(());
    }
    let mut lost = Timeline::of(repo).would_leave_out(repo, first).unwrap_or_default();
    lost.retain(|file, why| *why != Omission::Repository && is_destroyed(file));
    if lost.is_empty() {
        return Ok(());
    }
    // A checkpoint doesn't read a large file, even to see that it is as committed.
    let (index, status) = (repo.index().unwrap_or_default(), repo.status().unwrap_or_default());
    let is_listed = |file: &RepoPath| status.entries.iter().any(|entry| entry.path == *file);
    lost.retain(|file, _| !index.contains_key(file) || is_listed(file));
    let Some((file, why)) = lost.first_key_value() else { return Ok(()) };
    let mut reason = format!(
        "This would destroy uncommitted content that no checkpoint can hold ({why}): {}. Move it aside with mv and work on a copy, or ask the user.",
        listed(&Vec::from_iter(lost.keys().cloned()))
    );
    if !is_listed(file) {
        let pattern = first.iter().find(|path| file.is_within(path)).unwrap_or(file).to_string();
        let pattern = pattern.replace('\'', r"'\''");
        reason += &format!(
            " If a build makes it again, they can run: git config --add branchme.disposable '/{pattern}'"
        );
    }
    Err(Denial(reason))
}

/// Checkpoints are in the Git directory, so they save nothing that is deleted together with it.
fn require_checkpoints_kept(repo: &Repo, paths: &[RepoPath]) -> Judged {
    let (root, state) = (repo.location(), repo.state_dir());
    if paths.iter().any(|path| path.under(root).starts_with(&state)) {
        return Err(Denial(
            "This would delete the checkpoints and all that undo needs. Ask the user to run branchme gc --all.".to_owned(),
        ));
    }
    if !paths.iter().any(|path| state.starts_with(path.under(root))) {
        return Ok(());
    }
    let status = repo.full_status().unwrap_or_default();
    let ignored = repo.sort_ignored([(repo, &*status)]).unwrap_or_default().precious;
    let unsaved = status.entries.iter().map(|entry| &entry.path).chain(&ignored);
    let lost = unsaved.filter(|file| {
        paths
            .iter()
            .any(|path| file.is_within(path) || path.under(root).starts_with(file.under(root)))
    });
    match &Vec::from_iter(lost.cloned())[..] {
        [] => Ok(()),
        lost => Err(Denial(format!(
            "This would delete {} together with the Git directory, which has their checkpoints. Ask the user.",
            listed(lost)
        ))),
    }
}

/// What a command destroys is saved first, so a few small files need no look at the others.
fn surely_fit(repo: &Repo, paths: &[RepoPath]) -> bool {
    let limits = Limits::of(repo.config());
    let sizes = paths.iter().filter_map(|path| path.under(repo.location()).symlink_metadata().ok());
    let bytes = sizes.map(|found| (!found.is_dir()).then_some(found.len())).sum::<Option<u64>>();
    let room = limits.file_size.min(limits.size).min(limits.total_size / 2);
    paths.len() <= limits.files && bytes.is_some_and(|bytes| bytes <= room)
}
