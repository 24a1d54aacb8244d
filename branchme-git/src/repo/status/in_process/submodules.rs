//! What goes on inside submodules, for each of which Git would start another Git.

use gix::index::entry::Flags;
use gix::index::{Entry, State};

use super::{Look, StatusEntry, path_of};
use crate::repo::{InProcess, Repo};
use crate::{Environment, ObjectId, parallel};

/// Adds the submodules that differ to `entries`, and marks those that are among them already.
pub(super) fn describe(
    repo: &Repo,
    index: &State,
    gitlinks: &[&Entry],
    look: Look<'_>,
    entries: &mut Vec<StatusEntry>,
) -> InProcess<()> {
    let (root, environment) = (repo.root()?, &repo.environment);
    let fields = parallel::map(gitlinks, gitlinks.len(), |gitlink| {
        if gitlink.stage_raw() > 0 || gitlink.flags.contains(Flags::ASSUME_VALID) {
            return Err("a submodule is unmerged, or is not to be looked at".into());
        }
        let folder = path_of(gitlink, index).under(root);
        match folder.join(".git").symlink_metadata() {
            Ok(_) => field(&folder, ObjectId(gitlink.id), environment, look),
            Err(_) => Ok(*b"S..."),
        }
    });
    for (gitlink, field) in gitlinks.iter().zip(fields) {
        let (path, field) = (path_of(gitlink, index), field?);
        let is_clean = field == *b"S...";
        let known = entries.iter().position(|entry| entry.path == path);
        let entry = match known {
            Some(position) => &mut entries[position],
            None if is_clean => continue,
            None => entries.push_mut(StatusEntry::new(path, '.', '.')),
        };
        entry.submodule = Some(field);
        entry.worktree = if is_clean { entry.worktree } else { 'M' };
    }
    Ok(())
}

/// Git's field for the submodule that is checked out in `folder`, and should be at `commit`.
fn field(
    folder: &std::path::Path,
    commit: ObjectId,
    environment: &Environment,
    look: Look<'_>,
) -> InProcess<[u8; 4]> {
    let inside = Repo::discover(folder, environment)?;
    let gix = inside.gix.as_ref().filter(|_| inside.root().is_ok_and(|root| root == folder));
    let (status, _) = super::read(&inside, gix.ok_or("only Git can read a submodule")?, look)?;
    if status.entries.iter().any(|entry| entry.submodule.is_some()) {
        return Err("a submodule may be told to ignore its own submodules".into());
    }
    let has = |is_untracked| status.entries.iter().any(|it| it.is_untracked() == is_untracked);
    let flag = |is_set, letter| if is_set { letter } else { b'.' };
    let has_moved = inside.head()?.require_commit()? != commit;
    Ok([b'S', flag(has_moved, b'C'), flag(has(false), b'M'), flag(has(true), b'U')])
}
