//! Where checkpoints are kept. They outlive their worktree, and only their owner can read them.

use std::io::{self, ErrorKind};
use std::time::SystemTime;

use camino::{Utf8Path, Utf8PathBuf};

use super::activity::Activity;
use super::latest::Latest;
use super::log::History;
use super::{Cause, CheckpointId, Event, Snapshot};
use crate::journal::{Journal, SavedFiles};
use crate::sharing::Sharing;
use crate::{AbsolutePath, Code, Error, Repo, Result, platform};

const FOLDER: &str = "checkpoints";
/// It has no extension, so that deleting each `*.jsonl` in the worktree spares it.
const LOG: &str = "timeline";
/// Goes before a linked worktree's name in Git's registry, which follows it when it moves.
const LINKED: &str = "linked-";

/// All checkpoints that this user has of one repository.
#[derive(Clone, Debug)]
pub struct Timelines {
    pub(super) folder: Utf8PathBuf,
    pub(super) journal: Journal,
    sharing: Sharing,
}

/// The checkpoints of one worktree, which may be gone.
#[derive(Clone, Debug)]
pub struct Timeline {
    pub(super) folder: Utf8PathBuf,
    pub(super) all: Timelines,
}

impl Timelines {
    /// Those of `repo`.
    pub fn of(repo: &Repo) -> Self {
        Self {
            folder: repo.state_dir().join(FOLDER).join(platform::user_key()),
            journal: Journal::of(repo),
            sharing: Sharing::of(repo.config()),
        }
    }

    /// That of the worktree whose own Git directory is `git_dir`.
    pub fn of_git_dir(&self, repo: &Repo, git_dir: &Utf8Path) -> Timeline {
        match git_dir.file_name().filter(|_| git_dir != repo.common_dir()) {
            Some(name) => self.named(&format!("{LINKED}{name}")),
            None => self.named("main"),
        }
    }

    fn named(&self, name: &str) -> Timeline {
        Timeline { folder: self.folder.join(name), all: self.clone() }
    }

    pub(super) fn all(&self) -> Vec<Timeline> {
        let folders = self.folder.read_dir_utf8().into_iter().flatten().flatten();
        folders.filter(|it| it.path().is_dir()).map(|it| self.named(it.file_name())).collect()
    }

    /// Each worktree that is gone and has checkpoints, by the root that it had.
    pub fn of_removed_worktrees(&self, repo: &Repo) -> Result<Vec<(Utf8PathBuf, Timeline)>> {
        let present = repo.worktrees()?.into_iter().filter(|worktree| !worktree.is_missing);
        let present = Vec::from_iter(present.map(|it| self.of_git_dir(repo, &it.git_dir).folder));
        let gone = self.all().into_iter().filter(|timeline| !present.contains(&timeline.folder));
        let root = |timeline: &Timeline| {
            let latest = timeline.latest().ok()?;
            latest.id.map(|_| latest.snapshot.base.worktree)
        };
        let mut removed = Vec::from_iter(gone.filter_map(|it| Some((root(&it)?, it))));
        removed.sort_by(|(a, _), (b, _)| a.cmp(b));
        Ok(removed)
    }

    /// The other worktrees whose last event is an edit by the agent of `event`. Nothing follows an
    /// edit, so no checkpoint has what it wrote until one is taken there.
    pub fn edited_elsewhere(repo: &Repo, event: &Event) -> Vec<Repo> {
        // Only a command can destroy it unseen, and its own event comes first.
        if matches!(event.cause, Cause::Edit { .. } | Cause::CommandEnded { .. }) {
            return Vec::new();
        }
        let (own, agent) = (Timeline::of(repo), event.agent.redacted(repo.environment()));
        // A subagent is done when the turn is.
        let is_between_turns = matches!(event.cause, Cause::Prompt | Cause::Stop);
        let is_its_edit = |last: Event| {
            matches!(last.cause, Cause::Edit { .. })
                && last.agent.session == agent.session
                && (is_between_turns || last.agent.subagent == agent.subagent)
        };
        let mut edited = own.all.all();
        edited.retain(|it| !it.is(&own) && it.underway().is_some_and(is_its_edit));
        let open =
            |it: &Timeline| repo.open_worktree(&it.latest().ok()?.snapshot.base.worktree).ok();
        edited.iter().filter_map(open).collect()
    }

