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
        let facts = [facts(&found), Vec::from_iter(speed(&found)), hosts(app, &mut found)].concat();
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

fn speed(found: &Checkup) -> Option<(&'static str, String)> {
    let commands = found.faster_with.iter().map(|key| format!("git config {key} true"));
    let commands = Vec::from_iter(commands).join(" && ");
    (!commands.is_empty())
        .then(|| ("Speed", format!("this repository is large; to speed it up, run: {commands}")))
}

fn facts(found: &Checkup) -> Vec<(&'static str, String)> {
    let or = |fact: &Option<String>, lack: &str| fact.clone().unwrap_or_else(|| lack.to_owned());
    let cure = branchme_core::Environment::inherited().token_from_gh();
    let held = found.held.map(|held| format!("{held}; to free it, run: branchme gc --all"));
    let checkpoints = match found.takes_checkpoints {
        Some(false) => "only on request, since branchme.checkpoints is false",
        _ => "taken by the hooks of each agent that is set up",
    };
    vec![
        ("Git", or(&found.git, "unusable")),
        ("Repository", or(&found.root, "none")),
        (
            "For undo",
            or(&held.filter(|_| found.held != Some(Default::default())), "nothing is held"),
        ),
        ("Checkpoints", checkpoints.to_owned()),
        ("GitHub", or(&found.github_repository, "no remote is on it; for Enterprise, set GH_HOST")),
        (
            "Token",
            or(
                &found.token_source,
                &format!("none; for pull requests, set {}", cure.unwrap_or("GITHUB_TOKEN")),
            ),
        ),
    ]
}

fn hosts(app: &App, found: &mut Checkup) -> Vec<(&'static str, String)> {
    let repo = app.session.repo().ok();
    let mut hosts =
        Vec::from(AgentHost::ALL.map(|(name, host)| (name, host.standing(repo.as_ref(), found))));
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
