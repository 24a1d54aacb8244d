mod verdict;

use verdict::uncertain;

use super::replace::{never_replaced, require_replaceable};
use crate::journal::Change;
use crate::ops::with_upstream;
use crate::repo::{BranchCopy, Config, Direction, Drift, LongLived};
use crate::{
    BranchName, Code, Effect, Error, Lock, NextStep, ObjectId, Operation, Plan, RemoteName, Repo,
    Result, State, Transaction, verify_that,
};

/// Pushes the checkout's branch to one branch of one remote. It never deletes or pushes a tag, and
/// never moves a shared branch from one of another name. It can't be undone.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct PushBranch {
    /// Whether it may replace commits that the branch had before it was rewritten. That needs
    /// `branchme.allowReplace`, or a yes from the [`Host`](crate::Host).
    pub replace: bool,
}

impl PushBranch {
    /// A push that may [replace](Self::replace) the branch's old commits.
    pub fn replacing() -> Self {
        Self { replace: true }
    }
}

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
    /// The remote's former tip, if the push is forced. It goes through only if that is still there.
    pub replaced: Option<ObjectId>,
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
            sets_upstream: !remote.is_url()
                && upstream_before.as_ref().is_none_or(|(_, upstream)| *upstream != destination),
            tracking_ref: repo.require_plain_mirror(&remote, &destination)?,
            destination,
            branch,
            head,
            upstream_before,
            remote,
            remote_head: None,
            replaced: None,
            output: None,
        })
    }

    fn summary(&self) -> String {
        let Self { branch, head, destination, remote, .. } = self;
        let replacing = self.replaced.map(|old| format!(", replacing {} there", old.short()));
        let replacing = replacing.unwrap_or_default();
        format!("push {branch} at {} to {destination} on {remote}{replacing}", head.short())
    }

    /// The remote's tip as last fetched, if the branch lacks it and may replace it.
    fn replaceable_tip(&self, repo: &Repo) -> Result<Option<ObjectId>> {
        let Some(tip) = repo.find_ref(&self.tracking_ref)?.map(|found| found.target) else {
            return Ok(None);
        };
        if repo.is_ancestor(tip, self.head)? {
            return Ok(None);
        }
        require_replaceable(repo, &self.branch, (&self.remote, &self.destination), tip)?;
        Ok(Some(tip))
    }

    fn refusal_without_consent(&self) -> Error {
        let Self { remote, destination, .. } = self;
        let message = format_args!("replacing {destination} on {remote} needs the user's consent");
        let step = NextStep::AllowReplace { remote: remote.clone(), branch: destination.clone() };
        Error::new(Code::NotConfirmed, message)
            .with_next_step(step)
            .with_fact("remote", remote)
            .with_fact("merge", destination)
    }

    /// Asks the remote for its default branch, where that could change what the push should do.
    /// Its `HEAD` here may be missing or stale.
    fn mind_the_default_branch(&mut self, tx: &mut Transaction<'_>) -> Result<()> {
        let Self { branch, head, remote, destination, .. } = self.clone();
        let repo = tx.repo();
        if self.replaced.is_some() {
            return match tx.list_remote(&remote, &[].into())?.default == Some(destination.clone()) {
                true => Err(never_replaced(&destination, &LongLived::Trunk)),
                false => Ok(()),
            };
        }
        if remote.is_url() {
            return Ok(());
        }
        if destination != branch {
            if tx.list_remote(&remote, &[].into())?.default == Some(destination) {
                let own = Self::planned(repo, branch.clone(), head, remote, branch.clone())?;
                tx.redirect(&self.summary(), &own.summary(), branch)?;
                *self = own;
            }
            return Ok(());
        }
        // Someone who may push need not be able to read from the same place.
        if repo.lineage()?.is_trunk(&branch)
            && repo.find_ref(&self.tracking_ref)?.is_some()
            && let Ok(listing) = tx.list_remote(&remote, &[branch.clone()].into())
            && let Some(default) = listing.default.filter(|_| !listing.tips.contains_key(&branch))
            && listing.tips.contains_key(&default)
        {
            let message = format_args!("{remote} has replaced {branch} with {default}");
            return Err(Error::new(Code::PushRejected, message)
                .with_next_step(NextStep::Sync)
                .with_fact("behind", default));
        }
        Ok(())
    }

    /// Refuses to publish again what a force-push, fetched since, has taken off the remote and not
    /// replaced. Only a rebase gets rid of it, so where that is forbidden the push goes ahead.
    fn require_nothing_withdrawn(&self, repo: &Repo) -> Result<()> {
        let Self { branch, head, remote, destination, .. } = self;
        let Some(copy) = repo.find_ref(&self.tracking_ref)? else { return Ok(()) };
        match repo.lineage()?.drift(branch, *head, &BranchCopy::of(&copy))? {
            Drift::RewrittenThere(old)
                if repo.is_ancestor(copy.target, old)? && repo.policy().allows(Effect::Destroy) =>
            {
                let message = format_args!(
                    "{branch} has commits, up to {old}, that were taken off {destination} on {remote}"
                );
                Err(Error::new(Code::PushRejected, message)
                    .with_next_step(NextStep::SyncByRebase)
                    .with_fact("withdrawn", old))
            }
            _ => Ok(()),
        }
    }

    /// Makes the destination the upstream. The old upstream may be all that names the base.
    fn set_upstream(&self, tx: &Transaction<'_>) -> Result<()> {
        let (repo, branch) = (tx.repo(), &self.branch);
        let (section, mut values) =
            with_upstream(repo, branch, Some((&self.remote, &self.destination)))?;
        let lineage = repo.lineage()?;
        if repo.base_record(branch).is_none()
            && lineage.long_lived_by_name(branch).is_none()
            && let Some(base) = lineage.followed_parent(branch)?
        {
            values = lineage.record(&base, repo.merge_base(self.head, base.tip)?)?.put_in(values);
        }
        tx.set_config(&section, &values)
    }

    /// The refspec that it is pushed with.
    pub fn refspec(&self) -> String {
        format!("{}:{}", self.branch.full_ref(), self.destination.full_ref())
    }
}

