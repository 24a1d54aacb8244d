//! Runs a [`Request`] through the driver.

use std::collections::BTreeSet;

use branchme_git::journal::Change;
use branchme_git::repo::Head;
use branchme_git::{
    BranchName, Effect, Error, Fingerprint, Lock, ObjectId, Operation, Plan, Repo, RepoPath,
    Result, State, Toolset, Transaction, finished, text,
};
use serde::Serialize;

use crate::after::{self, Staged};
use crate::before::Start;
use crate::halt::{self, Halt};
use crate::stack::Stack;
use crate::{Request, client};

/// What a request did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Changed {
    /// Where the checkout is. It is detached during a halt.
    pub head: Head,
    /// The unmerged paths, if the command has halted at a conflict. Its earlier steps are done.
    pub conflicts: Option<Vec<RepoPath>>,
    /// The branches that were made, moved or deleted.
    pub moved: Vec<Moved>,
    /// The branches that it should have rebased, and that `gt` passed over.
    pub needs_restack: Vec<BranchName>,
    /// What `gt` said. It is untrusted text.
    pub output: String,
}

/// A branch's tip before and after; `None` where it doesn't exist.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Moved {
    /// The branch.
    pub branch: BranchName,
    /// Where it was.
    pub before: Option<ObjectId>,
    /// Where it is.
    pub after: Option<ObjectId>,
}

#[derive(Debug)]
pub struct Work {
    start: Start,
    rewrites: Vec<BranchName>,
    staged: Option<Staged>,
    /// What `gt` moved and said, unless it failed.
    ran: Option<(Vec<Moved>, String)>,
}

impl Start {
    fn moved(&self, repo: &Repo) -> Result<Vec<Moved>> {
        let (tips, head) = (halt::tips(repo)?, repo.head()?);
        let made = head.branch.iter().filter(|branch| !self.tips.contains_key(branch));
        let spans = self.movable_branches().chain(made).map(|branch| Moved {
            branch: branch.clone(),
            before: self.tips.get(branch).copied(),
            after: tips.get(branch).copied(),
        });
        Ok(spans.filter(|moved| moved.before != moved.after).collect())
    }

    /// Updates the record with which an abort tells our moves from those of others.
    fn note_halt(&mut self, repo: &Repo, moved: &[Moved]) -> Result<()> {
        let mut tracked = self.tips.clone();
        tracked.retain(|branch, _| self.stack.tracks(branch));
        Halt::note(repo, self.halt.take(), tracked, moved)
    }
}

impl Operation for Request {
    const NAME: &'static str = crate::TOOL;
    const TOOLSET: Toolset = Toolset::Graphite;
    const EFFECTS: &'static [Effect] = &[Effect::Change, Effect::Destroy];
    type Work = Work;
    type Outcome = Changed;

