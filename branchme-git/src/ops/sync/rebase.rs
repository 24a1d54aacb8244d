use std::collections::BTreeSet;

use crate::journal::Change;
use crate::repo::{Head, IndexFlag, Paused, TreeChange, Upstream, records};
use crate::{
    Base, BranchName, Code, Effect, Error, Lock, NextStep, ObjectId, Operation, Plan, Repo,
    RepoPath, Result, Transaction, text, verify_that,
};

/// Replays the commits of the checkout's branch on a base. Nothing is fetched, no other branch
/// moves, and a conflict is aborted.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RebaseBranch {
    /// The base; `None` for the branch's upstream as last fetched. Commits that the upstream has
    /// dropped are then left behind.
    pub base: Option<Base>,
}

/// A branch that sits on its base.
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
}

impl RebaseBranch {
    /// Rebases onto `base`, or onto the upstream.
    pub fn onto(base: impl Into<Option<Base>>) -> Self {
        Self { base: base.into() }
    }

    /// The base's commit, and the tracking ref that names it, if one does.
    fn resolve_base(&self, repo: &Repo, branch: &BranchName) -> Result<(ObjectId, Option<String>)> {
        let is_tracking = |name: &String| name.starts_with("refs/remotes/");
        if let Some(base) = &self.base {
            let name = base.to_string().parse::<BranchName>().ok();
            let found = name.map(|name| repo.find_local_or_tracking(&name)).transpose()?.flatten();
            return Ok((repo.resolve_base(base)?, found.map(|it| it.name).filter(is_tracking)));
        }
        let tracked = upstream_of(repo, branch)
            .map(|upstream| repo.find_ref(&upstream.tracking_ref))
            .transpose()?
            .flatten();
        tracked.map(|found| (found.target, Some(found.name).filter(is_tracking))).ok_or_else(|| {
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

/// The files that a conflict between a file and a folder could write over: Git moves the file
/// aside to `path~HEAD` or `path~1a2b3c4 (subject)`.
fn names_for_moving_aside(repo: &Repo, incoming: &[TreeChange]) -> Result<Vec<TreeChange>> {
    let root = repo.root()?;
    let paths: BTreeSet<_> = incoming
        .iter()
        .flat_map(|change| change.path.folders().chain([change.path.clone()]))
        .map(|path| path.under(root))
        .collect();
    let folders: BTreeSet<_> = paths.iter().filter_map(|path| path.parent()).collect();
    let is_label = |label: &str| {
        let is_id = |id: &str| id.bytes().all(|byte| byte.is_ascii_hexdigit());
        label.starts_with("HEAD") || label.split_once(" (").is_some_and(|(id, _)| is_id(id))
    };
    let is_aside = |file: &std::path::PathBuf| {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        name.match_indices('~').any(|(at, _)| {
            is_label(&name[at + 1..]) && paths.contains(&file.with_file_name(&name[..at]))
        })
    };
    let files = folders.into_iter().flat_map(std::fs::read_dir).flatten().flatten();
    let aside = files.map(|file| file.path()).filter(is_aside);
    Ok(aside
        .filter_map(|file| RepoPath::below(root, &file))
        .map(|path| TreeChange::write(path, repo))
        .collect())
}

impl Rebased {
    /// Whether there is nothing to do. Git would still flatten the branch's merges.
    fn is_in_place(&self, repo: &Repo) -> Result<bool> {
        Ok(self.fork_point.is_none() && repo.is_ancestor(self.base, self.before)?)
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
        let own = format!("{}..{before}", fork_point.unwrap_or(*base));
        let merges = repo.git(["rev-list", "--merges", &own, &format!("^{base}"), "--"]).read()?;
        let merges = records(&merges, b'\n').count();
        if merges > 0 {
            warnings.push(format!(
                "flattening {} drops any change made in a merge itself; compare with {before}",
                text::count(merges, "merge commit")
            ));
        }
        if let Ok((remote, destination)) = repo.push_destination(branch)
            && let Some(pushed) = repo.find_ref(&repo.mirror_of(&remote, &destination))?
            && shared_beyond(repo, &[&pushed.target.to_string(), &before.to_string()], *base)?
                .is_some()
        {
            warnings.push(format!(
                "commits that {remote} has are rewritten, so a push will be rejected; \
                 to push, undo the rebase and merge instead"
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
        let (base, tracking_ref) = self.resolve_base(repo, &branch)?;
        let dropped = tracking_ref
            .map(|name| shared_beyond(repo, &["--fork-point", &name, &head.to_string()], base))
            .transpose()?
            .flatten();
        let status = repo.exact_status()?;
        let untracked =
            status.entries.iter().filter(|entry| entry.is_untracked() && self.base.is_some());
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
        let work = Rebased {
            upstream: upstream_of(repo, &branch),
            fork_point: dropped.filter(|_| self.base.is_none()),
            branch: branch.clone(),
            base,
            before: head,
            after: head,
            output: None,
        };
        let warnings = work.warnings(repo, dropped)?;
        Ok(Plan::new(format_args!("rebase {branch} onto {}", base.short()), work)
            .touching(changes)
            .moving([branch])
            .pinning([head])
            .warning(warnings))
    }

    fn apply(&self, tx: &mut Transaction<'_>, work: &mut Rebased) -> Result<()> {
        let repo = tx.repo();
        if work.is_in_place(repo)? {
            work.output = Some(String::new());
            return Ok(());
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
            .arg(work.fork_point.unwrap_or(work.base).to_string());
        let failure = match tx.run(tx.with_reflog_action("rebase", rebase)) {
            Ok(output) => {
                work.output = Some(output.said());
                return Ok(());
            }
            Err(failure) => failure,
        };
        if !repo.is_rebasing(work.before, Some(work.base)) {
            // It may have ended in a hook that runs when all is done.
            work.output = (repo.find_branch(&work.branch)? != Some(work.before)).then(String::new);
            return Err(failure);
        }
        let conflicts = repo.status()?.conflicts();
        let abort = repo.git(["rebase", "--abort"]);
        if let Err(cause) = tx.abort(abort).and_then(|output| output.success()) {
            tx.warn(format_args!("the rebase is still open, since {cause}"));
            return Err(failure.with_hint("Mend that cause first."));
        }
        if conflicts.is_empty() {
            return Err(failure);
        }
        Err(Error::about_paths(Code::Conflict, "the rebase was aborted at conflicts", conflicts)
            .with_next_step(NextStep::MergeInstead)
            .with_fact("branch", &work.branch))
    }

    fn verify(&self, repo: &Repo, work: &Rebased) -> Result<Rebased> {
        let (branch, after) = (&work.branch, repo.require_branch(&work.branch)?);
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
