//! Our entries in the settings of an agent's host.

mod edit;
mod hooks;
mod servers;

use std::path::{Path, PathBuf};

use branchme_core::{Code, Environment, Error, Result};

use edit::Edit;

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum AgentHost {
    /// Claude Code
    Claude,
    /// Codex CLI
    Codex,
}

/// Whether our entries are to be there.
pub(crate) enum Wish {
    Present { program: String },
    Absent,
}

/// Each event, and the tools that it is wanted for.
const CLAUDE_HOOKS: &[(&str, Option<&str>)] = &[
    ("PreToolUse", Some("Bash|Edit|MultiEdit|Write|NotebookEdit")),
    ("SessionStart", None),
    ("WorktreeCreate", None),
    ("WorktreeRemove", None),
];
const CODEX_HOOKS: &[(&str, Option<&str>)] =
    &[("PreToolUse", Some("Bash|apply_patch")), ("SessionStart", None)];

impl AgentHost {
    /// Whether the settings of `project`, or else the user's, have our server, and our hooks.
    pub(crate) fn has_our_entries(self, project: Option<&Path>) -> Result<[bool; 2]> {
        Ok(self.edits(project, &Wish::Absent)?.map(|edit| edit.is_change()))
    }

    /// What `wish` makes of the settings of `project`, or else of the user's.
    pub(crate) fn edits(self, project: Option<&Path>, wish: &Wish) -> Result<[Edit; 2]> {
        let environment = Environment::inherited();
        let base = project
            .or(environment.home())
            .ok_or_else(|| Error::new(Code::InvalidSetting, "HOME is not set"))?;
        let moved =
            |variable| environment.get(variable).filter(|_| project.is_none()).map(PathBuf::from);
        Ok(match self {
            Self::Claude => {
                let folder = moved("CLAUDE_CONFIG_DIR");
                let servers = folder.as_deref().unwrap_or(base).join(if project.is_some() {
                    ".mcp.json"
                } else {
                    ".claude.json"
                });
                let settings = folder.unwrap_or_else(|| base.join(".claude")).join("settings.json");
                [
                    Edit::json(servers, |file| servers::in_json(file, wish))?,
                    Edit::json(settings, |file| hooks::set(file, CLAUDE_HOOKS, wish))?,
                ]
            }
            Self::Codex => {
                let folder = moved("CODEX_HOME").unwrap_or_else(|| base.join(".codex"));
                [
                    Edit::text(folder.join("config.toml"), |file| servers::in_toml(file, wish))?,
                    Edit::json(folder.join("hooks.json"), |file| {
                        hooks::set(file, CODEX_HOOKS, wish)
                    })?,
                ]
            }
        })
    }
}

/// How a host starts this program: by its name if `PATH` leads here, which a team can share.
pub(crate) fn own_program() -> Result<String> {
    let own = std::env::current_exe().and_then(std::fs::canonicalize);
    let own = own.map_err(|cause| {
        Error::new(Code::Io, format_args!("this program's path is unknown: {cause}"))
    })?;
    let is_on_path = Environment::inherited()
        .find_program("branchme")
        .is_ok_and(|found| found.canonicalize().is_ok_and(|found| found == own));
    Ok(if is_on_path { "branchme".to_owned() } else { own.to_string_lossy().into_owned() })
}
