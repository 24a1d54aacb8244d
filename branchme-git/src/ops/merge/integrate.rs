use std::collections::BTreeSet;

use super::from_fork;
use crate::journal::Change;
use crate::merge_queue::{Fate, Findings, Trial, Tried, check_failed};
use crate::process::Command;
use crate::repo::{Head, Paused, StatusEntry, TreeChange};
use crate::{
    BranchName, Code, Error, Lock, NextStep, ObjectId, Operation, Plan, Repo, RepoPath, Result,
    Transaction, text, verify_that,
};

/// Merges a local branch into the one that the checkout is on. Uncommitted edits of other files
/// stay as they are.
///
/// Where `branchme.check` is set, a merge into the trunk is first made and checked in the
/// [merge queue](crate::merge_queue).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct IntegrateBranch {
    /// The branch to merge.
    pub source: BranchName,
    /// The branch to merge into, which must be checked out here.
    pub target: BranchName,
    /// Whether a conflict stays in the checkout to be resolved. Otherwise it is aborted.
    pub keep_conflicts: bool,
}

/// How a merge went.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Integration {
    /// The target had the source already.
    AlreadyIntegrated,
    /// The target moved up to the source.
    FastForward,
    /// A merge commit joins them.
    MergeCommit,
    /// These paths conflict. The merge was aborted, and the checkout is as it was.
    Conflict(Vec<RepoPath>),
    /// These paths conflict. The merge is paused in the checkout.
    ConflictKept(Vec<RepoPath>),
}

/// A verified merge.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Integrated {
    /// How it went.
    pub status: Integration,
    /// The commit that was merged.
    pub source_head: ObjectId,
    /// The target's commit before.
    pub target_before: ObjectId,
    /// The target's commit now.
    pub target_after: ObjectId,
    /// Whether the checkout has no tracked changes now. A hook may have made some.
    pub is_clean: bool,
    /// Whether it had none before.
    pub was_clean: bool,
    /// The commit that the merge started from, if one side had rewritten or squashed what Git's
    /// merge base would have counted as the other's work.
    pub fork_point: Option<ObjectId>,
    /// The result that the merge queue has made and checked, to which the target only moves up.
    checked: Option<ObjectId>,
}

/// How a merge is to be made.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Terms {
    pub fork_point: Option<ObjectId>,
    pub trusts_forecast: bool,
}

impl IntegrateBranch {
    /// Merges `source` into `target`, and aborts on a conflict.
    pub fn new(source: BranchName, target: BranchName) -> Self {
        Self { source, target, keep_conflicts: false }
    }

    /// Sets [`Self::keep_conflicts`].
    #[must_use]
    pub fn keep_conflicts(self, keep_conflicts: bool) -> Self {
        Self { keep_conflicts, ..self }
    }

    /// Refuses unless the checkout is on the target and idle.
    fn require_ready(&self, repo: &Repo) -> Result<ObjectId> {
        let (target, root, head) = (&self.target, repo.root()?, repo.head()?);
        let target_head = repo.require_branch(target)?;
        repo.require_idle()?;
        if head.branch.as_ref() != Some(target) {
            // Otherwise the hint below would lead to this refusal.
            repo.policy().judge_moves(std::slice::from_ref(target))?;
            let error =
                Error::new(Code::WrongBranch, format_args!("{root} is on {head}, not on {target}"));
            return Err(match repo.worktree_with(target)? {
                Some(worktree) => error
                    .with_hint(format_args!(
                        "Call again with worktreePath {}, which has {target}.",
                        text::quoted(&worktree.path)
                    ))
                    .with_fact("worktreePath", worktree.path),
                None => error,
            }
            .with_fact("branch", target));
        }
        Ok(target_head)
    }

