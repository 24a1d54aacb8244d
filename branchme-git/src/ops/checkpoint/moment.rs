//! Which checkpoint a caller means.

use std::ops::ControlFlow;
use std::str::FromStr;
use std::time::{Duration, SystemTime};

use crate::checkpoint::{CheckpointId, Present, Snapshot, Timeline, Timelines};
use crate::{Code, Error, LiteralPath, Repo, Result, text};

/// A point in a worktree's past.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Moment {
    /// The newest checkpoint in which the chosen paths differ from now.
    #[default]
    LastDifferent,
    /// This checkpoint.
    At(CheckpointId),
    /// The newest checkpoint that is at least this old.
    Ago(Duration),
}

/// The checkpoint that a [`Moment`] stands for.
#[derive(Debug)]
pub(super) struct Found {
    pub id: CheckpointId,
    pub snapshot: Snapshot,
    pub timeline: Timeline,
}

/// Reads an id, or a time such as `90s`, `10m`, `1h30m` or `2d`.
impl FromStr for Moment {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let ago = || {
            let span: jiff::Span = text.trim().trim_end_matches(" ago").parse().ok()?;
            let whole_days = jiff::SpanRelativeTo::days_are_24_hours();
            Duration::try_from(span.to_duration(whole_days).ok()?).ok()
        };
        text.parse().map(Self::At).ok().or_else(|| ago().map(Self::Ago)).ok_or_else(|| {
            let text = text::quoted_within(text, 80);
            Error::invalid(format_args!(
                "{text} is neither a checkpoint id nor a time such as 10m or 2h"
            ))
        })
    }
}

impl Moment {
    /// Looks in `timeline`, or for an id in every timeline. `present` is `None` if the worktree is gone.
    pub(super) fn find(
        &self,
        repo: &Repo,
        timeline: &Timeline,
        present: Option<(&Repo, &Present<'_>)>,
        paths: &[LiteralPath],
    ) -> Result<Found> {
        let (timelines, history) = (Timelines::of(repo), timeline.history()?);
        let found = |id: &CheckpointId, snapshot| Found {
            id: id.clone(),
            snapshot,
            timeline: timeline.clone(),
        };
        let refuse = |why: std::fmt::Arguments<'_>| Error::new(Code::CheckpointNotFound, why);
        let now = repo.environment().now();
        let (oldest, newest) = match (self, history.records.first().zip(history.records.last())) {
            (Self::At(id), _) if let Some(snapshot) = history.find(id) => {
                return Ok(found(id, snapshot));
            }
            (Self::At(id), _) => {
                let (timeline, snapshot) = timelines.find(id)?;
                return Ok(Found { id: id.clone(), snapshot, timeline });
            }
            (_, Some((oldest, newest))) => (&oldest.id, &newest.id),
            (_, None) => {
                return Err(refuse(format_args!("this worktree has no checkpoints"))
                    .with_fact("checkpoints", 0));
            }
        };

        match (self, present) {
            (Self::Ago(ago), _) => {
                let is_old_enough = |id: &&CheckpointId| age(id, now) >= *ago;
                let id = history.records.iter().map(|record| &record.id).rfind(is_old_enough);
                id.and_then(|id| Some(found(id, history.find(id)?))).ok_or_else(|| {
                    let when = text::ago(age(oldest, now));
                    refuse(format_args!(
                        "no checkpoint is that old; the oldest, {oldest}, was taken {when}"
                    ))
                })
            }
            (_, None) => Ok(found(newest, history.newest())),
            (_, Some((there, present))) => {
                let (made_at, mut is_news) = (made_at(there), true);
                let differing = history.walk_back(|record, snapshot, way_back| {
                    if record.id.time() < made_at {
                        return Ok(ControlFlow::Break(None));
                    }
                    let copies = timelines.saved_files(&record.id, snapshot);
                    if is_news && !present.difference(snapshot, &copies)?.is_empty() {
                        return Ok(ControlFlow::Break(Some(found(&record.id, snapshot.clone()))));
                    }
                    is_news = way_back.base != snapshot.base
                        || way_back.paths().any(|it| present.covers(it));
                    Ok(ControlFlow::Continue(()))
                })?;
                differing.flatten().ok_or_else(|| match paths {
                    [] => {
                        refuse(format_args!("no checkpoint differs from the files as they are now"))
                    }
                    _ => {
                        let paths = text::enumerate(paths.iter().take(5), paths.len());
                        let mut left_out = history.records.iter().flat_map(|it| &it.delta.left_out);
                        let why =
                            left_out.rfind(|(path, why)| why.is_some() && present.covers(path));
                        let why = why.and_then(|(path, why)| {
                            Some(format!("; {path} was left out: {}", (*why)?))
                        });
                        refuse(format_args!(
                            "no checkpoint has another version of {paths}{}",
                            why.unwrap_or_default()
                        ))
                    }
                })
            }
        }
    }
}

pub(super) fn age(id: &CheckpointId, now: SystemTime) -> Duration {
    now.duration_since(id.time()).unwrap_or_default()
}

/// When a linked worktree was added. Older checkpoints are of an earlier worktree with its name.
fn made_at(there: &Repo) -> SystemTime {
    // Git writes this file once.
    let written = there.git_dir().join("commondir").metadata().and_then(|file| file.modified());
    written.unwrap_or(SystemTime::UNIX_EPOCH)
}
