use std::collections::BTreeSet;

use super::amend::require_amendable;
use super::warnings::listed;
use super::{CommitStyle, Message, PendingCommit, PendingFile};
use crate::journal::{Change, Journal};
use crate::ops::index::refuse_any;
use crate::ops::index::stage::{needs_staging, stage};
use crate::ops::sync::HOW_TO_REPLACE;
use crate::repo::{Index, Paused};
use crate::{
    Code, Effect, Error, Fingerprint, LiteralPath, Lock, NextStep, ObjectId, Operation, Plan, Repo,
    RepoPath, Result, Transaction, text, verify_that,
};

/// Stages changed files whole, untracked ones too, and commits them. Nothing is pushed.
///
/// A file that gains a secret needs a yes from the [`Host`](crate::Host). One that was
/// provisioned is left out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CommitChanges {
    /// The message; `None` to keep that of the commit which is amended.
    pub message: Option<Message>,
    /// The files and folders to take; `None` for every change.
    pub paths: Option<Vec<LiteralPath>>,
    /// The [fingerprint](PendingCommit::fingerprint) of the changes as they were gathered.
    pub expected: Option<Fingerprint>,
    /// Whether the user must agree, even if no file is unsafe.
    pub confirm: bool,
    /// Whether to replace the last commit, which the branch's base must not have.
    pub amend: bool,
    /// Whether to commit the index as it is, and stage nothing.
    pub staged: bool,
    /// Whether to add the committer's `Signed-off-by` trailer.
    pub signoff: bool,
}

/// A commit that was made.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Committed {
    /// The commit.
    pub commit: ObjectId,
    /// Its subject, which a hook may have rewritten. It is untrusted text.
    pub subject: String,
    /// What went into it.
    pub changes: PendingCommit,
    /// What Git and its hooks wrote to standard output. It is untrusted text.
    pub stdout: String,
    /// The same for standard error.
    pub stderr: String,
}

/// A commit on its way.
#[derive(Debug)]
pub struct Work {
    pending: PendingCommit,
    /// The entries of its paths before staging.
    index: Index,
    /// All other entries, which only a hook changes.
    rest: Index,
    /// What Git and its hooks wrote, once it has succeeded.
    said: Option<[String; 2]>,
}

impl CommitChanges {
    /// Commits every change.
    pub fn new(message: Message) -> Self {
        Self { amend: false, ..Self::amend(message) }
    }

    /// Adds every change to the last commit, which keeps its message unless one is given.
    pub fn amend(message: impl Into<Option<Message>>) -> Self {
        Self {
            message: message.into(),
            paths: None,
            expected: None,
            confirm: false,
            amend: true,
            staged: false,
            signoff: false,
        }
    }

    /// Takes only the changes at or below `paths`.
    #[must_use]
    pub fn only(self, paths: impl Into<Option<Vec<LiteralPath>>>) -> Self {
        Self { paths: paths.into(), ..self }
    }

    /// Refuses if the changes are no longer those that were gathered.
    #[must_use]
    pub fn expecting(self, gathered: impl Into<Option<Fingerprint>>) -> Self {
        Self { expected: gathered.into(), ..self }
    }

    /// Sets whether the user must agree.
    #[must_use]
    pub fn confirming(self, confirm: bool) -> Self {
        Self { confirm, ..self }
    }

    fn require_committable(&self, pending: &PendingCommit) -> Result<()> {
        if let Some(expected) = self.expected {
            pending.fingerprint.require(expected, "the status", NextStep::GatherAgain)?;
        }
        let rewords = self.amend && (self.message.is_some() || self.signoff);
        if pending.files.is_empty() && !rewords {
            if self.staged {
                return Err(Error::new(Code::NothingToCommit, "nothing is staged")
                    .with_hint("Stage something first, or leave staged out."));
            }
            let moved = &pending.unstaged_submodules;
            refuse_any(Code::NothingToCommit, "only the checkouts of submodules differ", moved)
                .map_err(|error| {
                    error
                        .with_hint("Name them in paths, if they were moved on purpose.")
                        .with_fact("submodules", true)
                })?;
            let given = pending.provisioned.iter().map(|entry| &entry.path);
            refuse_any(
                Code::NothingToCommit,
                "only provisioned files are new, and those are never committed",
                given,
            )?;
            return Err(nothing_to_commit());
        }
        let conflicts = pending.paths_where(|file| file.status.is_conflict());
        refuse_any(Code::UnusablePath, "these are unmerged", &conflicts)?;
        refuse_any(
            Code::DirtyWorktree,
            "changes outside paths are staged",
            &pending.staged_elsewhere,
        )
        .map_err(|error| error.with_next_step(NextStep::UnstageOthers))?;
        let nested = pending.paths_where(PendingFile::is_nested_repository);
        refuse_any(Code::NestedRepository, "these are repositories of their own", &nested).map_err(
            |error| error.with_hint("Leave them out with paths, or add them to .gitignore."),
        )
    }

