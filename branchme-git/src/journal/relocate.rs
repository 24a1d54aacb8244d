//! Follows a repository that was moved, or copied, since an entry was written.

use camino::{Utf8Path, Utf8PathBuf};

use super::{Change, Entry};
use crate::Lock;

impl Entry {
    /// Rewrites the entry's paths for a repository whose common Git directory is now `here`.
    pub(super) fn relocate(&mut self, here: &Utf8Path) {
        let Some(then) = self.git_dir.replace(here.to_owned()).filter(|then| then != here) else {
            return;
        };
        let (from, to) = moved_folder(&then, here, |folder| folder.exists());
        let locked = self.locks.iter_mut().filter_map(|lock| match lock {
            Lock::Worktree(root) => Some(root),
            _ => None,
        });
        let touched = self.changes.iter_mut().filter_map(Change::worktree_mut);
        for path in locked.chain(touched).chain([&mut self.origin]) {
            if let Ok(inside) = path.strip_prefix(from) {
                *path = Utf8PathBuf::from_iter(to.iter().chain(inside));
            }
        }
    }
}

/// The folder that took the Git directory from `then` to `now`, under its old and its new name.
///
/// A `.git` or `.bare` moves with the folder around it. A folder further out moved too if it is
/// gone, and then it took the worktrees beside the repository along.
fn moved_folder<'a>(
    then: &'a Utf8Path,
    now: &'a Utf8Path,
    exists: impl Fn(&Utf8Path) -> bool,
) -> (&'a Utf8Path, &'a Utf8Path) {
    let (mut from, mut to) = (then, now);
    let is_hidden = then.file_name().is_some_and(|name| name.starts_with('.'));
    while let (Some(old), Some(new)) = (from.parent(), to.parent())
        && from.file_name() == to.file_name()
        && (from == then && is_hidden || !exists(old))
    {
        (from, to) = (old, new);
    }
    (from, to)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_outermost_folder_that_is_gone_has_moved() {
        for (then, now, remaining, moved) in [
            ("/a/r/.git", "/a/r2/.git", "/a", ("/a/r", "/a/r2")),
            ("/a/r/.git", "/b/r/.git", "/a", ("/a/r", "/b/r")),
            ("/a/p/r/.git", "/a/q/r/.git", "/a", ("/a/p", "/a/q")),
            ("/a/r/.bare", "/a/copy/.bare", "/a/r/.bare", ("/a/r", "/a/copy")),
            ("/a/r.git", "/b/r.git", "/a", ("/a/r.git", "/b/r.git")),
            ("/a/r/.git/modules/x", "/a/s/.git/modules/x", "/a", ("/a/r", "/a/s")),
        ] {
            let exists = |folder: &Utf8Path| Utf8Path::new(remaining).starts_with(folder);
            let (from, to) = moved_folder(then.into(), now.into(), exists);
            assert_eq!((from.as_str(), to.as_str()), moved);
        }
    }
}
