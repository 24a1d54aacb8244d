use std::path::Path;

use branchme_core::{Environment, Setup, Toolset};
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
        let setup = app.session.setup();
        let facts = [facts(&setup), hosts(app, setup.root.as_deref().map(Path::new))].concat();
        let summary = format!("Found {}", text::count(setup.problems.len(), "problem"));
        if app.wants_json {
            let mut details = json!(setup);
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
            for problem in &setup.problems {
                ui::answer(format_args!(
                    "\n{} {}\n  {}",
                    paint(BAD, "Problem:"),
                    problem.cause,
                    problem.cure
                ));
            }
            ui::answer(format_args!("\n{summary}"));
        }
        Ok(if setup.problems.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

fn facts(setup: &Setup) -> Vec<(&'static str, String)> {
    let or = |fact: &Option<String>, lack: &str| fact.clone().unwrap_or_else(|| lack.to_owned());
    vec![
        ("Git", or(&setup.git, "unusable")),
        ("Repository", or(&setup.root, "none")),
        ("GitHub", or(&setup.github_repository, "no remote is on it; for Enterprise, set GH_HOST")),
        ("Token", or(&setup.token_source, "none; for pull requests, set GITHUB_TOKEN")),
    ]
}

fn hosts(app: &App, project: Option<&Path>) -> Vec<(&'static str, String)> {
    let standing = |host: AgentHost, word: &str| {
        let has = |project| host.has_our_entries(project);
        match (project.map_or(Ok(false), |project| has(Some(project))), has(None)) {
            (Err(error), _) | (_, Err(error)) => format!("{error}; correct that file"),
            (Ok(true), _) => "set up for this project".to_owned(),
            (_, Ok(true)) => "set up for all projects".to_owned(),
            _ => format!("not set up; to do so, run: branchme setup {word}"),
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
