//! The checks before `gt` runs. Without them it could lose work, or exit with 0 having done
//! nothing.

use std::collections::BTreeSet;
use std::sync::Arc;

use branchme_git::ops::BranchStart;
use branchme_git::repo::{Head, Status};
use branchme_git::secrets::Review;
use branchme_git::{BranchName, Code, Error, ObjectId, Repo, Result, text};

use crate::Request;
use crate::halt::{self, Halt, Tips};
use crate::stack::Stack;

/// The state of the repository before a request runs.
#[derive(Debug)]
pub(crate) struct Start {
    pub head: Head,
    pub status: Arc<Status>,
    pub stack: Stack,
    pub tips: Tips,
    /// The branches that are checked out in other worktrees. `gt` skips them.
    pub elsewhere: Vec<BranchName>,
    pub halt: Option<Halt>,
}

/// What a request is about to do.
pub(crate) struct Intent {
    pub summary: String,
    /// The branches that it may rewrite or delete.
    pub rewrites: Vec<BranchName>,
}

fn unsuitable(why: impl std::fmt::Display) -> Error {
    Error::new(Code::UnsuitableStack, why)
}

impl Start {
    pub(crate) fn read(repo: &Repo, request: &Request) -> Result<Self> {
        let (head, status) = (repo.head()?, repo.exact_status()?);
        let mut halt = request.resumes().then(|| Halt::require(repo)).transpose()?;
        if halt.is_none() {
            repo.require_idle().map_err(|error| match Halt::require(repo) {
                Ok(_) => error.with_hint("Resolve the conflict and call continue, or call abort."),
                Err(_) => error,
            })?;
            head.require_branch()?;
        }
        if request.commits() && status.counts().staged == 0 {
            return Err(Error::new(Code::NothingToCommit, "nothing is staged")
                .with_hint("Call stage_changes first."));
        }
        if !(request.commits() || request.resumes() || matches!(request, Request::Rename { .. })) {
            repo.require_none_changed(status.entries.iter().map(|entry| &entry.path))?;
        }

        crate::client::require_version(repo)?;
        let (stack, mut others) = (Stack::read(repo, true)?, repo.worktrees()?);
        others.retain(|worktree| worktree.git_dir != repo.git_dir() && !worktree.is_bare);
        let is_checked_out =
            |branch: &&BranchName| others.iter().any(|worktree| worktree.occupies(branch));
        let elsewhere = stack.branches().filter(is_checked_out).cloned().collect();
        let tips = halt::tips(repo)?;
        if let Some(halt) = &mut halt {
            halt.look_for_moves(repo, &tips)?;
        }
        Ok(Self { head, status, stack, tips, elsewhere, halt })
    }

    pub(crate) fn check(&self, repo: &Repo, request: &Request) -> Result<Intent> {
        let Some(halt) = &self.halt else {
            let (mut intent, visited) = self.check_on_branch(repo, request)?;
            intent.rewrites.retain(|branch| !self.elsewhere.contains(branch));
            self.require_clear_way(repo, &intent.rewrites, visited)?;
            return Ok(intent);
        };
        // Only `gt` knows which branches it will go on to, or back to.
        let all = Vec::from_iter(self.movable_branches().cloned());
        self.require_clear_way(
            repo,
            &all,
            all.iter().find(|one| self.stack.parent(one).is_none()),
        )?;
        if matches!(request, Request::Abort) {
            halt.require_nothing_foreign(&self.stack, &self.tips, &self.elsewhere)?;
            let edits = Vec::from_iter(self.status.tracked_changes().map(|entry| &entry.path));
            let edits = text::enumerate(edits.iter().take(10), edits.len());
            let dropping = if edits.is_empty() { "" } else { ", dropping the changes to " };
            let summary = format!("abort the halted Graphite command{dropping}{edits}");
            return Ok(Intent { summary, rewrites: Vec::new() });
        }
        self.require_resolved(repo)?;
        let here = repo.worktree_at(repo.root()?)?;
        let rebasing = all.iter().filter(|branch| here.occupies(branch));
        let mut rewrites = Vec::from_iter(rebasing.flat_map(|branch| self.stack.upstack(branch)));
        rewrites.retain(|branch| all.contains(branch));
        Ok(Intent { summary: "continue the halted Graphite command".to_owned(), rewrites })
    }

