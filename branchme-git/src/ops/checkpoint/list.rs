use std::ops::ControlFlow;

use camino::Utf8PathBuf;

use crate::checkpoint::{
    ChangeKind, CheckpointId, Event, LeftOut, Omission, PathChange, Present, Record, Snapshot,
    Timeline, Timelines, Version, changes_between,
};
use crate::{AbsolutePath, Error, LiteralPath, ObjectId, Query, Repo, RepoPath, Result, text};

/// Lists a worktree's checkpoints, newest first, each with what changed since the one before.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ListCheckpoints {
    /// The worktree, which may be gone; `None` for the caller's own.
    pub worktree: Option<AbsolutePath>,
    /// Only those in which this file or folder changed.
    pub path: Option<LiteralPath>,
    /// Only those older than this one.
    pub after: Option<CheckpointId>,
    /// The most to list.
    pub limit: usize,
}

/// Some checkpoints of one worktree.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CheckpointPage {
    /// On the first page, what has changed since the newest checkpoint, if anything has.
    pub unsaved: Option<Unsaved>,
    /// Newest first.
    pub checkpoints: Vec<ListedCheckpoint>,
    /// The `after` of the next page, if there is one.
    pub next: Option<CheckpointId>,
    /// The worktrees that are gone and still have checkpoints.
    pub removed_worktrees: Vec<Utf8PathBuf>,
    /// What could not be read.
    pub warnings: Vec<String>,
}

/// What has changed in a worktree since its newest checkpoint.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Unsaved {
    /// The command or edit that began last.
    pub changed_by: Option<Event>,
    /// By path. Ignored files that are new are not among them.
    pub changes: Vec<PathChange>,
}

/// One checkpoint.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ListedCheckpoint {
    /// Its id, which also has its time.
    pub id: CheckpointId,
    /// Why it was taken, and for whom.
    pub event: Event,
    /// The command or edit that ran since the checkpoint before, if that is known.
    pub changed_by: Option<Event>,
    /// The branch that was checked out.
    pub branch: Option<String>,
    /// The commit that was checked out.
    pub commit: Option<ObjectId>,
    /// Whether the checkpoint before was at another commit.
    pub head_has_moved: bool,
    /// What changed since the checkpoint before, or for the first one since its commit.
    pub changes: Vec<PathChange>,
    /// What it doesn't hold.
    pub left_out: LeftOut,
}

impl ListCheckpoints {
    /// The highest `limit`.
    pub const LONGEST_PAGE: usize = 1000;

    fn covers(&self, path: &RepoPath) -> bool {
        self.path.as_ref().is_none_or(|wanted| wanted.covers(path))
    }

    fn had_the_path(&self, repo: &Repo, snapshot: &Snapshot) -> bool {
        match (snapshot.base.commit, self.path.as_ref().and_then(LiteralPath::to_repo_path)) {
            (Some(commit), Some(path)) => repo.has_path(commit, &path).unwrap_or(false),
            (_, path) => path.is_none(),
        }
    }

    fn unsaved(
        &self,
        there: &Repo,
        timeline: &Timeline,
        id: &CheckpointId,
        newest: &Snapshot,
    ) -> Result<Option<Unsaved>> {
        let present = Present::read(there, self.path.as_slice())?;
        let mut back = present.difference(newest, &Timelines::of(there).saved_files(id, newest))?;
        back.index.retain(|path, _| !back.files.contains_key(path));
        let files = back.files.into_iter().map(|(path, then)| {
            let change = ChangeKind::between(then != Version::MISSING, present.has(&path));
            PathChange { path, change }
        });
        let staged =
            back.index.into_keys().map(|path| PathChange { path, change: ChangeKind::Staged });
        let changes = Vec::from_iter(files.chain(staged));
        Ok((!changes.is_empty()).then(|| Unsaved { changed_by: timeline.underway(), changes }))
    }
}

impl Default for ListCheckpoints {
    fn default() -> Self {
        Self { worktree: None, path: None, after: None, limit: 20 }
    }
}

impl Query for ListCheckpoints {
    const NAME: &'static str = "list_checkpoints";
    type Answer = CheckpointPage;

    fn read(&self, repo: &Repo) -> Result<CheckpointPage> {
        if !(1..=Self::LONGEST_PAGE).contains(&self.limit) {
            return Err(Error::invalid(format_args!(
                "limit must be from 1 to {}",
                Self::LONGEST_PAGE
            )));
        }
        let timelines = Timelines::of(repo);
        let (timeline, there) = timelines.select(repo, self.worktree.as_ref())?;
        let history = timeline.history()?;
        let removed = timelines.of_removed_worktrees(repo)?.into_iter();
        let mut page = CheckpointPage::default();
        page.removed_worktrees.extend(removed.map(|(root, _)| root));
        if history.lost > 0 {
            page.warnings
                .push(format!("damaged and left out: {}", text::count(history.lost, "checkpoint")));
        }
        if let (Some(there), Some(newest), None) = (&there, history.records.last(), &self.after) {
            page.unsaved = self.unsaved(there, &timeline, &newest.id, &history.newest())?;
        }

        let left_out = history.newest().left_out;
        page.warnings
            .extend(Omission::warning(left_out.iter().filter(|(path, _)| self.covers(path))));
        page.next = history
            .walk_back(|record, snapshot, way_back| {
                repo.environment().cancel().check()?;
                if self.after.as_ref().is_some_and(|after| record.id >= *after) {
                    return Ok(ControlFlow::Continue(()));
                }
                let copies = timelines.saved_files(&record.id, snapshot);
                let changes =
                    changes_between(repo, &copies, snapshot, way_back, |it| self.covers(it));
                // The oldest one has the path as it was before its first change.
                let is_oldest = history.records.first().is_some_and(|it| it.id == record.id);
                let ends_the_story = is_oldest && self.had_the_path(repo, snapshot);
                if self.path.is_some() && changes.is_empty() && !ends_the_story {
                    return Ok(ControlFlow::Continue(()));
                }
                if page.checkpoints.len() == self.limit {
                    return Ok(ControlFlow::Break(page.checkpoints.last().map(|it| it.id.clone())));
                }
                let head_has_moved = !is_oldest && way_back.base.commit != snapshot.base.commit;
                page.checkpoints.push(listed(record, snapshot, head_has_moved, changes));
                Ok(ControlFlow::Continue(()))
            })?
            .flatten();
        Ok(page)
    }
}

fn listed(
    record: &Record,
    snapshot: &Snapshot,
    head_has_moved: bool,
    changes: Vec<PathChange>,
) -> ListedCheckpoint {
    ListedCheckpoint {
        id: record.id.clone(),
        event: record.event.clone(),
        changed_by: record.made_by().cloned(),
        branch: snapshot.base.branch.clone(),
        commit: snapshot.base.commit,
        head_has_moved,
        changes,
        left_out: snapshot.left_out.clone(),
    }
}
