use serde::Serialize;

macro_rules! codes {
    ($(#[doc = $meaning:literal] $variant:ident = $name:literal, $hint:literal;)*) => {
        /// The stable, machine-readable cause of an [`Error`](crate::Error).
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
        #[non_exhaustive]
        pub enum Code {
            $(#[doc = $meaning] #[serde(rename = $name)] $variant,)*
        }

        impl Code {
            /// Every code.
            pub const ALL: &[Code] = &[$(Code::$variant),*];

            /// The code as it is written in JSON.
            pub fn as_str(self) -> &'static str {
                match self { $(Code::$variant => $name,)* }
            }

            /// What the code stands for, in one sentence.
            pub fn meaning(self) -> &'static str {
                match self { $(Code::$variant => $meaning.trim_start(),)* }
            }

            /// The next step when the error knows no better one, in Git's terms.
            pub fn hint(self) -> &'static str {
                match self { $(Code::$variant => $hint,)* }
            }
        }
    };
}

codes! {
    /// An argument is unknown, missing, of the wrong type or malformed.
    InvalidArguments = "invalid_arguments", "Correct the argument and call again.";
    /// No tool has this name.
    UnknownTool = "unknown_tool", "Pick a name from the tool list. For what no tool does, such as tags and stashes, plain Git is fine.";
    /// A setting has a value that can't be understood.
    InvalidSetting = "invalid_setting", "Correct the value with git config.";
    /// A name or path would have to be altered to be shown, so it can't be acted on.
    InexactIdentity = "inexact_identity", "Use a name in UTF-8, without control characters or anything that looks like a token.";
    /// The input is past a documented limit.
    LimitExceeded = "limit_exceeded", "Narrow the request and call again.";
    /// The directory is in no Git repository.
    NotARepository = "not_a_repository", "Work from inside a repository, or make one.";
    /// The directory is already in a Git repository.
    AlreadyARepository = "already_a_repository", "Use that repository.";
    /// The call needs a working tree and was made in a bare repository or a Git directory.
    NoWorkingTree = "no_working_tree", "Work in one of its worktrees.";
    /// A program that the call needs is not on `PATH`.
    ProgramNotFound = "program_not_found", "Install the program and put it on PATH. Git must be 2.39 or newer.";
    /// Git failed; the message has its words.
    GitFailed = "git_failed", "Mend the cause that Git names, check the status, and call again.";
    /// One of Git's own lock files stayed in the way.
    GitLocked = "git_locked", "Wait for the other Git process. If there is none, ask the user to delete that lock file.";
    /// A file could not be read or written.
    Io = "io_error", "Check the path's permissions and the free disk space, then call again.";
    /// A program was stopped, because it ran past its deadline or waited for input on the terminal.
    Timeout = "timeout", "Look for a hook or filter that hangs, or raise branchme.timeoutSeconds.";
    /// The caller cancelled.
    Cancelled = "cancelled", "Check the status before going on.";
    /// The policy forbids the call.
    PolicyDenied = "policy_denied", "Ask the user; the policy can't be changed from here.";
    /// The call would move or delete a protected branch.
    ProtectedBranch = "protected_branch", "Work on another branch.";
    /// The user said no, gave no answer, or had to be asked and could not be.
    NotConfirmed = "not_confirmed", "Ask the user how to go on.";
    /// Another operation held a lock for the whole wait.
    Busy = "busy", "Call again when that operation has finished.";
    /// A hook called for a lock that the operation which started it holds.
    ReentrantCall = "reentrant_call", "Make this call after the outer operation, not from its hook.";
    /// An earlier operation was killed half way.
    Interrupted = "interrupted", "Undo that operation, then call again.";
    /// The journal can't be written, so the change could not be recorded.
    JournalUnavailable = "journal_unavailable", "Free disk space or make the Git directory writable, then call again.";
    /// The journal has no readable entry with this id.
    OperationNotFound = "operation_not_found", "Pick an id from the journal.";
    /// No checkpoint has this id, is that old, or differs from the files as they are.
    CheckpointNotFound = "checkpoint_not_found", "Pick one from the list of checkpoints.";
    /// The operation can't be undone.
    NotUndoable = "not_undoable", "See the journal for what can be undone.";
    /// Something that the operation touched has changed since.
    UndoConflict = "undo_conflict", "Undo the later change first.";
    /// The repository changed between two steps of the call.
    ConcurrentChange = "concurrent_change", "Read the state again, then repeat the call if it still applies.";
    /// The change ran, but the repository is not as it should be.
    VerificationFailed = "verification_failed", "Inspect the repository. Don't repeat the call blindly.";
    /// A commit, fingerprint or cursor that the caller gave is out of date.
    StaleExpectation = "stale_expectation", "Read the current value, review what changed, and call again.";
    /// The branch does not exist.
    BranchNotFound = "branch_not_found", "Name a branch that exists.";
    /// The revision names no commit.
    RevisionNotFound = "revision_not_found", "Use a commit id, a tag or a branch's name.";
    /// The branch exists already.
    BranchExists = "branch_exists", "Choose another name, or switch to the branch.";
    /// One branch name would be a folder of another.
    BranchNameClash = "branch_name_clash", "Choose a name that is neither above nor below an existing one.";
    /// A worktree has the branch checked out, or is rebasing or bisecting it.
    BranchOccupied = "branch_occupied", "Work in that worktree, or free the branch.";
    /// The checkout is on that branch already.
    AlreadyOnBranch = "already_on_branch", "Nothing to do; go on with the work.";
    /// The checkout is not on the branch that the call needs.
    WrongBranch = "wrong_branch", "Work in the worktree that has the branch, or switch to it first.";
    /// The ref is an alias of another.
    SymbolicRef = "symbolic_ref", "Name the branch that it points to.";
    /// The default branch can't be retired.
    DefaultBranch = "default_branch", "Retire task branches only.";
    /// The branch is long-lived, or only follows a branch that its remote still has.
    SharedBranch = "shared_branch", "Keep it, or force the deletion if the user wants it gone.";
    /// There is no default branch, or only a guess at one, on which nothing is deleted.
    UnknownTrunk = "unknown_trunk", "Name the target branch, or ask the user to set branchme.trunk with git config.";
    /// The branch has commits that its target lacks.
    NotMerged = "not_merged", "Merge it first, or force the deletion to drop its commits.";
    /// The checkout is on no branch.
    DetachedHead = "detached_head", "Switch to a branch.";
    /// The branch has no commit yet.
    UnbornHead = "unborn_head", "Make a first commit, then call again.";
    /// A merge, rebase, cherry-pick, revert or bisect is paused.
    OperationInProgress = "operation_in_progress", "Finish or abort it first.";
    /// There is no merge, rebase, cherry-pick or revert to conclude or abort.
    NoMergeInProgress = "no_merge_in_progress", "Nothing is paused; go on with the work.";
    /// Files still hold conflict markers.
    ConflictMarkers = "conflict_markers", "Resolve those files, then go on again.";
    /// Git configuration would change what the operation does.
    UnsupportedConfiguration = "unsupported_configuration", "Ask the user to unset that key.";
    /// The worktree has uncommitted changes.
    DirtyWorktree = "dirty_worktree", "Commit the changes first, or work in a new worktree.";
    /// An untracked or ignored file would be overwritten.
    FileCollision = "file_collision", "Move those files away, then call again.";
    /// A file that Git is told not to look at has been edited.
    HiddenEdits = "hidden_edits", "Ask the user to clear the flag with git update-index, then commit or restore the file.";
    /// The worktree holds ignored files.
    IgnoredFiles = "ignored_files", "Ask for their deletion if they may go. They are kept for undo.";
    /// The worktree holds another repository, or a submodule with work of its own.
    NestedRepository = "nested_repository", "Ask the user to move it away, or to push its work and delete it.";
    /// Commits would lose their last ref.
    UnreachableCommits = "unreachable_commits", "Keep them on a branch.";
    /// The path is not a worktree of this repository.
    WorktreeNotFound = "worktree_not_found", "Name a worktree of this repository.";
    /// The call names no worktree, and its agent has been in several.
    UnclearWorktree = "unclear_worktree", "Name the worktree that the call is meant for.";
    /// The worktree is registered, but its folder is gone.
    WorktreeMissing = "worktree_missing", "Remove its entry, discarding its changes.";
    /// The worktree is locked.
    WorktreeLocked = "worktree_locked", "Ask its owner to run git worktree unlock.";
    /// The main worktree can't be removed.
    MainWorktree = "main_worktree", "Pick a linked worktree.";
    /// The caller is inside the worktree that it asks to remove.
    CurrentWorktree = "current_worktree", "Call from another worktree.";
    /// Something is at the destination already.
    DestinationExists = "destination_exists", "Choose a path that does not exist yet.";
    /// A worktree can't be made at the destination.
    InvalidDestination = "invalid_destination", "Choose a path outside the repository, or inside one of its ignored folders.";
    /// The worktree is not below the managed root, or lacks the ownership marker.
    NotManaged = "not_managed", "Pick a managed worktree.";
    /// The folder is in no bare layout.
    NotBareLayout = "not_bare_layout", "Work in a bare layout, or make an ordinary worktree.";
    /// The project's setup script has not been approved as it is now.
    SetupNotApproved = "setup_not_approved", "Have the user review the script, then approve it by its id.";
    /// A setup command or the project's setup script failed, or can't be run here.
    SetupFailed = "setup_failed", "Ask the user to mend the script.";
    /// The check failed on the result of a merge, so the merge was not made.
    CheckFailed = "check_failed", "Mend what the check's output names, commit that, and merge again.";
    /// The changes would conflict, so the rebase, cherry-pick, revert or move was not made.
    Conflict = "conflict", "Make the change by editing the files instead.";
    /// There is nothing to commit, or a named path has no change.
    NothingToCommit = "nothing_to_commit", "Check the status to see what has changed.";
    /// The commit message is missing, holds a secret, or is not in the repository's style.
    InvalidMessage = "invalid_message", "Pass a message such as \"fix(scope): what changed\", with no final period.";
    /// A file to be committed looks like a secret, or can't be read.
    UnsafeFiles = "unsafe_files", "Leave those files out, or ask the user to commit them.";
    /// The path is not where, or not what, the call needs.
    UnusablePath = "unusable_path", "Pick exact file paths from the status.";
    /// The commit is of a kind that the call can't take.
    UnusableCommit = "unusable_commit", "Pick another commit.";
    /// The remote is not configured.
    RemoteNotFound = "remote_not_found", "Name a configured remote, or add one.";
    /// A remote has this name, or one that would share its tracking refs.
    RemoteExists = "remote_exists", "Use that remote, or choose another name.";
    /// The remote has no such branch.
    RemoteBranchNotFound = "remote_branch_not_found", "Give the name as it is on the remote (main, not origin/main).";
    /// The remote can't be reached.
    RemoteUnreachable = "remote_unreachable", "Check the network and the remote's URL, then call again.";
    /// The remote wants credentials that we don't have, or turned them down.
    AuthenticationFailed = "authentication_failed", "Ask the user to set GITHUB_TOKEN, or to set up a credential helper or SSH key for this host.";
    /// The branch follows no remote branch.
    NoUpstream = "no_upstream", "Push it, or set an upstream.";
    /// The branch and its upstream each have commits that the other lacks.
    Diverged = "diverged", "Sync the branch, which merges its upstream.";
    /// The remote refused the push.
    PushRejected = "push_rejected", "Mend the cause that the remote names, or push another branch and open a pull request.";
    /// The root's `.env` can't be read, or one of our keys in it is malformed.
    InvalidEnvFile = "invalid_env_file", "Ask the user to correct the file, or to set the variable in the environment.";
    /// No remote is on github.com, or on a host that the environment names.
    NotOnGithub = "not_on_github", "Ask the user to add the remote, or to set GH_HOST for GitHub Enterprise or GITHUB_REPOSITORY.";
    /// There is no token for this GitHub, so no request was made.
    NoToken = "no_token", "Ask the user to set GITHUB_TOKEN, in the environment or in the root's .env, which must be no link or pipe.";
    /// GitHub turned the token down.
    GithubUnauthorized = "github_unauthorized", "Ask the user for a new token; this one is wrong or has expired.";
    /// The token lacks a permission.
    GithubForbidden = "github_forbidden", "Ask the user to give the token that permission for this repository.";
    /// GitHub has no such thing, or the token can't see the repository.
    GithubNotFound = "github_not_found", "Check the number, and that the token can see this repository.";
    /// GitHub understood the request and refused it.
    GithubRejected = "github_rejected", "Mend the cause that GitHub names, then call again.";
    /// GitHub can't be reached, has failed, or sent a reply that can't be used.
    GithubUnavailable = "github_unavailable", "Check the network and any proxy, then call again in a minute.";
    /// A rate limit outlasts the call.
    RateLimited = "rate_limited", "Wait facts.retryAfterSeconds, then call again.";
    /// GitHub lacks the branch, or has it at another commit.
    NotPushed = "not_pushed", "Push the branch, then call again.";
    /// The pull request is not the one, or not in the state, that the call needs.
    PullRequestMismatch = "pull_request_mismatch", "Read the pull request again.";
    /// The pull request is not ready to be merged.
    NotMergeable = "not_mergeable", "Look at its checks and reviews.";
    /// The repository has no such label.
    LabelNotFound = "label_not_found", "Use a label that exists, or ask the user to create it.";
    /// Herdr or Graphite has a version that is not supported.
    UnsupportedVersion = "unsupported_version", "Ask the user to install a supported version.";
    /// Herdr or Graphite printed something that can't be understood.
    UnexpectedOutput = "unexpected_output", "Read the state again before going on, and ask the user to check that program.";
    /// The process is in no Herdr pane.
    NotInHerdr = "not_in_herdr", "Make and remove worktrees without Herdr here.";
    /// Herdr's server is not running, or doesn't match its command.
    HerdrUnavailable = "herdr_unavailable", "Ask the user to start Herdr.";
    /// Herdr failed; the message has its words.
    HerdrFailed = "herdr_failed", "Mend the cause that Herdr names, and list its workspaces.";
    /// The workspace is not on a linked worktree of this repository.
    WorkspaceNotFound = "workspace_not_found", "Name a workspace that is open on a linked worktree.";
    /// Graphite is not set up in this repository.
    NotGraphite = "not_graphite", "Use the Git tools here, or ask the user to run gt init.";
    /// Graphite failed; the message has its words.
    GraphiteFailed = "graphite_failed", "Mend the cause that gt names, and inspect the stack.";
    /// Graphite doesn't track the branch.
    UntrackedBranch = "untracked_branch", "Ask the user to run gt track --parent PARENT on it, or work on a tracked branch.";
    /// The operation can't be done on the stack as it is.
    UnsuitableStack = "unsuitable_stack", "Inspect the stack.";
    /// No Graphite command has halted at a conflict.
    NotHalted = "not_halted", "There is nothing to continue or abort; go on with the work.";
    /// A fault in BranchMe.
    Internal = "internal", "Check the status, and report this as a bug.";
}

impl std::fmt::Display for Code {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.as_str())
    }
}