    fn effects(&self) -> Vec<Effect> {
        match self {
            Self::Checkout { .. }
            | Self::Create { .. }
            | Self::ModifyCommit { .. }
            | Self::Rename { .. }
            | Self::Continue => vec![Effect::Change],
            _ => Self::EFFECTS.to_vec(),
        }
    }

    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>> {
        if self.branches().iter().any(|branch| branch.as_str().chars().count() > 255) {
            return Err(Error::invalid("a branch name has at most 255 characters"));
        }
        client::require_graphite(repo)?;
        let current = repo.head()?.branch;
        let branches = self.branches().into_iter().chain(&current).map(Lock::branch);
        Ok(branches.chain([Lock::worktree(repo)?, Lock::Stacks]).collect())
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Work>> {
        let start = Start::read(repo, self)?;
        let intent = start.check(repo, self)?;
        let review = start.review(repo, self)?;
        let changes = start.changes(repo, self, &intent.rewrites)?;
        let pins = start.commits_to_pin(&intent.rewrites);
        let tips = intent.rewrites.iter().filter_map(|branch| start.tips.get(branch));
        let basis = Fingerprint::of(tips.map(ObjectId::to_string));
        let work = Work { start, rewrites: intent.rewrites.clone(), staged: None, ran: None };
        let plan = Plan::new(intent.summary, work)
            .touching(changes)
            .without_reflog_action()
            .pinning(pins)
            .moving(intent.rewrites)
            .resting_on(basis);
        if let Some(review) = review {
            let hint = "Take the secrets out and stage those files again, or unstage them.";
            return Ok(review.ask(plan, hint));
        }
        Ok(if matches!(self, Self::Delete { .. } | Self::Abort) { plan.asking() } else { plan })
    }

    fn apply(&self, tx: &mut Transaction<'_>, work: &mut Work) -> Result<()> {
        let start = &mut work.start;
        if self.commits() {
            let tree = ObjectId::from_git(&tx.run(tx.repo().git(["write-tree"]))?.stdout)?;
            work.staged = Some(Staged { tree, rest: after::unstaged(tx.repo(), &start.status)? });
        }
        let (head, tracking_refs) =
            (Change::head(tx.repo(), None)?, start.tracking_refs(tx.repo(), self)?);
        let mut gt = client::command(tx.repo())?.args(self.argv());
        // Only commits get our reflog message. On a switch it would replace the message that `git
        // switch -` looks for.
        if matches!(self, Self::ModifyCommit { .. } | Self::ModifyAmend | Self::Squash { .. }) {
            gt = tx.with_reflog_action(crate::TOOL, gt);
        }
        let output = tx.attempt(gt);

        // However `gt` ended, Git knows which branches moved and what a new one is called. That is
        // recorded at once, because most of `gt`'s moves leave no reflog message.
        let repo = tx.repo().reopen()?;
        let moved = start.moved(&repo)?;
        let (mut done, mut left_behind) = (Vec::new(), Vec::new());
        for Moved { branch, before, after } in &moved {
            done.push(Change::set_ref(branch.full_ref(), *before, *after));
            left_behind.extend(before.filter(|_| !work.rewrites.contains(branch)));
        }
        for tracking in tracking_refs {
            if repo.find_ref(&tracking.name)?.is_none() {
                done.push(Change::set_ref(tracking.name, Some(tracking.target), None));
                left_behind.push(tracking.target);
            }
        }
        // During a halt `HEAD` is not recorded. Recovery would mistake it for an interrupted
        // change, and keep `abort` from running.
        if !halt::is_rebasing(&repo) {
            done.push(head.reread(&repo)?);
        }
        tx.record(done)?;
        tx.pin(&left_behind)?;
        start.note_halt(&repo, &moved)?;

        let output = output.map_err(|stopped| stopped.with_state(State::Uncertain))?;
        let said = client::plain(&output.stdout);
        let has_halted = halt::is_rebasing(&repo) && said.contains("Hit conflict");
        if !output.is_success() && !has_halted {
            return Err(client::failure(&output));
        }
        work.ran = Some((moved, said));
        Ok(())
    }

    fn verify(&self, repo: &Repo, work: &Work) -> Result<Changed> {
        let (moved, output) = finished(&work.ran)?;
        let output = text::block(&output, text::SUMMARY_LIMIT);
        let mut changed = Changed {
            head: repo.head()?,
            conflicts: None,
            moved,
            needs_restack: Vec::new(),
            output,
        };
        if !matches!(self, Self::Abort) && Halt::require(repo).is_ok() {
            changed.conflicts = Some(repo.exact_status()?.conflicts());
            return Ok(changed);
        }
        let stack = Stack::read(repo, false)?;
        after::check(repo, self, &work.start, work.staged.as_ref(), &stack)?;
        let concerned = work.rewrites.iter().chain(changed.moved.iter().map(|moved| &moved.branch));
        let mut concerned: BTreeSet<_> =
            concerned.flat_map(|branch| work.start.stack.upstack(branch)).collect();
        if let Self::Restack { branch } = self {
            concerned.extend(stack.downstack(branch).cloned());
        }
        concerned.retain(|branch| stack.needs_restack(branch) && !matches!(self, Self::Abort));
        changed.needs_restack = concerned.into_iter().collect();
        Ok(changed)
    }
}
