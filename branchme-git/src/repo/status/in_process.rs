//! Status from gix, for the states in which it equals Git's. Any error hands over to Git.

use std::collections::BTreeMap;
use std::io::ErrorKind;

use bstr::{BStr, ByteSlice};
use gix::diff::index::ChangeRef;
use gix::dir::entry::{Kind, Status as WalkStatus};
use gix::index::entry::{Flags, Mode};
use gix::status::index_worktree::Item as FileItem;
use gix::status::plumbing::index_as_worktree::{Change, Conflict, EntryStatus};
use gix::status::{Item, UntrackedFiles, tree_index::TrackRenames};

use super::{Status, StatusEntry};
use crate::RepoPath;
use crate::repo::{InProcess, Repo, index, open};

pub(super) fn read(repo: &Repo, gix: &gix::Repository) -> InProcess<Status> {
    if repo.config.is_true("core.sparseCheckout") {
        return Err("gix overlooks files outside a sparse checkout".into());
    }
    let index = index::read_index(gix)?;
    if index
        .entries()
        .iter()
        .any(|entry| entry.mode.is_submodule() || entry.flags.contains(Flags::INTENT_TO_ADD))
    {
        return Err("the index has a submodule or an intent to add".into());
    }
    let is_unwatched_folder = |entry: &gix::index::Entry| {
        entry.flags.intersects(Flags::ASSUME_VALID | Flags::SKIP_WORKTREE)
            && RepoPath::from_git(entry.path(&index).to_vec()).under(repo.location()).is_dir()
    };
    if index.entries().iter().any(is_unwatched_folder) {
        return Err("gix overlooks a folder in the place of a file that it doesn't check".into());
    }
    if uses_filter_programs(repo, &index)? {
        return Err("gix would start a filter outside the runner".into());
    }

    let walk = gix.dirwalk_options()?;
    let items = gix
        .status(gix::progress::Discard)?
        .index(index.into())
        .index_worktree_submodules(None)
        // `status.showUntrackedFiles=no` removes the walk, and asking for files doesn't restore it.
        .index_worktree_options_mut(|options| options.dirwalk_options = Some(walk))
        .untracked_files(UntrackedFiles::Files)
        .tree_index_track_renames(TrackRenames::Disabled)
        .into_iter(None)?;

    let mut tracked = BTreeMap::<RepoPath, (char, char)>::new();
    let mut entries = Vec::new();
    let path = |path: &BStr| RepoPath::from_git(path.to_vec());
    for item in items {
        match item? {
            Item::TreeIndex(change) => {
                let letters = tracked.entry(path(change.location())).or_insert(('.', '.'));
                if letters.0 == '.' {
                    letters.0 = staged_letter(&change)?;
                }
            }
            Item::IndexWorktree(FileItem::Modification { rela_path, status, .. }) => match status {
                EntryStatus::Conflict { summary, .. } => {
                    tracked.insert(path(rela_path.as_ref()), conflict_letters(summary));
                }
                EntryStatus::Change(change) => {
                    let letter = unstaged_letter(&change, &path(rela_path.as_ref()), repo)?;
                    tracked.entry(path(rela_path.as_ref())).or_insert(('.', '.')).1 = letter;
                }
                EntryStatus::NeedsUpdate(_) | EntryStatus::IntentToAdd => {}
            },
            Item::IndexWorktree(FileItem::DirectoryContents { entry, .. }) => {
                match (entry.status, entry.disk_kind) {
                    (WalkStatus::Untracked, Some(Kind::File | Kind::Symlink)) => {
                        entries.push(StatusEntry::new(path(entry.rela_path.as_ref()), '?', '?'));
                    }
                    (WalkStatus::Untracked, Some(Kind::Repository)) => {
                        return Err("there is a nested repository".into());
                    }
                    _ => {}
                }
            }
            Item::IndexWorktree(FileItem::Rewrite { .. }) => {
                return Err("renames were not asked for".into());
            }
        }
    }

    entries.extend(
        tracked
            .into_iter()
            .map(|(path, (index, worktree))| StatusEntry::new(path, index, worktree)),
    );
    let is_staged_as =
        |letter| entries.iter().any(|entry| entry.is_staged() && entry.index == letter);
    if is_staged_as('A') && is_staged_as('D') {
        return Err("gix scores renames in its own way".into());
    }
    Ok(Status { entries, ignored: Vec::new() })
}

fn staged_letter(change: &ChangeRef<'_, '_>) -> InProcess<char> {
    Ok(match change {
        ChangeRef::Addition { .. } => 'A',
        ChangeRef::Deletion { entry_mode, .. } if !entry_mode.is_submodule() => 'D',
        ChangeRef::Modification { previous_entry_mode: old, entry_mode: new, .. }
            if !old.is_submodule() =>
        {
            if (*old == Mode::SYMLINK) == (*new == Mode::SYMLINK) {
                'M'
            } else {
                'T'
            }
        }
        _ => return Err("a submodule was removed".into()),
    })
}

fn unstaged_letter<T, U>(change: &Change<T, U>, path: &RepoPath, repo: &Repo) -> InProcess<char> {
    let is_gone = || {
        let found = path.under(repo.location()).symlink_metadata();
        found.is_err_and(|cause| cause.kind() == ErrorKind::NotFound)
    };
    Ok(match change {
        Change::Removed if is_gone() => 'D',
        Change::Modification { .. } => 'M',
        _ => return Err("a file or one of its folders changed its type".into()),
    })
}

fn conflict_letters(conflict: Conflict) -> (char, char) {
    match conflict {
        Conflict::BothDeleted => ('D', 'D'),
        Conflict::AddedByUs => ('A', 'U'),
        Conflict::DeletedByThem => ('U', 'D'),
        Conflict::AddedByThem => ('U', 'A'),
        Conflict::DeletedByUs => ('D', 'U'),
        Conflict::BothAdded => ('A', 'A'),
        Conflict::BothModified => ('U', 'U'),
    }
}

/// Whether a filter is both configured and named by an attributes file. Git LFS configures one
/// for every repository, and few use it.
fn uses_filter_programs(repo: &Repo, index: &gix::index::File) -> InProcess<bool> {
    if !repo.config.entries().any(|(key, _)| key.starts_with("filter.")) {
        return Ok(false);
    }
    let root = repo.root()?;
    let tracked = index
        .entries()
        .iter()
        .map(|entry| entry.path(index))
        .filter(|path| path.ends_with(b"/.gitattributes"));
    let mut files = tracked
        .map(|path| RepoPath::from_git(path.to_vec()).under(root))
        .chain([root.join(".gitattributes").into(), repo.common_dir.join("info/attributes").into()])
        .chain(open::xdg_folder(&repo.environment).map(|folder| folder.join("attributes")));
    Ok(repo.config.get("core.attributesFile").is_some()
        || files.any(|file| std::fs::read(file).is_ok_and(|rules| rules.contains_str("filter"))))
}
