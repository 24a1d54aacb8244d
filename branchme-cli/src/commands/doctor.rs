use std::path::Path;

use branchme_core::{Checkup, Environment, Toolset};
use serde_json::Value;

use super::prelude::*;
use crate::setup::AgentHost;

/// Check Git, the repository, the token, the agents' hosts and leftovers, each with its cure
#[derive(Args)]
#[command(
    after_help = "It changes nothing and sends no request. It exits with 1 if it finds a problem.

Example:
  branchme doctor"
)]
pub(crate) struct Arguments;

impl Arguments {
    pub(super) fn run(self, app: &App) -> Outcome {
        let mut found = app.session.check_up();
        let facts = [facts(&found), hosts(app, &mut found)].concat();
        let summary = format!("Found {}", text::count(found.problems.len(), "problem"));
        if app.wants_json {
            let mut details = json!(found);
            details["facts"] = Value::from_iter(facts);
            ui::answer_ok(&json!({ "text": summary, "details": details, "warnings": [] }));
        } else {
            for (name, fact) in &facts {
                ui::answer(format_args!(
                    "{} {}",
                    paint(NAME, format_args!("{name:12}")),
                    safe(fact)
                ));
            }
            for problem in &found.problems {
                ui::answer(format_args!(
                    "\n{} {}\n  {}",
                    paint(BAD, "Problem:"),
                    problem.cause,
                    problem.cure
                ));
            }
            ui::answer(format_args!("\n{summary}"));
        }
        Ok(if found.problems.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

fn facts(found: &Checkup) -> Vec<(&'static str, String)> {
    let or = |fact: &Option<String>, lack: &str| fact.clone().unwrap_or_else(|| lack.to_owned());
    let held = found.held.map(|held| format!("{held}; to free it, run: branchme gc --all"));
    vec![
        ("Git", or(&found.git, "unusable")),
        ("Repository", or(&found.root, "none")),
        (
            "For undo",
            or(&held.filter(|_| found.held != Some(Default::default())), "nothing is held"),
        ),
        ("GitHub", or(&found.github_repository, "no remote is on it; for Enterprise, set GH_HOST")),
        ("Token", or(&found.token_source, "none; for pull requests, set GITHUB_TOKEN")),
    ]
}

fn hosts(app: &App, found: &mut Checkup) -> Vec<(&'static str, String)> {
    let project = found.root.clone();
    let mut standing = |host: AgentHost, word: &str| {
        let here = project
            .as_ref()
            .map_or(Ok([false; 2]), |root| host.has_our_entries(Some(Path::new(root))));
        let lacking = match (here, host.has_our_entries(None)) {
            (Err(error), _) | (_, Err(error)) => {
                found.report(safe(error), "Correct that file.");
                return "its settings can't be read".to_owned();
            }
            (Ok(here), Ok(everywhere)) => [0, 1].map(|part| !here[part] && !everywhere[part]),
        };
        match lacking {
            [false, false] => "has the MCP server and the hooks".to_owned(),
            [true, true] => format!("not set up; to do so, run: branchme setup {word}"),
            [true, false] => format!("lacks the MCP server; to add it, run: branchme setup {word}"),
            [false, true] => format!("lacks the hooks; to add them, run: branchme setup {word}"),
        }
    };
    let mut hosts = vec![
        ("Claude Code", standing(AgentHost::Claude, "claude")),
        ("Codex", standing(AgentHost::Codex, "codex")),
    ];
    if Environment::inherited().find_program("pi").is_ok() {
        hosts.push(("Pi", "on PATH; to check its extension, type /branchme in it".to_owned()));
    }
    let tools = app.session.tools();
    for (name, toolset) in [("Herdr", Toolset::Herdr), ("Graphite", Toolset::Graphite)] {
        let applies = tools.iter().any(|tool| tool.toolset == toolset);
        hosts.extend(applies.then(|| (name, "its tool is offered here".to_owned())));
    }
    hosts
}