    /// Plans the merge of `source_head`, whichever ref it came from.
    pub(super) fn plan_merge(
        &self,
        repo: &Repo,
        source_head: ObjectId,
        terms: Terms,
    ) -> Result<Plan<Integrated>> {
        let Self { source, target, .. } = self;
        let (target_head, uncommitted) = (self.require_ready(repo)?, repo.status()?);
        let was_clean = uncommitted.tracked_changes().next().is_none();
        let mut work = Integrated {
            status: Integration::AlreadyIntegrated,
            source_head,
            target_before: target_head,
            target_after: target_head,
            is_clean: was_clean,
            was_clean,
            fork_point: None,
            checked: None,
        };
        if repo.is_ancestor(source_head, target_head)? {
            return Ok(Plan::new(format_args!("leave {target} as it is: it has {source}"), work));
        }
        let key = format!("branch.{target}.mergeOptions");
        if repo.config().get(&key).is_some_and(|options| !options.trim().is_empty()) {
            let message = format_args!("{key} is set, and could change what the merge does");
            return Err(Error::new(Code::UnsupportedConfiguration, message).with_fact("key", &key));
        }

        let is_fast_forward = repo.is_ancestor(target_head, source_head)?;
        let (incoming, conflicts) = if is_fast_forward {
            (repo.tree_changes(Some(target_head), Some(source_head))?, Vec::new())
        } else {
            let sides = [(target, target_head), (source, source_head)];
            let (forecast, fork_point) = match terms.fork_point {
                Some(point) => {
                    (repo.forecast_merge_from(point, target_head, source_head)?, Some(point))
                }
                None => from_fork::forecast(&repo.lineage()?, sides)?,
            };
            work.fork_point = fork_point;
            (forecast.changes, forecast.conflicts)
        };
        let summary = match conflicts.len() {
            _ if is_fast_forward => format!("fast-forward {target} to {source}"),
            0 => format!("merge {source} into {target}"),
            count => format!(
                "merge {source} into {target}, with conflicts in {}",
                text::enumerate(conflicts.iter().take(5), count)
            ),
        };
        // An abort would put the edits at risk, and for nothing.
        if !conflicts.is_empty() && !self.keep_conflicts && (terms.trusts_forecast || !was_clean) {
            work.status = Integration::Conflict(conflicts);
            return Ok(Plan::new(summary, work).moving([target.clone()]));
        }

        let scope = BTreeSet::from_iter(incoming.iter().map(|it| it.path.clone()).chain(conflicts));
        // Git would commit what is staged along with a true merge, so it refuses that too.
        let is_in_the_way = |entry: &&StatusEntry| {
            entry.is_conflict()
                || !is_fast_forward && (entry.is_staged() || entry.worktree == 'A')
                || entry.paths().any(|path| scope.contains(path))
        };
        repo.require_none_changed(
            uncommitted.tracked_changes().filter(is_in_the_way).map(|it| &it.path),
        )?;
        repo.require_clear_way(&incoming)?;
        let (status, branch) = if is_fast_forward {
            let moved = Change::set_ref(target.full_ref(), Some(target_head), Some(source_head));
            (Integration::FastForward, moved)
        } else {
            (Integration::MergeCommit, Change::advance_ref(target.full_ref(), Some(target_head)))
        };
        let is_submodule = |it: &&TreeChange| it.incoming.is_some_and(|entry| entry.is_submodule());
        let submodule = incoming.iter().find(is_submodule).map(|it| {
            let root = text::shell_word(repo.location().as_str());
            format!(
                "the submodule {} is not updated; run: git -C {root} submodule update --init",
                it.path
            )
        });
        Ok(Plan::new(summary, Integrated { status, ..work })
            .warning(submodule)
            .touching([branch, Change::head(repo, None)?, Change::checkout(repo, scope)?])
            .moving([target.clone()]))
    }

