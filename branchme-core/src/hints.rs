//! Words an error's next step as a call of a tool. `branchme-git` gives the step as data.

use branchme_git::NextStep;
use serde_json::json;

use crate::{BranchName, Code, Error};

/// `error` with a hint that names tools. Every error passes through here on its way to a caller.
pub(crate) fn worded(error: Error) -> Error {
    error.word_hint(word)
}

/// The hint of [`worded`], for an error that is reported inside an outcome.
pub(crate) fn of(error: &Error) -> String {
    worded(error.clone()).hint().to_owned()
}

fn word(step: &NextStep) -> String {
    match step {
        NextStep::Usual(code) => usual_hint(*code).into(),
        NextStep::ReadStatus => "Call git_status again, review what changed, and pass its new values.".into(),
        NextStep::ReadConflicts => "Call git_conflicts again, review what changed, and pass its new values.".into(),
        NextStep::ReadRemotes => "Call list_remotes again, review what changed, and pass its new values.".into(),
        NextStep::GatherAgain => "Call commit_changes with gather again, review what changed, and pass its new values.".into(),
        NextStep::PreviewRestoreAgain => "Call restore_paths with preview again, review what changed, and pass its new values.".into(),
        NextStep::PreviewRestore => "Call restore_paths with preview: true, and pass its expectedFiles.".into(),
        NextStep::ListConflicts => "Call git_conflicts without path to list those that are.".into(),
        NextStep::ExcludeFromLog { commit } => format!("Pass it to git_log as excludeRef, or start at {commit}^."),
        NextStep::UnstageOthers => "Add them to paths, or call unstage_changes with them and the expectedHead and expectedIndex that git_status gives.".into(),
        NextStep::UnstageDeletion => "If their deletion is staged, call unstage_changes first.".into(),
        NextStep::ConcludeMerge => r#"Once its conflicts are resolved, call conclude_merge {"action": "conclude"}, which commits them. The action abort gives it up."#.into(),
        NextStep::KeepConflicts => "Call again with keepConflicts: true, edit those files, and call conclude_merge.".into(),
        NextStep::StageOrRestore => "Call git_status, and then stage_changes for those that belong to this commit, or restore_paths for the others.".into(),
        NextStep::ChooseSide => "To keep a file as it is, call stage_changes. Otherwise delete it, or call restore_paths with facts.stoppedAt as sourceRef to take that commit's version.".into(),
        NextStep::Replace => r#"They are this branch's own, from before it was rewritten. Call push_branch {"replace": true}."#.into(),
        NextStep::AllowReplace { remote, branch } => format!(
            "Ask the user to run branchme push --replace, or git config branchme.allowReplace true. To publish without forcing, call update_from_base {}, which keeps your files, and push.",
            json!({ "baseBranch": branch, "remote": remote }),
        ),
        NextStep::PullInstead => "Use pull_branch to update it.".into(),
        NextStep::FetchUpstream => "Fetch it with fetch_branch, or pick a name from list_branches.".into(),
        NextStep::FetchOneBranch => "Ask the user to rename one, or use fetch_branch.".into(),
        NextStep::SyncByRebase => r#"Call sync_branches {"rebase": true}, which leaves them out."#.into(),
        NextStep::Sync => "Call sync_branches {}, which merges what the remote has gained.".into(),
        NextStep::PushNewBranch => r#"To publish this work as a branch of your own, call create_branch {"branchName": "my-task"} and push that."#.into(),
        NextStep::CheckPush => "The push may have arrived. Check with fetch_branch before pushing again.".into(),
        NextStep::PushAgain => "The push arrived, but the upstream is not set. Call push_branch again.".into(),
        NextStep::FindKeptWorktree => "An earlier undo took it, or another user has it. See list_operations.".into(),
        NextStep::AbortMerge => {
            r#"The merge is still open. Abort it with conclude_merge {"action": "abort"}."#.into()
        }
        NextStep::PruneRemote { remote } => {
            format!("Call fetch_remote {}.", json!({ "remote": remote, "prune": true }))
        }
        NextStep::MergeCopy { remote, branch, was_rewritten } => {
            let call = json!({ "baseBranch": branch, "remote": remote });
            match was_rewritten {
                true => format!("The remote has this branch's commits from before a rebase or an amend. Call update_from_base {call}, which merges them and keeps your rewritten files."),
                false => format!("If that is the same work, call update_from_base {call}. Otherwise push a branch of another name."),
            }
        }
        NextStep::Follow { remote, branch } => format!(
            "To work on it, call track_branch {}. Otherwise choose another name.",
            json!({ "branchName": branch, "remote": remote }),
        ),
        NextStep::UseOwnWorktree { branch } => format!(
            "{step} If list_worktrees shows none, call worktree {} in a bare layout, or create_worktree elsewhere.",
            json!({ "action": "create", "branch": branch.as_ref().map_or("my-task", BranchName::as_str) }),
        ),
        NextStep::RollBack { id } => {
            format!(r#"Roll it back with undo_operation {{"operationId": "{id}"}}, then call again."#)
        }
        NextStep::UndoWhatWasDone { id } => {
            format!(r#"To take back what was done: undo_operation {{"operationId": "{id}"}}."#)
        }
        NextStep::CopySaved { id, into } => format!(
            "To get the files that it saved and leave the rest as it is, call undo_operation {}.",
            json!({ "operationId": id, "into": into }),
        ),
        NextStep::RestoreElsewhere { id, into: Some(into), .. } => format!(
            "To get its files, call restore_checkpoint {}.",
            json!({ "checkpointId": id, "into": into }),
        ),
        NextStep::RestoreElsewhere { id, worktree, .. } => format!(
            "To restore it there, call restore_checkpoint {}, with any paths.",
            json!({ "checkpointId": id, "worktreePath": worktree }),
        ),
        _ => step.to_string(),
    }
}

/// The next step, for a caller of tools, after an error with `code` that knows no better one.
#[rustfmt::skip]
pub fn usual_hint(code: Code) -> &'static str {
    match code {
        Code::NotARepository => "Work from inside a repository, or make one with init_repository.",
        Code::AlreadyARepository => "Use that repository; branch_status describes it.",
        Code::NoWorkingTree => "Pass worktreePath; list_worktrees shows the choices.",
        Code::GitFailed => "Mend the cause that Git names, check with branch_status, and call again.",
        Code::Cancelled => "Check with branch_status before going on.",
        Code::ProtectedBranch => "Work on another branch; create_worktree makes one. Work reaches this one through push_branch, a pull request and land_branch.",
        Code::Interrupted => "Roll it back with undo_operation and facts.operationId, then call again.",
        Code::OperationNotFound => "Pick an id from list_operations.",
        Code::CheckpointNotFound => "Pick an id from list_checkpoints.",
        Code::NotUndoable => "See list_operations for what can be undone.",
        Code::UndoConflict => "Undo the later change first; list_operations shows them, newest first.",
        Code::ConcurrentChange => "Read the state again with branch_status, then repeat the call if it still applies.",
        Code::VerificationFailed => "Inspect the repository with branch_status. Don't repeat the call blindly.",
        Code::BranchNotFound => "Pick a name from list_branches.",
        Code::RevisionNotFound => "Use a commit id, a tag or a name from list_branches.",
        Code::BranchExists => "Choose another name, or use the branch with change_branch.",
        Code::BranchOccupied => "Work in that worktree, or free the branch with remove_worktree or change_branch.",
        Code::WrongBranch => "Pass the worktreePath that has the branch, or call change_branch first.",
        Code::NotMerged => "Merge it with integrate_branch first, or pass force: true to drop its commits.",
        Code::SharedBranch => "Keep it. Pass force: true only if the user wants it gone.",
        Code::DetachedHead => "Get onto a branch with change_branch.",
        Code::OperationInProgress => "Finish or abort it first; conclude_merge does that for all but a bisect.",
        Code::ConflictMarkers => "Resolve those files, then call conclude_merge again.",
        Code::DirtyWorktree => "Commit the changes first, or work in a new worktree (create_worktree).",
        Code::IgnoredFiles => "Pass deleteIgnored: true if they may go. They are kept for undo.",
        Code::UnreachableCommits => "Keep them on a branch: create_worktree with a new branchName and facts.head as baseRef.",
        Code::WorktreeNotFound => "Pick a path from list_worktrees.",
        Code::WorktreeMissing => "Drop its entry with remove_worktree and discardChanges: true.",
        Code::MainWorktree => "Pick a linked worktree from list_worktrees.",
        Code::NotManaged => "Pick a path from worktree_list, or use remove_worktree for other worktrees.",
        Code::NotBareLayout => "Use create_worktree here, or ask the user to run branchme clone --bare-layout.",
        Code::SetupNotApproved => "Have the user review the script, then pass setupHookApproved: true and facts.setupHookId.",
        Code::NothingToCommit => "See what has changed with git_status.",
        Code::UnsafeFiles => "Leave those files out with paths, or ask the user to commit them.",
        Code::UnusablePath => "Pick exact file paths from git_status.",
        Code::UnusableCommit => "Pick another from git_log.",
        Code::RemoteNotFound => "Pick a name from list_remotes, or add one with add_remote.",
        Code::RemoteBranchNotFound => "Give the name as it is on the remote (main, not origin/main); fetch_remote brings them all.",
        Code::RemoteUnreachable => "Check the network and the URL in list_remotes, then call again.",
        Code::NoUpstream => "Publish it with push_branch, or pick an upstream with set_upstream.",
        Code::Diverged => "Call sync_branches, which merges the upstream.",
        Code::GithubNotFound => "Check the number with list_pull_requests, and that the token can see this repository.",
        Code::NotPushed => "Call push_branch, wait for it, then call again.",
        Code::PullRequestMismatch => "Read it with pull_request_status.",
        Code::NotMergeable => "See what it lacks with pull_request_checks and pull_request_feedback.",
        Code::NotInHerdr => "Use create_worktree and remove_worktree here.",
        Code::HerdrFailed => "Mend the cause that Herdr names, and check with the operation list.",
        Code::WorkspaceNotFound => "Pick an id from the operation list. A worktree with no workspace must be opened first.",
        Code::GraphiteFailed => "Mend the cause that gt names, and check with the operation inspect.",
        Code::UnsuitableStack => "Look at the stack with the operation inspect.",
        Code::Internal => "Check with branch_status, and report this as a bug.",
        _ => code.hint(),
    }
}
