//! A tool of your own, with an operation of your own behind it.
//!
//! `back_up` makes a branch at the current commit. It has no code for the policy, dry runs, the
//! journal or undo, and yet obeys or gets them all. `cargo run --example own_tool` shows that in a
//! scratch repository.

#![expect(clippy::print_stdout, reason = "it narrates")]

use std::process::Command;

use branchme_core::extend::{Change, Lock, Operation, Plan, Transaction, verify_that};
use branchme_core::tool::schemars::{self, JsonSchema};
use branchme_core::tool::{Call, Response, Tool};
use branchme_core::{
    BranchName, Cancel, Code, Effect, Error, ObjectId, Policy, Reply, Repo, Result, Toolbox,
};
use serde::{Deserialize, Serialize};
use serde_json::json;

/// The operation: what is checked, changed and read back.
struct BackUp {
    branch: BranchName,
}

impl Operation for BackUp {
    const NAME: &'static str = "back_up";
    type Work = ObjectId;
    type Outcome = ObjectId;

    fn locks(&self, _: &Repo) -> Result<Vec<Lock>> {
        Ok(vec![Lock::branch(&self.branch)])
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<ObjectId>> {
        repo.require_new_branch_name(&self.branch)?;
        let unborn = || Error::new(Code::UnbornHead, "there is no commit to back up");
        let commit = repo.head()?.commit.ok_or_else(unborn)?;
        // The declared change is what the journal records, and so what undo reverses.
        Ok(Plan::new(format_args!("create branch {} at {}", self.branch, commit.short()), commit)
            .touching([Change::set_ref(self.branch.full_ref(), None, Some(commit))]))
    }

    fn apply(&self, tx: &mut Transaction<'_>, commit: &mut ObjectId) -> Result<()> {
        tx.set_refs(&[(&self.branch.full_ref(), None, Some(*commit))])
    }

    fn verify(&self, repo: &Repo, commit: &ObjectId) -> Result<ObjectId> {
        verify_that(repo.find_branch(&self.branch)? == Some(*commit), "the branch exists")?;
        Ok(*commit)
    }
}

/// The tool: how a model calls the operation, and what it reads in reply.
struct BackUpTool;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Arguments {
    /// The name of the new branch.
    branch: BranchName,
}

#[derive(Serialize, JsonSchema)]
struct Details {
    commit: String,
}

impl Tool for BackUpTool {
    const NAME: &'static str = BackUp::NAME;
    const DESCRIPTION: &'static str = "Make a branch at the current commit, without switching.";
    const EFFECTS: &'static [Effect] = BackUp::EFFECTS;
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, Arguments { branch }: Arguments) -> Result<Response<Details>> {
        call.change(&call.here()?, &BackUp { branch }, |commit| {
            let details = Details { commit: commit.to_string() };
            Reply::new(format!("Backed up {}.", commit.short()), details)
        })
    }
}

fn main() -> std::result::Result<(), Box<dyn std::error::Error>> {
    let scratch = scratch_repository()?;
    let toolbox = Toolbox::new(scratch.path()).with_tool(BackUpTool);
    let session = toolbox.blocking(&Cancel::default());
    let backup: BranchName = "backup".parse()?;
    let exists = || session.repo()?.find_branch(&backup).map(|tip| tip.is_some());

    let read_only = toolbox.with_policy(Policy::default().read_only()).blocking(&Cancel::default());
    let refused = read_only.call("back_up", json!({ "branch": backup }));
    println!("Under a read-only policy: {}", refused.model_text());
    assert!(!exists()?);

    let done = session.call("back_up", json!({ "branch": backup }));
    println!("Without one: {}", done.model_text());
    assert!(exists()?);

    let undone =
        session.call("undo_operation", json!({ "operationId": json!(done)["operationId"] }));
    println!("And back: {}", undone.model_text());
    assert!(!exists()?);
    Ok(())
}

fn scratch_repository() -> std::io::Result<tempfile::TempDir> {
    let scratch = tempfile::tempdir()?;
    let identity = "-c user.name=Example -c user.email=example@example.com";
    for words in ["init --quiet".into(), format!("{identity} commit -q --allow-empty -m Begin")] {
        let mut git = Command::new("git");
        // Without the caller's variables, Git finds neither their settings nor their repository.
        git.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        if !git.args(words.split(' ')).current_dir(&scratch).status()?.success() {
            return Err(std::io::Error::other(format!("git {words} failed")));
        }
    }
    Ok(scratch)
}

#[test]
fn the_tool_obeys_the_policy_and_is_undone() -> std::result::Result<(), Box<dyn std::error::Error>>
{
    main()
}
