//! One task's whole life: read the context, get a worktree, merge the work, clean up.
//!
//! `cargo run --example task_lifecycle [REPOSITORY]` works on a scratch clone of that repository,
//! or of the one that it is run in. With neither, it starts from an empty one.

#![expect(clippy::print_stdout, reason = "it narrates")]

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use branchme_core::ops::{
    self, BranchStatus, CreateWorktree, IntegrateBranch, Integration, RemoveWorktree, RetireBranch,
};
use branchme_core::{BranchName, Environment, Repo, Toolbox};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result {
    let scratch = tempfile::tempdir()?;
    let root = scratch_repository(scratch.path(), env::args_os().nth(1).map(PathBuf::from))?;
    let toolbox = Toolbox::new(&root);
    println!("{}\n", toolbox.context().await);

    let target = toolbox.read(BranchStatus::default()).await?.head.require_branch()?.clone();
    let task: BranchName = "example-task".parse()?;
    let path = ops::default_path(&Repo::discover(&root, &Environment::inherited())?, &task)?;
    toolbox.run(CreateWorktree::new_branch(path.clone(), task.clone())).await?;
    println!("Made worktree {path} on {task}");

    work_as_the_agent(path.as_std_path())?;
    println!("The agent committed its work");

    let merged = toolbox.run(IntegrateBranch::new(task.clone(), target.clone())).await?.outcome;
    // A conflict is an answer, not an error: the merge was aborted and nothing changed.
    if let Integration::Conflict(paths) = merged.status {
        return Err(format!("{task} conflicts with {target} in {paths:?}").into());
    }
    println!("Merged {task} into {target}, now at {}", merged.target_after.short());

    toolbox.run(RemoveWorktree::new(path.clone())).await?;
    println!("Removed worktree {path}");

    // The commit is a lease: had the branch moved since the merge, it would be kept.
    toolbox.run(RetireBranch::new(task.clone(), merged.source_head, target)).await?;
    println!("Retired {task}\n\nThe journal, from which each change can be undone:");
    for logged in toolbox.read(ops::ListOperations::default()).await?.operations {
        println!("  {} {}", logged.entry.id, logged.entry.summary);
    }
    Ok(())
}

fn work_as_the_agent(worktree: &Path) -> Result {
    let file = "task-lifecycle-example.txt";
    fs::write(worktree.join(file), "Written by the agent.\n")?;
    git(worktree, ["add", "--force", file])?;
    git(worktree, ["commit", "--quiet", "--allow-empty", "--message=Do the example task"])
}

/// Makes a repository in `folder` that is on a branch, has a commit and can take another.
fn scratch_repository(folder: &Path, source: Option<PathBuf>) -> Result<PathBuf> {
    let open = |path: &Path| Repo::discover(path, &Environment::inherited());
    let source = match source {
        Some(path) => Some(open(&path).map_err(|error| error.to_string())?),
        None => open(Path::new(".")).ok(),
    };
    match source {
        Some(repo) => git(folder, ["clone", "--quiet", repo.location().as_str(), "project"])?,
        None => git(folder, ["init", "--quiet", "project"])?,
    }
    let root = folder.join("project");
    git(&root, ["config", "user.name", "Example Agent"])?;
    git(&root, ["config", "user.email", "agent@example.com"])?;
    git(&root, ["config", "commit.gpgSign", "false"])?;

    let head = open(&root)?.head()?;
    if head.branch.is_none() {
        git(&root, ["switch", "--quiet", "--force-create", "main"])?;
    }
    if head.commit.is_none() {
        git(&root, ["commit", "--quiet", "--allow-empty", "--message=Begin"])?;
    }
    Ok(root)
}

fn git<const N: usize>(folder: &Path, arguments: [&str; N]) -> Result {
    let mut command = Command::new("git");
    // Inherited from a hook, these would lead Git to the user's own repository.
    for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"] {
        command.env_remove(variable);
    }
    command.args(["-c", "advice.detachedHead=false", "-c", "init.defaultBranch=main"]);
    match command.args(arguments).current_dir(folder).status()? {
        status if status.success() => Ok(()),
        status => Err(format!("git {} failed: {status}", arguments.join(" ")).into()),
    }
}
