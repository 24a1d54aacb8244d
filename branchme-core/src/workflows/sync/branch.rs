//! The sync of one branch, once all is fetched.

use branchme_git::Transaction;
use branchme_git::repo::Mark;

use super::fetch::Published;
use super::{Skip, SkipReason, SyncBranches, SyncStatus, SyncStep, SyncedBranch};
use crate::ops::{IntegrateBranch, Integration, MergeFetched, RebaseBranch};
use crate::repo::{BaseBranch, BranchCopy, Drift, Head, Lineage, MergeProof, Paused};
use crate::{BranchName, Code, Effect, Error, ObjectId, RemoteName, Repo, Result, State, text};

pub(super) struct Pass<'a, 't> {
    pub request: &'a SyncBranches,
    pub gone: &'a Published,
    pub tx: &'a mut Transaction<'t>,
    pub report: &'a mut SyncedBranch,
}

/// How one source is brought in. A commit is the last old one, which one side has replaced.
#[derive(Clone, Copy, PartialEq)]
enum Way {
    FastForward,
    Merge(Option<ObjectId>),
    Rebase(Option<ObjectId>),
    /// By a rebase where that is allowed and loses nothing, and otherwise by a merge.
    Tidily(ObjectId),
}

impl Pass<'_, '_> {
    pub(super) fn run(&mut self) -> Result<()> {
        let repo = self.tx.repo().open_worktree(&self.report.path)?;
        let lineage = repo.lineage()?;
        let head = self.head()?;
        let (branch, named) = (head.require_branch()?, self.request.named(&lineage)?);

        if let Some((remote, review)) = repo.untracked_upstream(branch) {
            self.bring_in_review(&lineage, &remote, &review)?;
        } else if let Some(review) = repo.review_ref_of(branch)? {
            self.tx.warn(format_args!("{branch} was fetched from {review} and doesn't follow it, so it gets no new commits from there"));
        }
        let mut copies = lineage.own_copies(branch)?;
        let asked = match named.clone() {
            Some((remote, name)) => remote.map(|remote| (remote, name)),
            None => {
                self.request.remote.clone().zip(lineage.long_lived(branch)?.map(|_| branch.clone()))
            }
        };
        let asked = asked.filter(|asked| asked.1 == *branch || copies.contains(asked));
        if let Some(asked) = &asked {
            if self.gone.contains(asked) {
                return Err(not_found(Some(&asked.0), &asked.1));
            }
            copies = vec![asked.clone()];
        }
        let mut is_published = false;
        for (remote, name) in copies.iter().filter(|copy| !self.gone.contains(copy)) {
            let Some(found) = repo.find_ref(&repo.mirror_of(remote, name))? else { continue };
            let copy = BranchCopy::of(&found);
            if !self.has_stopped() && (asked.is_some() || lineage.is_own_copy(&head, &copy)?) {
                is_published = true;
                self.bring_in_own(&lineage, &copy, asked.is_some())?;
            }
        }
        if asked.is_some() || self.has_stopped() {
            return Ok(());
        }
        // A follower that has just caught up must be judged by its log as it is now.
        if self.report.after == self.report.before {
            self.bring_in_base(&lineage, named, is_published)
        } else {
            self.bring_in_base(&repo.reopen()?.lineage()?, named, is_published)
        }
    }

    fn head(&self) -> Result<Head> {
        let SyncedBranch { branch, after, .. } = &*self.report;
        let branch =
            branch.as_ref().ok_or_else(|| Error::new(Code::DetachedHead, "HEAD is detached"))?;
        Ok(Head::on(branch, *after))
    }

    fn has_stopped(&self) -> bool {
        self.report.status() >= SyncStatus::Skipped
    }

    fn rebases(&self) -> bool {
        self.request.strategy.rebases()
    }

    /// A pull request's ref has no log here, so only the mark shows that it was force-pushed.
    fn bring_in_review(
        &mut self,
        lineage: &Lineage<'_>,
        remote: &RemoteName,
        review: &str,
    ) -> Result<()> {
        let repo = lineage.repo();
        let (head, tip) = (self.head()?, self.tx.fetch_review_ref(remote, review)?);
        let (branch, commit) = (head.require_branch()?, head.require_commit()?);
        let known = Mark::Reviewed.find(repo, branch, commit)?;
        let way = match known {
            Some(old) if repo.is_ancestor(old, tip)? => Way::Merge(None),
            // The branch starts afresh. A merge from the old tip could take back the base's work.
            Some(old)
                if repo.policy().allows(Effect::Destroy)
                    && lineage.only_follows(&head, old, tip)?
                    && !has_resolved_conflicts(repo, [old, tip], commit)? =>
            {
                Way::Rebase(Some(commit))
            }
            Some(old) => {
                self.tx.warn(format_args!(
                    "{review} has dropped the commits up to {old}; they stay, since {branch} has other work too"
                ));
                Way::Merge(None)
            }
            None => Way::Merge(None),
        };
        self.bring_in(repo, &BranchCopy::of_review(review, tip)?, way)?;
        if self.has_stopped() || known == Some(tip) {
            return Ok(());
        }
        Mark::Reviewed.set(self.tx, branch, tip)
    }

