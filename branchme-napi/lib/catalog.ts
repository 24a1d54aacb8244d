// Generated from the catalog by `npm run types`.

/** What a request can do to the world. */
export type Effect =
  | "read"
  | "change"
  | "destroy"
  | "fetch"
  | "publish";

/** A family of tools that apply in the same places. */
export type Toolset =
  | "git"
  | "github"
  | "managed"
  | "bare"
  | "herdr"
  | "graphite";

/** Why a call failed. */
export type ErrorCode =
  | "invalid_arguments"
  | "unknown_tool"
  | "invalid_setting"
  | "inexact_identity"
  | "limit_exceeded"
  | "not_a_repository"
  | "already_a_repository"
  | "no_working_tree"
  | "program_not_found"
  | "git_failed"
  | "git_locked"
  | "io_error"
  | "timeout"
  | "cancelled"
  | "policy_denied"
  | "protected_branch"
  | "not_confirmed"
  | "busy"
  | "reentrant_call"
  | "interrupted"
  | "journal_unavailable"
  | "operation_not_found"
  | "not_undoable"
  | "undo_conflict"
  | "concurrent_change"
  | "verification_failed"
  | "stale_expectation"
  | "branch_not_found"
  | "revision_not_found"
  | "branch_exists"
  | "branch_name_clash"
  | "branch_occupied"
  | "already_on_branch"
  | "wrong_branch"
  | "symbolic_ref"
  | "default_branch"
  | "not_merged"
  | "detached_head"
  | "unborn_head"
  | "operation_in_progress"
  | "no_merge_in_progress"
  | "conflict_markers"
  | "unsupported_configuration"
  | "dirty_worktree"
  | "file_collision"
  | "hidden_edits"
  | "ignored_files"
  | "nested_repository"
  | "unreachable_commits"
  | "worktree_not_found"
  | "worktree_missing"
  | "worktree_locked"
  | "main_worktree"
  | "current_worktree"
  | "destination_exists"
  | "invalid_destination"
  | "not_managed"
  | "not_bare_layout"
  | "setup_not_approved"
  | "setup_failed"
  | "conflict"
  | "nothing_to_commit"
  | "invalid_message"
  | "unsafe_files"
  | "unusable_path"
  | "unusable_commit"
  | "remote_not_found"
  | "remote_exists"
  | "remote_branch_not_found"
  | "remote_unreachable"
  | "authentication_failed"
  | "no_upstream"
  | "diverged"
  | "push_rejected"
  | "invalid_env_file"
  | "not_on_github"
  | "no_token"
  | "github_unauthorized"
  | "github_forbidden"
  | "github_not_found"
  | "github_rejected"
  | "github_unavailable"
  | "rate_limited"
  | "not_pushed"
  | "pull_request_mismatch"
  | "not_mergeable"
  | "label_not_found"
  | "unsupported_version"
  | "unexpected_output"
  | "not_in_herdr"
  | "herdr_unavailable"
  | "herdr_failed"
  | "workspace_not_found"
  | "not_graphite"
  | "graphite_failed"
  | "untracked_branch"
  | "unsuitable_stack"
  | "not_halted"
  | "internal";

