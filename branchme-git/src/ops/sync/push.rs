use crate::journal::Change;
use crate::ops::with_upstream;
use crate::process::Output;
use crate::repo::{Direction, records};
use crate::{
    BranchName, Code, Effect, Error, Lock, NextStep, ObjectId, Operation, Plan, RemoteName, Repo,
    Result, State, Transaction, verify_that,
};

/// What Git says when the connection breaks, perhaps after the remote has accepted.
const BROKEN_OFF: [&str; 3] = ["hung up unexpectedly", "RPC failed", "unexpected disconnect"];

/// Pushes the checkout's branch to one branch of one remote. It never forces, deletes or pushes a
/// tag, and never moves a shared branch from one of another name. It can't be undone.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct PushBranch;

/// A push that the remote accepted.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Pushed {
    /// The local branch.
    pub branch: BranchName,
    /// Its commit.
    pub head: ObjectId,
    /// What it followed before the push.
    pub upstream_before: Option<(RemoteName, BranchName)>,
    /// The remote.
    pub remote: RemoteName,
    /// The branch on the remote.
    pub destination: BranchName,
    /// Whether the destination became its upstream.
    pub sets_upstream: bool,
    /// The full ref that mirrors the destination here.
    pub tracking_ref: String,
    /// Where that ref is now; `None` if no refspec maps it.
    pub remote_head: Option<ObjectId>,
    /// What Git said, once the remote has accepted. It is untrusted text.
    pub output: Option<String>,
}

impl Pushed {
    fn planned(
        repo: &Repo,
        branch: BranchName,
        head: ObjectId,
        remote: RemoteName,
        destination: BranchName,
    ) -> Result<Self> {
        // Git completes even a full name when it finds no such ref, and would pick this one.
        if repo
            .find_ref(&format!("{}{}", remote.tracking_folder(), destination.full_ref()))?
            .is_some()
        {
            return Err(Error::new(
                Code::BranchNameClash,
                format_args!("{remote} has a branch named {}", destination.full_ref()),
            ));
        }
        let upstream_before = repo.remote_upstream(&branch);
        Ok(Self {
            // One that is pulled from one remote and pushed to another keeps its upstream.
            sets_upstream: upstream_before
                .as_ref()
                .is_none_or(|(_, upstream)| *upstream != destination),
            tracking_ref: repo.require_plain_mirror(&remote, &destination)?,
            destination,
            branch,
            head,
            upstream_before,
            remote,
            remote_head: None,
            output: None,
        })
    }

    fn summary(&self) -> String {
        let Self { branch, head, destination, remote, .. } = self;
        format!("push {branch} at {} to {destination} on {remote}", head.short())
    }

    /// Turns to the branch's own name if the destination is the remote's default branch. Only
    /// the remote knows: its `HEAD` here may be missing or stale.
    fn spare_the_default_branch(&mut self, tx: &mut Transaction<'_>) -> Result<()> {
        let Self { branch, head, remote, destination, .. } = self.clone();
        if destination == branch {
            return Ok(());
        }
        let ask = tx.repo().git(["ls-remote", "--symref", "--", remote.as_str(), "HEAD"]);
        let listed = tx.talk_to(&remote, Direction::Fetch, ask)?.success()?.stdout;
        let default = format!("ref: {}\tHEAD", destination.full_ref());
        if records(&listed, b'\n').any(|line| line == default.as_bytes()) {
            let own = Self::planned(tx.repo(), branch.clone(), head, remote, branch.clone())?;
            tx.redirect(&self.summary(), &own.summary(), branch)?;
            *self = own;
        }
        Ok(())
    }

    /// Whether the branch once had the destination's commit, as last seen, and has it no longer.
    fn has_rewritten_the_destination(&self, repo: &Repo) -> Result<bool> {
        let Some(theirs) = repo.find_ref(&self.tracking_ref)? else { return Ok(false) };
        let reflog =
            ["rev-list", "--walk-reflogs", "--max-count=200", &self.branch.full_ref(), "--"];
        let past = repo.git(reflog).read()?;
        let past = String::from_utf8_lossy(&past);
        let never_ours = repo
            .git(["rev-list", "--max-count=1", &theirs.target.to_string(), "--not"])
            .args(past.lines().chain(["--"]));
        Ok(!repo.is_ancestor(theirs.target, self.head)? && never_ours.read()?.is_empty())
    }

    fn rejection(&self, repo: &Repo) -> Error {
        let Self { branch, remote, destination, .. } = self;
        // Rebasing on our own old commits would only take the rewrite back.
        let was_ours = self.has_rewritten_the_destination(repo).unwrap_or(false);
        let step = if was_ours {
            NextStep::UndoRewrite
        } else {
            let base = BranchName::of_tracking_ref(&self.tracking_ref);
            NextStep::FetchAndRebase { remote: remote.clone(), branch: destination.clone(), base }
        };
        let message = format_args!("{remote} has commits on {destination} that {branch} lacks");
        Error::new(Code::PushRejected, message)
            .with_next_step(step)
            .with_fact("behind", destination)
            .with_fact("rewritten", was_ours)
    }

