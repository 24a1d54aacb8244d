//! The `branchme` command. It parses, calls `branchme-core` and renders; it holds no policy.
//!
//! Install it with `cargo install branchme-cli`. To embed the tools, depend on `branchme-core`.
//! This library is only the command's entry point:
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     branchme_cli::main()
//! }
//! ```

mod app;
mod commands;
mod complete;
mod editor;
mod failure;
mod hook;
mod mcp;
mod pager;
mod remedy;
mod sandbox;
mod setup;
mod shell;
mod signals;
mod spinner;
mod table;
mod ui;

use std::path::PathBuf;
use std::process::ExitCode;

use branchme_core::{Envelope, Error};
use clap::{CommandFactory, Parser};

use app::App;
use commands::Command;

const EXAMPLES: &str = r#"Examples:
  cd "$(branchme new fix-login)"    Start a task in a worktree of its own
  branchme merge                    Merge it into the branch that it started from
  branchme remove fix-login         From another worktree, clean up after it
  branchme undo                     Take back the last change
  branchme rewind                   Take back what an agent's command did to the files

Exit codes: 0 done, 1 refused or in conflict, 2 bad usage, 3 partly done or uncertain."#;

/// Git for coding agents: checked before, verified after, safe in parallel, undoable
#[derive(Parser)]
#[command(name = "branchme", bin_name = "branchme", version, after_help = EXAMPLES)]
struct Arguments {
    /// Act as if started in this directory
    #[arg(short = 'C', value_name = "DIR", global = true, display_order = 100)]
    directory: Option<PathBuf>,
    /// Answer in JSON
    #[arg(long, global = true, display_order = 100)]
    json: bool,
    #[command(subcommand)]
    command: Option<Command>,
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let Arguments { directory, json, command } = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(usage) => return report_usage(&usage),
    };
    let command = command.unwrap_or_default();
    let app = App::new(directory, json || matches!(command, Command::Call(_)));
    let tool = command.tool();
    let outcome = match command {
        // The server handles signals itself.
        Command::Mcp(_) => command.run(&app),
        _ => signals::supervise(|| command.run(&app)),
    };
    outcome.unwrap_or_else(|failure| failure.report(&app, tool))
}

/// A caller that waits for an envelope gets one even if its arguments don't parse.
fn report_usage(usage: &clap::Error) -> ExitCode {
    let wants_envelope = || {
        let lenient = Arguments::command().ignore_errors(true).try_get_matches();
        lenient.is_ok_and(|matches| matches.subcommand_name() == Some("call"))
            || std::env::args_os().any(|word| word == "--json")
    };
    if usage.use_stderr() && wants_envelope() {
        let rendered = usage.to_string();
        let cause = rendered.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
        ui::answer_json(Envelope::from(Error::invalid(cause).with_hint("See branchme --help.")));
    } else {
        let _ = usage.print();
    }
    ExitCode::from(if usage.use_stderr() { 2 } else { 0 })
}
