//! The rules of protection: neither a protected branch nor its checkout may change.

use std::path::Path;
use std::rc::Rc;

use serde_json::json;

use super::denial::{Denial, Judged};
use super::owner::{Owner, Owners};
use crate::BranchName;
use crate::ops::default_path;
use crate::text::quoted;

/// A hint that names the call which makes a new worktree for the agent.
fn worktree_hint(owner: &Owner) -> String {
    let is_taken =
        |name: &BranchName| owner.repo.find_branch(name).is_ok_and(|found| found.is_some());
    let names = ["my-task".to_owned()].into_iter().chain((2..100).map(|n| format!("my-task-{n}")));
    let branch = names.filter_map(|name| name.parse().ok()).find(|name| !is_taken(name));
    let path = branch.as_ref().and_then(|branch| default_path(&owner.repo, branch).ok());
    let call = if owner.is_bare_layout {
        format!("worktree {}", json!({ "action": "create", "branch": branch }))
    } else {
        let call = json!({ "worktreePath": path, "branchName": branch, "branchMode": "new" });
        format!("create_worktree {call}")
    };
    let way_in =
        owner.way_in.map(|way| format!(": {}", way.replace("{path}", &json!(path).to_string())));
    format!(
        "Call {call}, with a name that fits the task, and work there{}.",
        way_in.unwrap_or_default()
    )
}

/// Judges a change to the worktree's files, index or `HEAD`.
pub(super) fn change(owner: &Owner) -> Judged {
    change_by(owner, "")
}

/// Like [`change`], with a hint that fits Git's `subcommand`.
pub(super) fn change_by(owner: &Owner, subcommand: &str) -> Judged {
    let what = match (owner.protected_branch(), owner.repo.root()) {
        (Some(branch), Ok(root)) => format!(
            "{} is on the protected branch {}, and is read-only",
            quoted(root),
            quoted(branch)
        ),
        (_, Err(_)) if owner.is_bare_layout => {
            "Outside its worktrees, a bare layout is read-only".to_owned()
        }
        _ => return Ok(()),
    };
    let instead = match subcommand {
        "pull" => "To catch up, call pull_branch {}.",
        "branch" => "To delete a merged branch, call retire_branch.",
        "push" => "Call push_branch with the worktreePath of the branch that is to be pushed.",
        "merge" => "From the branch's own worktree, call push_branch {} and then pull_request.",
        "checkout" | "switch" if !owner.keeps_its_branch() => {
            "To leave this branch, call change_branch or create_branch."
        }
        "am" | "apply" | "bisect" | "notes" | "stash" | "submodule" | "tag" => {
            let hint = worktree_hint(owner);
            return Err(Denial(format!(
                "{what}. {hint} No tool does this, and plain Git is fine there."
            )));
        }
        _ => return Err(Denial(format!("{what}. {}", worktree_hint(owner)))),
    };
    Err(Denial(format!("{what}. {instead}")))
}

/// Judges a write to `path`, whose links are already resolved.
pub(super) fn write(owners: &Owners, path: &Path) -> Judged {
    if path == Path::new("/dev/null") {
        return Ok(());
    }
    change_entry(owners, path, path, owners.is_folder(path))
}

/// Judges a change to `path`, in the checkout that holds `place`. Ignored files are no part of it.
fn change_entry(owners: &Owners, place: &Path, path: &Path, may_be_folder: bool) -> Judged {
    let is_ignored =
        |owner: Rc<Owner>| owner.ignored.borrow_mut().contains(&owner.repo, path, may_be_folder);
    change_at(owners, place).or_else(|denial| {
        if owners.of(place).is_some_and(is_ignored) { Ok(()) } else { Err(denial) }
    })
}

/// Judges a change to the checkout that holds `path`.
pub(super) fn change_at(owners: &Owners, path: &Path) -> Judged {
    let Some(owner) = owners.of(path) else { return Ok(()) };
    owner.is_written.set(true);
    change(&owner)?;
    // A submodule is part of the checkout around it.
    let is_submodule =
        !owner.is_linked() && owner.repo.git_dir().iter().any(|part| part == "modules");
    match owner.repo.root().ok().and_then(|root| root.parent()).filter(|_| is_submodule) {
        Some(around) => change_at(owners, around.as_ref()),
        None => Ok(()),
    }
}

/// Judges the removal of `path`, and of any worktree of the caller's repository below it.
pub(super) fn remove(owners: &Owners, path: &Path) -> Judged {
    if path.is_symlink() {
        return change_entry(owners, path.parent().unwrap_or(path), path, false);
    }
    change_entry(owners, path, path, true)?;
    let Some(own) = path.is_dir().then(|| owners.of(owners.start())).flatten() else {
        return Ok(());
    };
    let worktrees = own.repo.worktrees().unwrap_or_default();
    worktrees
        .iter()
        .filter(|worktree| worktree.path.starts_with(path))
        .try_for_each(|worktree| write(owners, worktree.path.as_ref()))
}

/// Judges a script that starts in `folder` and has a syntax error.
pub(super) fn unreadable(owners: &Owners, folder: &Path) -> Judged {
    change_at(owners, folder).map_err(|Denial(reason)| {
        Denial(format!("This command has a syntax error, so it can't be checked. {reason}"))
    })
}

/// Judges a switch of the worktree to another branch or commit.
pub(super) fn switch(owner: &Owner) -> Judged {
    change_by(owner, "switch")?;
    if !owner.keeps_its_branch() {
        return Ok(());
    }
    let place = if owner.is_bare_layout { "In a bare layout" } else { "In this repository" };
    Err(Denial(format!("{place} each worktree keeps its branch. {}", worktree_hint(owner))))
}

pub(super) fn change_worktrees(owner: &Owner) -> Judged {
    if owner.is_bare_layout {
        return Err(Denial(format!(
            "In a bare layout, git worktree only lists. To remove one, call worktree with the action remove. {}",
            worktree_hint(owner)
        )));
    }
    Ok(())
}

/// Judges a move or deletion of `branch`, here or on a remote.
pub(super) fn move_branch(owner: &Owner, branch: &str) -> Judged {
    if !owner.protects(branch) {
        return Ok(());
    }
    Err(Denial(format!(
        "Branch {} is protected. From a branch of your own, call push_branch {{}} and then pull_request; to catch up, call pull_branch {{}}.",
        quoted(branch)
    )))
}
