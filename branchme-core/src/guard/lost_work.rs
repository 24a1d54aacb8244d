//! The rules against losing work: a destructive command is denied only if it would lose something.

use std::path::{Path, PathBuf};

use branchme_git::repo::{git_in, records};
use serde_json::json;

use super::denial::{Denial, Judged};
use super::git_call::GitCall;
use super::owner::{Owner, Owners};
use super::paths::{UNKNOWN, resolve};
use crate::ops::RetireBranch;
use crate::text::{self, quoted};
use crate::{BranchName, Repo, RepoPath, Revision};

/// Which changes a command would overwrite.
#[derive(Clone, Copy, PartialEq)]
enum Overwrites {
    Files,
    Index,
    Both,
}

pub(super) fn judge(owners: &Owners, owner: &Owner, git: &GitCall<'_>) -> Judged {
    let verdict = destroy(owners, owner, git);
    let mut earlier = owner.earlier.borrow_mut();
    verdict.map_err(|Denial(reason)| match earlier.may_have_saved {
        true => Denial(format!(
            "{reason} If an earlier part of this command saves it, run that part alone first."
        )),
        false => Denial(reason),
    })?;
    earlier.may_have_saved |=
        matches!(git.subcommand, "stash" | "commit" | "merge" | "push" | "branch" | "tag");
    earlier.has_touched_the_stash |= git.subcommand == "stash" && git.changes_checkout();
    match (git.subcommand, git.options.first()) {
        ("add" | "stage", _) => earlier.has_added = true,
        ("stash", "" | "push" | "save") => earlier.has_stashed = true,
        ("stash", "apply" | "pop" | "branch") => earlier.has_stashed = false,
        _ => {}
    }
    Ok(())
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

fn destroy(owners: &Owners, owner: &Owner, git: &GitCall<'_>) -> Judged {
    let (repo, o) = (&owner.repo, &git.options);
    match git.subcommand {
        "reset" if o.has("--hard") => {
            edits(owner, git, &[], Overwrites::Both)?;
            owner.branch().filter(|_| !o.first().is_empty()).map_or(Ok(()), |branch| commits(owner, branch.as_str(), Some(o.first())))
        }
        "checkout" | "switch" if git.switches_to(owner).is_some() || o.operands.is_empty() => {
            if o.has("-f --force --discard-changes") {
                edits(owner, git, &[], Overwrites::Both)?;
            }
            let start = o.operands.first().copied().unwrap_or("HEAD");
            o.values("-B -C --force-create").iter().try_for_each(|branch| commits(owner, branch, Some(start)))
        }
        "checkout" => {
            let is_revision = || o.first().parse::<Revision>().is_ok_and(|first| first.resolve(repo).is_ok());
            let revisions = o.separator.unwrap_or_else(|| is_revision().into());
            if o.after(revisions).is_empty() && !o.has("-f --force") {
                return Ok(());
            }
            edits(owner, git, o.after(revisions), if revisions > 0 { Overwrites::Both } else { Overwrites::Files })
        }
        "restore" => match (o.has("-S --staged"), o.has("-W --worktree")) {
            (true, true) => edits(owner, git, o.after(0), Overwrites::Both),
            (true, false) => edits(owner, git, o.after(0), Overwrites::Index),
            _ => edits(owner, git, o.after(0), Overwrites::Files),
        },
        "checkout-index" if o.has("-f --force") && !o.has("--prefix") => edits(owner, git, o.after(0), Overwrites::Files),
        "read-tree" if o.has("--reset") && o.has("-u") => edits(owner, git, &[], Overwrites::Both),
        "rm" if o.has("-f --force") && !o.has("-n --dry-run") => {
            edits(owner, git, o.after(0), if o.has("--cached") { Overwrites::Index } else { Overwrites::Both })
        }
        "clean" if !o.has("-n --dry-run") => clean(repo, git),
        "stash" if o.first() == "drop" && is_applied(owner, o.after(1).first().unwrap_or(&"0")) => Ok(()),
        "stash" if matches!(o.first(), "drop" | "clear") && has_stash(owner) => Err(Denial(
            "The stash holds work, and all worktrees share it. Leave it, or ask the user; git_show {\"ref\": \"stash\", \"parent\": 1} shows what is in it. Plain Git is fine for stashes otherwise, such as git stash pop.".to_owned(),
        )),
        "branch" if o.has("-r --remotes") => Ok(()),
        "branch" if o.has("-D") || (o.has("-d --delete") && o.has("-f --force")) => o.operands.iter().try_for_each(|branch| commits(owner, branch, None)),
        "branch" if o.has("-M -C") || (o.has("-m -c --move --copy") && o.has("-f --force")) => match o.operands[..] {
            [from, to] => commits(owner, to, Some(from)),
            _ => commits(owner, o.first(), Some("HEAD")),
        },
        "branch" if o.has("-f --force") => commits(owner, o.first(), Some(o.after(1).first().unwrap_or(&"HEAD"))),
        "update-ref" if let Some(branch) = o.first().strip_prefix("refs/heads/") => commits(owner, branch, o.after(1).first().copied().filter(|_| !o.has("-d"))),
        "worktree" if o.first() == "remove" && o.has("-f --force") => {
            o.after(1).iter().try_for_each(|name| worktree(owners, &worktree_named(owner, git, name)))
        }
        "worktree" => o.values("-B").iter().try_for_each(|branch| commits(owner, branch, Some(o.after(2).first().unwrap_or(&"HEAD")))),
        "fetch" | "pull" => o.after(1).iter().try_for_each(|refspec| match refspec.trim_start_matches('+').split_once(':') {
            Some((from, to)) if refspec.starts_with('+') || o.has("-f --force") => commits(owner, to.trim_start_matches("refs/heads/"), Some(from)),
            _ => Ok(()),
        }),
        _ => Ok(()),
    }
}

/// Judges `rm -r` of a Git directory, a clone, a worktree, or a folder that holds the caller's
/// worktrees.
pub(super) fn remove(owners: &Owners, path: &Path) -> Judged {
    if path.is_symlink() || !path.is_dir() {
        return Ok(());
    }
    let guarded = |path: &Path| owners.of(path).filter(|owner| owner.guards_work);
    let own = guarded(owners.start()).and_then(|own| own.repo.worktrees().ok()).unwrap_or_default();
    let roots = own.into_iter().map(|worktree| PathBuf::from(worktree.path));
    for root in roots.filter(|root| root.starts_with(path) && root != path).chain([path.to_owned()])
    {
        let Some(owner) = guarded(&root) else { continue };
        let words = ["rev-list", "--max-count=1", "--all", "--not", "--remotes", "--"];
        if owner.repo.common_dir().starts_with(path)
            && !owner.repo.git(words).read().unwrap_or_default().is_empty()
        {
            return Err(Denial(format!(
                "{} holds commits that no remote has. Call push_branch {{}} first, or ask the user.",
                quoted(path.display())
            )));
        }
        worktree(owners, &root)?;
    }
    Ok(())
}

/// The worktree that `name` refers to. Git accepts a path, or the last parts of one.
pub(super) fn worktree_named(owner: &Owner, git: &GitCall<'_>, name: &str) -> PathBuf {
    let by_suffix = owner
        .repo
        .worktrees()
        .unwrap_or_default()
        .into_iter()
        .find(|worktree| worktree.path.ends_with(name));
    by_suffix
        .map_or_else(|| resolve(&git.folder, name.as_ref(), true), |worktree| worktree.path.into())
}

fn listed(paths: &[RepoPath]) -> String {
    text::enumerate(paths.iter().take(5).map(quoted), paths.len())
}

fn worktree(owners: &Owners, root: &Path) -> Judged {
    let Some(owner) = owners.of(root).filter(|owner| owner.repo.location() == root) else {
        return Ok(());
    };
    let status = owner.repo.full_status().unwrap_or_default();
    // An ignored folder is build output; an ignored file may be someone's `.env`.
    let ignored = status.ignored.iter().filter(|path| !path.as_bytes().ends_with(b"/"));
    let lost: Vec<_> =
        status.entries.iter().map(|entry| &entry.path).chain(ignored).cloned().collect();
    if lost.is_empty() {
        return Ok(());
    }
    if owner.repo.git_dir() == owner.repo.common_dir() {
        return Err(Denial(format!(
            "This would lose {}. Call commit_changes and push_branch there, or ask the user.",
            listed(&lost)
        )));
    }
    let from = if owners.start().starts_with(root) { " from another worktree" } else { "" };
    let call = json!({ "worktreePath": owner.repo.location(), "discardChanges": !status.entries.is_empty(), "deleteIgnored": !status.ignored.is_empty() });
    Err(Denial(format!(
        "This would lose {}. If they may go, call remove_worktree {call}{from}, which saves them for undo.",
        listed(&lost)
    )))
}

/// The pathspecs to pass to Git. If one of them is unknown, all paths are checked.
fn pathspecs<'a>(paths: &[&'a str]) -> Vec<&'a str> {
    if paths.iter().any(|path| path.contains(UNKNOWN)) { Vec::new() } else { paths.to_vec() }
}

