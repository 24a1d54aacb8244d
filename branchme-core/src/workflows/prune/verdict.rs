//! Whether one worktree or branch can go, and why.

use std::time::Duration;

use camino::Utf8PathBuf;
use jiff::Timestamp;
use serde::Serialize;

use crate::fleet::{Standing, Trunk, activity};
use crate::ops::MergedInto;
use crate::repo::{Head, Lineage, LongLived};
use crate::{Error, Operation, Repo, Result, text};

/// A worktree with its branch, or a merged branch that has no worktree.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Candidate {
    /// The worktree.
    pub path: Option<Utf8PathBuf>,
    /// The branch and its commit.
    pub head: Head,
    /// Whether it can go.
    pub verdict: Verdict,
    /// Why, in words.
    pub explanation: String,
    /// The ignored files that would go with it, and be kept for undo.
    pub ignored: Vec<String>,
}

/// What a prune does with a candidate.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// It goes, since its work has arrived there.
    Remove(MergedInto),
    /// It stays.
    Keep(Reason),
}

/// Why a prune spares something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Reason {
    /// It is the main worktree, or has a protected, long-lived or shared branch.
    Protected,
    /// It is locked.
    Locked,
    /// Its folder is gone, perhaps only for now.
    Missing,
    /// It has uncommitted changes, or a paused operation.
    Dirty,
    /// It has work that its base lacks.
    Unmerged,
    /// The default branch is only a guess, on which nothing is deleted.
    UnknownTrunk,
    /// A process works in it, or the caller does.
    InUse,
    /// It was active too recently.
    Young,
    /// It can't be read, or a removal would refuse it.
    Unsafe,
    /// The plan is full, and the next will have it.
    Deferred,
}

impl Candidate {
    /// Whether it goes.
    pub fn is_removable(&self) -> bool {
        matches!(self.verdict, Verdict::Remove(_))
    }

    pub(super) fn keep(&mut self, reason: Reason, why: impl std::fmt::Display) {
        (self.verdict, self.explanation) = (Verdict::Keep(reason), why.to_string());
    }
}

type Judgement = Result<MergedInto, (Reason, String)>;

fn spare_if(holds: bool, reason: Reason, why: &str) -> Result<(), (Reason, String)> {
    if holds { Err((reason, why.to_owned())) } else { Ok(()) }
}

fn unreadable(error: &Error) -> (Reason, String) {
    (Reason::Unsafe, error.to_string())
}

/// The terms on which things go.
pub(super) struct Judge<'a> {
    pub lineage: Lineage<'a>,
    pub trunk: Trunk,
    min_age: Duration,
    now: Timestamp,
}

impl<'a> Judge<'a> {
    pub(super) fn new(repo: &'a Repo, min_age: Duration) -> Result<Self> {
        let lineage = repo.lineage()?;
        let now = repo.environment().now().try_into().unwrap_or_default();
        Ok(Self { trunk: lineage.require_trunk()?.clone(), lineage, min_age, now })
    }

    pub(super) fn worktree(&self, standing: &Standing) -> Candidate {
        let worktree = &standing.worktree;
        candidate(Some(worktree.path.clone()), worktree.head.clone(), self.judge(standing))
    }

    /// Runs the removal's own, costlier check on one that is to go, and notes its ignored files.
    pub(super) fn examine(&self, repo: &Repo, candidate: &mut Candidate) -> Result<()> {
        let Some(removal) = candidate.removal()?.filter(|_| candidate.is_removable()) else {
            return Ok(());
        };
        let ignored = match removal.plan(repo) {
            Ok(plan) => plan.work().1.ignored.clone(),
            Err(refusal) => {
                candidate.keep(Reason::Unsafe, refusal);
                return Ok(());
            }
        };
        let root = &removal.path;
        for file in ignored.precious.iter().flat_map(|path| ignored.precious_files(root, path)) {
            if let Some(written) = activity::last_written(root, [&file])
                && let Err((reason, why)) = self.require_idle(Some(written))
            {
                candidate.keep(reason, format_args!("{why}, in {file}"));
                return Ok(());
            }
        }
        let lists = [("keeps for undo", &ignored.precious), ("deletes", &ignored.disposable)];
        for (what, paths) in lists.into_iter().filter(|(_, paths)| !paths.is_empty()) {
            let paths = text::enumerate(paths.iter().take(5), paths.len());
            candidate.explanation += &format!("; {what} the ignored {paths}");
        }
        candidate.ignored = ignored.precious.iter().map(ToString::to_string).collect();
        Ok(())
    }

