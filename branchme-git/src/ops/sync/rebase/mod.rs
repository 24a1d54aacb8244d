mod aside;
mod omitted;

pub(crate) use aside::names_for_moving_aside;
use omitted::Omitted;

use crate::journal::Change;
use crate::repo::{BranchCopy, BranchKind, Drift, Head, IndexFlag, Paused, Upstream, records};
use crate::{
    Base, BranchName, Code, Effect, Error, IoContext, Lock, NextStep, ObjectId, Operation, Plan,
    Repo, RepoPath, Result, Transaction, text, verify_that,
};

/// Our note among Git's on a paused rebase: the base to record once it has finished, if any.
pub(crate) const BASE_NOTE: &str = "branchme-base";

/// Replays the commits of the checkout's branch on a base. Nothing is fetched, no other branch
/// moves, and a conflict is aborted unless it is to be kept.
///
/// Only its own commits are replayed: not those of a long-lived branch that it leaves, nor those
/// that its base has rewritten or squashed. A branch that it is rebased onto becomes its base.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RebaseBranch {
    /// The base; `None` for the branch's upstream as last fetched. Commits that the upstream has
    /// dropped are then left behind.
    pub base: Option<Base>,
    /// Whether a conflict stays in the checkout, for [`ContinueSequence`](crate::ops::ContinueSequence).
    pub keep_conflicts: bool,
    /// Set for a step of a sync, with the last commit that the base has dropped, if any.
    in_sync: Option<Option<ObjectId>>,
}

/// A branch that sits on its base, or whose rebase is paused.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rebased {
    /// The branch.
    pub branch: BranchName,
    /// What it follows.
    pub upstream: Option<Upstream>,
    /// The base's commit.
    pub base: ObjectId,
    /// The last of the commits that were left behind, because the upstream has dropped them.
    pub fork_point: Option<ObjectId>,
    /// Its commit before.
    pub before: ObjectId,
    /// Its commit now.
    pub after: ObjectId,
    /// What Git said, once it has succeeded. It is untrusted text.
    pub output: Option<String>,
    /// The paths at which the rebase is paused; empty if it is finished.
    pub conflicts: Vec<RepoPath>,
    omitted: Omitted,
}

impl RebaseBranch {
    /// Rebases onto `base`, or onto the upstream.
    pub fn onto(base: impl Into<Option<Base>>) -> Self {
        Self { base: base.into(), ..Self::default() }
    }

    /// Sets [`Self::keep_conflicts`].
    #[must_use]
    pub fn keep_conflicts(self, keep_conflicts: bool) -> Self {
        Self { keep_conflicts, ..self }
    }

    /// The step of a sync that rebases onto `copy`, beside untracked files too. It leaves out the
    /// commits up to `dropped`, which that copy once had.
    pub fn in_sync(copy: &BranchCopy, dropped: Option<ObjectId>) -> Result<Self> {
        Ok(Self {
            base: Some(copy.full_ref().parse()?),
            in_sync: Some(dropped),
            keep_conflicts: false,
        })
    }

    /// The base's commit, and the branch that names it, if one does.
    fn resolve_base(
        &self,
        repo: &Repo,
        branch: &BranchName,
    ) -> Result<(ObjectId, Option<BranchCopy>)> {
        if let Some(base) = &self.base {
            let found = repo.branch_named_by(base)?;
            return Ok((repo.resolve_base(base)?, found.as_ref().map(BranchCopy::of)));
        }
        let tracked = upstream_of(repo, branch)
            .map(|upstream| repo.find_ref(&upstream.tracking_ref))
            .transpose()?
            .flatten();
        tracked.map(|found| (found.target, Some(BranchCopy::of(&found)))).ok_or_else(|| {
            Error::new(
                Code::NoUpstream,
                format_args!("branch {branch} has no upstream, or it is gone"),
            )
            .with_hint("Pass baseRef, such as origin/main.")
            .with_fact("branch", branch)
        })
    }
}

/// What `branch` follows, even if no refspec maps it, as in a single-branch clone.
fn upstream_of(repo: &Repo, branch: &BranchName) -> Option<Upstream> {
    repo.upstream(branch).or_else(|| {
        let (remote, followed) = repo.remote_upstream(branch)?;
        Some(Upstream {
            tracking_ref: repo.mirror_of(&remote, &followed),
            remote: remote.to_string(),
            remote_ref: followed.full_ref(),
        })
    })
}

/// The merge base that `git merge-base` finds with `words`, unless `base` contains it.
fn shared_beyond(repo: &Repo, words: &[&str], base: ObjectId) -> Result<Option<ObjectId>> {
    let found = repo.git(["merge-base"]).args(words).output()?;
    if !found.answer()? {
        return Ok(None);
    }
    let shared = ObjectId::from_git(&found.stdout)?;
    Ok((!repo.is_ancestor(shared, base)?).then_some(shared))
}

impl Rebased {
    /// Whether there is nothing to do. Git would still flatten the branch's merges.
    fn is_in_place(&self, repo: &Repo) -> Result<bool> {
        let drops_nothing = self.fork_point.is_none() && self.omitted.old.is_empty();
        Ok(drops_nothing && repo.is_ancestor(self.base, self.before)?)
    }

