//! Judges `mv`. A rename loses nothing, unless it parts a worktree from its Git directory.

use std::path::Path;

use super::{removal, search};
use crate::guard::denial::{Denial, Judged};
use crate::guard::owner::{Owner, Owners};
use crate::text::quoted;

pub(in crate::guard) fn rename(owners: &Owners, source: &Path) -> Judged {
    if source.is_symlink() || !source.is_dir() {
        return Ok(());
    }
    removal::require_home_kept(owners, source)?;
    for owner in search::repositories_in(owners, source).repositories {
        if let Some(instead) = way_to_move(&owner, source)
            && removal::remove_repository(owners, &owner, source).is_err()
        {
            return Err(Denial(format!(
                "{} holds unsaved work, and this would break the link between a worktree and its Git directory. {instead}",
                quoted(owner.repo.location())
            )));
        }
    }
    Ok(())
}

/// What to do instead, if moving `source` would break a link of this repository.
fn way_to_move(owner: &Owner, source: &Path) -> Option<&'static str> {
    let repo = &owner.repo;
    if owner.is_linked() {
        Some("Run git worktree move instead.")
    } else if !repo.git_dir().starts_with(source) {
        Some("Run git mv instead, which moves a submodule.")
    } else if repo.worktrees().is_ok_and(|all| all.iter().any(|it| !it.is_main && !it.is_missing)) {
        Some("Ask the user to move it, and to run git worktree repair afterwards.")
    } else {
        None
    }
}