    /// The refspec that it is pushed with.
    pub fn refspec(&self) -> String {
        format!("{}:{}", self.branch.full_ref(), self.destination.full_ref())
    }

    /// Reads the verdict on our one ref from Git's porcelain.
    fn judge(&self, repo: &Repo, output: &Output) -> Result<()> {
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
            Some((" " | "*" | "=", _)) => Ok(()),
            Some((_, summary)) if summary.starts_with("[rejected]") => Err(self.rejection(repo)),
            Some((_, summary)) if summary.starts_with("[remote rejected]") => {
                Err(Error::new(Code::PushRejected, failure))
            }
            // Git exits with 1 and no verdict when the pre-push hook says no.
            None if output.code == Some(1) && !broke_off => Err(failure),
            _ => Err(uncertain(failure)),
        }
    }
}

fn uncertain(error: Error) -> Error {
    error.with_state(State::Uncertain).with_next_step(NextStep::CheckPush)
}

/// Whether others build on the remote's `branch`.
fn is_shared(repo: &Repo, remote: &RemoteName, branch: &BranchName) -> Result<bool> {
    Ok(BranchName::LONG_LIVED.contains(&branch.as_str())
        || repo.remote_default_branch(remote)?.as_ref() == Some(branch)
        || repo.default_branch()?.as_ref() == Some(branch)
        || repo.policy().protects(branch))
}

impl Repo {
    /// The remote, and the branch on it, that [`PushBranch`] sends `branch` to.
    pub fn push_destination(&self, branch: &BranchName) -> Result<(RemoteName, BranchName)> {
        let remote = self.push_remote(branch)?;
        match self.remote_upstream(branch) {
            Some((followed, upstream))
                if followed == remote && !is_shared(self, &remote, &upstream)? =>
            {
                Ok((remote, upstream))
            }
            _ => Ok((remote, branch.clone())),
        }
    }
}

impl Operation for PushBranch {
    const NAME: &'static str = "push_branch";
    const EFFECTS: &'static [Effect] = &[Effect::Change, Effect::Publish];
    type Work = Pushed;
    type Outcome = Pushed;

    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>> {
        Ok(vec![Lock::worktree(repo)?])
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Pushed>> {
        let position = repo.head()?;
        let (branch, head) = (position.require_branch()?.clone(), position.require_commit()?);
        let (remote, destination) = repo.push_destination(&branch)?;
        if repo.remote_urls(remote.as_str(), Direction::Push).len() > 1 {
            return Err(Error::new(
                Code::UnsupportedConfiguration,
                format_args!("remote {remote} pushes to several URLs"),
            )
            .with_hint("Ask the user to push with Git, or to give each URL a remote of its own.")
            .with_fact("key", format!("remote.{remote}.pushurl")));
        }
        let work = Pushed::planned(repo, branch, head, remote, destination.clone())?;
        let summary = work.summary();
        Ok(Plan::new(&summary, work)
            .touching([Change::External { what: summary }])
            .moving([destination]))
    }

    fn apply(&self, tx: &mut Transaction<'_>, work: &mut Pushed) -> Result<()> {
        work.spare_the_default_branch(tx)?;
        let (repo, remote) = (tx.repo(), &work.remote);
        let push = repo
            .git([
                "push",
                "--porcelain",
                "--no-force",
                "--no-follow-tags",
                "--recurse-submodules=no",
            ])
            .config(format!("remote.{remote}.mirror=false"))
            .config("push.autoSetupRemote=false")
            .args(["--", remote.as_str(), &work.refspec()]);
        let was_stopped = |error: &Error| {
            matches!(error.code(), Code::Timeout | Code::Cancelled | Code::LimitExceeded)
        };
        let output = tx
            .talk_to(remote, Direction::Push, push)
            .map_err(|error| if was_stopped(&error) { uncertain(error) } else { error })?;
        work.judge(repo, &output)
            .map_err(|error| error.with_fact("remote", remote).with_fact("branch", &work.branch))?;
        work.output = Some(output.said());
        if work.sets_upstream {
            with_upstream(repo, &work.branch, Some((remote, &work.destination)))
                .and_then(|(section, values)| tx.set_config(&section, &values))
                .map_err(|error| {
                    error.with_state(State::Partial).with_next_step(NextStep::PushAgain)
                })?;
        }
        Ok(())
    }

    fn verify(&self, repo: &Repo, work: &Pushed) -> Result<Pushed> {
        verify_that(work.output.is_some(), "the remote accepted the push")?;
        let destination = (work.remote.clone(), work.destination.clone());
        verify_that(
            !work.sets_upstream || repo.remote_upstream(&work.branch) == Some(destination),
            "the upstream is set",
        )?;
        Ok(Pushed {
            remote_head: repo.find_ref(&work.tracking_ref)?.map(|found| found.target),
            ..work.clone()
        })
    }
}
