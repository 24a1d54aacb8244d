//! What happened in a worktree since its newest checkpoint.
//!
//! An event that finds nothing changed stores no checkpoint, but the next one must be able to name
//! its command. So each event overwrites one [note](crate::note).
//! The note's file is also the timeline's lock, and may be deleted while no agent is at work.

use std::fs;
use std::time::SystemTime;

use camino::Utf8Path;
use serde::{Deserialize, Serialize};

use super::{Agent, Cause, CheckpointId, Event};

/// How many sessions are remembered.
const SESSIONS: usize = 8;

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct Activity {
    /// The last event, and when it was.
    pub last: Option<(Event, SystemTime)>,
    /// Whether the newest checkpoint has become a landmark since it was written.
    pub newest_is_landmark: bool,
    /// The most recently active one is last.
    pub sessions: Vec<Session>,
    /// Why the last checkpoint could not be taken.
    pub failure: Option<String>,
}

/// What is remembered in order to tell a session of the files that its commands destroy.
#[derive(Serialize, Deserialize)]
pub(super) struct Session {
    id: Option<String>,
    /// The checkpoint that stood at its last prompt, or when it came to this worktree.
    pub prompt: CheckpointId,
    /// The last checkpoint before a command destroyed files of which it has not been told.
    pub untold: Option<CheckpointId>,
}

impl Activity {
    /// Reads the note without waiting for its writer.
    pub(super) fn peek(file: &Utf8Path) -> Self {
        serde_json::from_slice(&fs::read(file).unwrap_or_default()).unwrap_or_default()
    }

    /// The command or edit that was about to run at the last event.
    pub(super) fn underway(&self) -> Option<Event> {
        let (event, _) = self.last.as_ref()?;
        matches!(event.cause, Cause::Command { .. } | Cause::Edit { .. }).then(|| event.clone())
    }

    /// The session of `agent`. One that is new here begins at the checkpoint `current`.
    pub(super) fn session(&mut self, agent: &Agent, current: &CheckpointId) -> &mut Session {
        let known = self.sessions.iter().position(|session| session.id == agent.session);
        let session = match known {
            Some(position) => self.sessions.remove(position),
            None => Session { id: agent.session.clone(), prompt: current.clone(), untold: None },
        };
        self.sessions.drain(..self.sessions.len().saturating_sub(SESSIONS - 1));
        self.sessions.push_mut(session)
    }
}
