//! A harness that hands the catalog to a model, under its own policy and with its own user.
//!
//! `cargo run --example agent_harness` plays a scripted model on a scratch repository. For a real
//! one, implement [`Model`] over your provider's API; [`run_agent`] stays as it is.

#![expect(clippy::print_stdout, reason = "it narrates")]

use std::collections::VecDeque;
use std::error::Error;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::{env, fs};

use branchme_core::{Answer, Effect, Environment, Host, Policy, Preview, Step, ToolInfo, Toolbox};
use serde_json::{Value, json};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const MAX_TURNS: usize = 20;

trait Model {
    /// Each of `tools` has the name, description and JSON Schema that providers ask for.
    async fn reply(&mut self, tools: &[ToolInfo], transcript: &[String]) -> Result<Turn>;
}

enum Turn {
    Call { tool: String, arguments: Value },
    Say(String),
}

/// Lets `model` work until it has something to say, and returns the transcript.
async fn run_agent(toolbox: &Toolbox, model: &mut impl Model, task: &str) -> Result<Vec<String>> {
    let tools = toolbox.tools().await;
    let mut transcript = vec![toolbox.context().await, task.to_owned()];
    for _ in 0..MAX_TURNS {
        match model.reply(&tools, &transcript).await? {
            Turn::Call { tool, arguments } => {
                println!("model: {tool} {arguments}");
                // Bad arguments and refusals need no handling: the text tells the model what to do.
                let result = toolbox.call(&tool, arguments).await.model_text();
                println!("{result}\n");
                transcript.push(result);
            }
            Turn::Say(words) => {
                println!("model: {words}");
                transcript.push(words);
                return Ok(transcript);
            }
        }
    }
    Err("the model did not finish".into())
}

/// Nothing leaves the machine, `main` is for people, and deleting needs the user's consent.
fn policy() -> Policy {
    Policy::default().deny(Effect::Publish).protect("main").confirm(Effect::Destroy)
}

/// Stands in for the harness's interface, with a user who declines whatever is asked.
struct Console;

impl Host for Console {
    fn confirm(&self, change: &Preview) -> Answer {
        println!("  May the agent {}? No.", change.summary);
        Answer::No
    }

    fn draft(&self, _prompt: &str) -> Option<String> {
        // A real harness sends the prompt to a small model.
        Some("docs: add the notes".into())
    }

    fn progress(&self, tool: &str, step: Step) {
        if step == Step::Apply {
            println!("  {tool}: {step}");
        }
    }
}

/// A model that makes the same calls every time.
struct Scripted(VecDeque<(&'static str, Value)>);

impl Model for Scripted {
    async fn reply(&mut self, tools: &[ToolInfo], _transcript: &[String]) -> Result<Turn> {
        match self.0.pop_front() {
            Some((tool, arguments)) if tools.iter().any(|offered| offered.name == tool) => {
                Ok(Turn::Call { tool: tool.into(), arguments })
            }
            Some((tool, _)) => Err(format!("{tool} was not offered").into()),
            None => Ok(Turn::Say("The notes are on the branch notes, and old is kept.".into())),
        }
    }
}

/// Plays the script in a new repository at `root`.
async fn demonstrate(root: &Path) -> Result<Vec<String>> {
    git(root, &["init", "--quiet", "--initial-branch=main"])?;
    git(root, &["config", "user.name", "Example Agent"])?;
    git(root, &["config", "user.email", "agent@example.com"])?;
    git(root, &["commit", "--quiet", "--allow-empty", "--message=Begin"])?;
    git(root, &["branch", "old"])?;
    fs::write(root.join("NOTES.md"), "Written by the agent.\n")?;

    let environment = SEALED.iter().fold(Environment::inherited(), |all, (k, v)| all.with(k, v));
    let toolbox = Toolbox::new(root)
        .with_environment(environment)
        .with_policy(policy())
        .with_host(Arc::new(Console));

    let old = git(root, &["rev-parse", "old"])?;
    let retire =
        json!({ "branchName": "old", "expectedHead": old, "targetBranch": "main", "force": false });
    let mut model = Scripted(VecDeque::from([
        ("commit_changes", json!({ "action": "commit", "message": "docs: add the notes" })),
        ("create_branch", json!({ "branchName": "notes" })),
        ("commit_changes", json!({ "action": "commit" })),
        ("retire_branch", retire),
    ]));
    run_agent(&toolbox, &mut model, "Commit my notes, and delete the branch old.").await
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result {
    demonstrate(tempfile::tempdir()?.path()).await.map(drop)
}

/// Keeps your own hooks, signing and policy out of the scratch repository.
const SEALED: [(&str, &str); 2] =
    [("GIT_CONFIG_GLOBAL", "/dev/null"), ("GIT_CONFIG_NOSYSTEM", "1")];

fn git(root: &Path, arguments: &[&str]) -> Result<String> {
    let path = env::vars_os().filter(|(name, _)| name.eq_ignore_ascii_case("PATH"));
    let mut command = Command::new("git");
    let output =
        command.env_clear().envs(path).envs(SEALED).args(arguments).current_dir(root).output()?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    Ok(String::from_utf8(output.stdout)?.trim_end().to_owned())
}

#[tokio::test]
async fn the_policy_and_the_user_have_their_way() -> Result {
    let scratch = tempfile::tempdir()?;
    let transcript = demonstrate(scratch.path()).await?;
    assert!(transcript[2].starts_with("protected_branch"), "{transcript:#?}");
    assert!(transcript[5].starts_with("not_confirmed"), "{transcript:#?}");
    let branches = git(scratch.path(), &["branch", "--format=%(refname:short) %(subject)"])?;
    assert_eq!(branches, "main Begin\nnotes docs: add the notes\nold Begin");
    Ok(())
}
