//! Judges `git push`.

use super::denial::{Denial, Judged};
use super::options::Options;
use super::owner::Owner;
use super::paths::UNKNOWN;
use super::{lease, lost_work, protection};
use crate::BranchName;
use crate::text::quoted;

pub(super) fn judge(owner: &Owner, push: &Options<'_>) -> Judged {
    if push.has("-n --dry-run") {
        return Ok(());
    }
    let (repo, current) = (&owner.repo, owner.branch());
    let usual_remote = current
        .as_ref()
        .and_then(|branch| repo.push_remote(branch).ok())
        .map(|remote| remote.to_string());
    let remote =
        push.operands.first().map(|remote| remote.to_string()).or(usual_remote).unwrap_or_default();
    let mut refspecs = push.after(1).to_vec();
    if refspecs.is_empty() && !push.has("--tags") {
        refspecs.extend(repo.config().all(&format!("remote.{remote}.push")));
    }

    let destinations = destinations(owner, push, &refspecs, current.as_ref());
    destinations.iter().try_for_each(|branch| protection::move_branch(owner, branch))?;
    if !is_plain(owner, push, &refspecs) {
        protection::change_by(owner, "push")?;
    }
    if !owner.guards_work {
        return Ok(());
    }
    if push.has("--force-with-lease") && !push.has("-f --force --mirror --prune") {
        lease::judge(owner, push, &remote, &refspecs, &destinations)?;
    } else {
        require_no_force(push)?;
    }
    if refspecs.iter().any(|refspec| refspec.starts_with('+'))
        || repo.config().is_true(&format!("remote.{remote}.mirror"))
    {
        return Err(forced());
    }
    deleted(push, &refspecs).try_for_each(|branch| {
        require_kept_elsewhere(owner, &remote, branch.trim_start_matches("refs/heads/"))
    })
}

pub(super) fn require_no_force(push: &Options<'_>) -> Judged {
    let is_forced = push.has("-f --force --force-with-lease --mirror --prune")
        || push.after(1).iter().any(|refspec| refspec.starts_with('+'));
    if is_forced && !push.has("-n --dry-run") { Err(forced()) } else { Ok(()) }
}

fn forced() -> Denial {
    Denial(r#"A force push can destroy others' work. To publish a branch that was rebased or amended, call push_branch {"replace": true}."#.to_owned())
}

/// Whether it names all that it pushes, forces nothing and deletes no tag. Such a push is as
/// harmless from a protected checkout as from any other.
fn is_plain(owner: &Owner, push: &Options<'_>, refspecs: &[&str]) -> bool {
    let is_tag = |name: &str| {
        name == "tag"
            || name.starts_with("refs/tags/")
            || owner.repo.find_ref(&format!("refs/tags/{name}")).is_ok_and(|found| found.is_some())
    };
    !push.has("-f --force --force-with-lease --mirror --prune")
        && !refspecs.iter().any(|refspec| refspec.starts_with('+') || refspec.contains(UNKNOWN))
        && !deleted(push, refspecs).any(is_tag)
}

/// The names of the remote's refs that it deletes.
fn deleted<'a>(push: &Options<'_>, refspecs: &[&'a str]) -> impl Iterator<Item = &'a str> {
    let deletes_all = push.has("-d --delete");
    refspecs.iter().filter_map(
        move |refspec| if deletes_all { Some(*refspec) } else { refspec.strip_prefix(':') },
    )
}

/// The remote's branches that it may move.
fn destinations(
    owner: &Owner,
    push: &Options<'_>,
    refspecs: &[&str],
    current: Option<&BranchName>,
) -> Vec<String> {
    let repo = &owner.repo;
    let mode = repo.config().get("push.default");
    let is_bare_push = refspecs.is_empty() && !push.has("--tags");
    let takes_all = push.has("--all --branches --mirror")
        || (is_bare_push && mode == Some("matching"))
        || refspecs
            .iter()
            .any(|refspec| refspec.contains('*') || refspec.trim_start_matches('+') == ":");
    if takes_all {
        return repo
            .refs("refs/heads/")
            .unwrap_or_default()
            .iter()
            .map(|found| found.short_name().to_owned())
            .collect();
    }
    let named = refspecs
        .iter()
        .map(|refspec| refspec.trim_start_matches('+'))
        .chain(is_bare_push.then_some("HEAD"));
    let destination = |refspec: &str| {
        if let Some((_, to)) = refspec.split_once(':') {
            return Some(
                to.strip_prefix("refs/").unwrap_or(to).trim_start_matches("heads/").to_owned(),
            );
        }
        let name = refspec.strip_prefix("refs/heads/").unwrap_or(refspec);
        let branch =
            if matches!(name, "HEAD" | "@") { current?.clone() } else { name.parse().ok()? };
        let followed =
            repo.remote_upstream(&branch).filter(|_| matches!(mode, Some("upstream" | "tracking")));
        Some(followed.map_or(branch, |(_, upstream)| upstream).to_string())
    };
    named.filter_map(destination).collect()
}

fn require_kept_elsewhere(owner: &Owner, remote: &str, branch: &str) -> Judged {
    let tracking = format!("{remote}/{branch}");
    let is_merged = || {
        let tip = owner.repo.find_ref(&format!("refs/remotes/{tracking}")).ok()??.target;
        let going = [tracking.parse().ok()?];
        Some(lost_work::is_merged(&owner.repo, &branch.parse().ok()?, tip, &going))
    };
    let only_there = owner.repo.git([
        "rev-list",
        "--max-count=1",
        &format!("refs/remotes/{tracking}"),
        "--not",
        "--branches",
        "--tags",
    ]);
    if only_there
        .args([&format!("--exclude={tracking}"), "--remotes", "--"])
        .read()
        .unwrap_or_default()
        .is_empty()
        || is_merged().unwrap_or(false)
    {
        return Ok(());
    }
    Err(Denial(format!(
        "{} has commits that are on no other branch. Ask the user to delete it; to keep them, call track_branch {{\"branchName\": {}}}.",
        quoted(tracking),
        quoted(branch)
    )))
}
