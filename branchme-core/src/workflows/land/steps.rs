use branchme_git::Transaction;
use branchme_git::journal::Change;
use branchme_git::ops::{ChangeBranch, IntegrateBranch, MergeFetched, RetireBranch};
use branchme_git::repo::{BaseBranch, Head};
use branchme_worktree::{RemoveWorktree, RemoveWorktreeAndBranch};
use camino::Utf8Path;

use super::{LandBranch, Landed, TargetSync};
use crate::{AbsolutePath, BranchName, Code, Error, ObjectId, Repo, Result};

impl LandBranch {
    /// Nothing changes until the proof holds. After that, each step is tried.
    pub(super) fn take_steps(&self, tx: &mut Transaction<'_>, landed: &mut Landed) -> Result<()> {
        landed.cwd = require_outside(tx.repo(), landed.worktree_path.as_deref()).map(Some).into();
        if !landed.cwd.is_settled() {
            return Ok(());
        }
        let arrival = self.find_remote(tx.repo()).and_then(|remote| {
            landed.remote = Some(remote.clone());
            self.fetch(tx, remote)
        });
        landed.fetch = arrival.as_ref().map(|it| Some(it.target.tip)).map_err(Error::clone).into();
        let Ok(arrival) = arrival else { return Ok(()) };

        let fetched = arrival.target.tip;
        landed.is_ancestor =
            landed.source_head.and_then(|head| tx.repo().is_ancestor(head, fetched).ok());
        landed.proof =
            landed.source_head.map(|head| self.prove(tx, &arrival, head)).transpose().into();
        if !landed.proof.is_settled() {
            return Ok(());
        }
        self.declare(tx, landed.source_head, fetched)?;
        // The source's settings still say what it is called on GitHub.
        landed.stacked = self.mind_stacked_pull_requests(tx, &arrival.target.branch)?;

        self.remove(tx, landed, &arrival.target);
        let synced = tx.repo().worktree_with(&self.target).and_then(|holder| {
            landed.target_worktree = holder.map(|worktree| worktree.path);
            let holder = landed.target_worktree.as_deref();
            self.sync_target(tx, holder, arrival.target.name, fetched)
        });
        landed.target_sync = synced.into();
        Ok(())
    }

    /// Records the last steps before the first, or a landing that is killed between two would
    /// pass for finished. What is refused later drops out of the entry when it is read back.
    fn declare(
        &self,
        tx: &mut Transaction<'_>,
        source_head: Option<ObjectId>,
        fetched: ObjectId,
    ) -> Result<()> {
        let local = tx.repo().find_branch(&self.target)?.unwrap_or(fetched);
        let is_behind = local != fetched && tx.repo().is_ancestor(local, fetched)?;
        let deletion =
            source_head.map(|head| Change::set_ref(self.source.full_ref(), Some(head), None));
        let catch_up =
            is_behind.then(|| Change::set_ref(self.target.full_ref(), Some(local), Some(fetched)));
        tx.record(deletion.into_iter().chain(catch_up).collect())
    }

    /// Removes the worktree and the source, and takes the main worktree off the source.
    fn remove(&self, tx: &mut Transaction<'_>, landed: &mut Landed, target: &BaseBranch) {
        let fetched = target.tip;
        let retirement = (landed.source_head)
            .map(|head| RetireBranch::new(self.source.clone(), head, target.name.clone()).landed());
        let removal = landed
            .worktree_path
            .as_ref()
            .map_or(Ok(None), |path| self.removal(tx.repo(), path, landed.source_head, fetched));
        let gone = removal.and_then(|removal| {
            let both = removal.map(|it| RemoveWorktreeAndBranch::new(it, retirement.clone()));
            both.map(|both| tx.compose(&both)).transpose()
        });
        let gone = gone.map_err(|error| match error.code() {
            Code::DirtyWorktree => error.with_hint("That work is not merged. Commit it elsewhere, or drop it with remove_worktree and discardChanges."),
            _ => error,
        });
        landed.removed = gone.iter().flatten().find_map(|gone| gone.worktree.clone());
        let ignored = landed.removed.as_ref().map(|removed| removed.ignored.clone());
        landed.worktree = gone.as_ref().map(|_| ignored).map_err(Error::clone).into();
        landed.checkout = self.leave_source(tx).into();

        let retired = match (retirement, gone.map(|gone| gone?.branch)) {
            (None, _) => Ok(None),
            (Some(_), Err(cause)) => {
                Err(Error::new(cause.code(), "the branch is kept with its worktree")
                    .with_hint(crate::hints::of(&cause)))
            }
            (Some(_), Ok(Some(retired))) if landed.checkout.done().is_none() => retired.map(Some),
            // It had no linked worktree, or the main one has only now let go of it.
            (Some(retirement), Ok(_)) => tx.compose(&retirement).map(Some),
        };
        let children = retired.iter().flatten().flat_map(|retired| &retired.children);
        landed.children = children.map(|(child, _)| child.clone()).collect();
        landed.branch = retired.map(|retired| retired.map(drop)).into();
    }

