//! One task's whole life. Each of the commands `new`, `commit`, `sync`, `merge` and `remove` is
//! one typed request here.
//!
//! `cargo run --example task_lifecycle [REPOSITORY]` works on a scratch clone of that repository,
//! or of the one that it is run in. With neither, it starts from an empty one.

#![expect(clippy::print_stdout, reason = "it narrates")]

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use branchme_core::ops::{
    CommitWork, FinishWork, Integration, ListOperations, MergeWork, StartWork, SyncBranches,
};
use branchme_core::{AbsolutePath, BranchName, Environment, Repo, Toolbox};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result {
    let scratch = tempfile::tempdir()?;
    let root = scratch_clone(scratch.path(), env::args_os().nth(1).map(PathBuf::from))?;
    let toolbox = Toolbox::new(&root);
    println!("{}\n", toolbox.context().await);

    let task: BranchName = "example-task".parse()?;
    let path = toolbox.run(StartWork::new(task.clone())).await?.outcome.path;
    println!("Made worktree {path} on {task}");

    let agent = toolbox.in_worktree(AbsolutePath::new(&path)?);
    fs::write(path.join("task-lifecycle-example.txt"), "Written by the agent.\n")?;
    let commit = CommitWork::new("feat: do the example task".parse()?);
    println!("Committed {}", agent.run(commit).await?.outcome.committed.commit.short());

    agent.run(SyncBranches::default()).await?;
    println!("Brought its base into {task}");

    let merged = toolbox.run(MergeWork::new(task.clone())).await?.outcome.merged;
    // A conflict is an answer, not an error: the merge was aborted and nothing changed.
    if let Integration::Conflict(paths) = merged.status {
        return Err(format!("{task} conflicts in {paths:?}").into());
    }
    println!("Merged {task} into the default branch, now at {}", merged.target_after.short());

    let finished = toolbox.run(FinishWork::of_branch(task.clone())).await?.outcome;
    finished.retired.transpose()?;
    println!("Removed {path} and {task}\n\nThe journal, from which each change can be undone:");
    for logged in toolbox.read(ListOperations::default()).await?.operations {
        println!("  {} {}", logged.entry.id, logged.entry.summary);
    }
    Ok(())
}

/// Makes a remote in `folder` whose default branch has a commit, and returns a clone of it.
fn scratch_clone(folder: &Path, source: Option<PathBuf>) -> Result<PathBuf> {
    let open = |path: &Path| Repo::discover(path, &Environment::inherited());
    let source = match source {
        Some(path) => Some(open(&path).map_err(|error| error.to_string())?),
        None => open(Path::new(".")).ok(),
    };
    match source {
        Some(repo) => git(folder, ["clone", "--quiet", repo.location().as_str(), "remote"])?,
        None => git(folder, ["init", "--quiet", "remote"])?,
    }
    let remote = folder.join("remote");
    let head = open(&remote)?.head()?;
    if head.branch.is_none() {
        git(&remote, ["switch", "--quiet", "--force-create", "main"])?;
    }
    if head.commit.is_none() {
        sign_as_the_agent(&remote)?;
        git(&remote, ["commit", "--quiet", "--allow-empty", "--message=Begin"])?;
    }

    git(folder, ["clone", "--quiet", "remote", "project"])?;
    let root = folder.join("project");
    sign_as_the_agent(&root)?;
    Ok(root)
}

fn sign_as_the_agent(root: &Path) -> Result {
    git(root, ["config", "user.name", "Example Agent"])?;
    git(root, ["config", "user.email", "agent@example.com"])?;
    git(root, ["config", "commit.gpgSign", "false"])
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