    /// `None` unless it is merged.
    pub(super) fn branch(&self, head: Head) -> Result<Option<Candidate>> {
        let Some(merged) = self.lineage.merged(&head)? else { return Ok(None) };
        let active = activity::on_head(self.lineage.repo(), &head)?;
        let judged = (self.require_unprotected(&head))
            .and_then(|()| self.require_known_trunk())
            .and_then(|()| self.require_idle(active));
        Ok(Some(candidate(None, head, judged.map(|()| merged))))
    }

    fn judge(&self, standing: &Standing) -> Judgement {
        let Standing { worktree, changes, history, processes, .. } = standing;
        spare_if(worktree.is_main, Reason::Protected, "it is the main worktree")?;
        self.require_unprotected(&worktree.head)?;
        spare_if(worktree.lock.is_some(), Reason::Locked, "it is locked")?;
        spare_if(worktree.is_missing, Reason::Missing, "its folder is missing")?;

        let changes = changes.as_ref().map_err(unreadable)?;
        if let Some(paused) = changes.paused.first() {
            return Err((Reason::Dirty, format!("a {paused} is in progress")));
        }
        if let count @ 1.. = changes.status.entries.len() {
            return Err((
                Reason::Dirty,
                format!("it has {}", text::count(count, "uncommitted change")),
            ));
        }
        let history = history.as_ref().map_err(unreadable)?;
        let merged = history.merged.clone().ok_or_else(|| {
            let base = history.base.as_ref().unwrap_or(&self.trunk);
            (Reason::Unmerged, format!("it is not merged into {}", base.name))
        })?;
        self.require_known_trunk()?;

        spare_if(standing.is_current, Reason::InUse, "this call comes from it")?;
        if let Some(process) = processes.iter().flatten().next() {
            return Err((
                Reason::InUse,
                format!("{} (process {}) works in it", process.name, process.pid),
            ));
        }
        self.require_idle(standing.last_active).map(|()| merged)
    }

    fn require_unprotected(&self, head: &Head) -> Result<(), (Reason, String)> {
        let Some(branch) = &head.branch else { return Ok(()) };
        match self.lineage.long_lived(branch).map_err(|error| unreadable(&error))? {
            None => Ok(()),
            Some(LongLived::Trunk) => {
                Err((Reason::Protected, "it is the default branch".to_owned()))
            }
            Some(why) => Err((Reason::Protected, format!("the branch {why}"))),
        }
    }

    fn require_known_trunk(&self) -> Result<(), (Reason, String)> {
        let doubt = self.trunk.warning().filter(|_| self.trunk.is_guess);
        doubt.map_or(Ok(()), |doubt| Err((Reason::UnknownTrunk, doubt)))
    }

    fn require_idle(&self, active: Option<Timestamp>) -> Result<(), (Reason, String)> {
        let idle = active.and_then(|then| self.now.duration_since(then).try_into().ok());
        let idle: Duration = idle.unwrap_or_default();
        spare_if(idle < self.min_age, Reason::Young, &format!("it was active {}", text::ago(idle)))
    }
}

fn candidate(path: Option<Utf8PathBuf>, head: Head, judgement: Judgement) -> Candidate {
    let (explanation, verdict) = match judgement {
        Ok(merged) => {
            (format!("merged into {} by {}", merged.target, merged.proof), Verdict::Remove(merged))
        }
        Err((reason, why)) => (why, Verdict::Keep(reason)),
    };
    Candidate { path, head, verdict, explanation, ignored: Vec::new() }
}
