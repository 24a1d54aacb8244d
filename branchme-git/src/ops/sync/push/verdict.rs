//! What Git's answer to a push means.

use super::Pushed;
use crate::process::Output;
use crate::repo::{BranchCopy, Drift, Head};
use crate::{Code, Error, NextStep, ObjectId, Repo, Result, State, text};

/// What Git says when the connection breaks, perhaps after the remote has accepted.
const BROKEN_OFF: [&str; 3] = ["hung up unexpectedly", "RPC failed", "unexpected disconnect"];

const UNPUSHED_SUBMODULE: &str = "The following submodule paths contain changes";

/// What an accepted push did to the remote's branch.
#[derive(Clone, Copy)]
pub(super) enum Accepted {
    NewBranch,
    /// It has the commit that the remote had, if that could be read.
    FastForward(Option<ObjectId>),
    Forced,
    UpToDate,
}

impl Pushed {
    /// Reads the verdict on our one ref from Git's porcelain.
    pub(super) fn judge(&self, repo: &Repo, output: &Output) -> Result<Accepted> {
        let printed = String::from_utf8_lossy(&output.stdout);
        let refspec = self.refspec();
        let verdict =
            printed.lines().find_map(|line| match line.split('\t').collect::<Vec<_>>()[..] {
                [flag, pushed, summary] if pushed == refspec => Some((flag, summary)),
                _ => None,
            });
        let failure = output.failure();
        let broke_off = BROKEN_OFF.iter().any(|sign| output.said().contains(sign));
        match verdict {
            Some((" ", range)) => {
                let old = range.split("..").next().unwrap_or(range);
                repo.ask_git_for(old).map(Accepted::FastForward)
            }
            Some(("*", _)) => Ok(Accepted::NewBranch),
            Some(("=", _)) => Ok(Accepted::UpToDate),
            Some(("+", _)) if self.replaced.is_some() => Ok(Accepted::Forced),
            Some((_, summary)) if summary.starts_with("[rejected]") => Err(self.rejection(repo)?),
            Some((_, summary)) if summary.starts_with("[remote rejected]") => {
                Err(Error::new(Code::PushRejected, failure))
            }
            None if let Some((_, rest)) = output.said().split_once(UNPUSHED_SUBMODULE) => {
                let listed = rest.lines().filter_map(|line| line.strip_prefix("  "));
                let paths = Vec::from_iter(listed.map(text::quoted)).join(", ");
                let cure = format!("git push origin HEAD:{}", self.destination.full_ref());
                let message = format_args!(
                    "no remote has the commit of the submodule {paths}; publish it from there, as with {cure}"
                );
                Err(Error::new(Code::PushRejected, message).with_hint("Do that, then call again."))
            }
            // Git exits with 1 and no verdict when the pre-push hook says no.
            None if output.code == Some(1) && !broke_off => Err(failure),
            _ => Err(uncertain(failure)),
        }
    }

    /// A warning if the push has put back what someone took off the remote. `known` is the remote's
    /// tip as last fetched.
    pub(super) fn put_back(
        &self,
        repo: &Repo,
        known: Option<ObjectId>,
        accepted: Accepted,
    ) -> Result<Option<String>> {
        let Self { head, remote, destination, .. } = self;
        Ok(match (accepted, known) {
            (Accepted::NewBranch, _) if known.is_some() || self.was_published(repo)? => {
                Some(format!(
                    "{destination} had been deleted from {remote}, and this push has made it again; if its pull request was merged or closed, this work needs a new one"
                ))
            }
            (Accepted::FastForward(Some(found)), Some(known))
                if known != found
                    && repo.is_ancestor(found, known)?
                    && repo.is_ancestor(known, *head)? =>
            {
                let count = text::count(repo.divergence(known, found)?.ahead, "commit");
                Some(format!(
                    "someone had taken {count}, up to {known}, off {remote}, and this push has put that back; tell them"
                ))
            }
            _ => None,
        })
    }

    /// The upstream outlasts a pruned tracking ref. In a clone of an empty repository the trunk has
    /// one before its first push.
    fn was_published(&self, repo: &Repo) -> Result<bool> {
        let destination = (self.remote.clone(), self.destination.clone());
        Ok(self.upstream_before == Some(destination)
            && repo.lineage()?.long_lived_by_name(&self.branch).is_none())
    }

    fn rejection(&self, repo: &Repo) -> Result<Error> {
        let Self { branch, head, remote, destination, .. } = self;
        let message = format_args!("{remote} has commits on {destination} that {branch} lacks");
        let rejection = Error::new(Code::PushRejected, message).with_fact("behind", destination);
        if self.replaced.is_some() {
            let message = format!("{destination} has moved on {remote} since it was last fetched");
            return Ok(rejection
                .reworded(Code::PushRejected, message)
                .with_next_step(NextStep::Sync));
        }
        let lineage = repo.lineage()?;
        if let Ok(Some(tip)) = self.replaceable_tip(repo)
            && let Some(copy) = repo.find_ref(&self.tracking_ref)?
            && lineage.drift(branch, *head, &BranchCopy::of(&copy))? == Drift::RewrittenHere(tip)
        {
            return Ok(rejection
                .with_next_step(NextStep::Replace)
                .with_fact("allowReplace", repo.settings()?.allows_replace)
                .with_fact("remote", remote)
                .with_fact("merge", destination));
        }
        lineage.with_way_to_merge(rejection, &Head::on(branch, *head), (remote, destination))
    }
}

pub(super) fn uncertain(error: Error) -> Error {
    error.with_state(State::Uncertain).with_next_step(NextStep::CheckPush)
}
