//! What Git's answer to a push means.

use super::Pushed;
use crate::process::Output;
use crate::repo::{BranchCopy, Drift, Head};
use crate::{Code, Error, NextStep, ObjectId, Repo, Result, State, text};

/// What Git says when the connection breaks, perhaps after the remote has accepted.
const BROKEN_OFF: [&str; 3] = ["hung up unexpectedly", "RPC failed", "unexpected disconnect"];

const UNPUSHED_SUBMODULE: &str = "The following submodule paths contain changes";

impl Pushed {
    /// Reads the verdict on our one ref from Git's porcelain. It gives the commit that the remote
    /// had, if it has fast-forwarded.
    pub(super) fn judge(&self, repo: &Repo, output: &Output) -> Result<Option<ObjectId>> {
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
            Some((" ", range)) => repo.ask_git_for(range.split("..").next().unwrap_or(range)),
            Some(("*" | "=", _)) => Ok(None),
            Some(("+", _)) if self.replaced.is_some() => Ok(None),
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
