use std::collections::BTreeMap;

use super::moment::{self, Found, Moment};
use super::write::check_out;
use crate::checkpoint::{
    CheckpointId, Difference, Omission, Present, Snapshot, Timeline, Timelines, Version,
};
use crate::journal::{Change, FileState, Files, SavedFiles, Span};
use crate::{
    Code, Effect, Error, LiteralPath, Lock, NextStep, Operation, Plan, Repo, RepoPath, Result,
    Transaction, folders, text, verify_that,
};

/// Puts the worktree's files back as a checkpoint has them, and its index too if `HEAD` hasn't moved.
///
/// It moves no branch. Files that were made since are removed, but never ignored ones, nor those that
/// the checkpoint left out. All that it replaces or removes is saved for undo.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RestoreCheckpoint {
    /// The checkpoint.
    pub at: Moment,
    /// The files and folders to restore; all if there is none.
    pub paths: Vec<LiteralPath>,
    /// Whether the user is asked first, where the host can ask.
    pub asks: bool,
}

/// What a restore did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RestoredCheckpoint {
    /// The checkpoint.
    pub id: CheckpointId,
    /// The first command or edit after it, if that is known.
    pub precedes: Option<String>,
    /// The files that were written.
    pub restored: Vec<RepoPath>,
    /// The files that were removed, since the checkpoint didn't have them.
    pub removed: Vec<RepoPath>,
    /// The paths whose index entries were restored.
    pub staged: Vec<RepoPath>,
}

/// The checkpoint, and the way to it.
#[derive(Debug)]
pub struct Rewinding(Found, Difference);

impl RestoreCheckpoint {
    /// Restores `paths`, or everything if there is none, as they were `at` that moment.
    pub fn new(at: Moment, paths: impl IntoIterator<Item = LiteralPath>) -> Self {
        Self { at, paths: paths.into_iter().collect(), asks: false }
    }

    fn cautions(
        &self,
        present: &Present<'_>,
        then: &Snapshot,
        difference: &Difference,
    ) -> Vec<String> {
        let is_wanted = |folder: &RepoPath| {
            let mut named = self.paths.iter().filter_map(LiteralPath::to_repo_path);
            present.covers(folder)
                || named.any(|it| it.is_within(folder) && !then.files.contains_key(&it))
        };
        let skipped =
            Vec::from_iter(difference.skipped.iter().map(|(path, why)| format!("{path} ({why})")));
        let mut cautions =
            Vec::from_iter(Omission::warning(then.left_out.iter().filter(|it| is_wanted(it.0))));
        if !skipped.is_empty() {
            let list = text::enumerate(skipped.iter().take(10), skipped.len());
            cautions.push(format!("left as they are: {list}"));
        }
        let commit = then.base.commit.map_or("no commit".to_owned(), |commit| commit.short());
        if difference.commit_is_gone {
            cautions
                .push(format!("commit {commit} is gone, so only the uncommitted files come back"));
        } else if difference.head_has_moved && !difference.files.is_empty() {
            cautions.push(format!(
                "HEAD was at {commit} then; the branch and the index stay as they are now"
            ));
        }
        cautions
    }

    /// Refuses a path that is neither there now nor was then, since it is mistyped.
    fn require_known_paths(&self, repo: &Repo, id: &CheckpointId, then: &Snapshot) -> Result<()> {
        let root = repo.root()?;
        let is_known = |path: &RepoPath| {
            path.under(root).symlink_metadata().is_ok()
                || then.files.keys().any(|file| file.is_within(path))
                || then.left_out.keys().any(|it| it.is_within(path) || path.is_within(it))
                || then
                    .base
                    .commit
                    .is_some_and(|commit| repo.has_path(commit, path).unwrap_or(true))
        };
        let named = self.paths.iter().filter_map(LiteralPath::to_repo_path);
        let unknown = Vec::from_iter(named.filter(|path| !is_known(path)));
        if unknown.is_empty() {
            return Ok(());
        }
        let message = format_args!("these are neither in checkpoint {id} nor in the worktree");
        Err(Error::about_paths(Code::CheckpointNotFound, message, unknown))
    }
}

