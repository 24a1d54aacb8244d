//! The next step for a person. The library's own hints name tools, which people don't type.

use branchme_core::{Code, Error, State};

use crate::app::App;
use crate::shell::CommandLine;
use crate::ui;

/// A command to run, and why.
pub(crate) struct Remedy {
    /// Completes "…, run:".
    purpose: &'static str,
    command: CommandLine,
}

impl Remedy {
    pub(crate) fn new(purpose: &'static str, command: CommandLine) -> Self {
        Self { purpose, command }
    }

    pub(crate) fn show(&self) {
        ui::hint(self.purpose, &self.command);
    }

    /// Shows them all, with each purpose once.
    pub(crate) fn show_all(mut remedies: Vec<Self>) {
        remedies.sort_by_key(|it| it.purpose);
        for alike in remedies.chunk_by(|one, other| one.purpose == other.purpose) {
            let commands = Vec::from_iter(alike.iter().map(|it| it.command.to_string()));
            ui::hint(alike[0].purpose, commands.join("\n  "));
        }
    }

    /// The step after `error`, whichever command met it.
    pub(crate) fn usual(error: &Error, app: &App) -> Self {
        let fact = |key: &str| error.facts().get(key)?.as_str();
        if let Some((id, into)) = fact("operationId").zip(fact("into")) {
            let copy = app.branchme(["undo", id, "--into", into]);
            return Self::new("to get the files that it saved, and leave the rest as it is", copy);
        }
        match error.state() {
            State::Partial if let Some(id) = fact("operationId") => Self::new(
                "to see what an undo would take back",
                app.branchme(["undo", id, "--dry-run"]),
            ),
            State::Unchanged => Self::of_refusal(error, app).unwrap_or_else(|| {
                Self::new("to see where things stand", app.branchme(["status"]))
            }),
            _ => Self::new("to see what was done and what can be undone", app.branchme(["log"])),
        }
    }

