//! The queue's own worktree. It is made on first use and then kept, so that builds stay warm.
//!
//! It lies among the other worktrees, since some test runners skip whatever is below `.git`, and
//! other tools take a folder inside a checkout for a part of that.

use std::fs;
use std::path::Path;
use std::time::Duration;

use camino::Utf8PathBuf;

use super::candidate::Candidate;
use super::merge::Merge;
use super::{Fate, LOCK_REASON, Provision, Trial, Turn};
use crate::process::{Command, Output, Script};
use crate::repo::Worktree;
use crate::{BranchName, Code, Effect, Error, Host, ObjectId, Repo, Result};

/// No branch can have this name, so no other worktree has it.
const FOLDER: &str = ".merge-queue";

pub(super) struct Workplace<'a> {
    pub repo: &'a Repo,
    /// The target's commit.
    pub base: ObjectId,
    trial: &'a Trial,
    turn: &'a Turn,
    host: &'a dyn Host,
    provision: Option<Provision>,
    /// It is opened only when something needs merging.
    there: Option<Repo>,
    /// The commit that its files are known to be exactly those of.
    clean_at: Option<ObjectId>,
    checks: usize,
    warnings: Vec<String>,
}

impl<'a> Workplace<'a> {
    pub(super) fn new(
        repo: &'a Repo,
        trial: &'a Trial,
        base: ObjectId,
        turn: &'a Turn,
        host: &'a dyn Host,
        provision: Option<Provision>,
    ) -> Self {
        let (there, clean_at, checks, warnings) = Default::default();
        Self { repo, base, trial, turn, host, provision, there, clean_at, checks, warnings }
    }

    pub(super) fn target(&self) -> &BranchName {
        &self.trial.target
    }

    /// The number of checks, and the warnings.
    pub(super) fn finish(self) -> (usize, Vec<String>) {
        (self.checks, self.warnings)
    }

    /// Merges `candidate` into `head`, and gives the new commit. With `squashed`, the tips of the
    /// branches that `head` has only the changes of, it squashes this one too.
    pub(super) fn merge(
        &mut self,
        mut head: ObjectId,
        candidate: &Candidate,
        squashed: Option<&Vec<ObjectId>>,
    ) -> Result<Result<ObjectId, Fate>> {
        let (repo, tip, mut fork_point) = (self.repo, candidate.tip, candidate.fork_point);
        let (source, target) = ((&candidate.branch, tip), &self.trial.target);
        let Some(squashed) = squashed else {
            return self.make(head, source, fork_point, |merge| merge.commit(target));
        };
        let lineage = repo.lineage()?;
        // A squash would copy the commits that the branch has from the target's upstream.
        if let Some((upstream, commit)) = &candidate.upstream_part(&lineage, target)? {
            match self.make(head, (upstream, *commit), None, |merge| merge.commit(target))? {
                Ok(merged) => head = merged,
                // Only the branch's own history can have the resolution.
                Err(Fate::Conflict(_)) => {
                    let merged = self.make(head, source, fork_point, |it| it.commit(target))?;
                    let branch = &candidate.branch;
                    let warning = format!(
                        "{branch} is merged and not squashed, since it resolves a conflict of {target} with {upstream}"
                    );
                    let is_news = merged.is_ok() && !self.warnings.contains(&warning);
                    self.warnings.extend(is_news.then_some(warning));
                    return Ok(merged);
                }
                refused => return Ok(refused),
            }
        }
        for other in squashed {
            let shared = repo.merge_base(tip, *other)?;
            if shared == Some(tip) {
                return Ok(Ok(head));
            }
            if let Some(shared) = shared
                && !repo.is_ancestor(shared, head)?
                && fork_point.map_or(Ok(true), |known| repo.is_ancestor(known, shared))?
            {
                fork_point = Some(shared);
            }
        }
        let replaced = candidate.replaced_commits(&lineage, self.base)?;
        self.make(head, source, fork_point, |merge| merge.squash(&replaced))
    }