    fn bring_in_own(
        &mut self,
        lineage: &Lineage<'_>,
        copy: &BranchCopy,
        is_asked: bool,
    ) -> Result<()> {
        let (repo, head) = (lineage.repo(), self.head()?);
        let (branch, commit) = (head.require_branch()?, head.require_commit()?);
        let is_last = is_asked || lineage.long_lived_by_name(branch).is_some();
        let way = match lineage.drift(branch, commit, copy)? {
            Drift::Ahead if is_last || lineage.long_lived(branch)?.is_some() => Way::FastForward,
            Drift::Ahead => return Ok(()),
            Drift::Behind => Way::FastForward,
            Drift::RewrittenThere(old) if self.rebases() => Way::Rebase(Some(old)),
            Drift::RewrittenThere(old) => Way::Tidily(old),
            // Whoever rewrote the branch has yet to say how that is to be published.
            Drift::RewrittenHere(old) if old == copy.tip && (!is_asked || self.rebases()) => {
                let name = &copy.name;
                self.tx.warn(format_args!("{name} is left alone: it has only commits that {branch} has rewritten or dropped"));
                return Ok(());
            }
            Drift::RewrittenHere(old) => Way::Merge(Some(old)),
            // A rebase would take the base's commits away from under those that build on them.
            _ if self.rebases() && (is_last || !has_merges(repo, copy.tip, commit)?) => {
                Way::Rebase(None)
            }
            _ => Way::Merge(None),
        };
        self.bring_in(repo, copy, way)
    }

    fn bring_in_base(
        &mut self,
        lineage: &Lineage<'_>,
        named: Option<(Option<RemoteName>, BranchName)>,
        is_published: bool,
    ) -> Result<()> {
        let (repo, head) = (lineage.repo(), self.head()?);
        let (branch, commit) = (head.require_branch()?, head.require_commit()?);
        let own_base = lineage.base_of(&head)?;
        let base = match (named, &own_base) {
            (Some((remote, name)), _) => self.require(lineage, remote.as_ref(), &name)?,
            (None, Some(_))
                if lineage.long_lived(branch)?.is_some() && repo.base_record(branch).is_none() =>
            {
                return Ok(());
            }
            (None, Some(base)) if self.request.remote.is_none() => base.clone(),
            (None, Some(base)) => {
                self.require(lineage, self.request.remote.as_ref(), &base.branch)?
            }
            (None, None) => return Ok(()),
        };
        if base.is_called(branch) {
            return Ok(());
        }
        if let Some(merged) =
            lineage.merged_into(&head, &base)?.filter(|it| it.proof != MergeProof::Ancestry)
        {
            let why = format!(
                "it is merged into {} by {}, and can be landed",
                merged.target, merged.proof
            );
            if self.request.all {
                self.report.skip = Some(Skip::new(SkipReason::Merged, why));
                return Ok(());
            }
            self.tx.warn(format_args!("{branch} is finished: {why}"));
        }

        let fork = lineage.fork(&head, &base)?;
        let mut copies = base.newest().to_vec();
        // The copy that has replaced the old commits must come first.
        if let (Some(old), [_, second]) = (fork.outdated, &copies[..])
            && repo.merge_proof(old, second.tip)?.is_some()
        {
            copies.reverse();
        }
        let mut record = lineage.record(&base, Some(base.tip))?;
        record.replaced = fork.replaced;
        let is_its_base = own_base.is_some_and(|own| own.branch == base.branch);
        let is_due = is_its_base && !self.rebases() && !repo.is_ancestor(base.tip, commit)?;
        let record = Some(record).filter(|record| is_due && lineage.is_news(branch, record));
        // It is declared first, so that recovery doesn't take the merge for the whole.
        self.tx.record(Vec::from_iter(
            record.as_ref().map(|it| it.change(repo, branch)).transpose()?,
        ))?;

        let mut way = match fork.outdated {
            // A rebase would only flatten the merge that has just brought in a colleague's commits.
            None if self.report.status() == SyncStatus::MergeCommit
                && repo.is_ancestor(base.tip, commit)? =>
            {
                Way::Merge(None)
            }
            _ if self.rebases() => Way::Rebase(None),
            Some(old) if !is_published => Way::Tidily(old),
            old => Way::Merge(old),
        };
        for copy in &copies {
            self.bring_in(repo, copy, std::mem::replace(&mut way, Way::Merge(None)))?;
            if self.has_stopped() {
                break;
            }
        }
        // A rebase has recorded the base itself, and a merge that was not made changes nothing.
        let is_merged = |step: &SyncStep| {
            step.source == copies[0].name
                && !matches!(step.status, SyncStatus::Rebased | SyncStatus::Conflict)
        };
        match record.filter(|_| self.report.steps.iter().any(is_merged)) {
            Some(record) => record.write(self.tx, branch),
            None => Ok(()),
        }
    }