    /// `None` for a code with no step of its own, or if a fact that the step needs is missing.
    fn of_refusal(error: &Error, app: &App) -> Option<Self> {
        let fact = |key: &str| error.facts().get(key)?.as_str();
        let worktree = fact("worktreePath");
        let there = |program| CommandLine::new(program).within(worktree);
        let git_there = || worktree.map_or_else(|| app.git([]), |_| there("git"));
        let again = || CommandLine::again(&[]);
        let allows_replace = error.facts().get("allowReplace").and_then(|it| it.as_bool());

        let (purpose, command) = match error.code() {
            Code::InvalidArguments | Code::LimitExceeded | Code::InexactIdentity => {
                ("to see what it takes", CommandLine::new("branchme").args(["--help"]))
            }
            Code::NotARepository if fact("missing").is_some() => {
                ("to see what is there", CommandLine::new("ls").args(["-d", fact("missing")?]))
            }
            Code::NotARepository if let Some(main) = fact("mainWorktree") => {
                ("to go on", CommandLine::new("cd").args([main]))
            }
            Code::NotARepository => ("to make a repository here", app.git(["init"])),
            Code::ProgramNotFound => (
                "install it and put it on PATH; to check",
                CommandLine::new(fact("program")?).args(["--version"]),
            ),
            Code::InvalidSetting | Code::UnsupportedConfiguration => (
                "to see where it is set",
                app.git(["config", "--show-origin", "--get-all", fact("key")?]),
            ),
            Code::ProtectedBranch => {
                ("to work on another branch", app.branchme(["new", "my-task"]))
            }
            Code::PolicyDenied => (
                "to see the settings that forbid it",
                app.git(["config", "--show-origin", "--get-regexp", "^branchme[.]"]),
            ),
            Code::Busy | Code::GitLocked | Code::ReentrantCall => {
                ("when the other process is done", again())
            }
            Code::ConcurrentChange | Code::StaleExpectation | Code::Cancelled => {
                ("nothing changed; to try again", again())
            }
            Code::GitFailed | Code::Timeout | Code::Io | Code::JournalUnavailable => {
                ("once the cause is mended", again())
            }
            Code::Interrupted => ("to roll it back", app.branchme(["undo", fact("operationId")?])),
            Code::OperationNotFound | Code::NotUndoable | Code::UndoConflict => {
                ("to see what can be undone", app.branchme(["log"]))
            }
            Code::CheckpointNotFound => match (fact("checkpointId"), fact("into"), worktree) {
                (Some(id), Some(into), _) => {
                    ("to get its files", app.branchme(["rewind", "--at", id, "--into", into]))
                }
                (Some(id), _, Some(_)) => {
                    ("to rewind that worktree", there("branchme").args(["rewind", "--at", id]))
                }
                _ if error.facts().contains_key("checkpoints") => (
                    "an agent's hooks take them; to see if those are set up",
                    app.branchme(["doctor"]),
                ),
                _ => ("to see the checkpoints", app.branchme(["timeline"])),
            },
            Code::BranchNameClash if fact("staleRef").is_some() => {
                ("to prune it", app.git(["remote", "prune", fact("remote")?]))
            }
            Code::BranchNotFound
            | Code::RevisionNotFound
            | Code::BranchExists
            | Code::BranchNameClash
            | Code::SymbolicRef
            | Code::DetachedHead => ("to see the branches", app.git(["branch", "--all"])),
            Code::BranchOccupied => ("to work there", CommandLine::new("cd").args([worktree?])),
            Code::WrongBranch => {
                ("to give that branch a worktree", app.branchme(["new", fact("branch")?]))
            }
            Code::NotMerged => {
                ("to merge it", app.branchme(["merge", fact("branch")?, "--into", fact("target")?]))
            }
            Code::UnbornHead => (
                "to make a first commit",
                app.git(["commit", "--allow-empty", "--message", "Initial commit"]),
            ),
            Code::OperationInProgress if fact("operation") == Some("Graphite command") => {
                ("once its conflicts are resolved", CommandLine::new("gt").args(["continue"]))
            }
            Code::OperationInProgress
                if matches!(
                    fact("operation"),
                    Some("merge" | "rebase" | "cherry-pick" | "revert" | "sequencer")
                ) =>
            {
                ("once its conflicts are resolved", there("branchme").args(["continue"]))
            }
            Code::OperationInProgress => ("to see how to go on", git_there().args(["status"])),
            Code::ConflictMarkers => ("once those files are resolved", again()),
            Code::DirtyWorktree if fact("operation").is_some() => (
                "if they belong to this commit",
                git_there().args(["add", "--update"]).and(again()),
            ),
            Code::DirtyWorktree => {
                ("commit the changes first; to see them", git_there().args(["status"]))
            }
            Code::FileCollision | Code::NestedRepository => ("once that is moved away", again()),
            Code::HiddenEdits => {
                ("to see the flags (h and S hide edits)", git_there().args(["ls-files", "-v"]))
            }
            Code::UnreachableCommits => {
                let head = fact("head")?;
                ("to keep it on a branch", app.git(["branch", &format!("kept-{head:.7}"), head]))
            }
            Code::WorktreeLocked => ("to unlock it", app.git(["worktree", "unlock", worktree?])),
            Code::WorktreeMissing => {
                ("to drop its entry", app.branchme(["remove", worktree?, "--discard-changes"]))
            }
            Code::DefaultBranch if let Some(new) = fact("renamedTo") => {
                let upstream = format!("--set-upstream-to={}/{new}", fact("remote")?);
                let rename = app.git(["branch", "--move", fact("branch")?, new]);
                ("to rename it here too", rename.and(app.git(["branch", &upstream, new])))
            }
            Code::UnknownTrunk => {
                ("to see how to name the default branch", app.branchme(["doctor"]))
            }
            Code::WorktreeNotFound
            | Code::MainWorktree
            | Code::NoWorkingTree
            | Code::SharedBranch
            | Code::DefaultBranch => ("to see the worktrees", app.branchme(["list"])),
            Code::DestinationExists | Code::InvalidDestination
                if let Some(free) = fact("freeFolder") =>
            {
                ("to use a new folder", CommandLine::again(&["--into", free]))
            }
            Code::DestinationExists | Code::InvalidDestination => (
                "choose another place with --path; to see how",
                CommandLine::new("branchme").args(["new", "--help"]),
            ),
            Code::NothingToCommit if error.facts().contains_key("submodules") => (
                "name them after the message if they were moved on purpose; to see how they moved",
                app.git(["diff", "--submodule"]),
            ),
            Code::NothingToCommit | Code::UnusablePath => {
                ("to see what has changed", app.branchme(["status"]))
            }
            Code::UnsafeFiles => (
                "to see how to leave files out, or allow a sample",
                CommandLine::new("branchme").args(["commit", "--help"]),
            ),
            Code::InvalidMessage => (
                "to see what a message may be",
                CommandLine::new("branchme").args(["commit", "--help"]),
            ),
            Code::RemoteNotFound | Code::RemoteUnreachable => {
                ("to see the remotes", app.git(["remote", "--verbose"]))
            }
            Code::RemoteBranchNotFound => {
                ("to see its branches", app.git(["ls-remote", "--heads", fact("remote")?]))
            }
            Code::AuthenticationFailed => (
                "set GITHUB_TOKEN; or, to sign in through Git",
                app.git(["ls-remote", fact("remote")?, "HEAD"]),
            ),
            Code::InvalidEnvFile => ("once the file is corrected", again()),
            Code::NoUpstream if fact("review").is_some() => {
                ("to publish this work as a branch of your own", app.branchme(["new", "my-task"]))
            }
            Code::NoUpstream => ("to publish the branch", app.branchme(["push"])),
            Code::PushRejected if fact("withdrawn").is_some() => {
                ("to leave them out here too", app.branchme(["sync", "--rebase"]))
            }
            Code::PushRejected if allows_replace.is_some_and(|it| it || ui::can_ask()) => (
                "they are this branch's own, from before it was rewritten; to replace them",
                app.branchme(["push", "--replace"]),
            ),
            // Whoever reads this may be an agent, which must not be told to give the consent itself.
            Code::PushRejected | Code::NotConfirmed
                if allows_replace.is_some() || error.code() == Code::NotConfirmed =>
            {
                let merge = app.branchme(["sync", fact("merge")?, "--remote", fact("remote")?]);
                let purpose = "only the user can replace this branch's old commits, with push --replace on a \
                               terminal or with branchme.allowReplace; to merge them instead and keep your files";
                (purpose, merge.and(app.branchme(["push"])))
            }
            Code::Diverged | Code::PushRejected if let Some(branch) = fact("merge") => {
                let purpose = match error.facts().get("rewritten") == Some(&true.into()) {
                    true => {
                        "the remote has this branch's commits from before a rewrite; to merge them and keep your files"
                    }
                    false => "if that is the same work, to merge it",
                };
                (purpose, app.branchme(["sync", branch, "--remote", fact("remote")?]))
            }
            Code::PushRejected if fact("behind").is_none() => {
                ("once the remote's objection is met", again())
            }
            Code::Diverged | Code::PushRejected => {
                ("to bring in the remote's commits", app.branchme(["sync"]))
            }
            Code::UnsuitableStack => {
                ("to have Graphite do it", CommandLine::new("gt").args(["restack"]))
            }
            Code::Conflict if error.facts().contains_key("stoppedAt") => {
                let paths =
                    error.facts().get("paths")?.as_array()?.iter().filter_map(|it| it.as_str());
                let add = app.git(["add", "--"]).args(paths.map(|path| format!(":/{path}")));
                ("replace or delete them; or, to keep them as they are", add.and(again()))
            }
            Code::Conflict if fact("operation") == Some("rebase") => {
                ("to resolve them", CommandLine::again(&["--keep-conflicts"]))
            }
            Code::NotOnGithub => (
                "for GitHub Enterprise, set GH_HOST; to see the remotes",
                app.git(["remote", "--verbose"]),
            ),
            Code::NoToken if let Some(cure) = fact("cure") => {
                ("to use the login of gh", CommandLine::whole(&format!("{cure} {}", again())))
            }
            Code::NoToken
            | Code::GithubUnauthorized
            | Code::GithubForbidden
            | Code::GithubNotFound => ("once GITHUB_TOKEN has a token with access", again()),
            Code::GithubUnavailable | Code::RateLimited => ("in a little while", again()),
            Code::GithubRejected | Code::PullRequestMismatch => {
                ("once that is mended on GitHub", again())
            }
            Code::NotPushed => ("to push it", app.branchme(["push"])),
            _ => return None,
        };
        Some(Self::new(purpose, command))
    }
}