    /// The removal of the worktree at `path`, unless it is gone. It must hold what was proven.
    fn removal(
        &self,
        repo: &Repo,
        path: &Utf8Path,
        source_head: Option<ObjectId>,
        fetched: ObjectId,
    ) -> Result<Option<RemoveWorktree>> {
        if repo.find_worktree(path)?.is_none() && !path.exists() {
            return Ok(None);
        }
        let worktree = repo.worktree_at(path)?;
        let is_proven = match &worktree.head {
            head if *head == Head::on(&self.source, source_head) => source_head.is_some(),
            Head { branch: Some(branch), commit: Some(commit), .. } if *branch == self.target => {
                repo.is_ancestor(*commit, fetched)?
            }
            _ => false,
        };
        if !is_proven {
            repo.within(path, Repo::require_idle)?;
            return Err(Error::new(
                Code::WrongBranch,
                format_args!("{path} is on {}, which is not what was proven merged", worktree.head),
            )
            .with_hint("Leave worktreePath out, or use remove_worktree."));
        }
        Ok(Some(RemoveWorktree::new(AbsolutePath::new(path)?).delete_ignored(true)))
    }

    /// The main worktree can't be removed, so it is switched.
    fn leave_source(&self, tx: &mut Transaction<'_>) -> Result<Option<()>> {
        let Some(main) = tx.repo().worktree_with(&self.source)?.filter(|worktree| worktree.is_main)
        else {
            return Ok(None);
        };
        tx.compose_in(&main.path, &ChangeBranch::new(self.target.clone())).map(|_| Some(()))
    }

    fn sync_target(
        &self,
        tx: &mut Transaction<'_>,
        holder: Option<&Utf8Path>,
        upstream: BranchName,
        fetched: ObjectId,
    ) -> Result<Option<TargetSync>> {
        if tx.repo().find_branch(&self.target)?.is_none() {
            return Ok(None);
        }
        let local = tx.repo().require_branch(&self.target)?;
        if tx.repo().is_ancestor(fetched, local)? {
            return Ok(None);
        }
        let merge = MergeFetched::new(IntegrateBranch::new(upstream, self.target.clone()), fetched)
            .fast_forward_only();
        if let Some(root) = holder {
            return tx.compose_in(root, &merge).map(|_| Some(TargetSync::FastForwarded));
        }
        merge.require_no_divergence(tx.repo())?;
        let name = self.target.full_ref();
        tx.record(vec![Change::set_ref(name.clone(), Some(local), Some(fetched))])?;
        tx.set_refs(&[(&name, Some(local), Some(fetched))]).map(|()| Some(TargetSync::RefMoved))
    }
}

fn require_outside(repo: &Repo, worktree: Option<&Utf8Path>) -> Result<()> {
    match worktree
        .filter(|path| repo.location().starts_with(path) && *path != repo.main_worktree().path)
    {
        None => Ok(()),
        Some(path) => Err(Error::new(
            Code::CurrentWorktree,
            format_args!("this call comes from {path}, which it would remove"),
        )
        .with_hint(format_args!("Call from {}.", repo.main_worktree().path))),
    }
}