/// Whether the user wants no pointer published to a submodule's commit that no remote has. Where
/// Git would push the submodule too, we only refuse.
fn checks_submodules(repo: &Repo) -> bool {
    let mut entries = Vec::from_iter(repo.config().entries());
    entries.retain(|(key, _)| matches!(*key, "push.recursesubmodules" | "submodule.recurse"));
    entries.last().is_some_and(|(_, value)| Config::parse_bool(value) != Some(false))
}

/// Refuses a push that would make a branch on `remote` which nobody meant to have.
fn require_publishable(repo: &Repo, branch: &BranchName, remote: &RemoteName) -> Result<()> {
    if let Some(review) = repo.review_ref_of(branch)? {
        let message = format_args!("{branch} is a checkout of {review}, and no branch of {remote}");
        return Err(Error::new(Code::NoUpstream, message)
            .with_next_step(NextStep::PushNewBranch)
            .with_fact("branch", branch)
            .with_fact("review", review));
    }
    let lineage = repo.lineage()?;
    match lineage.trunk().filter(|it| it.local_name() == branch && it.branch != *branch) {
        Some(trunk) if let Some((cause, cure)) = trunk.doubt() => {
            Err(Error::new(Code::DefaultBranch, cause)
                .with_hint(format_args!("Rename it here too, and push again: {cure}"))
                .with_fact("branch", branch)
                .with_fact("remote", &trunk.remote)
                .with_fact("renamedTo", &trunk.branch))
        }
        _ => Ok(()),
    }
}

impl Operation for PushBranch {
    const NAME: &'static str = "push_branch";
    const EFFECTS: &'static [Effect] = &[Effect::Change, Effect::Destroy, Effect::Publish];
    type Work = Pushed;
    type Outcome = Pushed;

    fn effects(&self) -> Vec<Effect> {
        Self::EFFECTS.iter().copied().filter(|it| self.replace || *it != Effect::Destroy).collect()
    }

    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>> {
        Ok(vec![Lock::worktree(repo)?])
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Pushed>> {
        let position = repo.head()?;
        let (branch, head) = (position.require_branch()?.clone(), position.require_commit()?);
        let (remote, destination) = repo.push_destination(&branch)?;
        require_publishable(repo, &branch, &remote)?;
        if repo.remote_urls(remote.as_str(), Direction::Push).len() > 1 {
            return Err(Error::new(
                Code::UnsupportedConfiguration,
                format_args!("remote {remote} pushes to several URLs"),
            )
            .with_hint("Ask the user to push with Git, or to give each URL a remote of its own.")
            .with_fact("key", format!("remote.{remote}.pushurl")));
        }
        let mut work = Pushed::planned(repo, branch, head, remote, destination.clone())?;
        work.require_nothing_withdrawn(repo)?;
        if self.replace {
            work.replaced = work.replaceable_tip(repo)?;
        }
        let (summary, replaced) = (work.summary(), work.replaced);
        let needs_consent = replaced.is_some() && !repo.settings()?.allows_replace;
        let refusal = needs_consent.then(|| work.refusal_without_consent());
        Ok(Plan::new(&summary, work)
            .touching([Change::External { what: summary }])
            .moving([destination])
            .pinning(replaced)
            .unless_confirmed(refusal))
    }

    fn apply(&self, tx: &mut Transaction<'_>, work: &mut Pushed) -> Result<()> {
        work.mind_the_default_branch(tx)?;
        let (repo, remote) = (tx.repo(), &work.remote);
        let known = repo.find_ref(&work.tracking_ref)?.map(|found| found.target);
        let lease = (work.replaced)
            .map(|tip| format!("--force-with-lease={}:{tip}", work.destination.full_ref()));
        let push = repo
            .git([
                "push",
                "--porcelain",
                "--no-force",
                "--no-follow-tags",
                if checks_submodules(repo) {
                    "--recurse-submodules=check"
                } else {
                    "--recurse-submodules=no"
                },
            ])
            .args(lease);
        // With this, Git moves our tracking ref for a URL as it would a remote's.
        let mapping = format!("remote.{remote}.fetch=+refs/heads/*:{}*", remote.tracking_folder());
        let push = if remote.is_url() { push.config(mapping) } else { push };
        let push = push
            .config(format!("remote.{remote}.mirror=false"))
            .config("push.autoSetupRemote=false")
            .args(["--", remote.as_str(), &work.refspec()]);
        let was_stopped = |error: &Error| {
            matches!(error.code(), Code::Timeout | Code::Cancelled | Code::LimitExceeded)
        };
        let output = tx
            .talk_to(remote, Direction::Push, push)
            .map_err(|error| if was_stopped(&error) { uncertain(error) } else { error })?;
        let accepted = (work.judge(repo, &output))
            .map_err(|error| error.with_fact("remote", remote).with_fact("branch", &work.branch))?;
        work.output = Some(output.said());
        if let Some(warning) = work.put_back(repo, known, accepted)? {
            tx.warn(warning);
        }
        if work.sets_upstream {
            work.set_upstream(tx).map_err(|error| {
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
