//! The rules against losing work: a destructive command is denied only if it would lose something.

mod clean;
mod clone;
mod commits;
mod edits;
mod past_limits;
mod removal;
mod rename;
mod search;
mod stash;
mod submodules;
mod worktree;

pub(super) use commits::is_merged;
use edits::Overwrites;
pub(super) use past_limits::{remove_named, require_within_limits, write_through};
pub(super) use removal::{remove, remove_all_in, remove_unknown, require_home_kept};
pub(super) use rename::rename;

use super::denial::{Denial, Judged};
use super::git_call::GitCall;
use super::owner::{Owner, Owners};
use super::paths::UNKNOWN;
use crate::text::{self, quoted};
use crate::{RepoPath, Revision};

/// Judges a Git command, and notes what it would do for the commands after it.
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
    let o = &git.options;
    match (git.subcommand, &o.operands[..]) {
        ("add" | "stage", _) => {
            earlier.has_added = true;
            earlier.has_stashed_edits &= earlier.has_stashed_untracked;
        }
        ("reset", [] | ["HEAD"]) if !o.has("--soft --hard --keep --merge -p --patch") => {
            earlier.has_unstaged = true;
        }
        ("stash", _) if git.changes_checkout() => stash::note(&mut earlier, o),
        _ => {}
    }
    Ok(())
}

fn destroy(owners: &Owners, owner: &Owner, git: &GitCall<'_>) -> Judged {
    let (repo, o) = (&owner.repo, &git.options);
    let edits = |paths: &[&str], overwrites| edits::judge(owners, owner, git, paths, overwrites);
    match git.subcommand {
        "reset" if o.has("--hard") => {
            edits(&[], Overwrites::Both)?;
            owner
                .branch()
                .filter(|_| !o.first().is_empty())
                .map_or(Ok(()), |branch| commits::judge(owner, branch.as_str(), Some(o.first())))
        }
        "checkout" | "switch" if git.switches_to(owner).is_some() || o.operands.is_empty() => {
            if o.has("-f --force --discard-changes") {
                edits(&[], Overwrites::Both)?;
            }
            let start = o.operands.first().copied().unwrap_or("HEAD");
            o.values("-B -C --force-create")
                .iter()
                .try_for_each(|branch| commits::judge(owner, branch, Some(start)))
        }
        "checkout" => {
            let is_revision =
                || o.first().parse::<Revision>().is_ok_and(|first| first.resolve(repo).is_ok());
            let revisions = o.separator.unwrap_or_else(|| is_revision().into());
            if o.after(revisions).is_empty() && !o.has("-f --force") {
                return Ok(());
            }
            edits(
                o.after(revisions),
                if revisions > 0 { Overwrites::Both } else { Overwrites::Files },
            )
        }
        "restore" => match (o.has("-S --staged"), o.has("-W --worktree")) {
            (true, true) => edits(o.after(0), Overwrites::Both),
            (true, false) => edits(o.after(0), Overwrites::Index),
            _ => edits(o.after(0), Overwrites::Files),
        },
        "checkout-index" if o.has("-f --force") && !o.has("--prefix") => {
            edits(o.after(0), Overwrites::Files)
        }
        "read-tree" if o.has("--reset") && o.has("-u") => edits(&[], Overwrites::Both),
        "rm" if o.has("-n --dry-run") => Ok(()),
        "rm" if o.has("--cached") && o.has("-f --force") => edits(o.after(0), Overwrites::Index),
        "rm" if o.has("-f --force") => {
            edits(o.after(0), Overwrites::Both)?;
            submodules::remove(owners, owner, git, o.after(0))
        }
        "clean" if !o.has("-n --dry-run") => clean::judge(owners, owner, git),
        "stash" => stash::judge(owner, o),
        "submodule" => submodules::judge(owners, owner, git),
        "branch" if o.has("-r --remotes") => Ok(()),
        "branch" if o.has("-D") || (o.has("-d --delete") && o.has("-f --force")) => {
            o.operands.iter().try_for_each(|branch| commits::judge(owner, branch, None))
        }
        "branch" if o.has("-M -C") || (o.has("-m -c --move --copy") && o.has("-f --force")) => {
            match o.operands[..] {
                [from, to] => commits::judge(owner, to, Some(from)),
                _ => commits::judge(owner, o.first(), Some("HEAD")),
            }
        }
        "branch" if o.has("-f --force") => {
            commits::judge(owner, o.first(), Some(o.after(1).first().unwrap_or(&"HEAD")))
        }
        "update-ref" if let Some(branch) = o.first().strip_prefix("refs/heads/") => {
            commits::judge(owner, branch, o.after(1).first().copied().filter(|_| !o.has("-d")))
        }
        "worktree" if o.first() == "remove" => {
            o.after(1).iter().try_for_each(|name| worktree::remove_by_git(owners, owner, git, name))
        }
        "worktree" => o.values("-B").iter().try_for_each(|branch| {
            commits::judge(owner, branch, Some(o.after(2).first().unwrap_or(&"HEAD")))
        }),
        "fetch" | "pull" => o.after(1).iter().try_for_each(|refspec| {
            match refspec.trim_start_matches('+').split_once(':') {
                Some((from, to)) if refspec.starts_with('+') || o.has("-f --force") => {
                    commits::judge(owner, to.trim_start_matches("refs/heads/"), Some(from))
                }
                _ => Ok(()),
            }
        }),
        _ => Ok(()),
    }
}

fn listed(paths: &[RepoPath]) -> String {
    text::enumerate(paths.iter().take(5).map(quoted), paths.len())
}

/// The pathspecs to pass to Git. If one of them is unknown, all paths are checked.
fn pathspecs<'a>(paths: &[&'a str]) -> Vec<&'a str> {
    if paths.iter().any(|path| path.contains(UNKNOWN)) { Vec::new() } else { paths.to_vec() }
}