    fn stage_and_commit(&self, tx: &Transaction<'_>, work: &mut Work) -> Result<()> {
        let (repo, pending) = (tx.repo(), &work.pending);
        // These go by force, as Git won't look behind a link that has replaced their folder.
        let mut gone = pending.paths_where(|file| file.status.worktree == 'D');
        gone.extend(staged_by_mistake(pending).cloned());
        if !gone.is_empty() {
            let remove = repo.git(["update-index", "--force-remove", "-z", "--stdin"]);
            tx.run(remove.input(RepoPath::join_nul(&gone)))?;
        }
        stage(tx, &pending.paths_where(|file| needs_staging(&file.status) && !file.is_deletion()))?;

        // An edit may only have taken back what was staged.
        let base = pending.head.commit.unwrap_or_else(|| repo.empty_tree()).to_string();
        let compare = repo.git(["diff-index", "--cached", "--quiet", "--ignore-submodules=none"]);
        if !self.amend && compare.args([&base, "--"]).output()?.answer()? {
            return Err(nothing_to_commit());
        }
        let commit = (repo.git(["commit", "--quiet", "--cleanup=whitespace"]))
            .args(self.amend.then_some("--amend"))
            .args(self.signoff.then_some("--signoff"));
        let commit = match &self.message {
            Some(message) => commit.arg("--file=-").input(format!("{message}\n")),
            None => commit.arg("--no-edit"),
        };
        let action = if self.amend { "commit (amend)" } else { "commit" };
        let output = tx.run(tx.with_reflog_action(action, commit))?;
        work.said = Some(
            [output.stdout, output.stderr]
                .map(|said| text::block(&String::from_utf8_lossy(&said), text::SUMMARY_LIMIT)),
        );
        Ok(())
    }
}

impl Work {
    /// The former entries of the paths that a hook has staged, going by the index `now`.
    fn replaced_by_hooks(&self, now: &Index) -> Index {
        // Flags are left out: in a sparse checkout any write of the index may update them.
        let content = |index: &Index, path: &RepoPath| {
            index.get(path).and_then(|entries| entries.first()).map(|entry| (entry.mode, entry.id))
        };
        let others =
            self.rest.keys().chain(now.keys().filter(|path| !self.index.contains_key(*path)));
        others
            .filter(|path| content(&self.rest, path) != content(now, path))
            .map(|path| (path.clone(), self.rest.get(path).cloned().unwrap_or_default()))
            .collect()
    }
}

/// The provisioned files that someone has staged.
fn staged_by_mistake(pending: &PendingCommit) -> impl Iterator<Item = &RepoPath> {
    pending.provisioned.iter().filter(|entry| entry.is_staged()).map(|entry| &entry.path)
}

fn nothing_to_commit() -> Error {
    Error::new(Code::NothingToCommit, "there is nothing to commit")
}

impl Operation for CommitChanges {
    const NAME: &'static str = "commit_changes";
    const EFFECTS: &'static [Effect] = &[Effect::Change, Effect::Destroy];
    type Work = Work;
    type Outcome = Committed;

