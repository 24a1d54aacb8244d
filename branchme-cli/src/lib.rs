//! The `branchme` command. It parses, calls `branchme-core` and renders; it holds no policy.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use branchme_core::{Cancel, Envelope, Error, Toolbox};
use clap::{Parser, Subcommand};

#[derive(Parser)]
#[command(name = "branchme", version)]
struct Arguments {
    #[arg(short = 'C', default_value = ".")]
    directory: PathBuf,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Context,
    Call { tool: String, json: Option<String> },
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let session = Toolbox::new(arguments.directory).blocking(&Cancel::default());
    let (answer, code) = match arguments.command {
        Command::Context => (session.context(), 0),
        Command::Call { tool, json } => {
            let envelope = match serde_json::from_str(json.as_deref().unwrap_or("{}")) {
                Ok(arguments) => session.call(&tool, arguments),
                Err(cause) => Envelope::from(Error::invalid(cause)),
            };
            (serde_json::json!(envelope).to_string(), envelope.exit_code())
        }
    };
    let _ = writeln!(std::io::stdout(), "{answer}");
    code.into()
}
