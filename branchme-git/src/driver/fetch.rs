//! Fetches, and the record of the tracking refs that they move.

use std::collections::{BTreeMap, BTreeSet};

use crate::journal::Change;
use crate::process::Output;
use crate::repo::Direction;
use crate::{BranchName, Code, Error, NextStep, ObjectId, RemoteName, Result, Transaction};

/// A tracking ref that a fetch moved.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RefUpdate {
    /// Its full name.
    pub name: String,
    /// Where it was; `None` if it is new.
    pub from: Option<ObjectId>,
    /// Where it is; `None` if it was pruned.
    pub to: Option<ObjectId>,
    /// Whether it lost commits, as after a force-push.
    pub was_rewritten: bool,
}

/// A remote's branch, as just fetched.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fetched {
    /// The remote.
    pub remote: RemoteName,
    /// The branch on it.
    pub branch: BranchName,
    /// The full ref that mirrors it here, or its own name if it can have none.
    pub tracking_ref: String,
    /// Its commit.
    pub head: ObjectId,
    /// How the tracking ref moved, if it did.
    pub update: Option<RefUpdate>,
    /// What Git said. It is untrusted text.
    pub output: String,
}

impl Fetched {
    /// The full name of the ref on the remote.
    pub fn remote_ref(&self) -> String {
        match self.tracking_ref.starts_with("refs/remotes/") {
            true => self.branch.full_ref(),
            false => self.tracking_ref.clone(),
        }
    }

    /// The name of the tracking ref without `refs/remotes/`, such as `origin/main`.
    pub fn short_name(&self) -> BranchName {
        BranchName::of_tracking_ref(&self.tracking_ref)
    }

    /// The refspec that it was fetched with.
    pub fn refspec(&self) -> String {
        refspec(&self.branch, &self.tracking_ref)
    }
}

pub(super) fn refspec(branch: &BranchName, tracking_ref: &str) -> String {
    format!("+{}:{tracking_ref}", branch.full_ref())
}

fn folders(name: &str) -> impl Iterator<Item = &str> {
    name.match_indices('/').map(|(end, _)| &name[..end])
}

/// The failure of a fetch that found an old tracking ref in the way of a new one.
fn name_clash(repo: &crate::Repo, remote: &RemoteName, fetch: &Output) -> Option<Error> {
    let said = (!fetch.is_success()).then(|| fetch.said())?;
    // Each version of Git words the cause in its own way, but all list the refs that were to be new.
    let failed = said.lines().filter(|line| line.contains("[new branch]")).filter_map(|line| {
        Some(format!("refs/remotes/{}", line.rsplit_once("-> ")?.1.split(' ').next()?))
    });
    let known = repo.refs(&remote.tracking_folder()).ok()?;
    let (stale, new) = failed.into_iter().find_map(|new| {
        let is_above = |folder: &str, name| folders(name).any(|above| above == folder);
        let stale = known.iter().find(|it| is_above(&it.name, &new) || is_above(&new, &it.name))?;
        Some((stale.name.clone(), new.clone()))
    })?;
    Some(
        Error::new(Code::BranchNameClash, format_args!("the stale {stale} is in the way of {new}"))
            .with_next_step(NextStep::PruneRemote { remote: remote.clone() })
            .with_fact("remote", remote)
            .with_fact("staleRef", stale),
    )
}

