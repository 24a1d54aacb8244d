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
    /// The branches that `gt` can move from here. Any other move is another agent's.
    pub(crate) fn within_reach(&self) -> impl Iterator<Item = &BranchName> {
        self.stack.branches().filter(|branch| !self.elsewhere.contains(branch))
    }

    fn moved(&self, repo: &Repo) -> Result<Vec<Moved>> {
        let (tips, head) = (halt::tips(repo)?, repo.head()?);
        let made = head.branch.iter().filter(|branch| !self.tips.contains_key(branch));
        let spans = self.within_reach().chain(made).map(|branch| Moved {
            branch: branch.clone(),
            before: self.tips.get(branch).copied(),
            after: tips.get(branch).copied(),
        });
        Ok(spans.filter(|moved| moved.before != moved.after).collect())
    }

    /// Keeps the note by which an abort tells our moves from others'.
    fn note_halt(&mut self, repo: &Repo, moved: &[Moved]) -> Result<()> {
        let mut tracked = self.tips.clone();
        tracked.retain(|branch, _| self.stack.tracks(branch));
        Halt::note(repo, self.halt.take(), tracked, moved)
    }

    /// What an undo leaves as it is, and how to mend that.
    fn beyond_undo(&self, rewrites: &[BranchName]) -> String {
        if self.halt.is_some() {
            return "the halt: HEAD stays detached, with the files as they were; save what you need, and switch to a branch".to_owned();
        }
        let mut branches = Vec::from_iter(rewrites.iter().flat_map(|one| self.stack.upstack(one)));
        branches
            .sort_by_cached_key(|branch| (self.stack.downstack(branch).count(), branch.clone()));
        branches.dedup();
        let track = |branch| {
            Some(format!("gt track {branch} --parent {}", self.stack.parent(branch)?.branch))
        };
        match Vec::from_iter(branches.iter().filter_map(track)).join("; ") {
            cure if cure.is_empty() => "Graphite's record of the stack".to_owned(),
            cure => format!("Graphite's record of the stack, which these put right: {cure}"),
        }
    }
}

impl Operation for Request {
    const NAME: &'static str = crate::TOOL;
    const TOOLSET: Toolset = Toolset::Graphite;
    type Work = Work;
    type Outcome = Changed;

    fn effects(&self) -> Vec<Effect> {
        match self {
            Self::Checkout { .. }
            | Self::Create { .. }
            | Self::ModifyCommit { .. }
            | Self::Rename { .. }
            | Self::Continue => vec![Effect::Change],
            _ => vec![Effect::Change, Effect::Destroy],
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
        let edited: BTreeSet<_> =
            start.status.tracked_changes().flat_map(|entry| entry.paths()).cloned().collect();
        let tip = |branch: &BranchName| {
            Change::advance_ref(branch.full_ref(), start.tips.get(branch).copied())
        };
        let mut changes = Vec::from_iter(start.within_reach().map(tip));
        changes.extend([Change::head(repo, None)?, Change::checkout(repo, edited)?]);
        if !matches!(self, Self::Checkout { .. }) {
            changes.push(Change::External { what: start.beyond_undo(&intent.rewrites) });
        }
        let tips = intent.rewrites.iter().filter_map(|branch| start.tips.get(branch));
        let basis = Fingerprint::of(tips.map(ObjectId::to_string));
        let work = Work { start, rewrites: intent.rewrites.clone(), staged: None, ran: None };
        let plan = Plan::new(intent.summary, work)
            .touching(changes)
            .moving(intent.rewrites)
            .resting_on(basis);
        Ok(if matches!(self, Self::Delete { .. } | Self::Abort) { plan.asking() } else { plan })
    }

    fn apply(&self, tx: &mut Transaction<'_>, work: &mut Work) -> Result<()> {
        let start = &mut work.start;
        if self.commits() {
            let tree = ObjectId::from_git(&tx.run(tx.repo().git(["write-tree"]))?.stdout)?;
            work.staged = Some(Staged { tree, rest: after::unstaged(tx.repo(), &start.status)? });
        }
        let output = tx.attempt(client::command(tx.repo())?.args(self.argv()));

        // Whatever became of it, Git says what moved, and under which name `gt` made a branch.
        let repo = tx.repo().reopen()?;
        let moved = start.moved(&repo)?;
        let made = moved.iter().filter(|moved| moved.before.is_none());
        tx.record(
            made.map(|made| Change::set_ref(made.branch.full_ref(), None, made.after)).collect(),
        )?;
        let detached = start.head.commit.filter(|_| start.head.branch.is_none());
        tx.pin(&Vec::from_iter(moved.iter().filter_map(|moved| moved.before).chain(detached)))?;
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