    /// Has `run` merge `source` into `head`, unless that has it already.
    fn make(
        &mut self,
        head: ObjectId,
        source: (&BranchName, ObjectId),
        fork_point: Option<ObjectId>,
        run: impl FnOnce(&Merge<'_>) -> Result<Output>,
    ) -> Result<Result<ObjectId, Fate>> {
        if self.repo.is_ancestor(source.1, head)? {
            return Ok(Ok(head));
        }
        let there = self.check_out(head)?;
        let output = run(&Merge { turn: self.turn, there: &there, source, head, fork_point })?;
        let merged = if output.is_success() {
            Ok(there.head()?.require_commit()?)
        } else {
            match there.status()?.conflicts() {
                paths if paths.is_empty() => Err(Fate::Skipped(output.failure().to_string())),
                paths => Err(Fate::Conflict(paths)),
            }
        };
        // A hook may have changed files too.
        self.clean_at = merged.as_ref().ok().copied().filter(|_| !there.may_run_hook(None));
        self.there = Some(there);
        Ok(merged)
    }

    /// How the check fails on `commit`, if it does. The commit is the target with `what`.
    pub(super) fn check(&mut self, commit: ObjectId, what: &str) -> Result<Option<String>> {
        let Some(line) = &self.trial.check else { return Ok(None) };
        let (there, target) = (self.check_out(commit)?, &self.trial.target);
        (self.clean_at, self.checks) = (None, self.checks + 1);
        let script = self.turn.enclose(Script::shell("the check", line, &there)?);
        self.host.show(&format!("Checking {target} with {what}"));
        let stale = self.update_submodules(&there)?;
        let ended =
            stale.is_none().then(|| script.env("BRANCHME_BRANCH", target.as_str()).run(None));
        self.there = Some(there);
        let failure = match ended {
            Some(Ok(output)) => (!output.is_success()).then(|| output.last_words()),
            Some(Err(stop)) if matches!(stop.code(), Code::Timeout | Code::LimitExceeded) => {
                Some(stop.to_string())
            }
            Some(Err(error)) => return Err(error),
            None => stale.map(|update| {
                let cause = "a submodule's commit is not to be had; push it";
                format!("the check could not run, since {cause}\n{}", update.said())
            }),
        };
        self.host.show(if failure.is_some() { "  failed" } else { "  passed" });
        Ok(failure)
    }

    /// What Git said if it could not. A check on other commits of the submodules would prove nothing.
    fn update_submodules(&self, there: &Repo) -> Result<Option<Output>> {
        if !there.root()?.join(".gitmodules").exists() {
            return Ok(None);
        }
        let update = there.git(["submodule", "update", "--recursive", "--force", "--checkout"]);
        let update =
            update.args((!self.repo.policy().allows(Effect::Fetch)).then_some("--no-fetch"));
        Ok(Some(self.turn.attempt(there, update)?).filter(|output| !output.is_success()))
    }

    /// The worktree, with just the files of `commit` and what Git ignores. The caller puts it back.
    fn check_out(&mut self, commit: ObjectId) -> Result<Repo> {
        let there = match self.there.take() {
            Some(there) => there,
            None => self.open()?,
        };
        if self.clean_at.replace(commit) != Some(commit) {
            self.reset(&there, commit)?;
        }
        Ok(there)
    }

    fn reset(&self, there: &Repo, commit: ObjectId) -> Result<()> {
        let run = |git: Command| self.turn.attempt(there, git.unhooked())?.success().map(drop);
        // A check may have switched to a branch, which a reset would move.
        let checkout = ["checkout", "--quiet", "--force", "--detach", "--no-recurse-submodules"];
        run(there.git(checkout).arg(commit.to_string()))?;
        run(there.git(["clean", "--quiet", "--force", "-d"]))
    }

    fn open(&mut self) -> Result<Repo> {
        let repo = self.repo;
        let known = repo.worktrees_where(|_| true)?.into_iter().find(Worktree::is_the_merge_queues);
        let there = match known.as_ref().map(|known| repo.open_worktree(&known.path)) {
            Some(Ok(there)) => there,
            _ => repo.open_worktree(&self.register(known)?)?,
        };
        remove_stale_locks(&there);
        there.share_git_crypt_keys()?;
        self.reset(&there, self.base)?;
        let warnings = self.provision.map(|provision| provision(repo, &there, self.host));
        self.warnings.extend(warnings.into_iter().flatten());
        repo.environment().cancel().check()?;
        self.clean_at =
            Some(self.base).filter(|_| there.status().is_ok_and(|it| it.entries.is_empty()));
        Ok(there)
    }

    /// Makes the worktree, in place of one that is `broken`, as by a move of the repository.
    fn register(&self, broken: Option<Worktree>) -> Result<Utf8PathBuf> {
        let (repo, root) = (self.repo, self.repo.worktrees_folder().join(FOLDER));
        let _repository = self.turn.lock_repository()?;
        let link = fs::read_to_string(root.join(".git")).unwrap_or_default();
        let is_orphan =
            link.strip_prefix("gitdir: ").is_some_and(|to| !root.join(to.trim()).exists());
        if is_orphan {
            crate::folders::delete(root.as_ref());
        }
        if let Some(broken) = broken {
            crate::folders::delete(broken.git_dir.as_ref());
        }
        if root.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
            let message = format_args!("{root} is in the way of the merge queue's worktree");
            return Err(Error::new(Code::DestinationExists, message).with_hint("Move it away."));
        }
        let add = ["worktree", "add", "--quiet", "--no-checkout", "--detach", "--lock", "--reason"];
        let add = repo.git(add).args([LOCK_REASON, "--", root.as_str(), &self.base.to_string()]);
        self.turn.attempt(repo, add)?.success()?;
        repo.record_ports();
        crate::AbsolutePath::new(root)?.resolved()
    }
}

/// No Git of an earlier turn is alive, so the locks of the queue's worktree are stale.
fn remove_stale_locks(there: &Repo) {
    // Git itself waits this long for the packed refs, which no live Git holds for longer.
    const MOMENT: Duration = Duration::from_secs(1);

    let made = |lock: &Path| lock.metadata().and_then(|lock| lock.modified()).ok();
    let files = fs::read_dir(there.git_dir()).into_iter().flatten().flatten();
    for lock in files.map(|it| it.path()).filter(|it| it.extension() == Some("lock".as_ref())) {
        // To delete a ref such as `AUTO_MERGE`, Git locks the packed refs next.
        let shared = there.common_dir().join("packed-refs.lock").into_std_path_buf();
        if let Some((own, next)) = made(&lock).zip(made(&shared))
            && next.duration_since(own).is_ok_and(|later| later < MOMENT)
        {
            std::thread::sleep(MOMENT);
            if made(&shared) == Some(next) {
                let _ = fs::remove_file(&shared);
                let _ = fs::remove_file(shared.with_extension("new"));
            }
        }
        let _ = fs::remove_file(lock);
    }
}