impl Transaction<'_> {
    /// Fetches one branch into its tracking ref, and nothing else.
    pub fn fetch_branch(&mut self, remote: &RemoteName, branch: &BranchName) -> Result<Fetched> {
        let tracking_ref = self.repo().require_plain_mirror(remote, branch)?;
        let watched = |repo: &crate::Repo| Ok(Vec::from_iter(repo.find_ref(&tracking_ref)?));
        let (mut updates, output) = self
            .fetch(remote, &["--no-prune"], &[refspec(branch, &tracking_ref)], watched)
            .map_err(|error| error.with_fact("branch", branch))?;
        let head = self.repo().find_ref(&tracking_ref)?.map(|found| found.target);
        let head = head.ok_or_else(|| {
            Error::new(Code::VerificationFailed, format_args!("the fetch left no {tracking_ref}"))
        })?;
        Ok(Fetched {
            remote: remote.clone(),
            branch: branch.clone(),
            tracking_ref,
            head,
            update: updates.pop(),
            output,
        })
    }

    /// Fetches the objects of the remote's full ref `name`, and writes no ref.
    pub fn fetch_objects(&mut self, remote: &RemoteName, name: &str) -> Result<()> {
        self.fetch(remote, &["--no-prune"], &[name.to_owned()], |_| Ok(Vec::new())).map(drop)
    }

    /// Fetches a ref such as `refs/pull/7/head`, which has no tracking ref, and returns its commit.
    pub fn fetch_review_ref(&mut self, remote: &RemoteName, name: &str) -> Result<ObjectId> {
        let ask = self.repo().git(["ls-remote", "--", remote.as_str(), name]);
        let listed = self.talk_to(remote, Direction::Fetch, ask)?.success()?.stdout;
        let listed = String::from_utf8_lossy(&listed);
        let head = listed.lines().find_map(|line| line.strip_suffix(name)?.strip_suffix('\t'));
        let head: ObjectId = head.map(str::parse).transpose()?.ok_or_else(|| {
            Error::new(Code::RemoteBranchNotFound, format_args!("{remote} has no {name}"))
                .with_hint("Check the pull request's number.")
        })?;
        if !self.repo().has_commit(head)? {
            self.fetch_objects(remote, name)?;
        }
        if !self.repo().has_commit(head)? {
            return Err(Error::new(
                Code::ConcurrentChange,
                format_args!("{name} was rewritten meanwhile"),
            ));
        }
        Ok(head)
    }

    /// Fetches `refspecs`, and records how the refs that `watched` lists have moved.
    pub(crate) fn fetch(
        &mut self,
        remote: &RemoteName,
        options: &[&str],
        refspecs: &[String],
        watched: impl Fn(&crate::Repo) -> Result<Vec<crate::repo::Ref>>,
    ) -> Result<(Vec<RefUpdate>, String)> {
        self.with_remote_lock(remote, |tx| {
            let read = |tx: &Self| -> Result<BTreeMap<String, ObjectId>> {
                tx.repo().forget();
                Ok(watched(tx.repo())?
                    .into_iter()
                    .filter(|found| found.alias_of.is_none())
                    .map(|found| (found.name, found.target))
                    .collect())
            };
            let before = read(tx)?;
            let fetch = tx
                .repo()
                .git([
                    "fetch",
                    "--no-tags",
                    "--no-prune-tags",
                    "--no-recurse-submodules",
                    "--no-auto-maintenance",
                ])
                .args(["--no-write-fetch-head", "--no-write-commit-graph", "--refmap="])
                .config(format!("remote.{remote}.followRemoteHEAD=never"))
                .config("fetch.output=full")
                .args(options)
                .args(["--", remote.as_str()])
                .args(refspecs);
            let mut output = tx.talk_to(remote, Direction::Fetch, fetch.clone());
            // A push, which holds no lock on them, moved a tracking ref meanwhile.
            if output
                .as_ref()
                .is_ok_and(|output| !output.is_success() && output.said().contains("but expected"))
            {
                output = tx.talk_to(remote, Direction::Fetch, fetch);
            }
            let updates = tx.note_updates(&before, &read(tx)?)?;
            let output = output?;
            if let Some(clash) = name_clash(tx.repo(), remote, &output) {
                return Err(clash);
            }
            Ok((updates, output.success()?.said()))
        })
    }

    /// Prunes the tracking refs that stand in the way of a branch, as `x` does of `x/y`. Git
    /// can't delete the one and create the other in one transaction.
    pub(crate) fn prune_clashes(&mut self, remote: &RemoteName) -> Result<Vec<RefUpdate>> {
        let ask = self.repo().git(["ls-remote", "--heads", "--", remote.as_str()]);
        let listed = self.talk_to(remote, Direction::Fetch, ask)?.success()?.stdout;
        let folder = remote.tracking_folder();
        let wanted: BTreeSet<_> = String::from_utf8_lossy(&listed)
            .lines()
            .filter_map(|line| Some(format!("{folder}{}", line.split_once("\trefs/heads/")?.1)))
            .collect();
        let needed: BTreeSet<_> = wanted.iter().flat_map(|name| folders(name)).collect();
        let clashes =
            |name: &str| needed.contains(name) || folders(name).any(|above| wanted.contains(above));
        let stale: BTreeMap<_, _> = self
            .repo()
            .refs(&folder)?
            .into_iter()
            .filter(|found| found.alias_of.is_none() && clashes(&found.name))
            .map(|found| (found.name, found.target))
            .collect();
        self.set_refs(&Vec::from_iter(stale.iter().map(|(name, at)| (name, Some(*at), None))))?;
        self.note_updates(&stale, &BTreeMap::new())
    }

    pub(super) fn note_updates(
        &mut self,
        before: &BTreeMap<String, ObjectId>,
        after: &BTreeMap<String, ObjectId>,
    ) -> Result<Vec<RefUpdate>> {
        let mut updates = Vec::new();
        for name in before.keys().chain(after.keys().filter(|name| !before.contains_key(*name))) {
            let (from, to) = (before.get(name).copied(), after.get(name).copied());
            let was_rewritten = match (from, to) {
                _ if from == to => continue,
                (Some(from), Some(to)) => !self.repo().is_ancestor(from, to)?,
                _ => false,
            };
            updates.push(RefUpdate { name: name.clone(), from, to, was_rewritten });
        }
        for RefUpdate { name, from, .. } in
            updates.iter().filter(|update| update.was_rewritten).take(20)
        {
            self.warn(format_args!(
                "{name} was rewritten on the remote; it was at {}",
                from.unwrap_or(self.repo().null_id())
            ));
        }
        self.record(
            updates
                .iter()
                .map(|update| Change::set_ref(update.name.clone(), update.from, update.to))
                .collect(),
        )?;
        let dropped = updates.iter().filter(|update| update.was_rewritten || update.to.is_none());
        self.pin(&dropped.filter_map(|update| update.from).collect::<Vec<_>>())?;
        Ok(updates)
    }
}

impl crate::Repo {
    /// The [mirror](Self::mirror_of) of `branch`, unless a fetch into it would move another ref.
    pub(crate) fn require_plain_mirror(
        &self,
        remote: &RemoteName,
        branch: &BranchName,
    ) -> Result<String> {
        let name = self.mirror_of(remote, branch);
        // `find_ref` passes over an alias that leads nowhere, yet Git would create its target.
        let is_dangling = || {
            self.git(["symbolic-ref", "--quiet", &name])
                .output()
                .is_ok_and(|output| output.is_success())
        };
        if self.find_ref(&name)?.map_or_else(is_dangling, |found| found.alias_of.is_some()) {
            return Err(Error::new(
                Code::SymbolicRef,
                format_args!("{name} is an alias of another ref"),
            )
            .with_hint("Ask the user to delete it with git symbolic-ref --delete."));
        }
        Ok(name)
    }
}
