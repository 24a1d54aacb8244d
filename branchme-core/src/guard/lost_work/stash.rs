//! Judges the dropping of stash entries, and follows what a script stashes.

use branchme_git::repo::records;

use crate::guard::denial::{Denial, Judged};
use crate::guard::options::Options;
use crate::guard::owner::{EarlierCommands, Owner};
use crate::{RepoPath, Revision};

pub(super) fn judge(owner: &Owner, stash: &Options<'_>) -> Judged {
    match stash.first() {
        "drop" if is_applied(owner, stash.after(1).first().unwrap_or(&"0")) => Ok(()),
        "drop" | "clear" if has_stash(owner) => Err(Denial(
            "The stash holds work, and all worktrees share it. Leave it, or ask the user; git_show {\"ref\": \"stash\", \"parent\": 1} shows what is in it. Plain Git is fine for stashes otherwise, such as git stash pop.".to_owned(),
        )),
        _ => Ok(()),
    }
}

/// Notes what a `git stash` that changes something would have saved, or brought back.
pub(super) fn note(earlier: &mut EarlierCommands, stash: &Options<'_>) {
    earlier.has_touched_the_stash = true;
    let action = if stash.separator == Some(0) { "push" } else { stash.first() };
    match action {
        "" | "push" | "save" => {
            earlier.has_stashed = true;
            // The operands of `save` are its message.
            let has_paths = action != "save" && !matches!(stash.operands[..], [] | ["push"]);
            if !has_paths && !stash.has("-p --patch -S --staged --pathspec-from-file") {
                earlier.has_stashed_edits = true;
                earlier.has_stashed_untracked |= stash.has("-u --include-untracked -a --all");
            }
        }
        "apply" | "pop" | "branch" => {
            earlier.has_stashed = false;
            earlier.has_stashed_edits = false;
            earlier.has_stashed_untracked = false;
        }
        _ => {}
    }
}

fn has_stash(owner: &Owner) -> bool {
    let is_dirty = || owner.repo.status().is_ok_and(|status| !status.entries.is_empty());
    owner.repo.find_ref("refs/stash").is_ok_and(|stash| stash.is_some())
        || (owner.earlier.borrow().has_stashed && is_dirty())
}

/// Whether the files have all that the stash entry `name` holds, so that dropping it loses nothing.
fn is_applied(owner: &Owner, name: &str) -> bool {
    let repo = &owner.repo;
    let entry =
        if name.parse::<usize>().is_ok() { format!("stash@{{{name}}}") } else { name.to_owned() };
    let check = || {
        let stash = entry.parse::<Revision>()?.resolve(repo)?;
        // A third parent holds untracked files, and the second what was only staged.
        let [base, index] = repo.parents(stash)?[..] else { return Ok(false) };
        let mut staged = repo.tree_changes(Some(base), Some(index))?.into_iter();
        let held = repo.tree_changes(Some(base), Some(stash))?;
        let differs =
            repo.git(["diff", "--name-only", "--no-renames", "-z", &stash.to_string(), "--"]);
        let differing = Vec::from_iter(records(&differs.read()?, 0).map(RepoPath::from_git));
        let is_held = |it: crate::repo::TreeChange| {
            held.iter().any(|own| own.path == it.path && own.incoming == it.incoming)
        };
        Ok::<_, crate::Error>(
            staged.all(is_held) && !held.iter().any(|it| differing.contains(&it.path)),
        )
    };
    !owner.earlier.borrow().has_touched_the_stash && check().unwrap_or(false)
}