fn edits(owner: &Owner, git: &GitCall<'_>, paths: &[&str], overwrites: Overwrites) -> Judged {
    let (repo, has_added) = (&owner.repo, owner.earlier.borrow().has_added);
    let folder = if git.folder.starts_with(repo.location()) {
        &git.folder
    } else {
        repo.location().as_std_path()
    };
    let words = [
        "status",
        "--porcelain=v1",
        "-z",
        "--no-renames",
        if has_added && overwrites == Overwrites::Both {
            "--untracked-files=all"
        } else {
            "--untracked-files=no"
        },
        "--ignore-submodules=all",
        "--",
    ];
    let printed =
        git_in(folder, repo.environment(), words).args(pathspecs(paths)).read().unwrap_or_default();
    let is_lost = |index: u8, file: u8| match overwrites {
        // Checking out one side of a named path resolves its conflict, which loses no work.
        _ if index == b'U' || file == b'U' || (index == file && b"AD".contains(&index)) => {
            paths.is_empty()
        }
        Overwrites::Files => !b" D".contains(&file),
        Overwrites::Index => !b" D".contains(&index) && file != b' ',
        Overwrites::Both => !b" D".contains(&index) || !b" D".contains(&file),
    };
    let lost = records(&printed, 0).filter_map(|record| match record {
        [index, file, b' ', path @ ..] if is_lost(*index, *file) => Some(RepoPath::from_git(path)),
        _ => None,
    });
    let lost: Vec<_> = lost.collect();
    if lost.is_empty() {
        return Ok(());
    }
    let tool = if overwrites == Overwrites::Index { "unstage_changes" } else { "restore_paths" };
    let call =
        json!({ "paths": Vec::from_iter(lost.iter().take(25)), "worktreePath": repo.location() });
    Err(Denial(format!(
        "This would lose uncommitted changes to {}. To keep them, call commit_changes. If they may go, call git_status {call} and then {tool}, which saves them for undo.",
        listed(&lost)
    )))
}