    /// Checks a request that starts on a branch. It also returns the branch, if any, that `gt`
    /// checks out without rewriting it.
    fn check_on_branch<'a>(
        &'a self,
        repo: &Repo,
        request: &'a Request,
    ) -> Result<(Intent, Option<&'a BranchName>)> {
        let (stack, current, head) =
            (&self.stack, self.head.require_branch()?, self.head.require_commit()?);
        let require_available = |branch: &BranchName| {
            repo.require_branch(branch)?;
            stack.require_tracked(branch)?;
            if branch == current { Ok(()) } else { repo.require_unoccupied(branch) }
        };
        let own_commits =
            || Result::<_>::Ok(repo.divergence(head, stack.require_parent(current)?.base)?.ahead);
        let intent = |summary: String, rewrites| Intent { summary, rewrites };
        Ok(match request {
            Request::Checkout { branch } => {
                repo.require_branch(branch)?;
                if branch != current {
                    repo.require_unoccupied(branch)?;
                }
                (intent(format!("switch to {branch}"), Vec::new()), Some(branch))
            }
            Request::Create { name, .. } => {
                stack.require_tracked(current)?;
                repo.require_new_branch_name(name)?;
                BranchStart::require_no_namesake(repo, name)?;
                (intent(format!("commit to new branch {name} above {current}"), Vec::new()), None)
            }
            Request::ModifyCommit { .. } => {
                stack.require_parent(current)?;
                (intent(format!("commit to {current}"), stack.upstack(current)), None)
            }
            Request::ModifyAmend if own_commits()? == 0 => {
                return Err(unsuitable(format_args!(
                    "{current} has no commit of its own to amend"
                ))
                .with_hint("Use modify_commit."));
            }
            Request::ModifyAmend => {
                (intent(format!("amend {current}"), stack.upstack(current)), None)
            }
            Request::Squash { .. } if own_commits()? < 2 => {
                return Err(unsuitable(format_args!("{current} has fewer than two commits"))
                    .with_hint("There is nothing to squash; go on with the work."));
            }
            Request::Squash { .. } => {
                self.require_restacked(repo, current, head)?;
                (intent(format!("squash {current}"), stack.upstack(current)), None)
            }
            Request::Fold => {
                let parent = &stack.require_parent(current)?.branch;
                stack.require_parent(parent).and_then(|_| require_available(parent))?;
                self.require_restacked(repo, current, head)?;
                (intent(format!("fold {current} into {parent}"), stack.upstack(parent)), None)
            }
            Request::Rename { name } => {
                stack.require_parent(current)?;
                repo.require_new_branch_name(name)?;
                BranchStart::require_no_namesake(repo, name)?;
                (intent(format!("rename {current} to {name}"), vec![current.clone()]), None)
            }
            Request::Move { source, onto } => {
                require_available(source).and_then(|()| stack.require_parent(source))?;
                repo.require_branch(onto).and_then(|_| stack.require_tracked(onto))?;
                let above = stack.upstack(source);
                if above.contains(onto) {
                    return Err(unsuitable(format_args!("{onto} is {source} or lies above it")));
                }
                (intent(format!("move {source} onto {onto}"), above), Some(onto))
            }
            Request::Restack { branch } => {
                repo.require_branch(branch).and_then(|_| stack.require_tracked(branch))?;
                let mut line = stack.upstack(branch);
                line.extend(stack.downstack(branch).skip(1).cloned());
                line.retain(|branch| stack.parent(branch).is_some());
                if line.contains(branch) {
                    require_available(branch)?;
                }
                (intent(format!("restack {branch}"), line), None)
            }
            Request::Delete { branch } => {
                repo.require_branch(branch).and_then(|_| stack.require_parent(branch))?;
                repo.require_unoccupied(branch).map_err(|error| {
                    error.with_hint("Call checkout with another branch in that worktree first.")
                })?;
                let above = stack.upstack(branch);
                let children = Vec::from_iter(above.iter().filter(|other| *other != branch));
                let children = text::enumerate(children.iter().take(10), children.len());
                let taking =
                    if children.is_empty() { "" } else { ", and take its commits out of " };
                let tip = repo.require_branch(branch)?.short();
                (intent(format!("delete branch {branch} at {tip}{taking}{children}"), above), None)
            }
            Request::Continue | Request::Abort => {
                return Err(Error::new(Code::NotHalted, "nothing has halted"));
            }
        })
    }

    /// A fold only points the parent at this branch, and would drop the parent's newer commits.
    fn require_restacked(&self, repo: &Repo, branch: &BranchName, head: ObjectId) -> Result<()> {
        let parent = &self.stack.require_parent(branch)?.branch;
        if repo.is_ancestor(repo.require_branch(parent)?, head)? {
            return Ok(());
        }
        Err(unsuitable(format_args!("{parent} has commits that {branch} lacks"))
            .with_hint(format_args!("Call restack with branch {branch} first.")))
    }

    /// A rebase overwrites an ignored file if any commit on its way has that path.
    fn require_clear_way(
        &self,
        repo: &Repo,
        rewritten: &[BranchName],
        visited: Option<&BranchName>,
    ) -> Result<()> {
        let (mut commits, mut changes) = (BTreeSet::<&ObjectId>::new(), Vec::new());
        commits.extend(visited.and_then(|branch| self.tips.get(branch)));
        let stays_put = |branch: &BranchName| {
            self.head.branch.as_ref() == Some(branch)
                && rewritten.len() == 1
                && visited.is_none()
                && !self.stack.needs_restack(branch)
        };
        for branch in rewritten.iter().filter(|branch| !stays_put(branch)) {
            let Some((parent, tip)) = self.stack.parent(branch).zip(self.tips.get(branch)) else {
                continue;
            };
            commits.extend([tip].into_iter().chain(self.tips.get(&parent.branch)));
            changes.extend(repo.changes_by_commit(parent.base, *tip)?);
        }
        for commit in commits {
            changes.extend(repo.tree_changes(self.head.commit, Some(*commit))?);
        }
        repo.require_clear_way(&changes)
    }

    /// Checks what is staged, if `request` commits that.
    pub(crate) fn review(&self, repo: &Repo, request: &Request) -> Result<Option<Review>> {
        let replayed = match request {
            Request::Continue => repo.ask_git_for("REBASE_HEAD")?,
            _ if request.commits() => None,
            _ => return Ok(None),
        };
        Review::of_staged(repo, &self.status, [self.head.commit, replayed]).map(Some)
    }

    /// `gt continue` would commit conflict markers.
    fn require_resolved(&self, repo: &Repo) -> Result<()> {
        let hint = "Resolve those files, stage them with git add, then call continue.";
        if let unmerged @ [_, ..] = &self.status.conflicts()[..] {
            return Err(Error::about_paths(
                Code::ConflictMarkers,
                "files are still unmerged",
                unmerged,
            )
            .with_hint(hint));
        }
        let sides = [self.head.commit, repo.ask_git_for("REBASE_HEAD")?];
        branchme_git::ops::require_no_markers(repo, &self.status, sides)
            .map_err(|error| error.with_hint(hint))
    }
}
