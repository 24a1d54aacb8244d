//! What JavaScript can ask for: one variant for each asynchronous method of its `Toolbox`.

use std::path::PathBuf;

use branchme_core::guard::Rules;
use branchme_core::{Envelope, Error, Session};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::setup::Setup;

#[derive(Deserialize)]
#[serde(tag = "method", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(crate) enum Request {
    Call {
        tool: String,
        /// Still JSON text: a model wrote it, so a flaw in it is a refusal and no exception.
        arguments: String,
        dry_run: bool,
    },
    Context,
    Guard {
        command: String,
        rules: Rules,
    },
    GuardWrite {
        path: PathBuf,
    },
    Setup,
    Tools,
}

impl Request {
    pub(crate) fn answer(self, session: &Session) -> Value {
        match self {
            Self::Call { tool, arguments, dry_run } => {
                outcome(&match serde_json::from_str(&arguments) {
                    Ok(arguments) if dry_run => session.dry_run(&tool, arguments),
                    Ok(arguments) => session.call(&tool, arguments),
                    Err(flaw) => {
                        Error::invalid(format_args!("unreadable arguments: {flaw}")).into()
                    }
                })
            }
            Self::Context => session.context().into(),
            Self::Guard { command, rules } => json!(session.guard(&command, rules)),
            Self::GuardWrite { path } => json!(session.guard_write(path)),
            Self::Setup => json!(Setup::read(session)),
            Self::Tools => json!(session.tools()),
        }
    }
}

pub(crate) fn outcome(envelope: &Envelope) -> Value {
    json!({ "envelope": envelope, "modelText": envelope.model_text() })
}