    /// That of the worktree at `root`, or else of `repo`'s own, and the worktree unless it is gone.
    pub(crate) fn select(
        &self,
        repo: &Repo,
        root: Option<&AbsolutePath>,
    ) -> Result<(Timeline, Option<Repo>)> {
        let opened =
            root.map_or_else(|| repo.open_worktree(repo.root()?), |root| repo.select(root));
        match (opened, root) {
            (Ok(there), _) => Ok((Timeline::of(&there), Some(there))),
            (Err(error), Some(root)) => {
                let (root, removed) = (root.resolved()?, self.of_removed_worktrees(repo)?);
                let found = removed.into_iter().find(|(was_at, _)| *was_at == root);
                found.map(|(_, timeline)| (timeline, None)).ok_or(error)
            }
            (Err(error), None) => Err(error),
        }
    }

    /// The checkpoint `id`, whichever worktree it is of.
    pub(crate) fn find(&self, id: &CheckpointId) -> Result<(Timeline, Snapshot)> {
        let look_in = |timeline: Timeline| Some((timeline.history().ok()?.find(id)?, timeline));
        match self.all().into_iter().find_map(look_in) {
            Some((snapshot, timeline)) => Ok((timeline, snapshot)),
            None => {
                let message = format_args!("there is no checkpoint {id}; it may have expired");
                Err(Error::new(Code::CheckpointNotFound, message).with_fact("checkpointId", id))
            }
        }
    }

    /// The copies that checkpoint `id` has of what its `snapshot` holds.
    pub(crate) fn saved_files(&self, id: &CheckpointId, snapshot: &Snapshot) -> SavedFiles {
        self.journal.saved_files_with(&id.0, snapshot.blobs.clone())
    }

    /// Makes the folder that all users' checkpoints are in.
    pub(super) fn prepare(&self) -> io::Result<()> {
        let shared = self.folder.parent().filter(|_| !self.folder.exists());
        shared.map_or(Ok(()), |shared| self.sharing.create_folder(shared.as_ref()))
    }

    /// Why checkpoints are failing, if they are.
    pub fn failures(&self) -> Vec<String> {
        let nearest = self.folder.ancestors().find(|it| it.symlink_metadata().is_ok());
        let nearest = nearest.unwrap_or(&self.folder);
        if let Err(cause) = platform::require_writable(nearest.as_ref()) {
            return vec![format!("can't write to {nearest}: {cause}")];
        }
        let mut failures = Vec::from_iter(self.all().iter().filter_map(|it| it.activity().failure));
        failures.sort();
        failures.dedup();
        failures
    }
}

impl Timeline {
    /// That of the worktree that `repo` was opened in.
    pub fn of(repo: &Repo) -> Self {
        Timelines::of(repo).of_git_dir(repo, repo.git_dir())
    }

    /// The last thing that anyone did in the worktree, and when.
    pub fn last_event(&self) -> Option<(Event, SystemTime)> {
        self.activity().last
    }

    /// The command or edit that has begun since the newest checkpoint, if one is known to have.
    pub(crate) fn underway(&self) -> Option<Event> {
        self.activity().underway()
    }

    /// The command or edit that first changed what checkpoint `id` holds, if that is known.
    pub(crate) fn action_after(&self, id: &CheckpointId) -> Option<String> {
        let event = match self.history().ok()?.records.iter().find(|record| record.id > *id) {
            Some(next) => next.made_by().cloned(),
            None => self.underway(),
        };
        event?.cause.action()
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        self.folder == other.folder
    }

    pub(crate) fn history(&self) -> Result<History> {
        History::read(&self.log_file())
    }

    pub(super) fn latest(&self) -> Result<Latest> {
        Latest::read(&self.latest_file(), &self.log_file())
    }

    pub(super) fn activity(&self) -> Activity {
        Activity::peek(&self.activity_file())
    }

    pub(super) fn log_file(&self) -> Utf8PathBuf {
        self.folder.join(LOG)
    }

    pub(super) fn latest_file(&self) -> Utf8PathBuf {
        self.folder.join("latest.json")
    }

    pub(super) fn activity_file(&self) -> Utf8PathBuf {
        self.folder.join("activity.json")
    }
}

/// The place of every log below our `state_dir`. Another user's are passed over if they can't be
/// listed, since they name content in that user's part of the store.
pub(crate) fn logs_in(state_dir: &Utf8Path) -> io::Result<Vec<Utf8PathBuf>> {
    let list = |folder: &Utf8Path| match folder.read_dir_utf8() {
        Ok(entries) => entries.map(|entry| Ok(entry?.into_path())).collect(),
        Err(cause) => match cause.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::PermissionDenied => {
                Ok(Vec::new())
            }
            _ => Err(cause),
        },
    };
    let mut logs = Vec::new();
    for user in list(&state_dir.join(FOLDER))? {
        logs.extend(list(&user)?.iter().filter(|it| it.is_dir()).map(|it| it.join(LOG)));
    }
    Ok(logs)
}