impl Operation for RestoreCheckpoint {
    const NAME: &'static str = "restore_checkpoint";
    const EFFECTS: &'static [Effect] = &[Effect::Change, Effect::Destroy];
    type Work = Rewinding;
    type Outcome = RestoredCheckpoint;

    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>> {
        Ok(vec![Lock::worktree(repo)?])
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Rewinding>> {
        let (own, present) = (Timeline::of(repo), Present::read(repo, &self.paths)?);
        let found = self.at.find(repo, &own, Some((repo, &present)), &self.paths)?;
        let Found { id, snapshot, timeline } = &found;
        if !timeline.is(&own) && snapshot.base.worktree != repo.root()? {
            return Err(of_another_worktree(repo, &found));
        }
        self.require_known_paths(repo, id, snapshot)?;
        let copies = Timelines::of(repo).saved_files(id, snapshot);
        let difference = present.difference(snapshot, &copies)?;
        require_whole_copies(repo, &difference, &copies)?;

        let changes = declare(repo, &difference)?;
        let mut cautions = self.cautions(&present, snapshot, &difference);
        if let Some(paused) = snapshot.base.paused.as_ref().filter(|_| !difference.is_empty())
            && repo.paused()?.is_empty()
        {
            cautions.push(format!(
                "a {paused} was paused then, and is not now; only its files come back"
            ));
        }
        let (asks, rewinding) = (self.asks && !difference.is_empty(), Rewinding(found, difference));
        let plan =
            Plan::new(rewinding.outcome().summary(), rewinding).touching(changes).warning(cautions);
        Ok(if asks { plan.asking() } else { plan })
    }

    fn apply(
        &self,
        tx: &mut Transaction<'_>,
        Rewinding(found, difference): &mut Rewinding,
    ) -> Result<()> {
        let (repo, root) = (tx.repo(), tx.repo().root()?);
        let copies = Timelines::of(repo).saved_files(&found.id, &found.snapshot);
        // What Git is to write is first only cleared away.
        let cleared = difference.files.keys().map(|path| (path.clone(), FileState::Missing));
        tx.restore_files(repo, &cleared.collect(), &copies)?;
        for path in
            difference.files.keys().filter(|path| difference.files[path] != Version::MISSING)
        {
            folders::delete_if_empty(&path.under(root));
        }
        tx.restore_files(repo, &saved(&difference.files), &copies)?;
        check_out(tx, root, found.snapshot.base.commit, &difference.files)?;
        tx.restore_index(repo, &difference.index, &copies)?;
        if !difference.is_empty() {
            // Otherwise every status would have to read the new files. Nothing depends on it.
            let refresh = ["update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh"];
            let _ = tx.attempt(repo.git(refresh));
        }
        Ok(())
    }

    fn verify(&self, repo: &Repo, rewinding: &Rewinding) -> Result<RestoredCheckpoint> {
        let (root, Rewinding(_, difference)) = (repo.root()?, rewinding);
        for (path, goal) in &difference.files {
            let is_restored = match goal {
                Version::Saved(file) => FileState::read(root, path)? == *file,
                Version::Committed(..) => {
                    path.under(root).symlink_metadata().is_ok_and(|it| !it.is_dir())
                }
            };
            verify_that(is_restored, format_args!("{path} is restored"))?;
        }
        let index = if difference.index.is_empty() { Default::default() } else { repo.index()? };
        for (path, goal) in &difference.index {
            let now = index.get(path).map(Vec::as_slice).unwrap_or_default();
            verify_that(now == goal, format_args!("{path} is staged as it was"))?;
        }
        Ok(rewinding.outcome())
    }
}

impl Rewinding {
    fn outcome(&self) -> RestoredCheckpoint {
        let Self(found, Difference { files, index, .. }) = self;
        let (removed, restored) =
            files.keys().cloned().partition(|path| files[path] == Version::MISSING);
        RestoredCheckpoint {
            id: found.id.clone(),
            precedes: found.timeline.action_after(&found.id),
            restored,
            removed,
            staged: index.keys().cloned().collect(),
        }
    }
}

impl RestoredCheckpoint {
    /// When the checkpoint was taken, as in "5 minutes ago, before rm -rf src".
    pub fn when(&self, now: std::time::SystemTime) -> String {
        let before = self.precedes.as_ref().map(|action| format!(", before {action}"));
        text::ago(moment::age(&self.id, now)) + &before.unwrap_or_default()
    }