    fn require(
        &self,
        lineage: &Lineage<'_>,
        remote: Option<&RemoteName>,
        name: &BranchName,
    ) -> Result<BaseBranch> {
        let found = lineage.find_on(remote, name)?;
        let is_gone = |base: &BaseBranch| {
            let published = base.remote.clone().map(|remote| (remote, base.branch.clone()));
            base.local.is_none() && published.is_some_and(|it| self.gone.contains(&it))
        };
        found.filter(|base| !is_gone(base)).ok_or_else(|| not_found(remote, name))
    }

    fn bring_in(&mut self, repo: &Repo, source: &BranchCopy, way: Way) -> Result<()> {
        let commit = self.head()?.require_commit()?;
        let (status, conflicts) = match way {
            Way::Rebase(old) => self.rebase(source, old)?,
            Way::Tidily(old) if !has_resolved_conflicts(repo, [old, source.tip], commit)? => {
                match self.rebase(source, Some(old)) {
                    Err(refusal)
                        if refusal.state() == State::Unchanged
                            && refusal.code() != Code::Cancelled =>
                    {
                        return self.bring_in(repo, source, Way::Merge(Some(old)));
                    }
                    rebased => rebased?,
                }
            }
            _ if repo.is_ancestor(source.tip, commit)? => {
                (SyncStatus::AlreadyIntegrated, Vec::new())
            }
            Way::Tidily(old) => self.merge(source, |merge| merge.from(Some(old)))?,
            Way::Merge(old) => self.merge(source, |merge| merge.from(old))?,
            Way::FastForward => self.merge(source, MergeFetched::fast_forward_only)?,
        };
        if status == SyncStatus::Conflict && self.request.all {
            let paths = text::enumerate(conflicts.iter().take(5), conflicts.len());
            let why = format!("it would conflict with {} in {paths}", source.name);
            self.report.skip = Some(Skip::new(SkipReason::Conflict, why));
        }
        self.report.steps.push(SyncStep { source: source.name.clone(), status, conflicts });
        Ok(())
    }

    fn rebase(
        &mut self,
        onto: &BranchCopy,
        dropped: Option<ObjectId>,
    ) -> Result<(SyncStatus, Vec<crate::RepoPath>)> {
        let keeps = self.rebases() && self.request.strategy.keeps_conflicts();
        let mut request = RebaseBranch::in_sync(onto, dropped)?.keep_conflicts(keeps);
        // A pull request's ref has no name here.
        if self.tx.repo().find_ref(&onto.full_ref())?.is_none() {
            request.base = Some(onto.tip.to_string().parse()?);
        }
        let rebased = self.tx.compose_in(&self.report.path, &request)?;
        self.report.after = Some(rebased.after);
        self.report.paused = (!rebased.conflicts.is_empty()).then_some(Paused::Rebase);
        Ok((SyncStatus::of_rebase(&rebased), rebased.conflicts))
    }

    fn merge(
        &mut self,
        source: &BranchCopy,
        adjust: impl FnOnce(MergeFetched) -> MergeFetched,
    ) -> Result<(SyncStatus, Vec<crate::RepoPath>)> {
        let request =
            IntegrateBranch::new(source.name.clone(), self.head()?.require_branch()?.clone())
                .keep_conflicts(self.request.strategy.keeps_conflicts());
        let merge = adjust(MergeFetched::new(request, source.tip).trusting_the_forecast());
        let merged = self.tx.compose_in(&self.report.path, &merge)?;
        self.report.after = Some(merged.target_after);
        Ok(match merged.status {
            Integration::AlreadyIntegrated => (SyncStatus::AlreadyIntegrated, Vec::new()),
            Integration::FastForward => (SyncStatus::FastForward, Vec::new()),
            Integration::Conflict(paths) => (SyncStatus::Conflict, paths),
            Integration::ConflictKept(paths) => {
                self.report.paused = Some(Paused::Merge);
                (SyncStatus::ConflictKept, paths)
            }
            _ => (SyncStatus::MergeCommit, Vec::new()),
        })
    }
}

fn not_found(remote: Option<&RemoteName>, branch: &BranchName) -> Error {
    match remote {
        Some(remote) => {
            Error::new(Code::RemoteBranchNotFound, format_args!("{remote} has no branch {branch}"))
                .with_fact("remote", remote)
        }
        None => Error::new(Code::BranchNotFound, format_args!("there is no branch {branch}")),
    }
    .with_fact("branch", branch)
}

fn has_merges(repo: &Repo, other: ObjectId, head: ObjectId) -> Result<bool> {
    let list =
        repo.git(["rev-list", "--merges", "--max-count=1", &format!("{other}..{head}"), "--"]);
    Ok(!list.read()?.is_empty())
}

/// Whether a merge that `head` has and `others` lack made changes of its own, which a rebase drops.
fn has_resolved_conflicts(repo: &Repo, others: [ObjectId; 2], head: ObjectId) -> Result<bool> {
    let log = repo.git(["log", "--merges", "--cc", "--format=", "--no-ext-diff", "--no-textconv"]);
    let log = log.args(["--no-show-signature", &head.to_string(), "--not"]);
    let printed = log.args(others.map(|other| other.to_string())).arg("--").read_line_starts(4)?;
    Ok(branchme_git::repo::records(&printed, b'\n').any(|line| line.starts_with(b"@@")))
}