    fn effects(&self) -> Vec<Effect> {
        if self.amend { Self::EFFECTS.to_vec() } else { vec![Effect::Change] }
    }

    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>> {
        Ok(vec![Lock::worktree(repo)?])
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Work>> {
        let is_at_a_stop = repo.paused()? == [Paused::Rebase]
            && repo.paused_sequence()?.is_some_and(|rebase| rebase.awaits_commits());
        if !is_at_a_stop {
            repo.require_idle().map_err(|error| error.with_next_step(NextStep::ConcludeMerge))?;
        }
        match &self.message {
            Some(message) => CommitStyle::require(repo, message.subject())?,
            None if self.amend => {}
            None => return Err(Error::new(Code::InvalidMessage, "there is no message")),
        }
        let pending = PendingCommit::read(repo, self.paths.as_deref(), self.staged)?;
        let published = self.amend.then(|| require_amendable(repo, &pending.head)).transpose()?;
        self.require_committable(&pending)?;

        let (branch, basis) = (pending.head.branch.clone(), pending.fingerprint);
        let paths = pending.files.iter().flat_map(|it| it.status.paths());
        let paths = BTreeSet::from_iter(paths.chain(staged_by_mistake(&pending)));
        let mut changes = Vec::from_iter(
            branch
                .as_ref()
                .map(|branch| Change::advance_ref(branch.full_ref(), pending.head.commit)),
        );
        let head = if is_at_a_stop { Change::standing(repo)? } else { Change::head(repo, None)? };
        changes.push(head.committing());
        changes.push(Change::index(repo, paths.iter().copied())?);
        let mut whole = repo.index()?;
        let index =
            paths.iter().map(|&path| (path.clone(), whole.remove(path).unwrap_or_default()));
        let index = index.collect();

        let count = text::count(pending.files.len(), "file");
        let amended = pending.head.commit.filter(|_| self.amend);
        let subject = self.message.iter().map(|it| format!(" as {}", text::quoted(it.subject())));
        let summary = match amended {
            Some(commit) => format!("amend {} with {count}", commit.short()),
            None => format!("commit {count}"),
        } + &String::from_iter(subject);
        let why = "there is no user to confirm the commit";
        let refusal = self.confirm.then(|| Error::new(Code::NotConfirmed, why));
        let review = pending.review();
        let detached = (branch.is_none() && !is_at_a_stop)
            .then(|| "HEAD is detached, so no branch has the commit".to_owned());
        let published = published
            .flatten()
            .map(|remote| format!("{remote} has the commit that is amended; {HOW_TO_REPLACE}"));
        let warnings = pending
            .warnings()
            .chain(pending.staging_warning(self.paths.is_some()))
            .chain(published)
            .chain(detached);
        let plan = Plan::new(summary, Work { pending, index, rest: whole, said: None })
            .touching(changes)
            .moving(branch)
            .pinning(amended)
            .warning(warnings)
            .unless_confirmed(refusal)
            .resting_on(basis);
        Ok(review.ask(plan, "Take the secrets out, or leave those files out with paths."))
    }

    fn apply(&self, tx: &mut Transaction<'_>, work: &mut Work) -> Result<()> {
        let result = self.stage_and_commit(tx, work);
        let (repo, before) = (tx.repo(), work.pending.head.commit);
        let after = repo.head()?.commit;
        if after != before {
            let committed = repo.tree_changes(before, after)?.into_iter().map(|change| change.path);
            let extra: Vec<_> = committed.filter(|path| !work.index.contains_key(path)).collect();
            if !extra.is_empty() {
                tx.warn(format_args!("a hook added unchecked files: {}", listed(&extra)));
                // So that an undo takes them out of the index too.
                let mut staged = Change::index(repo, &extra)?;
                if let Change::Index { span, .. } = &mut staged {
                    for (path, entries) in &mut span.before {
                        *entries = work.rest.get(path).cloned().unwrap_or_default();
                    }
                }
                tx.record(vec![staged])?;
            }
        } else if result.is_err() {
            let now = repo.index()?;
            let mut by_hooks = work.replaced_by_hooks(&now);
            if !by_hooks.is_empty() {
                let paths = Vec::from_iter(by_hooks.keys().cloned());
                tx.warn(format_args!(
                    "what a hook staged is unstaged, and its edits remain: {}",
                    listed(&paths)
                ));
            }
            work.index.append(&mut by_hooks);
            work.index.retain(|path, old| now.get(path).map_or(&[][..], Vec::as_slice) != &old[..]);
            tx.ignore_cancellation();
            tx.restore_index(repo, &work.index, &Journal::of(repo).saved_files(tx.id()))?;
        }
        result
    }

    fn verify(&self, repo: &Repo, work: &Work) -> Result<Committed> {
        let (before, now) = (&work.pending.head, repo.head()?);
        let commit = now.require_commit()?;
        let parents = match before.commit {
            Some(amended) if self.amend => repo.parents(amended)?,
            parent => Vec::from_iter(parent),
        };
        // An amend that changes nothing within the same second gives the same commit.
        let is_made = Some(commit) != before.commit || work.said.is_some();
        verify_that(
            is_made && now.branch == before.branch && repo.parents(commit)? == parents,
            "HEAD is at the new commit",
        )?;
        let subject =
            repo.recent_commits(commit, 1)?.pop().map(|it| it.subject).unwrap_or_default();
        let [stdout, stderr] = work.said.clone().unwrap_or_default();
        Ok(Committed { commit, subject, changes: work.pending.clone(), stdout, stderr })
    }
}