/** Each tool's arguments, by its name. */
export interface ToolArguments {
  /** Fresh branch, upstream, changes, related PR and recent commits. Never fetches. */
  branch_status: {
    /** Also check whether the target contains the source */
    ancestry?: {
      sourceBranch: string;
      targetBranch: string;
    };
    worktreePath?: string;
  };
  /** List branches with commit, upstream and worktree, 200 a page. Never fetches. */
  list_branches: {
    /** Default: both */
    kind?: "local" | "remote-tracking";
    /** Globs on short names, such as origin/feat/* */
    patterns?: ReadonlyArray<string>;
    after?: string;
  };
  /** Create a branch and switch to it. Without baseRef it starts at HEAD and edits come along. */
  create_branch: {
    branchName: string;
    /** Commit id, branch or origin/x; needs a clean checkout */
    baseRef?: string;
    worktreePath?: string;
  };
  /** Switch a clean checkout to an existing local branch. */
  change_branch: {
    branchName: string;
    worktreePath?: string;
  };
  /** Delete a merged local branch that no worktree has. Remotes are not touched. */
  retire_branch: {
    branchName: string;
    /** Its full commit id */
    expectedHead: string;
    /** Local branch that must have its work */
    targetBranch: string;
    /** Delete even if unmerged; only when the user says so */
    force: boolean;
  };
  /** Make the working directory a new Git repository, with no commit. */
  init_repository: {
    /** Default: main */
    initialBranch?: string;
  };
  /** List changed and untracked paths, 50 a page, with the expectedHead and expectedIndex that changes ask for. */
  git_status: {
    /** Literal files or folders from the root; adds file fingerprints */
    paths?: ReadonlyArray<string>;
    after?: string;
    worktreePath?: string;
  };
  /** Diff tracked files: unstaged (default), staged, or a range from baseRef (its merge base with mergeBase) to targetRef (default HEAD). Cut at 1000 lines or 32 KiB. */
  git_diff: {
    mode?: "unstaged" | "staged" | "range";
    baseRef?: string;
    targetRef?: string;
    mergeBase?: boolean;
    output?: "patch" | "stat" | "name-status";
    paths?: ReadonlyArray<string>;
    contextLines?: number;
    worktreePath?: string;
  };
  /** List commits with date and subject, newest first, 25 a page. */
  git_log: {
    /** Default: HEAD */
    ref?: string;
    /** Leave out this commit and its ancestors */
    excludeRef?: string;
    paths?: ReadonlyArray<string>;
    after?: string;
    worktreePath?: string;
  };
  /** Show a commit's message with its changed paths (summary, the default), its patch, or the file at path as it has it. */
  git_show: {
    /** Default: HEAD */
    ref?: string;
    output?: "summary" | "patch" | "file";
    path?: string;
    /** Which parent to compare with; a merge needs it */
    parent?: number;
    worktreePath?: string;
  };
  /** List unmerged paths, 25 a page, or show the base, our and their version of one path. */
  git_conflicts: {
    path?: string;
    /** With path: only 1 base, 2 ours or 3 theirs */
    stage?: number;
    expectedIndex?: string;
    after?: string;
    worktreePath?: string;
  };
  /** Stage 1-25 exact files, deletions included. expectedHead (null before the first commit) and expectedIndex come from git_status. */
  stage_changes: {
    paths: ReadonlyArray<string>;
    expectedHead: string | null;
    expectedIndex: string;
    worktreePath?: string;
  };
  /** Unstage 1-25 exact files, keeping their edits. expectedHead (null before the first commit) and expectedIndex come from git_status. */
  unstage_changes: {
    paths: ReadonlyArray<string>;
    expectedHead: string | null;
    expectedIndex: string;
    worktreePath?: string;
  };
  /** Reset files to the index or sourceRef. Preview first. */
  restore_paths: {
    paths: ReadonlyArray<string>;
    expectedHead: string | null;
    expectedIndex: string;
    sourceRef?: string;
    preview?: boolean;
    discardChanges?: boolean;
    expectedFiles?: ReadonlyArray<{
      path: string;
      fingerprint: string;
    }>;
    worktreePath?: string;
  };
  /** Stage the inverse of one non-merge commit in a clean checkout, without committing. expectedHead and expectedIndex come from git_status. */
  revert_changes: {
    /** Full id. */
    commit: string;
    expectedHead: string;
    expectedIndex: string;
    worktreePath?: string;
  };
  /** gather (the default) shows what would be committed. commit stages every change, or those under paths, and commits. message is one line: "type(scope): summary". confirm asks the user first. Never pushes. */
  commit_changes: {
    action?: "gather" | "commit";
    message?: string;
    steeringPrompt?: string;
    paths?: ReadonlyArray<string>;
    confirm?: boolean;
    expectedStatus?: string;
    worktreePath?: string;
  };
  /** List the worktrees, 100 a page. Their paths are what other tools take as worktreePath. */
  list_worktrees: {
    after?: string;
  };
  /** Add a separate checkout for a task. Wait for the result, then work in its path. Copies no ignored files unless asked. */
  create_worktree: {
    /** Absolute, not existing yet */
    worktreePath: string;
    branchName: string;
    branchMode: "new" | "existing";
    /** For new: commit id, branch or origin/x. Default: HEAD */
    baseRef?: string;
    /** Bring .worktreeinclude and shared env files */
    provision?: boolean;
  };
  /** Remove another linked worktree and keep its branch. Refuses if work would be lost. */
  remove_worktree: {
    worktreePath: string;
    /** Also delete ignored files, such as .env */
    deleteIgnored?: boolean;
    /** Also drop uncommitted work; only when the user says so */
    discardChanges?: boolean;
  };
  /** After a merge on the remote: prove it, remove the worktree (ignored files too), delete the branch, update the target. Call from outside that worktree. */
  land_branch: {
    sourceBranch: string;
    targetBranch: string;
    remote?: string;
    /** To remove. Default: the source's */
    worktreePath?: string;
    /** Proof of a squash or rebase merge */
    pullRequestNumber?: number;
  };
  /** Every worktree's changes, activity, merge state and PR, and which of them would conflict when merged. */
  worktree_overview: {
    after?: string;
  };
  /** Clean up merged, idle worktrees and branches. Without expectedPlan it only shows a plan; pass that back to remove what it listed. */
  prune_worktrees: {
    /** Default 24 */
    minAgeHours?: number;
    /** The plan to carry out */
    expectedPlan?: string;
  };
  /** Make a named worktree under Pi's root and run the project's setup. In Pi the session moves there. Call it alone. */
  worktree_create: {
    /** a-z, 0-9, hyphens */
    name: string;
    mode: "new-branch" | "existing-branch" | "detached";
    repoPath?: string;
    /** Not for existing-branch */
    baseRef?: string;
    /** Not for detached */
    branch?: string;
    /** Only after the user's review */
    setupHookApproved?: boolean;
    setupHookId?: string;
  };
  /** List the worktrees that worktree_create made, newest first. */
  worktree_list: {
    repoPath?: string;
    /** Cursor from the page before */
    after?: string;
  };
  /** Remove a clean worktree that worktree_create made, with its ignored files and merged branch. */
  worktree_remove: {
    worktreePath: string;
    /** Only when the user says so */
    confirmed: boolean;
    repoPath?: string;
    keepBranch?: boolean;
  };
  /** Worktrees of this bare layout, one per branch. Protected ones are read-only: create or use another before changing files. */
  worktree: {
    action: "create" | "use" | "list" | "status" | "link" | "remove" | "doctor";
    /** For create, use, remove */
    branch?: string;
    from?: string;
    /** Take uncommitted changes along */
    move?: boolean;
    /** Drops changes and the branch */
    force?: boolean;
    deleteBranch?: boolean;
    fix?: boolean;
    after?: string;
  };
  /** Merge one local branch into another. A conflict is listed and aborted. Never pushes. */
  integrate_branch: {
    sourceBranch: string;
    /** Must be checked out, and clean */
    targetBranch: string;
    /** Leave conflicts to resolve, then call conclude_merge */
    keepConflicts?: boolean;
    worktreePath?: string;
  };
  /** End a paused merge. conclude stages the files that conflicted and commits, once no markers remain; abort drops the resolutions. */
  conclude_merge: {
    action: "conclude" | "abort";
    worktreePath?: string;
  };
  /** Fetch one remote branch into its tracking ref. Changes no local branch or file. */
  fetch_branch: {
    /** Only with branch. Default: origin */
    remote?: string;
    /** Default: the current upstream */
    branch?: string;
    worktreePath?: string;
  };
  /** Fetch all branches of a remote. Changes no local branch or file. */
  fetch_remote: {
    /** Default: origin */
    remote?: string;
    /** Drop tracking refs of deleted branches */
    prune?: boolean;
  };
  /** Fetch a remote branch and switch a clean checkout to a new local branch that follows it. */
  track_branch: {
    branchName: string;
    /** Default: origin */
    remote?: string;
    /** Default: branchName */
    remoteBranch?: string;
    worktreePath?: string;
  };
  /** Fetch the upstream and fast-forward a clean checkout to it. Refuses if they have diverged. */
  pull_branch: {
    worktreePath?: string;
  };
  /** Fetch the base branch and merge it into the current one. Safe for a pushed branch, unlike a rebase. */
  update_from_base: {
    /** Such as main, not origin/main */
    baseBranch: string;
    /** Default: origin */
    remote?: string;
    /** Leave conflicts to resolve, then call conclude_merge */
    keepConflicts?: boolean;
    worktreePath?: string;
  };
  /** Rebase the current branch, rewriting its commits. Fetch first. A conflict is listed and aborted. */
  rebase_branch: {
    /** Commit id, branch or origin/x. Default: the upstream */
    baseRef?: string;
    worktreePath?: string;
  };
  /** Push the current branch, and set its upstream if needed. Never forces. Wait for it before pull_request. */
  push_branch: {
    worktreePath?: string;
  };
  /** List the remotes, and get the expectedConfig that add_remote and set_upstream need. */
  list_remotes: {
    after?: string;
  };
  /** Add a remote. Never fetches. */
  add_remote: {
    name: string;
    /** HTTPS or SSH, with no credential */
    url: string;
    /** From list_remotes */
    expectedConfig: string;
  };
  /** Set or unset the remote branch that a local one follows. */
  set_upstream: {
    branchName: string;
    /** Such as origin/main */
    upstream?: string;
    /** true, instead of upstream */
    unset?: boolean;
    /** From list_remotes */
    expectedConfig: string;
  };
  /** Open a pull request, or return the open one. Call after push_branch has finished. Give all five fields unless autofill is enabled. */
  pull_request: {
    headBranch?: string;
    baseBranch?: string;
    title?: string;
    body?: string;
    draft?: boolean;
    worktreePath?: string;
  };
  /** Read a pull request: open, closed or merged, and its head commit. */
  pull_request_status: {
    number?: number;
    /** Instead of number. Default: the current branch */
    headBranch?: string;
    worktreePath?: string;
  };
  /** List the open pull requests, 100 a page, most recently updated first. */
  list_pull_requests: {
    after?: string;
  };
  /** Read a pull request's checks and whether it can be merged. Doesn't wait: call again later while some are pending. */
  pull_request_checks: {
    number: number;
    after?: string;
  };
  /** Read what to fix in a pull request: unresolved threads, reviews, comments, and failing checks with logs. */
  pull_request_feedback: {
    number?: number;
    /** Instead of number. Default: the current branch */
    headBranch?: string;
    worktreePath?: string;
  };
  /** List a pull request's changed files and its labels, without patches. */
  pull_request_files: {
    number: number;
    after?: string;
  };
  /** Post one public reply on a pull request. Push the fix first. Calling again posts again. */
  reply_pull_request_feedback: {
    number: number;
    body: string;
    /** From pull_request_feedback. Without it: a general comment */
    threadId?: string;
    /** Also resolve the thread */
    resolve?: boolean;
  };
  /** Add existing labels to a pull request. Never creates or removes one. */
  label_pull_request: {
    number: number;
    labels: ReadonlyArray<string>;
  };
  /** Change an open pull request's title, body or draft state. */
  edit_pull_request: {
    number: number;
    title?: string;
    /** Replaces the whole body */
    body?: string;
    draft?: boolean;
  };
  /** Merge a ready pull request on GitHub. Irreversible: only when the user asks. Then call land_branch. */
  merge_pull_request: {
    number: number;
    /** The full commit id that was reviewed */
    expectedHead: string;
    mergeMethod: "merge" | "squash" | "rebase";
  };
  /** Worktrees as Herdr workspaces. list; create {branch, base?, path?, label?, focus?}; open {path or branch, label?, focus?}; remove {workspace, force?}. */
  herdr_worktree: {
    operation: "list" | "create" | "open" | "remove";
    branch?: string;
    base?: string;
    path?: string;
    label?: string;
    /** Moves the user's view */
    focus?: boolean;
    workspace?: string;
    /** Drops uncommitted work */
    force?: boolean;
  };
  /** Local Graphite stacks. Fields: inspect target; checkout/restack/delete branch; create/rename name; commits subject+body; move source+onto. */
  graphite: {
    operation: "inspect" | "checkout" | "create" | "modify_commit" | "modify_amend" | "squash" | "fold" | "rename" | "move" | "restack" | "delete" | "continue" | "abort";
    target?: "stack" | "stack_short" | "state" | "parent" | "children" | "trunk" | "info";
    branch?: string;
    name?: string;
    subject?: string;
    body?: string;
    source?: string;
    onto?: string;
  };
  /** List the changes made by these tools, newest first, and whether each can still be undone. */
  list_operations: {
    /** Only those made from or on this worktree */
    worktreePath?: string;
    /** Only those that touched this branch */
    branch?: string;
    limit?: number;
    after?: string;
  };
  /** Take back one change made by these tools, or roll back an interrupted one. Refuses if what it touched has moved since. */
  undo_operation: {
    operationId: string;
  };
}
