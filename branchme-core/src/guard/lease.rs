//! Judges `git push --force-with-lease`, by the conditions of `push_branch`'s `replace`.

use super::denial::{Denial, Judged};
use super::options::Options;
use super::owner::Owner;
use crate::ops::require_replaceable;
use crate::{BranchName, RemoteName, Revision};

fn denial(why: impl std::fmt::Display) -> Denial {
    Denial(format!(
        r#"This force push is not allowed, since {why}. Call push_branch {{"replace": true}}, which checks it and names the next step."#
    ))
}

pub(super) fn judge(
    owner: &Owner,
    push: &Options<'_>,
    remote: &str,
    refspecs: &[&str],
    destinations: &[String],
) -> Judged {
    let repo = &owner.repo;
    if !repo.settings().is_ok_and(|settings| settings.allows_replace) {
        return Err(denial("the user has not set branchme.allowReplace"));
    }
    if !owner.may_replace() {
        return Err(denial("the policy forbids it, or wants the user to be asked"));
    }
    let (branch, remote, destination) = subject(owner, remote, refspecs, destinations)
        .filter(|_| !push.has("-d --delete --all --branches --tags"))
        .ok_or_else(|| denial("it is not that of one local branch to one remote"))?;

    let is_destination =
        |name: &str| name.trim_start_matches("refs/heads/") == destination.as_str();
    let leases = push.values("--force-with-lease").into_iter().filter_map(|it| it.split_once(':'));
    let expected = match leases.into_iter().find(|(name, _)| is_destination(name)) {
        Some((_, "")) => return Ok(()),
        Some((_, commit)) => commit.to_owned(),
        None => repo.mirror_of(&remote, &destination),
    };
    if owner.earlier.borrow().has_fetched && expected.parse::<crate::ObjectId>().is_err() {
        return Err(denial("a fetch in the same command could lease commits that nobody has seen"));
    }
    match expected.parse::<Revision>().and_then(|tip| tip.resolve(repo)) {
        Ok(tip) => require_replaceable(repo, &branch, (&remote, &destination), tip).map_err(denial),
        // With no remote-tracking branch, Git pushes only if the remote has no such branch.
        Err(_) if expected.starts_with("refs/remotes/") => Ok(()),
        Err(unknown) => Err(denial(unknown)),
    }
}

/// The one local branch that is pushed, its remote, and its name there.
fn subject(
    owner: &Owner,
    remote: &str,
    refspecs: &[&str],
    destinations: &[String],
) -> Option<(BranchName, RemoteName, BranchName)> {
    let ([destination], [] | [_]) = (destinations, refspecs) else { return None };
    let branch = match refspecs.first().and_then(|refspec| refspec.split(':').next()) {
        None | Some("HEAD" | "@") => owner.branch()?,
        Some(name) => name.trim_start_matches("refs/heads/").parse().ok()?,
    };
    let remote = owner.repo.require_remote(Some(&remote.parse().ok()?)).ok()?;
    Some((branch, remote, destination.parse().ok()?))
}
