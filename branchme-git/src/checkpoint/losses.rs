//! Finds the uncommitted files that a command has deleted or emptied, so that its agent can be told.
//!
//! Only files that were there at the user's prompt count. An agent that tidies up after itself has
//! lost nothing.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashSet};

use camino::{Utf8Path, Utf8PathBuf};

use super::activity::{Activity, Session};
use super::latest::Latest;
use super::selection::size_of;
use super::{Cause, CheckpointId, Event, Record, Snapshot, Timeline};
use crate::journal::FileState;
use crate::repo::records;
use crate::{ObjectId, Repo, RepoPath};

/// Uncommitted work that a shell command has deleted or emptied.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Destroyed {
    /// The worktree's root.
    pub worktree: Utf8PathBuf,
    /// The last checkpoint that has the files.
    pub checkpoint: CheckpointId,
    /// The files.
    pub files: Vec<RepoPath>,
    /// The same files, with each folder that is gone in place of all that it held.
    pub paths: Vec<RepoPath>,
}

/// Has each session look for losses after its next command, if a command made `record`, and a file
/// that had content in the snapshot before may have none now.
pub(super) fn note(activity: &mut Activity, record: &Record, before: &Snapshot) {
    let is_by_a_command =
        record.made_by().filter(|event| !matches!(event.cause, Cause::Edit { .. }));
    let may_be_lost = |(path, now): (&RepoPath, &Option<FileState>)| {
        before.files.get(path).is_some_and(has_content) && !now.as_ref().is_some_and(has_content)
    };
    if let Some((command, parent)) = is_by_a_command.zip(record.parent.as_ref())
        && record.delta.files.iter().any(may_be_lost)
    {
        let agent = command.agent.clone();
        activity.session(&agent, parent).untold.get_or_insert_with(|| parent.clone());
    }
}

impl Timeline {
    /// Follows `session` through `event`. After a command, it returns what the session has yet to
    /// be told.
    pub(super) fn destroyed(
        &self,
        repo: &Repo,
        event: &Event,
        session: &mut Session,
        now: &Latest,
    ) -> Option<Destroyed> {
        if event.cause == Cause::Prompt {
            (session.prompt, session.untold) = (now.id.clone()?, None);
        }
        let checkpoint = session.untold.take_if(|_| event.cause.has_ended())?;
        let (root, history) = (repo.root().ok()?, self.history().ok()?);
        let (at_prompt, before) = (history.find(&session.prompt)?, history.find(&checkpoint)?);

        let copies = self.all.saved_files(&checkpoint, &before);
        let tips = OnceCell::new();
        let is_committed = |path: &RepoPath, sha256: &str| {
            let blob = copies.find(sha256).and_then(|copy| copy.blob_id(repo.null_id()));
            let has_it =
                |tip: &ObjectId| repo.file_at(*tip, path).ok().flatten().map(|it| it.id) == blob;
            blob.is_some_and(|blob| repo.has_blob(blob).unwrap_or(false))
                && tips
                    .get_or_init(|| newest_tips(repo))
                    .iter()
                    .chain(&now.snapshot.base.commit)
                    .any(has_it)
        };
        let arrivals =
            now.snapshot.files.iter().filter(|(path, it)| before.files.get(path) != Some(it));
        let moved = HashSet::<&str>::from_iter(arrivals.filter_map(|(_, file)| digest(file)));
        let is_lost = |(path, file): &(&RepoPath, &FileState)| {
            let is_safe = |it: &str| moved.contains(it) || is_committed(path, it);
            has_content(file)
                && at_prompt.files.get(path).is_some_and(has_content)
                && !path.under(root).symlink_metadata().is_ok_and(|it| !it.is_dir() && it.len() > 0)
                && !digest(file).is_some_and(is_safe)
        };
        let files =
            Vec::from_iter(before.files.iter().filter(is_lost).map(|(path, _)| path.clone()));
        let paths = BTreeSet::from_iter(files.iter().map(|file| outermost_gone(root, file)));
        let paths = paths.into_iter().collect();
        (!files.is_empty()).then(|| Destroyed {
            worktree: root.to_owned(),
            checkpoint,
            files,
            paths,
        })
    }
}

/// The branches that the command may have committed to before it left them, and what it may have
/// stashed.
fn newest_tips(repo: &Repo) -> Vec<ObjectId> {
    let newest = ["for-each-ref", "--sort=-committerdate", "--count=8", "--format=%(objectname)"];
    let printed = repo.git(newest).arg("refs/heads").read().unwrap_or_default();
    let stash = repo.find_ref("refs/stash").ok().flatten().map(|stash| stash.target);
    // The third parent has the untracked files.
    let untracked = stash.and_then(|stash| repo.parents(stash).ok()?.get(2).copied());
    records(&printed, b'\n').flat_map(ObjectId::from_git).chain(stash).chain(untracked).collect()
}

fn has_content(file: &FileState) -> bool {
    size_of(file) > 0 || matches!(file, FileState::Symlink { .. })
}

fn digest(file: &FileState) -> Option<&str> {
    match file {
        FileState::File { sha256, .. } => Some(sha256),
        _ => None,
    }
}

fn outermost_gone(root: &Utf8Path, file: &RepoPath) -> RepoPath {
    let gone = file.folders().find(|folder| folder.under(root).symlink_metadata().is_err());
    gone.unwrap_or_else(|| file.clone())
}