    /// The commits whose history is not replayed.
    fn boundary(&self) -> Vec<ObjectId> {
        let Omitted { old, inherited, .. } = &self.omitted;
        let all = [self.base]
            .into_iter()
            .chain(self.fork_point)
            .chain([old, inherited].into_iter().flatten().copied());
        std::collections::BTreeSet::from_iter(all).into_iter().collect()
    }

    /// Git takes one upstream, so a commit that joins the whole boundary stands in for several.
    fn upstream_for_git(&self, tx: &Transaction<'_>) -> Result<ObjectId> {
        match &self.boundary()[..] {
            [only] => Ok(*only),
            all => {
                ObjectId::from_git(&tx.run(tx.repo().stand_in(self.base, all, "Upstream"))?.stdout)
            }
        }
    }

    fn record_base(&self, tx: &Transaction<'_>) -> Result<()> {
        self.omitted.record.iter().try_for_each(|record| record.write(tx, &self.branch))
    }

    /// Leaves the rebase paused at `conflicts`.
    fn pause(&mut self, repo: &Repo, conflicts: Vec<RepoPath>) -> Result<()> {
        let file = repo.git_dir().join("rebase-merge").join(BASE_NOTE);
        let record = self.omitted.record.as_ref().map(ToString::to_string);
        self.conflicts = conflicts;
        std::fs::write(&file, record.unwrap_or_default()).doing("write", &file)
    }

    /// What the rebase loses or brings back. `dropped` is the last commit that the base once had.
    fn warnings(&self, repo: &Repo, dropped: Option<ObjectId>) -> Result<Vec<String>> {
        let Self { branch, base, before, fork_point, .. } = self;
        let mut warnings = Vec::new();
        if let Some(dropped) = dropped {
            let count = text::count(repo.divergence(dropped, *base)?.ahead, "commit");
            let fate = match fork_point {
                Some(_) => "are left out; undo the rebase if they are still wanted",
                None => "stay, and a push would publish them again",
            };
            warnings.push(format!(
                "the remote dropped {count} from the base, up to {dropped}; on {branch} they {fate}"
            ));
        }
        if self.is_in_place(repo)? {
            return Ok(warnings);
        }
        for &old in self.omitted.old.iter().filter(|old| Some(**old) != dropped) {
            if repo.merge_proof(old, *base)?.is_none() && !repo.touches_all(old, *base)? {
                let count = text::count(repo.divergence(old, *base)?.ahead, "commit");
                warnings.push(format!(
                    "{branch} leaves behind {count}, up to {old}, which its base does not have; \
                     undo this if that work is still wanted"
                ));
            }
        }
        let merges = repo.git(["rev-list", "--merges", &before.to_string(), "--not"]);
        let merges =
            merges.args(self.boundary().iter().map(ToString::to_string)).arg("--").read()?;
        let merges = records(&merges, b'\n').count();
        if merges > 0 {
            warnings.push(format!(
                "flattening {} drops any change made in a merge itself; compare with {before}",
                text::count(merges, "merge commit")
            ));
        }
        Ok(warnings)
    }
}

