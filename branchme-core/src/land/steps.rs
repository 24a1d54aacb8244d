use branchme_git::Transaction;
use branchme_git::journal::Change;
use branchme_git::ops::{ChangeBranch, IntegrateBranch, MergeFetched, RetireBranch};
use branchme_git::repo::Head;
use branchme_worktree::{RemoveWorktree, Removed};
use camino::Utf8Path;

use super::{LandBranch, Landed, Progress, TargetSync};
use crate::{AbsolutePath, BranchName, Code, Error, ObjectId, Repo, Result};

impl LandBranch {
    /// Nothing changes until the proof holds. After that, each step is tried.
    pub(super) fn take_steps(&self, tx: &mut Transaction<'_>, landed: &mut Landed) -> Result<()> {
        landed.cwd = require_outside(tx.repo(), landed.worktree_path.as_deref()).map(Some).into();
        if !landed.cwd.is_settled() {
            return Ok(());
        }
        let fetched = tx.repo().require_remote(self.remote.as_ref()).and_then(|remote| {
            landed.remote = Some(remote.clone());
            tx.repo().require_branch(&self.target)?;
            tx.fetch_branch(&remote, &self.target)
        });
        landed.fetch =
            fetched.as_ref().map(|fetched| Some(fetched.head)).map_err(Error::clone).into();
        let Ok(fetched) = fetched else { return Ok(()) };

        landed.is_ancestor =
            landed.source_head.and_then(|head| tx.repo().is_ancestor(head, fetched.head).ok());
        landed.proof =
            landed.source_head.map(|head| self.prove(tx, &fetched, head)).transpose().into();
        if !landed.proof.is_settled() {
            return Ok(());
        }
        self.declare(tx, landed.source_head, fetched.head)?;

        if let Some(path) = &landed.worktree_path {
            let removed = self.remove_worktree(tx, path, landed.source_head, fetched.head);
            landed.removed = removed.clone().ok().flatten();
            landed.worktree = removed.map(|removed| removed.map(|it| it.ignored)).into();
        } else {
            landed.worktree = Progress::NotNeeded;
        }
        landed.checkout = self.leave_source(tx).into();
        landed.branch = match (landed.source_head, landed.worktree.refusal()) {
            (None, _) => Progress::NotNeeded,
            (Some(_), Some(cause)) => Progress::Refused(
                Error::new(cause.code(), "the branch is kept with its worktree")
                    .with_hint(cause.hint()),
            ),
            // The proof is against the remote's target, which the local one may not have yet.
            (Some(head), None) => tx
                .compose(
                    &RetireBranch::new(self.source.clone(), head, self.target.clone()).force(true),
                )
                .map(|_| Some(()))
                .into(),
        };
        let synced = tx.repo().worktree_with(&self.target).and_then(|holder| {
            landed.target_worktree = holder.map(|worktree| worktree.path);
            let holder = landed.target_worktree.as_deref();
            self.sync_target(tx, holder, fetched.short_name(), fetched.head)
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
        let local = tx.repo().require_branch(&self.target)?;
        let is_behind = local != fetched && tx.repo().is_ancestor(local, fetched)?;
        let deletion =
            source_head.map(|head| Change::set_ref(self.source.full_ref(), Some(head), None));
        let catch_up =
            is_behind.then(|| Change::set_ref(self.target.full_ref(), Some(local), Some(fetched)));
        tx.record(deletion.into_iter().chain(catch_up).collect())
    }

    fn remove_worktree(
        &self,
        tx: &mut Transaction<'_>,
        path: &Utf8Path,
        source_head: Option<ObjectId>,
        fetched: ObjectId,
    ) -> Result<Option<Removed>> {
        let repo = tx.repo();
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
        let removed = tx.compose(&RemoveWorktree::new(AbsolutePath::new(path)?).delete_ignored(true)).map_err(|error| match error.code() {
            Code::DirtyWorktree => error.with_hint("That work is not merged. Commit it elsewhere, or drop it with remove_worktree and discardChanges."),
            _ => error,
        })?;
        Ok(Some(removed))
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
