//! Why a checkpoint is taken, and for whom.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::secrets::{self, Format};
use crate::{Environment, text};

/// Characters that are kept of a command, a path or a label.
const TEXT_LIMIT: usize = 160;
/// Characters that are kept of the name of a host, a session or a subagent.
const NAME_LIMIT: usize = 64;
/// Bytes that are searched for secrets. What comes after them is far past the part that is kept.
const SEARCHED: usize = 64 << 10;

/// Something that an agent or a person does.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Event {
    /// What happens.
    pub cause: Cause,
    /// Who does it.
    #[serde(default)]
    pub agent: Agent,
    /// What the working directory says of the agent. With this, its
    /// [whereabouts](crate::whereabouts) are noted.
    #[serde(skip)]
    pub stay: Option<Stay>,
}

/// How an agent comes to be in the working directory of an [`Event`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stay {
    /// Its session is there.
    Lasting,
    /// It may have sent just this command there.
    Passing,
}

/// Why a checkpoint is taken.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
#[expect(missing_docs, reason = "each variant's line covers its field")]
#[non_exhaustive]
pub enum Cause {
    /// This shell command is about to run.
    Command { command: String },
    /// This shell command has run.
    CommandEnded { command: String },
    /// These files are about to be written or deleted.
    Edit { paths: Vec<String> },
    /// The user has written to the agent. What they wrote is not kept.
    Prompt,
    /// The agent's turn is over.
    Stop,
    /// Someone has asked for a checkpoint, perhaps with a label.
    Request { label: Option<String> },
}

/// Who acts. Each part is `None` where it isn't known.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Agent {
    /// The program that the agent runs in, such as `claude`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// The host's id of the session.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    /// The host's id of the subagent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subagent: Option<String>,
}

impl Agent {
    /// An agent with these names.
    pub fn new(host: Option<&str>, session: Option<&str>, subagent: Option<&str>) -> Self {
        let [host, session, subagent] = [host, session, subagent].map(|it| it.map(str::to_owned));
        Self { host, session, subagent }
    }

    /// The names as they may be stored.
    pub(super) fn redacted(&self, environment: &Environment) -> Self {
        let [host, session, subagent] = [&self.host, &self.session, &self.subagent]
            .map(|name| name.as_ref().map(|it| shorten(it, NAME_LIMIT, environment)));
        Self { host, session, subagent }
    }
}

impl Event {
    /// An event of `agent`.
    pub fn new(cause: Cause, agent: Agent) -> Self {
        Self { cause, agent, stay: None }
    }

    /// Whether what has changed by the `next` event may be this one's doing.
    pub(super) fn may_have_led_to(&self, next: &Self) -> bool {
        match (&self.cause, &next.cause) {
            (_, Cause::CommandEnded { .. }) => false,
            // It never ended, so the user has refused it.
            (Cause::Command { .. }, Cause::Prompt | Cause::Stop) => false,
            _ => true,
        }
    }

    /// The event as it may be stored: short, on one line, and without secrets.
    pub(super) fn redacted(&self, root: &camino::Utf8Path, environment: &Environment) -> Self {
        let text = |text: &String| shorten(text, TEXT_LIMIT, environment);
        let cause = match &self.cause {
            Cause::Command { command } => Cause::Command { command: text(command) },
            Cause::CommandEnded { command } => Cause::CommandEnded { command: text(command) },
            Cause::Edit { paths } => {
                let inside = format!("{root}/");
                let paths = paths.iter().map(|path| path.strip_prefix(&inside).unwrap_or(path));
                Cause::Edit { paths: vec![text(&Vec::from_iter(paths).join(", "))] }
            }
            Cause::Request { label } => {
                Cause::Request { label: label.as_ref().map(text).filter(|it| !it.is_empty()) }
            }
            cause @ (Cause::Prompt | Cause::Stop) => cause.clone(),
        };
        Self::new(cause, self.agent.redacted(environment))
    }
}

fn shorten(text: &str, limit: usize, environment: &Environment) -> String {
    let searched = environment.hide_tokens(&text[..text.floor_char_boundary(SEARCHED)]);
    let hidden = secrets::redact(&searched, Format::Command);
    text::bound(text::escape(&Vec::from_iter(hidden.split_whitespace()).join(" "), &[]), limit)
}

impl Cause {
    /// The command or the edit, as in "rm -rf src" or "edit src/main.rs".
    pub fn action(&self) -> Option<String> {
        match self {
            Self::Command { command } | Self::CommandEnded { command } => Some(command.clone()),
            Self::Edit { paths } => Some(format!("edit {}", paths.join(", "))),
            _ => None,
        }
    }

    pub(crate) fn has_ended(&self) -> bool {
        matches!(self, Self::CommandEnded { .. })
    }

    /// Whether someone is likely to come back to this moment, so that its checkpoint is kept longest.
    pub(super) fn is_landmark(&self) -> bool {
        matches!(self, Self::Prompt | Self::Request { .. })
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let action = self.action().unwrap_or_default();
        match self {
            Self::Command { .. } | Self::Edit { .. } => write!(f, "before {action}"),
            Self::CommandEnded { .. } => write!(f, "after {action}"),
            Self::Prompt => f.write_str("at a prompt"),
            Self::Stop => f.write_str("at the end of a turn"),
            Self::Request { label: Some(label) } => write!(f, "on request: {label}"),
            Self::Request { label: None } => f.write_str("on request"),
        }
    }
}

/// Shows the host, and whether it was a subagent. The ids say nothing to a person.
impl fmt::Display for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words =
            self.host.as_deref().into_iter().chain(self.subagent.as_ref().map(|_| "subagent"));
        f.pad(&Vec::from_iter(words).join(" "))
    }
}