    fn run_merge(&self, tx: &Transaction<'_>, work: &Integrated) -> Result<()> {
        let (repo, Self { source, target, .. }) = (tx.repo(), self);
        let kind =
            if repo.find_branch(source)?.is_some() { "branch" } else { "remote-tracking branch" };
        let message = format!("Merge {kind} '{source}' into {target}");
        let attempt = |git| tx.attempt(tx.with_reflog_action(&format!("merge {source}"), git));
        // The commit that was planned with, even if its branch has moved since.
        let commit = work.checked.unwrap_or(work.source_head);
        let output = match work.fork_point {
            Some(point) => from_fork::merge(
                repo,
                source,
                point,
                [work.target_before, commit],
                &message,
                attempt,
            ),
            // If plain Git has moved the target meanwhile, a true merge would go unchecked.
            None if work.checked.is_some() || work.status == Integration::FastForward => {
                attempt(merge_command(repo, commit, &message, "--ff-only"))
            }
            None => attempt(merge_command(repo, commit, &message, "--ff")),
        };
        output?.success().map(drop)
    }

    /// The plan where the merge must pass `check`. One that conflicts makes no commit yet.
    fn plan_trial(
        &self,
        repo: &Repo,
        source_head: ObjectId,
        check: String,
    ) -> Result<Plan<Integrated>> {
        let Self { source, target, .. } = self;
        let terms = Terms { trusts_forecast: true, ..Terms::default() };
        let forecast = self.clone().keep_conflicts(false).plan_merge(repo, source_head, terms)?;
        if !forecast.work().moves_target() {
            return self.plan_merge(repo, source_head, terms);
        }
        let summary = format!("merge {source} into {target} if {} passes", text::quoted(&check));
        let trial = Trial::of_branches(target.clone(), vec![source.clone()], false, Some(check));
        Ok(Plan::new(summary, forecast.work().clone()).moving([target.clone()]).after(trial))
    }
}

impl Repo {
    /// The warning that `branch`'s worktree has work which a merge of it leaves out.
    pub fn left_uncommitted(&self, branch: &BranchName) -> Result<Option<String>> {
        let Some(holder) = self.worktree_with(branch)? else { return Ok(None) };
        // A worktree that can't be read is no reason to refuse its branch.
        let Ok(status) = self.within(&holder.path, Repo::status) else { return Ok(None) };
        let paths = Vec::from_iter(status.entries.iter().map(|entry| &entry.path));
        Ok((!paths.is_empty()).then(|| {
            let paths = text::enumerate(paths.iter().take(5), paths.len());
            format!(
                "{branch} has uncommitted files in {}, which are not merged: {paths}",
                holder.path
            )
        }))
    }
}

impl Integrated {
    pub(super) fn moves_target(&self) -> bool {
        matches!(self.status, Integration::FastForward | Integration::MergeCommit)
    }
}

/// `git merge` of `commit`, whatever the user's defaults are. `ff` says whether it must fast-forward.
pub(crate) fn merge_command(repo: &Repo, commit: ObjectId, message: &str, ff: &str) -> Command {
    repo.git(["merge", ff, "--commit", "--no-squash", "--no-edit", "--no-stat"])
        .args(["--strategy=ort", "--no-autostash", "--no-rerere-autoupdate"])
        .args(["--no-overwrite-ignore", &format!("--message={message}")])
        .config("rerere.enabled=false")
        .arg(commit.to_string())
}