fn clean(repo: &Repo, git: &GitCall<'_>) -> Judged {
    let o = &git.options;
    let flags = ["-d", "-x", "-X"].into_iter().filter(|flag| o.has(flag));
    // With `-f` given twice, `git clean` deletes nested repositories too.
    let flags = flags.chain(std::iter::repeat_n("-f", o.count("-f --force")));
    let excluded =
        o.values("-e --exclude").into_iter().map(|pattern| format!("--exclude={pattern}"));
    let dry_run =
        git_in(&git.folder, repo.environment(), ["clean", "--dry-run"]).args(flags).args(excluded);
    let printed = dry_run.arg("--").args(pathspecs(o.after(0))).read().unwrap_or_default();
    let lost: Vec<_> = records(&printed, b'\n')
        .filter_map(|line| line.strip_prefix(b"Would remove "))
        .map(RepoPath::from_git)
        .collect();
    if lost.is_empty() {
        return Ok(());
    }
    Err(Denial(format!(
        "This would delete {}, which Git doesn't have. Review them with git_status {{}}, and delete by name only those that you made.",
        listed(&lost)
    )))
}

/// Judges a move of `branch` to the revision `to`, or its deletion if `to` is `None`.
fn commits(owner: &Owner, branch: &str, to: Option<&str>) -> Judged {
    let repo = &owner.repo;
    if branch.contains(UNKNOWN) {
        return Err(Denial("There is no telling which branches this would take, or what is only on them. Name them, or use git branch -d, which spares unmerged ones.".to_owned()));
    }
    let found = branch
        .parse::<BranchName>()
        .ok()
        .and_then(|branch| Some((repo.find_branch(&branch).ok()??, branch)));
    let Some((head, branch)) = found else { return Ok(()) };
    let target = to.and_then(|to| to.parse::<Revision>().ok()?.resolve(repo).ok());
    let mut earlier = owner.earlier.borrow_mut();
    let going = [&earlier.deleted[..], std::slice::from_ref(&branch)].concat();
    earlier.deleted.extend(to.is_none().then(|| branch.clone()));
    let Ok(Some(commit)) = repo.only_on(&going, head, target) else { return Ok(()) };
    let instead = match to {
        Some(_) => format!(
            "To take a commit's changes back, call revert_changes with commit {commit}; to replay the branch elsewhere, rebase_branch."
        ),
        None => {
            let target = RetireBranch::of(repo, &branch, false).ok().map(|request| request.target);
            let call = json!({ "branchName": branch, "expectedHead": head, "targetBranch": target, "force": false });
            format!(
                "Call retire_branch {call}, which accepts a squashed branch and can be undone; only the user can decide on force."
            )
        }
    };
    Err(Denial(format!(
        "Commit {} is only on {}, and would be lost. {instead}",
        commit.short(),
        quoted(&branch)
    )))
}
