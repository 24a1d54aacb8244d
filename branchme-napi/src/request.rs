//! What JavaScript can ask for: one variant for each asynchronous method of its `Toolbox`.

use std::path::PathBuf;

use branchme_core::checkpoint::Event;
use branchme_core::guard::Rules;
use branchme_core::ops::bare::{ConfigureLayout, LayoutSettings, Probe};
use branchme_core::queue::Lane;
use branchme_core::{Envelope, Error, Session, Toolbox};
use serde::Deserialize;
use serde_json::{Value, json};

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
        rules: Rules,
    },
    Observe {
        event: Event,
        rules: Rules,
    },
    Layout {
        probe: Probe,
    },
    ConfigureLayout {
        settings: LayoutSettings,
    },
    PlanLayoutCleanup,
    Setup,
    Tools,
}

impl Request {
    pub(crate) fn lane(&self, toolbox: &Toolbox) -> Lane {
        match self {
            Self::Call { tool, arguments, dry_run: false } => {
                let arguments: Value = serde_json::from_str(arguments).unwrap_or_default();
                toolbox.lane(tool, arguments.get("worktreePath"))
            }
            Self::ConfigureLayout { .. } | Self::PlanLayoutCleanup => toolbox.change_lane(),
            _ => Lane::Read,
        }
    }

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
            Self::GuardWrite { path, rules } => json!(session.guard_write(path, rules)),
            Self::Observe { event, rules } => json!(session.observe(&event, rules)),
            Self::Layout { probe } => {
                let (layout, global) = (session.layout(probe), session.global_layout_settings());
                json!({ "layout": layout.as_ref().ok(), "error": layout.err(), "global": global })
            }
            Self::ConfigureLayout { settings } => {
                match session.run(&ConfigureLayout::new(settings)) {
                    Ok(_) => json!({ "ok": true }),
                    Err(error) => json!(Envelope::from(error)),
                }
            }
            Self::PlanLayoutCleanup => match session.plan_layout_cleanup() {
                Ok(cleanup) => json!({ "ok": true, "cleanup": cleanup }),
                Err(error) => json!(Envelope::from(error)),
            },
            Self::Setup => json!(session.check_up()),
            Self::Tools => json!(session.tools()),
        }
    }
}

pub(crate) fn outcome(envelope: &Envelope) -> Value {
    json!({ "envelope": envelope, "modelText": envelope.model_text() })
}