impl Operation for IntegrateBranch {
    const NAME: &'static str = "integrate_branch";
    type Work = Integrated;
    type Outcome = Integrated;

    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>> {
        Ok(vec![Lock::worktree(repo)?])
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Integrated>> {
        if self.source == self.target {
            return Err(Error::invalid(format_args!(
                "branch {} can't be merged into itself",
                self.source
            )));
        }
        let source_head = repo.require_branch(&self.source)?;
        let plan = match repo.required_check(&self.target, source_head)? {
            Some(check) => self.plan_trial(repo, source_head, check)?,
            None => self.plan_merge(repo, source_head, Terms::default())?,
        };
        Ok(plan.warning(repo.left_uncommitted(&self.source)?))
    }

    fn plan_after(&self, repo: &Repo, findings: &Findings) -> Result<Plan<Integrated>> {
        let Self { source, target, .. } = self;
        if let Some(output) = &findings.failure {
            return Err(check_failed(
                target,
                format_args!("{target} fails the check by itself"),
                output,
            )
            .with_hint(format_args!(
                "Mend {target} or the check first. A branch that makes it pass can be merged."
            )));
        }
        let [Tried { head, fate, .. }] = &findings.branches[..] else { return self.plan(repo) };
        let plan = match fate {
            Fate::CheckFailed(output) => {
                let what = format_args!("the check fails with {source} merged");
                return Err(check_failed(target, what, output).with_fact("branch", source));
            }
            Fate::Skipped(why) => return Err(Error::new(Code::GitFailed, why)),
            // Another caller's branch has landed first.
            Fate::Conflict(_) => return self.plan(repo),
            _ => self.plan_merge(repo, findings.tip, Terms::default())?,
        };
        let is_merge_commit = plan.work().moves_target() && findings.tip != *head;
        let plan = plan.map(|work| Integrated {
            status: if is_merge_commit { Integration::MergeCommit } else { work.status.clone() },
            source_head: *head,
            checked: Some(findings.tip),
            ..work
        });
        Ok(plan.warning(repo.left_uncommitted(source)?))
    }

    fn apply(&self, tx: &mut Transaction<'_>, work: &mut Integrated) -> Result<()> {
        if matches!(work.status, Integration::AlreadyIntegrated | Integration::Conflict(_)) {
            return Ok(());
        }
        let Err(failure) = self.run_merge(tx, work) else { return Ok(()) };
        let repo = tx.repo();

        // With another commit there, the paused merge is one that plain Git began meanwhile.
        let is_ours = repo.merge_heads()? == [work.source_head];
        let conflicts = if is_ours && failure.code() == Code::GitFailed {
            repo.status()?.conflicts()
        } else {
            Vec::new()
        };
        if self.keep_conflicts && !conflicts.is_empty() {
            work.status = Integration::ConflictKept(conflicts);
            return Ok(());
        }
        let abort = repo.git(["merge", "--abort"]);
        if is_ours && let Err(cause) = tx.abort(abort).and_then(|output| output.success()) {
            tx.warn(cause);
            return Err(failure.with_next_step(NextStep::AbortMerge));
        }
        // Stopped in a hook, Git leaves the result staged and no merge to abort.
        if !is_ours
            && matches!(failure.code(), Code::Timeout | Code::Cancelled)
            && tx.repo().paused()?.is_empty()
        {
            tx.roll_back_checkout()?;
        }
        if conflicts.is_empty() {
            return Err(failure);
        }
        work.status = Integration::Conflict(conflicts);
        Ok(())
    }

    fn verify(&self, repo: &Repo, work: &Integrated) -> Result<Integrated> {
        let Integrated { source_head, target_before, .. } = *work;
        let target = &self.target;
        let target_after = repo.require_branch(target)?;
        verify_that(
            repo.head()? == Head::on(target, target_after),
            format_args!("the checkout is on {target}"),
        )?;
        let (has_result, paused) = match work.status {
            Integration::FastForward => (target_after == source_head, None),
            Integration::MergeCommit => {
                (repo.parents(target_after)? == [target_before, source_head], None)
            }
            Integration::ConflictKept(_) => (
                target_after == target_before && repo.merge_heads()? == [source_head],
                Some(Paused::Merge),
            ),
            Integration::AlreadyIntegrated | Integration::Conflict(_) => {
                (target_after == target_before, None)
            }
        };
        verify_that(
            has_result,
            format_args!("{target} is at the commit that the merge should give"),
        )?;
        verify_that(repo.paused()? == paused.as_slice(), "no other operation is in progress")?;
        let status = repo.status()?;
        // Once the target has moved the merge is complete, and what is staged is a hook's doing.
        let was_aborted = work.was_clean && matches!(work.status, Integration::Conflict(_));
        verify_that(
            !was_aborted || status.counts().staged == 0 && status.conflicts().is_empty(),
            "nothing is left in the index",
        )?;
        Ok(Integrated {
            target_after,
            is_clean: status.tracked_changes().next().is_none(),
            ..work.clone()
        })
    }
}
