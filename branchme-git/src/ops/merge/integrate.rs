use crate::journal::Change;
use crate::repo::{Head, Paused};
use crate::{
    BranchName, Code, Error, Lock, NextStep, ObjectId, Operation, Plan, Repo, RepoPath, Result,
    Transaction, verify_that,
};

/// Merges a local branch into the one that the checkout is on.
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

    /// Refuses unless the checkout is on the target, idle and clean.
    pub(crate) fn require_ready(&self, repo: &Repo) -> Result<ObjectId> {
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
                        crate::text::quoted(&worktree.path)
                    ))
                    .with_fact("worktreePath", worktree.path),
                None => error,
            }
            .with_fact("branch", target));
        }
        repo.require_tracked_clean()?;
        Ok(target_head)
    }

    /// Plans the merge of `source_head`, whichever ref it came from.
    pub(crate) fn plan_merge(
        &self,
        repo: &Repo,
        source_head: ObjectId,
    ) -> Result<Plan<Integrated>> {
        let Self { source, target, .. } = self;
        let target_head = self.require_ready(repo)?;
        let work = |status| Integrated {
            status,
            source_head,
            target_before: target_head,
            target_after: target_head,
            is_clean: true,
        };
        if repo.is_ancestor(source_head, target_head)? {
            return Ok(Plan::new(
                format_args!("leave {target} as it is: it has {source}"),
                work(Integration::AlreadyIntegrated),
            ));
        }
        let key = format!("branch.{target}.mergeOptions");
        if repo.config().get(&key).is_some_and(|options| !options.trim().is_empty()) {
            let message = format_args!("{key} is set, and could change what the merge does");
            return Err(Error::new(Code::UnsupportedConfiguration, message).with_fact("key", &key));
        }

        let (status, incoming, conflicts) = if repo.is_ancestor(target_head, source_head)? {
            (
                Integration::FastForward,
                repo.tree_changes(Some(target_head), Some(source_head))?,
                Vec::new(),
            )
        } else {
            let forecast = repo.forecast_merge(target_head, source_head)?;
            (Integration::MergeCommit, forecast.changes, forecast.conflicts)
        };
        repo.require_clear_way(&incoming)?;
        let summary = match (&status, conflicts.len()) {
            (Integration::FastForward, _) => format!("fast-forward {target} to {source}"),
            (_, 0) => format!("merge {source} into {target}"),
            (_, count) => format!(
                "merge {source} into {target}, with conflicts in {}",
                crate::text::enumerate(conflicts.iter().take(5), count)
            ),
        };
        let scope = incoming.into_iter().map(|change| change.path).chain(conflicts);
        let branch = match status {
            Integration::FastForward => {
                Change::set_ref(target.full_ref(), Some(target_head), Some(source_head))
            }
            _ => Change::advance_ref(target.full_ref(), Some(target_head)),
        };
        Ok(Plan::new(summary, work(status))
            .touching([branch, Change::head(repo, None)?, Change::checkout(repo, scope)?])
            .moving([target.clone()]))
    }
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
        self.plan_merge(repo, repo.require_branch(&self.source)?)
    }

    fn apply(&self, tx: &mut Transaction<'_>, work: &mut Integrated) -> Result<()> {
        if work.status == Integration::AlreadyIntegrated {
            return Ok(());
        }
        let repo = tx.repo();
        let kind = if repo.find_branch(&self.source)?.is_some() {
            "branch"
        } else {
            "remote-tracking branch"
        };
        let merge = repo
            .git([
                "merge",
                "--ff",
                "--commit",
                "--no-squash",
                "--no-edit",
                "--no-stat",
                "--strategy=ort",
            ])
            .args(["--no-autostash", "--no-rerere-autoupdate", "--no-overwrite-ignore"])
            .config("rerere.enabled=false")
            .arg(format!("--message=Merge {kind} '{}' into {}", self.source, self.target))
            // The commit that was checked, even if its branch has moved since.
            .arg(work.source_head.to_string());
        let Err(failure) = tx.run(tx.with_reflog_action(&format!("merge {}", self.source), merge))
        else {
            return Ok(());
        };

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
        let was_aborted = matches!(work.status, Integration::Conflict(_));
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
