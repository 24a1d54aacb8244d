//! Answers the hooks of an agent's host. Each host has an adapter from its events to a [`Happening`],
//! and from our [`Answer`] to its reply.
//!
//! Stdout carries the reply alone, and silence is no opinion: an "allow" would skip the user's own
//! permission prompt.

mod claude;
mod codex;
mod gemini;
mod opencode;
mod tool_input;

use std::io::Read;
use std::path::PathBuf;

use branchme_core::checkpoint::{Agent, Cause, Event, Stay};
use branchme_core::guard::{Decision, Rules};
use branchme_core::{Envelope, Error, Result, Session};
use serde_json::Value;

use crate::app::App;
use crate::{signals, ui};

/// An event carries the whole content of a file that is to be written.
const INPUT_LIMIT: u64 = 64 << 20;

/// The first that knows an event answers it. Codex's events are Claude Code's with more in them.
const ADAPTERS: [Adapter; 4] =
    [codex::ADAPTER, claude::ADAPTER, gemini::ADAPTER, opencode::ADAPTER];

struct Adapter {
    /// The host's name in the checkpoints.
    host: &'static str,
    /// How an agent of this host goes to work in the worktree at `{path}`.
    way_into_worktrees: &'static str,
    /// `None` for an event that is not this host's, or needs nothing of us.
    read: for<'a> fn(name: &str, event: &'a Value) -> Option<Happening<'a>>,
    write: fn(name: &str, Answer) -> Value,
}

/// A host's event in our terms.
enum Happening<'a> {
    /// The agent has come to a folder, and is to learn where it stands.
    Arrival,
    /// The agent does this, in the event's folder or in `workdir`.
    Step { causes: Vec<Cause>, workdir: Option<&'a str>, stay: Stay },
    /// The agent is about to call one of our tools.
    Call { tool: &'a str },
}

/// What we have to say.
enum Answer {
    Denial(String),
    /// Text for the model.
    Context(String),
    /// The arguments with which the call is to be made instead.
    Arguments(Value),
}

impl<'a> Happening<'a> {
    fn of(cause: Cause) -> Self {
        Self::steps(vec![cause], None)
    }

    fn steps(causes: Vec<Cause>, workdir: Option<&'a str>) -> Self {
        let stay = if workdir.is_some() { Stay::Passing } else { Stay::Lasting };
        Self::Step { causes, workdir, stay }
    }
}

pub(crate) fn answer(app: &App, input: impl Read) -> Result<()> {
    let mut json = Vec::new();
    let event: Value = input
        .take(INPUT_LIMIT)
        .read_to_end(&mut json)
        .and_then(|_| Ok(serde_json::from_slice(&json)?))
        .map_err(|cause| {
            Error::invalid(format_args!("the event is not JSON of at most 64 MiB: {cause}"))
        })?;
    // Other hosts read Claude Code's settings too, and one of them takes any failure for a denial.
    let name = event["hook_event_name"].as_str().unwrap_or_default();
    let known = ADAPTERS.iter().find_map(|adapter| Some((adapter, (adapter.read)(name, &event)?)));
    let Some((adapter, happening)) = known else { return Ok(()) };

    let workdir = if let Happening::Step { workdir, .. } = &happening { *workdir } else { None };
    let folder =
        PathBuf::from_iter([Some("."), event["cwd"].as_str(), workdir].into_iter().flatten());
    let Ok(folder) = app.absolute(folder).inspect_err(|error| ui::warn(error)) else {
        return Ok(());
    };
    let toolbox = app.toolbox().with_way_into_worktrees(adapter.way_into_worktrees);
    let session = toolbox.blocking(&signals::cancel()).moved_to(folder);
    let agent =
        Agent::new(Some(adapter.host), event["session_id"].as_str(), event["agent_id"].as_str());
    if let Some(answer) = respond(&session, agent, happening, &event["tool_input"]) {
        ui::answer_json((adapter.write)(name, answer));
    }
    Ok(())
}

fn respond(
    session: &Session,
    agent: Agent,
    happening: Happening<'_>,
    input: &Value,
) -> Option<Answer> {
    match happening {
        Happening::Arrival => session.repo().is_ok().then(|| Answer::Context(session.context())),
        Happening::Step { causes, stay, .. } => causes.into_iter().find_map(|cause| {
            let mut event = Event::new(cause, agent.clone());
            event.stay = Some(stay);
            let observed = session.observe(&event, Rules::All);
            observed.failures.iter().for_each(ui::warn);
            match observed.decision {
                Decision::Deny { reason } => Some(Answer::Denial(reason)),
                Decision::Allow => observed.notice.map(Answer::Context),
            }
        }),
        Happening::Call { tool } => match session.address(&agent, tool, input) {
            Ok(arguments) => arguments.map(Answer::Arguments),
            Err(refusal) => Some(Answer::Denial(Envelope::from(refusal).model_text())),
        },
    }
}
