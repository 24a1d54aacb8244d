//! One file per command: its arguments, its help and how it shows its result.

use crate::app::App;
use crate::failure::Outcome;

/// Each module has an `Arguments` with `fn run(self, &App) -> Outcome`.
macro_rules! commands {
    ($($variant:ident => $module:ident $(as $tool:literal)?,)*) => {
        #[derive(clap::Subcommand)]
        pub(crate) enum Command {
            $($variant($module::Arguments),)*
        }

        impl Command {
            /// The tool with which an agent makes the same change.
            pub(crate) fn tool(&self) -> Option<&'static str> {
                match self {
                    $(Self::$variant(_) => None $(.or(Some($tool)))?,)*
                }
            }

            pub(crate) fn run(self, app: &App) -> Outcome {
                match self {
                    $(Self::$variant(arguments) => arguments.run(app),)*
                }
            }
        }
    };
}

mod abort;
mod base;
mod call;
mod checkpoint;
mod clone;
mod commit;
mod completions;
mod context;
mod diff;
mod doctor;
mod gc;
mod guard;
mod hook;
mod land;
mod list;
mod log;
mod man;
mod mcp;
mod merge;
mod new;
mod pr;
mod prune;
mod push;
mod remove;
mod resume;
mod rewind;
mod setup;
mod shell_init;
mod status;
mod switch;
mod sync;
mod timeline;
mod tools;
mod undo;

// In the order of the help: for people, then for programs.
commands! {
    Status => status,
    List => list,
    Diff => diff,
    New => new as "create_worktree",
    Switch => switch,
    Clone => clone,
    Commit => commit as "commit_changes",
    Sync => sync as "sync_branches",
    Base => base,
    Push => push as "push_branch",
    Pr => pr as "pull_request",
    Land => land as "land_branch",
    Merge => merge as "integrate_branch",
    Continue => resume as "conclude_merge",
    Abort => abort as "conclude_merge",
    Remove => remove as "remove_worktree",
    Prune => prune as "prune_worktrees",
    Log => log,
    Undo => undo as "undo_operation",
    Checkpoint => checkpoint as "create_checkpoint",
    Timeline => timeline,
    Rewind => rewind as "restore_checkpoint",
    Gc => gc,
    Doctor => doctor,
    Setup => setup,
    ShellInit => shell_init,
    Completions => completions,
    Man => man,
    Context => context,
    Tools => tools,
    Call => call,
    Mcp => mcp,
    Guard => guard,
    Hook => hook,
}

impl Default for Command {
    fn default() -> Self {
        Self::Status(status::Arguments)
    }
}

/// What nearly every command needs.
mod prelude {
    pub(super) use std::process::ExitCode;

    pub(super) use branchme_core::{Code, Error, Result, ops, text};
    pub(super) use clap::Args;
    pub(super) use serde_json::json;

    pub(super) use crate::app::App;
    pub(super) use crate::failure::{Failure, Outcome};
    pub(super) use crate::remedy::Remedy;
    pub(super) use crate::shell::CommandLine;
    pub(super) use crate::ui::{self, BAD, CAUTION, DIM, GOOD, NAME, paint, safe};

    /// An argument that may be left out, as the type that the request takes.
    pub(super) fn parsed<T: std::str::FromStr<Err = Error>>(
        text: &Option<String>,
    ) -> Result<Option<T>> {
        text.as_deref().map(str::parse).transpose()
    }
}