impl Operation for RebaseBranch {
    const NAME: &'static str = "rebase_branch";
    const EFFECTS: &'static [Effect] = &[Effect::Change, Effect::Destroy];
    type Work = Rebased;
    type Outcome = Rebased;

    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>> {
        Ok(vec![Lock::worktree(repo)?])
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Rebased>> {
        repo.require_idle()?;
        let position = repo.head()?;
        let (branch, head) = (position.require_branch()?.clone(), position.require_commit()?);
        let (base, named) = self.resolve_base(repo, &branch)?;
        if let (None, Some(copy)) = (&self.base, &named)
            && copy.kind == BranchKind::RemoteTracking
            && let Drift::RewrittenHere(old) = repo.lineage()?.drift(&branch, head, copy)?
        {
            // Git would drop the new versions, as copies of the old ones.
            let message =
                format_args!("{} has commits that {branch} has rewritten since", copy.name);
            let step = if old == copy.tip { NextStep::Replace } else { NextStep::Sync };
            return Err(Error::new(Code::Diverged, message).with_next_step(step));
        }
        let omitted = named.as_ref().map(|named| Omitted::find(&repo.lineage()?, &position, named));
        let mut omitted = omitted.transpose()?.unwrap_or_default();
        let dropped = match (self.in_sync, named) {
            (Some(dropped), _) => {
                omitted.old.extend(dropped.filter(|old| !omitted.old.contains(old)));
                None
            }
            (None, Some(copy)) if copy.kind == BranchKind::RemoteTracking => {
                shared_beyond(repo, &["--fork-point", &copy.full_ref(), &head.to_string()], base)?
            }
            (None, _) => None,
        };
        // Like Git, a rebase onto a base that the caller names keeps what that base has dropped.
        let is_named = self.base.is_some() && self.in_sync.is_none();
        if let Some(dropped) = dropped.filter(|_| is_named)
            && repo.merge_proof(dropped, base)?.is_none()
        {
            omitted.old.retain(|old| *old != dropped);
        }
        let fork_point = dropped.filter(|dropped| !is_named || omitted.old.contains(dropped));
        let status = repo.exact_status()?;
        let untracked = status
            .entries
            .iter()
            .filter(|it| it.is_untracked() && is_named && !repo.is_own_worktree(it));
        repo.require_none_changed(
            status.tracked_changes().chain(untracked).map(|entry| &entry.path),
        )?;
        // An abort is a hard reset, which spares skip-worktree files but not these.
        let index = repo.index()?;
        repo.require_no_hidden_edits(
            index.iter().filter(|(_, entries)| entries[0].flag == Some(IndexFlag::AssumeUnchanged)),
        )?;

        // On its way the checkout passes through the base and through each replayed commit.
        let mut incoming = repo.tree_changes(Some(head), Some(base))?;
        incoming.extend(repo.changes_by_commit(base, head)?);
        incoming.extend(
            repo.forecast_merge(head, base).map(|forecast| forecast.changes).unwrap_or_default(),
        );
        incoming.extend(names_for_moving_aside(repo, &incoming)?);
        repo.require_clear_way(&incoming)?;

        let changes = [
            Change::advance_ref(branch.full_ref(), Some(head)),
            Change::sequence(repo, Paused::Rebase)?,
            Change::checkout(repo, incoming.into_iter().map(|change| change.path))?,
        ];
        let record =
            omitted.record.as_ref().map(|record| record.change(repo, &branch)).transpose()?;
        let work = Rebased {
            upstream: upstream_of(repo, &branch),
            fork_point,
            omitted,
            branch: branch.clone(),
            base,
            before: head,
            after: head,
            output: None,
            conflicts: Vec::new(),
        };
        let warnings = work.warnings(repo, dropped)?;
        Ok(Plan::new(format_args!("rebase {branch} onto {}", base.short()), work)
            .touching(changes)
            .touching(record)
            .moving([branch])
            .pinning([head])
            .warning(warnings))
    }

    fn apply(&self, tx: &mut Transaction<'_>, work: &mut Rebased) -> Result<()> {
        let repo = tx.repo();
        if work.is_in_place(repo)? {
            work.output = Some(String::new());
            return work.record_base(tx);
        }
        let rebase = repo
            .git([
                "rebase",
                "--merge",
                "--strategy=ort",
                "--no-stat",
                "--no-fork-point",
                "--no-rebase-merges",
            ])
            .args([
                "--no-autostash",
                "--no-autosquash",
                "--no-update-refs",
                "--no-rerere-autoupdate",
            ])
            .config("rerere.enabled=false")
            // Following a renamed folder would write to paths that the plan has not checked.
            .config("merge.directoryRenames=false")
            .arg(format!("--onto={}", work.base))
            .arg(work.upstream_for_git(tx)?.to_string());
        let failure = match tx.run(tx.with_reflog_action("rebase", rebase)) {
            Ok(output) => {
                work.output = Some(output.said());
                super::republishing(repo, &work.branch)?.iter().for_each(|it| tx.warn(it));
                return work.record_base(tx);
            }
            Err(failure) => failure,
        };
        if !repo.is_rebasing(work.before, Some(work.base)) {
            // It may have ended in a hook that runs when all is done.
            work.output = (repo.find_branch(&work.branch)? != Some(work.before)).then(String::new);
            work.output.iter().try_for_each(|_| work.record_base(tx))?;
            return Err(failure);
        }
        let conflicts = repo.status()?.conflicts();
        if self.keep_conflicts && failure.code() == Code::GitFailed && !conflicts.is_empty() {
            return work.pause(repo, conflicts).and_then(|()| tx.cover_paused_paths());
        }
        let abort = repo.git(["rebase", "--abort"]);
        if let Err(cause) = tx.abort(abort).and_then(|output| output.success()) {
            tx.warn(format_args!("the rebase is still open, since {cause}"));
            return Err(failure.with_hint("Mend that cause first."));
        }
        if conflicts.is_empty() {
            return Err(failure);
        }
        Err(Error::about_paths(Code::Conflict, "the rebase was aborted at conflicts", conflicts)
            .with_next_step(NextStep::KeepConflicts)
            .with_fact("operation", Paused::Rebase)
            .with_fact("branch", &work.branch))
    }

    fn verify(&self, repo: &Repo, work: &Rebased) -> Result<Rebased> {
        let (branch, after) = (&work.branch, repo.require_branch(&work.branch)?);
        if !work.conflicts.is_empty() {
            let is_paused = after == work.before && repo.is_rebasing(after, Some(work.base));
            return verify_that(is_paused, "the rebase is paused").map(|()| work.clone());
        }
        verify_that(work.output.is_some() && repo.paused()?.is_empty(), "the rebase is over")?;
        verify_that(
            repo.head()? == Head::on(branch, after),
            format_args!("the checkout is on {branch}"),
        )?;
        verify_that(
            repo.is_ancestor(work.base, after)?,
            format_args!("{branch} contains its base"),
        )?;
        Ok(Rebased { after, ..work.clone() })
    }
}