    /// Whether the worktree was as in the checkpoint already.
    pub fn is_empty(&self) -> bool {
        self.restored.is_empty() && self.removed.is_empty() && self.staged.is_empty()
    }

    fn summary(&self) -> String {
        let steps = [
            ("restore", &self.restored),
            ("remove", &self.removed),
            ("restore the index for", &self.staged),
        ];
        let steps = steps.into_iter().filter(|(_, paths)| !paths.is_empty());
        let steps = steps.map(|(verb, paths)| {
            format!("; {verb} {}", text::enumerate(paths.iter().take(5), paths.len()))
        });
        format!("rewind to checkpoint {}{}", self.id, String::from_iter(steps))
            .replacen(';', ":", 1)
    }
}

/// Declares the goals too, so that recovery can tell a whole restore from half of one.
fn declare(repo: &Repo, Difference { files, index, .. }: &Difference) -> Result<Vec<Change>> {
    let mut changes = Vec::new();
    if !files.is_empty() {
        changes.push(Change::files(repo, files.keys())?);
    }
    if !index.is_empty() {
        changes.extend([Change::standing(repo)?, Change::index(repo, index.keys())?]);
    }
    let goal = |(path, version): (&RepoPath, &Version)| match version {
        Version::Saved(file) => (path.clone(), file.clone()),
        Version::Committed(..) => (path.clone(), FileState::Indexed),
    };
    for change in &mut changes {
        match change {
            Change::Files { span, .. } => span.after = files.iter().map(goal).collect(),
            Change::Index { span, .. } => span.after.clone_from(index),
            _ => {}
        }
    }
    Ok(changes)
}

/// The files and links among `files` that come from the store.
pub(super) fn saved(files: &BTreeMap<RepoPath, Version>) -> Files {
    let saved = files.iter().filter_map(|(path, version)| match version {
        Version::Saved(file) if *file != FileState::Missing => Some((path.clone(), file.clone())),
        _ => None,
    });
    saved.collect()
}

/// A checkpoint's copies are not flushed, so each is checked before it replaces a file.
fn require_whole_copies(repo: &Repo, difference: &Difference, copies: &SavedFiles) -> Result<()> {
    let worktree = repo.root()?.to_owned();
    let needed = Change::Files { worktree, span: Span::open(saved(&difference.files)) };
    copies.require_copies_for(&needed).map_err(|error| {
        let message = error.message().to_owned();
        error.reworded(Code::CheckpointNotFound, message)
    })
}

fn of_another_worktree(repo: &Repo, Found { id, snapshot, timeline }: &Found) -> Error {
    let timelines = Timelines::of(repo);
    let mut present = repo.worktrees().unwrap_or_default().into_iter().filter(|it| !it.is_missing);
    let (worktree, into) =
        match present.find(|it| timelines.of_git_dir(repo, &it.git_dir).is(timeline)) {
            Some(worktree) => (worktree.path, None),
            None => {
                (snapshot.base.worktree.clone(), crate::ops::Copied::free_folder(repo, id.as_str()))
            }
        };
    let which = if into.is_some() { ", which is gone" } else { "" };
    Error::new(
        Code::CheckpointNotFound,
        format_args!("checkpoint {id} is of the worktree {worktree}{which}"),
    )
    .with_fact("checkpointId", id)
    .with_fact("worktreePath", &worktree)
    .with_fact("into", &into)
    .with_next_step(NextStep::RestoreElsewhere { id: id.to_string(), worktree, into })
}
