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
  | "checkpoint_not_found"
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
  | "shared_branch"
  | "unknown_trunk"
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
  | "unclear_worktree"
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
  | "check_failed"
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
    /** Branch, origin/x, tag or id; needs a clean checkout */
    baseRef?: string;
    worktreePath?: string;
  };
  /** Switch a clean checkout to an existing local branch. */
  change_branch: {
    branchName: string;
    worktreePath?: string;
  };
  /** Rename a local branch. Its settings and children go along. */
  rename_branch: {
    branchName: string;
    newName: string;
  };
  /** Delete a merged local branch that no worktree has. Remotes are not touched. */
  retire_branch: {
    branchName: string;
    /** Its commit id */
    expectedHead: string;
    /** Branch that must have its work */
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
  /** List commits with date, author and subject, newest first. */
  git_log: {
    /** Default: HEAD */
    ref?: string;
    /** Leave out this commit and its ancestors */
    excludeRef?: string;
    paths?: ReadonlyArray<string>;
    author?: string;
    /** Text in the message */
    grep?: string;
    /** Text that a commit adds or removes */
    pickaxe?: string;
    limit?: number;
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
  /** Show which commit and author last changed each line of a file. */
  git_blame: {
    path: string;
    /** Such as "10-20" */
    lines?: string;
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
    commit: string;
    expectedHead: string;
    expectedIndex: string;
    worktreePath?: string;
  };
  /** gather (the default) shows what would be committed. commit stages all changes, or those under paths, and commits the whole message; staged takes just the index. confirm asks the user. */
  commit_changes: {
    action?: "gather" | "commit";
    message?: string;
    steeringPrompt?: string;
    paths?: ReadonlyArray<string>;
    amend?: boolean;
    staged?: boolean;
    signoff?: boolean;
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
    /** For new: branch, origin/x, tag or id. Default: HEAD */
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
  /** After a remote merge: remove the worktree (ignored files too) and branch, update the target. Call from outside it. */
  land_branch: {
    sourceBranch: string;
    targetBranch: string;
    remote?: string;
    /** To remove. Default: the source's */
    worktreePath?: string;
    /** Proof of a squash or rebase merge */
    pullRequestNumber?: number;
    /** Move open PRs based on it to the target */
    retarget?: boolean;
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
    /** Must be checked out */
    targetBranch: string;
    /** Leave conflicts to resolve, then call conclude_merge */
    keepConflicts?: boolean;
    worktreePath?: string;
  };
  /** Merge queue: land several local branches, running the user's check first. Those that conflict or fail are left. */
  integrate_branches: {
    sourceBranches: ReadonlyArray<string>;
    /** Default: their base */
    targetBranch?: string;
    squash?: boolean;
    /** Then remove the landed branches and their worktrees */
    remove?: boolean;
  };
  /** Copy commits onto the current branch, as for a backport. */
  cherry_pick: {
    /** Oldest first; for a range, list them with git_log */
    commits: ReadonlyArray<string>;
    /** Leave conflicts to resolve, then call conclude_merge */
    keepConflicts?: boolean;
    worktreePath?: string;
  };
  /** Go on with a paused merge, rebase, cherry-pick or revert. conclude stages the files that conflicted and commits, once no markers remain; abort drops the resolutions. */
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
  /** Fetch, then merge in the branch's upstream and its base, even a squashed or rewritten parent. */
  sync_branches: {
    /** Every worktree that is clean and idle, parents first */
    all?: boolean;
    rebase?: boolean;
    /** Leave conflicts to resolve, then call conclude_merge */
    keepConflicts?: boolean;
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
  /** Rebase the current branch, rewriting its commits. Fetch first. */
  rebase_branch: {
    /** Branch, origin/x, tag or id. Default: the upstream */
    baseRef?: string;
    /** Leave conflicts to resolve, then call conclude_merge */
    keepConflicts?: boolean;
    worktreePath?: string;
  };
  /** Push the current branch, and set its upstream if needed. Wait for it before pull_request. */
  push_branch: {
    /** Publish a rebased or amended branch, if the user consents */
    replace?: boolean;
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
  /** Read a pull request's checks and what blocks its merge. Use waitSeconds, never sleep. */
  pull_request_checks: {
    number: number;
    /** Until the first failure, or all is settled */
    waitSeconds?: number;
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
  /** Merge or enqueue a ready pull request on GitHub. Irreversible: only when the user asks. Then call land_branch. */
  merge_pull_request: {
    number: number;
    /** The commit id that was reviewed */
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
  /** Fields: inspect target; checkout/restack/delete branch; create/rename name; commits subject+body; move source+onto. */
  graphite: {
    operation: "inspect" | "checkout" | "create" | "modify_commit" | "modify_amend" | "squash" | "fold" | "rename" | "move" | "restack" | "delete" | "continue" | "abort";
    target?: "stack" | "stack_short" | "state" | "parent" | "children" | "trunk" | "info";
    branch?: string;
    name?: string;
    subject?: string;
    body?: string;
    source?: string;
    onto?: string;
    worktreePath?: string;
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
    /** Instead of undoing, copy its saved files to this new folder */
    into?: string;
  };
  /** Save the uncommitted work, with untracked and ignored files, for restore_checkpoint. */
  create_checkpoint: {
    label?: string;
    worktreePath?: string;
  };
  /** List the saved states of uncommitted work, newest first, and the command behind each change. One is taken before each shell command and edit. */
  list_checkpoints: {
    /** Only those in which this file or folder changed */
    path?: string;
    after?: string;
    worktreePath?: string;
  };
  /** Take back what a shell command or edit did: put files back as a checkpoint has them. Moves no branch; can be undone. */
  restore_checkpoint: {
    checkpointId: string;
    /** Files or folders; default all */
    paths?: ReadonlyArray<string>;
    /** Instead, copy them to this new folder */
    into?: string;
    worktreePath?: string;
  };
}

/** Each tool's `details`, by its name. */
export interface ToolDetails {
  branch_status: {
    repoRoot: string;
    currentBranch: string | null;
    head: string | null;
    detached: boolean;
    bare: boolean;
    /** The worktree's own port; null while it is the only worktree. */
    port: number | null;
    upstream: string | null;
    hasChanges: boolean;
    ahead: number | null;
    behind: number | null;
    /** The newer of its base's local and remote-tracking branch. */
    base: string | null;
    aheadOfBase: number | null;
    behindBase: number | null;
    /** The Git operations that are paused here. */
    operations: Array<"merge" | "rebase" | "cherry-pick" | "revert" | "sequencer">;
    /** The calls that were killed part way. */
    interrupted: Array<{
      operationId: string;
      tool: string;
      summary: string;
    }>;
    /** The other worktrees that have changed the same paths. */
    overlaps: Array<{
      branch: string;
      paths: Array<string>;
    }>;
    pullRequestAutofill: boolean | null;
    workingTree: {
      state: "clean" | "dirty";
      staged: number;
      unstaged: number;
      untracked: number;
    };
    unstagedChanges: {
      entries: Array<{
        status: string;
        path: string;
        originalPath?: string;
        altered?: boolean;
      }>;
      omitted: number;
    };
    relatedPullRequest: {
      status: "found";
      pullRequest: {
        repository: {
          owner: string;
          repo: string;
        } | null;
        number: number;
        url: string;
        title: string;
        state: string;
        draft: boolean;
        head: string;
        base: string;
      };
    } | {
      status: "none";
    } | {
      status: "unavailable";
      reason: string;
    };
    recentCommits: Array<{
      hash: string;
      shortHash: string;
      date: string;
      subject: string;
    }>;
    ancestry?: {
      sourceBranch: string;
      targetBranch: string;
      sourceHead: string;
      targetHead: string;
      isAncestor: boolean;
    };
    githubRepository?: {
      owner: string;
      repo: string;
    };
  };
  list_branches: {
    action: string;
    repoRoot: string;
    branches: Array<{
      name: string;
      fullRef: string;
      /** Where a branch lives. */
      kind: "local" | "remote-tracking";
      head: string;
      current: boolean;
      upstream: string | null;
      ahead: number | null;
      behind: number | null;
      symbolicTarget: string | null;
      worktreePaths: Array<string>;
      altered?: boolean;
    }>;
    omitted: number;
    next: string | null;
  };
  create_branch: {
    repoRoot: string;
    previousBranch: string | null;
    newBranch: string;
    head: string | null;
  };
  change_branch: {
    repoRoot: string;
    previousBranch: string | null;
    previousDetached: boolean;
    currentBranch: string;
    head: string | null;
  };
  rename_branch: {
    action: string;
    previousName: string;
    branch: string;
    head: string;
    /** The branches that are based on it. */
    children: Array<string>;
  };
  retire_branch: {
    action: string;
    mode: "merged" | "forced_unmerged";
    mergeProof: "ancestry" | "rebase" | "squash" | null;
    request: {
      branchName: string;
      /** Its commit id */
      expectedHead: string;
      /** Branch that must have its work */
      targetBranch: string;
      /** Delete even if unmerged; only when the user says so */
      force: boolean;
    };
    verified: {
      repository: {
        before: {
          worktreeRoot: string;
          canonicalCommonGitDirectory: string;
        };
        after: {
          worktreeRoot: string;
          canonicalCommonGitDirectory: string;
        };
      };
      refs: {
        before: {
          retiring: {
            branchName: string;
            fullRef: string;
            head: string;
          };
          target: {
            branchName: string;
            fullRef: string;
            head: string;
          };
          expectedHead: string;
        };
        after: {
          retiring: {
            branchName: string;
            fullRef: string;
          };
          target: {
            branchName: string;
            fullRef: string;
            head: string;
          };
          targetHeadPreserved: boolean;
        };
      };
      ancestry: {
        retiringHead: string;
        targetHead: string;
        retiringIsAncestorOfTarget: boolean;
      };
    };
  };
  init_repository: {
    action: string;
    request: {
      initialBranch: string;
    };
    repoRoot: string;
    gitDirectory: string;
    initialBranch: string;
  };
  git_status: {
    action: string;
    repoRoot: string;
    /** What to pass as `expectedHead`. */
    head: string | null;
    branch: string | null;
    detached: boolean;
    /** What to pass as `expectedIndex`. */
    index: string;
    snapshot: string;
    operations: Array<"merge" | "rebase" | "cherry-pick" | "revert" | "sequencer">;
    filtered: boolean;
    pathFilters: Array<string>;
    hasChanges: boolean;
    total: number;
    entries: Array<{
      kind: "untracked" | "conflict" | "tracked";
      path: string;
      reusablePath: boolean;
      indexStatus: string;
      worktreeStatus: string;
      submodule: string;
      originalPath?: string;
      /** Only if `paths` was given. */
      worktreeExpectation?: {
        fingerprint: string | null;
        /** Why there is no fingerprint. */
        reason?: string;
      };
    }>;
    offset: number;
    complete: boolean;
    next: string | null;
  };
  git_diff: {
    action: string;
    repoRoot: string;
    mode: "unstaged" | "staged" | "range";
    output: "patch" | "stat" | "name-status";
    pathFilters: Array<string>;
    hasDifferences: boolean;
    diff: string;
    truncated: boolean;
    totalBytes: number;
    totalLines: number;
    /** Only for a range. */
    comparison?: {
      baseHead: string;
      targetHead: string;
      diffBaseHead: string;
    };
  };
  git_log: {
    action: string;
    repoRoot: string;
    start: string | null;
    exclude: string | null;
    unborn: boolean;
    shallow: boolean;
    commits: Array<{
      head: string;
      parents: Array<string>;
      date: string;
      author: string;
      authorEmail: string;
      subject: string;
      subjectTruncated: boolean;
    }>;
    complete: boolean;
    next: string | null;
  };
  git_show: {
    action: string;
    commit: {
      head: string;
      parents: Array<string>;
      date: string;
      author: string;
      authorEmail: string;
      subject: string;
      subjectTruncated: boolean;
      message: string;
      messageTruncated: boolean;
    };
    output: "summary" | "patch" | "file";
    /** Null for a root commit. */
    comparisonBase: string | null;
    text: string;
    truncated: boolean;
  } | {
    action: string;
    commit: {
      head: string;
      parents: Array<string>;
      date: string;
      author: string;
      authorEmail: string;
      subject: string;
      subjectTruncated: boolean;
      message: string;
      messageTruncated: boolean;
    };
    output: "summary" | "patch" | "file";
    path: string;
    mode: string;
    blob: string;
    size: number;
    /** Null if the file is too large to tell. */
    binary: boolean | null;
    text: string;
    truncated: boolean;
  };
  git_blame: {
    action: string;
    path: string;
    hunks: Array<{
      /** Null, as are its author, date and subject, for lines that are not committed. */
      commit: string | null;
      author: string | null;
      date: string | null;
      subject: string | null;
      startLine: number;
      endLine: number;
      text: string;
    }>;
    /** The `lines` that did not fit. */
    next: string | null;
  };
  git_conflicts: {
    action: string;
    repoRoot: string;
    index: string;
    operations: Array<"merge" | "rebase" | "cherry-pick" | "revert" | "sequencer">;
    total: number;
    entries: Array<{
      path: string;
      reusablePath: boolean;
      stages: Array<{
        /** 1 is the base, 2 ours and 3 theirs. */
        stage: number;
        mode: string;
        blob: string;
      }>;
    }>;
    complete: boolean;
    next: string | null;
    /** Only if `path` was given. */
    inspected?: {
      path: string;
      stages: Array<{
        stage: number;
        present: boolean;
        mode: string;
        blob: string;
        size: number;
        /** Null if the file is too large to tell. */
        binary: boolean | null;
        text: string;
        truncated: boolean;
      } | {
        stage: number;
        present: boolean;
        mode: string;
        blob: string;
        text: string;
      } | {
        stage: number;
        present: boolean;
      }>;
    };
  };
  stage_changes: {
    action: string;
    paths: Array<string>;
    head: string | null;
    /** The next call's `expectedIndex`. */
    index: string;
  };
  unstage_changes: {
    action: string;
    paths: Array<string>;
    head: string | null;
    /** The next call's `expectedIndex`. */
    index: string;
  };
  restore_paths: {
    action: string;
    head: string | null;
    index: string;
    sourceCommit: string | null;
    applied: boolean;
    /** Only if it was applied. */
    paths?: Array<{
      path: string;
      operation: string;
    }>;
    /** Only in a preview, as is `preview`. */
    expectedFiles?: Array<{
      path: string;
      fingerprint: string;
    }>;
    preview?: Array<{
      path: string;
      fingerprint: string;
      operation: string;
      source: string | null;
    }>;
  };
  revert_changes: {
    action: string;
    commit: string;
    head: string | null;
    index: string;
    stagedPaths: Array<string>;
    pathsComplete: boolean;
    note: string;
  };
  commit_changes: {
    action: "gather" | "commit";
    repositoryRoot: string;
    branch: string | null;
    statusPorcelain: string;
    hasChanges: boolean;
    changedFiles: Array<{
      path: string;
      status: string;
      scope: "staged" | "unstaged";
      sensitive: boolean;
      generated: boolean;
      binary: boolean;
      relatedPaths?: Array<string>;
      secretContent?: boolean;
      unreadable?: boolean;
      altered?: boolean;
    }>;
    changedFileCount: number;
    /** The parts of the prompt that were cut. */
    truncation: Array<{
      label: string;
      originalBytes: number;
      outputBytes: number;
      originalLines: number;
      outputLines: number;
    }>;
    warnings: Array<string>;
    steeringPrompt?: string;
    committed?: {
      commit: string;
      commitHash: string;
      subject: string;
      stdout: string;
      stderr: string;
    };
    prompt?: {
      userPromptBytes: number;
      textBytes: number;
      truncationCount: number;
    };
    /** After a gather, what to pass as `expectedStatus`. */
    status?: string;
    /** The model's attempts, if it drafted the subject. */
    draft?: Array<{
      attempt: number;
      /** Why the model is asked. */
      purpose: "draft" | "retry" | "repair";
      response: string;
      validationError?: string;
    }>;
  };
  list_worktrees: {
    action: string;
    repoRoot: string;
    worktrees: Array<{
      path: string;
      head: string | null;
      branch: string | null;
      detached: boolean;
      bare: boolean;
      locked: boolean;
      lockReason: string | null;
      prunable: boolean;
      pruneReason: string | null;
      main: boolean;
      current: boolean;
      /** A name was escaped or redacted for display, so it can't be passed back. */
      altered?: boolean;
    }>;
    omitted: number;
    next: string | null;
  };
  /** What a new worktree was given. */
  create_worktree: {
    action: string;
    repoRoot: string;
    request?: {
      /** Absolute, not existing yet */
      worktreePath: string;
      branchName: string;
      branchMode: "new" | "existing";
      /** For new: branch, origin/x, tag or id. Default: HEAD */
      baseRef?: string;
      /** Bring .worktreeinclude and shared env files */
      provision?: boolean;
    };
    verified: {
      before: {
        sourcePath: string;
        sourceBranch: string | null;
        sourceDetached: boolean;
        sourceHead: string | null;
        canonicalWorktreePath: string;
        branchExisted: boolean;
      };
      after: {
        worktree: {
          path: string;
          head: string | null;
          branch: string | null;
          detached: boolean;
          bare: boolean;
          locked: boolean;
          lockReason: string | null;
          prunable: boolean;
          pruneReason: string | null;
          main: boolean;
          current: boolean;
          /** A name was escaped or redacted for display, so it can't be passed back. */
          altered?: boolean;
        };
        workingTree: {
          state: "clean" | "dirty";
          staged: number;
          unstaged: number;
          untracked: number;
        };
      };
    };
    handoff: {
      cwd: string;
      branch: string | null;
      head: string | null;
      ready: boolean;
      summary: string;
    };
    /** The links to shared env files. */
    links?: {
      /** The links that were made. If the worktree was only inspected, those that are missing. */
      linked: Array<string>;
      /** The links that were right already. */
      kept: Array<string>;
      /** The paths at which a real file is in the way, or linking failed. */
      conflicts: Array<string>;
    };
    /** How many files were copied. */
    copied?: number;
  };
  remove_worktree: {
    action: string;
    deletedIgnoredPaths: Array<string>;
    deletedIgnoredCount: number;
    discardedPaths: Array<string>;
    discardedCount: number;
    /** What was deleted for good, since a build or an install makes it again. */
    unsavedPaths: Array<string>;
    unsavedCount: number;
    /** The files that a removal has saved for an undo. */
    kept: {
      paths: Array<string>;
      count: number;
      bytes: number;
      until: string;
      summary: string;
    } | null;
    repoRoot: string;
    request: {
      worktreePath: string;
      /** Also delete ignored files, such as .env */
      deleteIgnored?: boolean;
      /** Also drop uncommitted work; only when the user says so */
      discardChanges?: boolean;
    };
    verified: {
      before: {
        worktree: {
          path: string;
          head: string | null;
          branch: string | null;
          detached: boolean;
          bare: boolean;
          locked: boolean;
          lockReason: string | null;
          prunable: boolean;
          pruneReason: string | null;
          main: boolean;
          current: boolean;
          /** A name was escaped or redacted for display, so it can't be passed back. */
          altered?: boolean;
        };
        workingTree: {
          state: "clean" | "dirty";
          staged: number;
          unstaged: number;
          untracked: number;
        };
      };
      after: {
        branch: string | null;
        head: string | null;
      };
    };
    handoff: {
      cwd: null;
      branch: string | null;
      head: string | null;
      ready: boolean;
      summary: string;
    };
  };
  land_branch: {
    complete: boolean;
    repositoryRoot: string;
    remote: string | null;
    targetBranch: string;
    remoteTargetHead: string | null;
    sourceBranch: string;
    sourceHead: string | null;
    ancestry: {
      isAncestor: boolean | null;
    };
    mergeProof: string | null;
    pullRequest: {
      number: number;
      headSha: string;
      mergeCommitSha: string;
    } | null;
    worktree: {
      outcome: string;
      reason: string | null;
      path: string | null;
      deletedIgnoredPaths: Array<string>;
    };
    checkout: {
      outcome: string;
      reason: string | null;
    };
    branch: {
      outcome: string;
      reason: string | null;
      expectedHead: string | null;
    };
    targetSync: {
      mode: string;
      worktreePath: string | null;
      before: string | null;
      after: string | null;
      aheadBehind: {
        ahead: number;
        behind: number;
      } | null;
      reason: string | null;
    };
    steps: Array<{
      step: string;
      outcome: string;
      reason: string | null;
      code?: string;
      /** The reason without its hint. */
      cause?: string;
    }>;
    /** The files that a removal has saved for an undo. */
    kept: {
      paths: Array<string>;
      count: number;
      bytes: number;
      until: string;
      summary: string;
    } | null;
    unsavedPaths: Array<string>;
    /** The branches that were stacked on the source, whose base is now the target. */
    children: Array<string>;
    /** The open pull requests that had the source for their base. */
    stackedPullRequests: Array<{
      /** Its number. */
      number: number;
      /** Its own branch. */
      head: string;
      /** Whether it now goes into the target. */
      retargeted: boolean;
    }>;
  };
  worktree_overview: {
    action: string;
    defaultBranch: string | null;
    defaultBranchGuessed: boolean;
    worktrees: Array<{
      path: string;
      head: string | null;
      branch: string | null;
      detached: boolean;
      bare: boolean;
      locked: boolean;
      lockReason: string | null;
      prunable: boolean;
      pruneReason: string | null;
      main: boolean;
      current: boolean;
      /** A name was escaped or redacted for display, so it can't be passed back. */
      altered?: boolean;
      missing: boolean;
      workingTree: {
        state: "clean" | "dirty";
        staged: number;
        unstaged: number;
        untracked: number;
      } | null;
      operations: Array<"merge" | "rebase" | "cherry-pick" | "revert" | "sequencer"> | null;
      upstream: string | null;
      ahead: number | null;
      behind: number | null;
      aheadOfDefault: number | null;
      behindDefault: number | null;
      /** The newer of its base's local and remote-tracking branch. */
      base: string | null;
      aheadOfBase: number | null;
      behindBase: number | null;
      merged: boolean | null;
      mergeProof: "ancestry" | "rebase" | "squash" | null;
      /** The size of its commits since it left its base, unless they are merged. */
      change: {
        /** The files that differ. */
        files: number;
        /** The lines that are added. */
        insertions: number;
        /** The lines that are deleted. */
        deletions: number;
      } | null;
      port: number | null;
      lastActivity: string | null;
      /** The agent that last worked there, by the checkpoints. */
      lastAgent: {
        host: string | null;
        session: string | null;
        subagent: string | null;
        time: string;
      } | null;
      inUse: boolean | null;
      processes: Array<{
        pid: number;
        name: string;
      }>;
      pullRequest: {
        number: number;
        url: string;
        state: string;
        checks: string;
      } | null;
      errors: {
        workingTree: {
          code: string;
          message: string;
        } | null;
        history: {
          code: string;
          message: string;
        } | null;
      };
    }>;
    next: string | null;
    /** The pairs that would conflict when merged. */
    conflicts: Array<{
      branches: Array<string>;
      paths: Array<string>;
    }>;
    omittedConflicts: number;
    forecastComplete: boolean;
    pullRequests: {
      status: "read";
    } | {
      status: "unavailable";
      reason: string;
    };
  };
  prune_worktrees: {
    action: string;
    /** What to pass as `expectedPlan`. */
    plan: string;
    candidates: Array<{
      path: string | null;
      branch: string | null;
      head: string | null;
      verdict: "remove" | "keep";
      mergeProof?: "ancestry" | "rebase" | "squash";
      keptAs?: "protected" | "locked" | "missing" | "dirty" | "unmerged" | "unknown-trunk" | "in-use" | "young" | "unsafe" | "deferred";
      reason: string;
    }>;
    omitted: number;
  } | {
    action: string;
    removed: Array<{
      path: string | null;
      branch: string | null;
      head: string | null;
      operationId: string | null;
      /** How much of an operation an undo takes back. */
      undo: "full" | "partial" | "none";
      /** The files that a removal has saved for an undo. */
      kept: {
        paths: Array<string>;
        count: number;
        bytes: number;
        until: string;
        summary: string;
      } | null;
    }>;
    skipped: Array<{
      path: string | null;
      branch: string | null;
      head: string | null;
      reason: string;
      /** The same as the `error` of a failed call. */
      error: Record<string, unknown>;
    }>;
    /** How many of the plan's removals had moved or gone since. */
    changed: number;
  };
  worktree_create: {
    repoPath: string;
    worktreePath: string;
    mode: string;
    baseRef: string;
    branch?: string;
    head?: string;
    setupHook: {
      status: "completed";
      /** Where it is. */
      path: string;
      /** The same path with symlinks resolved. */
      resolvedPath: string;
      /** The id that `git hash-object` gives its content. */
      blobId: string;
    } | {
      status: "skipped";
    };
    /** `unavailable`, unless the Pi extension has made it `scheduled`. */
    migrationStatus: string;
    migrationCommand: string;
    migrationReason: string;
  };
  worktree_list: {
    repoPath: string;
    worktrees: Array<{
      path: string;
      head?: string;
      branch?: string;
      detached: boolean;
      bare: boolean;
      locked?: string | boolean;
      missing?: boolean;
      createdAt: string;
      lastCommitAt?: string;
    }>;
    next?: string;
  };
  worktree_remove: {
    repoPath: string;
    worktreePath: string;
    branch?: string;
    /** What became of a removed worktree's branch. */
    branchStatus: "deleted" | "preserved" | "not-applicable";
    /** The files that a removal has saved for an undo. */
    kept?: {
      paths: Array<string>;
      count: number;
      bytes: number;
      until: string;
      summary: string;
    };
    createdAt: string;
    lastCommitAt?: string;
  };
  worktree: {
    action: "create";
    /** One worktree of a layout. */
    worktree: {
      /** `None` when detached. */
      branch: string | null;
      /** Its root. */
      path: string;
      /** Its path below the layout's root. */
      name: string;
      /** Whether it is read-only. */
      protected: boolean;
      /** Whether the caller is in it. */
      active: boolean;
      /** Whether its folder is gone. */
      missing: boolean;
      /** `None` unless it was probed and could be read. */
      live: {
        /** Whether it has uncommitted changes, links to shared files aside. */
        dirty: boolean;
        /** Commits that its upstream lacks. */
        ahead: number;
        /** Commits that only its upstream has. */
        behind: number;
        /** Whether its upstream was deleted. */
        gone: boolean;
        /** Shared files that are not linked. */
        missingLinks: number;
      } | null;
    };
    /** The files whose uncommitted changes came along. */
    moved: Array<string>;
    /** The links to shared env files. */
    links: {
      /** The links that were made. If the worktree was only inspected, those that are missing. */
      linked: Array<string>;
      /** The links that were right already. */
      kept: Array<string>;
      /** The paths at which a real file is in the way, or linking failed. */
      conflicts: Array<string>;
    };
    /** How many files were copied. */
    copied: number;
  } | {
    action: "use";
    /** One worktree of a layout. */
    worktree: {
      /** `None` when detached. */
      branch: string | null;
      /** Its root. */
      path: string;
      /** Its path below the layout's root. */
      name: string;
      /** Whether it is read-only. */
      protected: boolean;
      /** Whether the caller is in it. */
      active: boolean;
      /** Whether its folder is gone. */
      missing: boolean;
      /** `None` unless it was probed and could be read. */
      live: {
        /** Whether it has uncommitted changes, links to shared files aside. */
        dirty: boolean;
        /** Commits that its upstream lacks. */
        ahead: number;
        /** Commits that only its upstream has. */
        behind: number;
        /** Whether its upstream was deleted. */
        gone: boolean;
        /** Shared files that are not linked. */
        missingLinks: number;
      } | null;
    };
    /** The files whose uncommitted changes came along. */
    moved: Array<string>;
    /** The links to shared env files. */
    links: {
      /** The links that were made. If the worktree was only inspected, those that are missing. */
      linked: Array<string>;
      /** The links that were right already. */
      kept: Array<string>;
      /** The paths at which a real file is in the way, or linking failed. */
      conflicts: Array<string>;
    };
    /** How many files were copied. */
    copied: number;
  } | {
    action: "link";
    /** One worktree of a layout. */
    worktree: {
      /** `None` when detached. */
      branch: string | null;
      /** Its root. */
      path: string;
      /** Its path below the layout's root. */
      name: string;
      /** Whether it is read-only. */
      protected: boolean;
      /** Whether the caller is in it. */
      active: boolean;
      /** Whether its folder is gone. */
      missing: boolean;
      /** `None` unless it was probed and could be read. */
      live: {
        /** Whether it has uncommitted changes, links to shared files aside. */
        dirty: boolean;
        /** Commits that its upstream lacks. */
        ahead: number;
        /** Commits that only its upstream has. */
        behind: number;
        /** Whether its upstream was deleted. */
        gone: boolean;
        /** Shared files that are not linked. */
        missingLinks: number;
      } | null;
    };
    /** The files whose uncommitted changes came along. */
    moved: Array<string>;
    /** The links to shared env files. */
    links: {
      /** The links that were made. If the worktree was only inspected, those that are missing. */
      linked: Array<string>;
      /** The links that were right already. */
      kept: Array<string>;
      /** The paths at which a real file is in the way, or linking failed. */
      conflicts: Array<string>;
    };
    /** How many files were copied. */
    copied: number;
  } | {
    action: "list";
    root: string;
    worktrees: Array<{
      /** `None` when detached. */
      branch: string | null;
      /** Its root. */
      path: string;
      /** Its path below the layout's root. */
      name: string;
      /** Whether it is read-only. */
      protected: boolean;
      /** Whether the caller is in it. */
      active: boolean;
      /** Whether its folder is gone. */
      missing: boolean;
      /** `None` unless it was probed and could be read. */
      live: {
        /** Whether it has uncommitted changes, links to shared files aside. */
        dirty: boolean;
        /** Commits that its upstream lacks. */
        ahead: number;
        /** Commits that only its upstream has. */
        behind: number;
        /** Whether its upstream was deleted. */
        gone: boolean;
        /** Shared files that are not linked. */
        missingLinks: number;
      } | null;
    }>;
    next: string | null;
  } | {
    action: "status";
    root: string;
    /** One worktree of a layout. */
    active: {
      /** `None` when detached. */
      branch: string | null;
      /** Its root. */
      path: string;
      /** Its path below the layout's root. */
      name: string;
      /** Whether it is read-only. */
      protected: boolean;
      /** Whether the caller is in it. */
      active: boolean;
      /** Whether its folder is gone. */
      missing: boolean;
      /** `None` unless it was probed and could be read. */
      live: {
        /** Whether it has uncommitted changes, links to shared files aside. */
        dirty: boolean;
        /** Commits that its upstream lacks. */
        ahead: number;
        /** Commits that only its upstream has. */
        behind: number;
        /** Whether its upstream was deleted. */
        gone: boolean;
        /** Shared files that are not linked. */
        missingLinks: number;
      } | null;
    } | null;
  } | {
    action: "remove";
    removed: {
      path: string;
      branch: string | null;
    };
    branchDeleted: boolean;
    /** The files that a removal has saved for an undo. */
    kept: {
      paths: Array<string>;
      count: number;
      bytes: number;
      until: string;
      summary: string;
    } | null;
  } | {
    action: "doctor";
    /** Shared files that are not linked. */
    missingLinks: Array<{
      /** The worktree's path below the layout's root. */
      worktree: string;
      /** The files' paths in that worktree. */
      files: Array<string>;
    }>;
    /** Real files that are in a link's way. */
    conflicts: Array<{
      /** The worktree's path below the layout's root. */
      worktree: string;
      /** The files' paths in that worktree. */
      files: Array<string>;
    }>;
    /** Worktrees with a detached `HEAD`. */
    detached: Array<{
      /** The worktree's path below the layout's root. */
      worktree: string;
      /** How many of its commits are on no local or remote branch. */
      unpushed: number;
    }>;
    /** Worktrees whose folder is gone. */
    prunable: Array<string>;
    /** Folders that Git has lost track of, as after a rename. They are never pruned. */
    unlinked?: Array<string>;
    /** What was repaired, unless the call only diagnosed. */
    fixed: {
      /** How many links it made. */
      linked: number;
      /** How many worktrees it pruned. */
      pruned: number;
    } | null;
  };
  integrate_branch: {
    action: string;
    status: "already_integrated" | "fast_forward" | "merge_commit" | "conflict" | "conflict_kept";
    mergeExecuted: boolean;
    request: {
      sourceBranch: string;
      targetBranch: string;
    };
    /** Left out while the merge is paused. */
    verified?: {
      repository: {
        worktreeRoot: string;
        canonicalCommonGitDirectory: string;
      };
      controlWorktree: {
        targetBranch: string;
        cleanAfter: boolean;
      };
      heads: {
        before: {
          sourceHead: string;
          targetHead: string;
        };
        after: {
          sourceHead: string;
          targetHead: string;
        };
      };
      finalAncestry: {
        sourceHead: string;
        previousTargetHead: string;
        targetHead: string;
        sourceIsAncestorOfTarget: boolean;
      };
    };
    /** Only while the merge is paused, as is `heads`. */
    worktreeRoot?: string;
    heads?: {
      sourceHead: string;
      targetHead: string;
    };
    conflict?: {
      paths: Array<{
        path: string;
      }>;
      omitted: number;
      /** Only if the merge was aborted. */
      restoration?: {
        cleanControlWorktree: boolean;
      };
    };
  };
  integrate_branches: {
    action: string;
    targetBranch: string;
    previousHead: string;
    head: string;
    /** The end of the check's output, if the target fails by itself. Every branch is then skipped. */
    targetFailure: string | null;
    /** How often the check ran. */
    checks: number;
    results: Array<{
      branch: string;
      status: "merged" | "conflict" | "check_failed" | "skipped";
      /** Its commit, as it was tried. */
      head: string;
      /** Only for a conflict. */
      paths?: Array<string>;
      /** The end of a failed check's output. */
      output?: string;
      /** Why it was skipped, or has landed and was not removed. */
      reason?: string;
      removed: boolean;
    }>;
  };
  cherry_pick: {
    action: string;
    status: "picked" | "already_integrated" | "conflict_kept";
    repoRoot: string;
    branch: string;
    previousHead: string;
    head: string;
    /** How many commits the branch has gained. */
    copied: number;
    conflicts: Array<string>;
  };
  conclude_merge: {
    status: "concluded";
    action: string;
    request: {
      action: "conclude" | "abort";
    };
    repoRoot: string;
    branch: string;
    mergeHead: string;
    heads: {
      before: string;
      after: string;
    };
    parents: {
      first: string;
      second: string;
    };
    resolvedPaths: Array<{
      path: string;
    }>;
  } | {
    status: "aborted";
    action: string;
    request: {
      action: "conclude" | "abort";
    };
    repoRoot: string;
    branch: string;
    mergeHead: string;
    head: string;
    restoration: {
      cleanWorktree: boolean;
    };
  } | {
    action: string;
    /** `paused` is a stop without a conflict, such as an interactive rebase's `edit`. */
    status: "concluded" | "conflict_kept" | "paused" | "aborted";
    /** A Git operation that has stopped half way in a worktree. */
    operation: "merge" | "rebase" | "cherry-pick" | "revert" | "sequencer";
    repoRoot: string;
    branch: string | null;
    /** The commit from before it began, and the one now. */
    heads: {
      before: string;
      after: string;
    };
    head: string;
    resolvedPaths: Array<{
      path: string;
    }>;
    /** The commit that it has paused at next, and the paths that conflict there. */
    stoppedAt: string | null;
    conflicts: Array<string>;
  };
  fetch_branch: {
    repoRoot: string;
    remote: string;
    remoteRef: string;
    remoteTrackingRef: string;
    refspec: string;
    head: string;
    rewritten: boolean;
    output: string;
    /** Only if `branch` was given. */
    branch?: string;
    /** Only if `branch` was left out, as is `upstream`. */
    currentBranch?: string;
    upstream?: string;
  };
  fetch_remote: {
    action: string;
    repoRoot: string;
    remote: string;
    prune: boolean;
    refspec: string;
    updates: Array<{
      ref: string;
      from: string | null;
      to: string | null;
      rewritten: boolean;
    }>;
    updateCount: number;
    output: string;
  };
  track_branch: {
    action: string;
    repoRoot: string;
    branchName: string;
    previousBranch: string | null;
    head: string;
    upstream: string;
  };
  sync_branches: {
    action: string;
    /** The weightiest of the branches' statuses. */
    status: "already_integrated" | "fast_forward" | "merge_commit" | "rebased" | "skipped" | "conflict" | "conflict_kept";
    branches: Array<{
      branch: string | null;
      worktreePath: string;
      /** How a step went. Of several, the last in this order describes the whole. */
      status: "already_integrated" | "fast_forward" | "merge_commit" | "rebased" | "skipped" | "conflict" | "conflict_kept";
      previousHead: string | null;
      head: string | null;
      steps: Array<{
        source: string;
        /** How a step went. Of several, the last in this order describes the whole. */
        status: "already_integrated" | "fast_forward" | "merge_commit" | "rebased" | "skipped" | "conflict" | "conflict_kept";
        conflicts: Array<string>;
      }>;
      /** Only if it was skipped, as is `explanation`. */
      reason?: "dirty" | "in-use" | "conflict" | "merged" | "no-branch" | "graphite" | "refused";
      explanation?: string;
    }>;
  };
  pull_branch: {
    repoRoot: string;
    currentBranch: string;
    upstream: string;
    remote: string;
    remoteRef: string;
    output: string;
    head: string;
  };
  update_from_base: {
    action: string;
    request: {
      /** Such as main, not origin/main */
      baseBranch: string;
      /** Default: origin */
      remote?: string;
      /** Leave conflicts to resolve, then call conclude_merge */
      keepConflicts?: boolean;
      worktreePath?: string;
    };
    status: "already_integrated" | "fast_forward" | "merge_commit" | "conflict" | "conflict_kept";
    integration: {
      action: string;
      status: "already_integrated" | "fast_forward" | "merge_commit" | "conflict" | "conflict_kept";
      mergeExecuted: boolean;
      request: {
        sourceBranch: string;
        targetBranch: string;
      };
      /** Left out while the merge is paused. */
      verified?: {
        repository: {
          worktreeRoot: string;
          canonicalCommonGitDirectory: string;
        };
        controlWorktree: {
          targetBranch: string;
          cleanAfter: boolean;
        };
        heads: {
          before: {
            sourceHead: string;
            targetHead: string;
          };
          after: {
            sourceHead: string;
            targetHead: string;
          };
        };
        finalAncestry: {
          sourceHead: string;
          previousTargetHead: string;
          targetHead: string;
          sourceIsAncestorOfTarget: boolean;
        };
      };
      /** Only while the merge is paused, as is `heads`. */
      worktreeRoot?: string;
      heads?: {
        sourceHead: string;
        targetHead: string;
      };
      conflict?: {
        paths: Array<{
          path: string;
        }>;
        omitted: number;
        /** Only if the merge was aborted. */
        restoration?: {
          cleanControlWorktree: boolean;
        };
      };
    };
  };
  rebase_branch: {
    action: string;
    /** `rebased`, `already_integrated` or `conflict_kept`. */
    status: "already_integrated" | "fast_forward" | "merge_commit" | "rebased" | "skipped" | "conflict" | "conflict_kept";
    conflicts: Array<string>;
    repoRoot: string;
    currentBranch: string;
    /** What it was rebased onto: `baseRef`, or else the upstream. */
    upstream: string | null;
    remote: string | null;
    remoteRef: string | null;
    base: string;
    previousHead: string;
    head: string;
    output: string;
  };
  push_branch: {
    repoRoot: string;
    currentBranch: string;
    /** The upstream before the push. */
    upstream: string | null;
    /** `publish` if the push also set the upstream. */
    mode: "publish" | "push";
    remote: string;
    remoteRef: string;
    refspec: string;
    output: string;
    head: string;
    remoteTrackingRef: string;
    remoteHead: string | null;
    /** The remote's former tip, if it was replaced. */
    replaced?: string;
  };
  list_remotes: {
    action: string;
    /** What to pass as `expectedConfig`. */
    configuration: string;
    remotes: Array<{
      name: string;
      reusableName: boolean;
      supported: boolean;
      configuredFetch: Array<string>;
      configuredPush: Array<string>;
      omittedUrls: number;
      effectiveFetch: string;
      effectivePush: string;
    }>;
    omitted: number;
    complete: boolean;
    next: string | null;
  };
  add_remote: {
    action: string;
    name: string;
    /** The next call's `expectedConfig`. */
    configuration: string;
  };
  set_upstream: {
    action: string;
    branchName: string;
    upstream: string | null;
    /** The next call's `expectedConfig`. */
    configuration: string;
    changed: boolean;
  };
  pull_request: {
    repository: {
      owner: string;
      repo: string;
    } | null;
    number: number;
    url: string;
    state: string;
    head: string;
    headSha: string;
    base: string;
    draft: boolean;
    outcome: "created" | "existing";
    autofilledFields?: Array<string>;
  };
  pull_request_status: {
    action: string;
    pullRequest: {
      repository: {
        owner: string;
        repo: string;
      } | null;
      number: number;
      url: string;
      title: string;
      state: string;
      draft: boolean;
      merged: boolean;
      mergedAt: string | null;
      head: string;
      base: string;
      headSha: string;
      baseSha: string;
      mergeCommitSha: string | null;
    } | null;
  };
  list_pull_requests: {
    action: string;
    repository: {
      owner: string;
      repo: string;
    };
    pullRequests: Array<{
      number: number;
      title: string;
      head: string;
      base: string;
      draft: boolean;
      labels: Array<string>;
    }>;
    omitted: number;
    next: string | null;
  };
  pull_request_checks: {
    action: string;
    number: number;
    head: string;
    base: string;
    headChanged: boolean;
    page: number;
    runs: {
      available: boolean;
      total: number | null;
      entries: Array<{
        source: string;
        key: string;
        id: number;
        name: string;
        state: string;
        conclusion: string | null;
        url: string | null;
      }>;
      error: string | null;
    };
    statuses: {
      available: boolean;
      total: number | null;
      entries: Array<{
        source: string;
        key: string;
        id: number;
        name: string;
        state: string;
        conclusion: string | null;
        url: string | null;
      }>;
      error: string | null;
    };
    policy: {
      available: boolean;
      head: string | null;
      base: string | null;
      mergeable: string | null;
      mergeState: string | null;
      reviewDecision: string | null;
      rollup: string | null;
      /** Why it is not available. */
      reason?: string;
    };
    complete: boolean;
    /** The overall result of a commit's checks. */
    verdict: "unknown" | "no-checks" | "passed" | "inspect-states";
    /** The verdict, with a failure told from a wait. */
    state: "passed" | "failed" | "pending" | "no-checks" | "unknown";
    /** What keeps it from being merged. */
    blockers: Array<{
      kind: string;
      message: string;
      /** The call that deals with it. */
      hint: string;
    }>;
    next: string | null;
  };
  pull_request_feedback: {
    action: string;
    feedback: {
      repository: {
        owner: string;
        repo: string;
      };
      number: number;
      id: string;
      viewer: string | null;
      url: string;
      headSha: string;
      /** `SUCCESS`, `FAILURE` or `PENDING`; null if there are none, or that is unknown. */
      checksState: string | null;
      /** What keeps it from being merged. */
      blockers: Array<{
        kind: string;
        message: string;
        /** The call that deals with it. */
        hint: string;
      }>;
      /** The outdated ones too. */
      unresolvedThreads: Array<{
        id: string;
        path: string;
        /** For an outdated one, the line that it was written on. */
        line: number | null;
        outdated: boolean;
        comments: Array<{
          id: string;
          author: string;
          byViewer: boolean;
          createdAt: string;
          body: string;
          url: string;
          state?: string;
        }>;
      }>;
      resolvedThreadCount: number;
      outdatedThreadCount: number;
      /** An approval or a request for changes is here only while it is its reviewer's last. */
      reviews: Array<{
        id: string;
        author: string;
        byViewer: boolean;
        createdAt: string;
        body: string;
        url: string;
        state?: string;
      }>;
      comments: Array<{
        id: string;
        author: string;
        byViewer: boolean;
        createdAt: string;
        body: string;
        url: string;
        state?: string;
      }>;
      failingChecks: Array<{
        name: string;
        conclusion: string | null;
        url: string | null;
        jobId: number | null;
        annotations: Array<{
          path: string;
          line: number | null;
          level: string | null;
          message: string;
        }>;
        logTail?: string;
        logError?: string;
      }>;
      omitted: {
        threads: number;
        comments: number;
        checks: number;
      };
    } | null;
  };
  pull_request_files: {
    action: string;
    repository: {
      owner: string;
      repo: string;
    } | null;
    number: number;
    labels: Array<string>;
    files: Array<{
      path: string;
      change: string;
      additions: number;
      deletions: number;
      originalPath?: string;
    }>;
    omitted: number;
    next: string | null;
  };
  reply_pull_request_feedback: {
    action: string;
    repository: {
      owner: string;
      repo: string;
    };
    number: number;
    threadId: string | null;
    commentUrl: string;
    /** Null unless `resolve` was given. */
    resolved: boolean | null;
  };
  label_pull_request: {
    action: string;
    repository: {
      owner: string;
      repo: string;
    } | null;
    number: number;
    added: Array<string>;
    labels: Array<string>;
  };
  edit_pull_request: {
    action: string;
    number: number;
    head: string;
    url: string;
    changedFields: Array<string>;
    reconciledAfterUncertainResponse?: boolean;
  };
  merge_pull_request: {
    action: string;
    outcome: "already-merged" | "merged" | "enqueued";
    pullRequest: {
      repository: {
        owner: string;
        repo: string;
      } | null;
      number: number;
      url: string;
      title: string;
      state: string;
      draft: boolean;
      merged: boolean;
      mergedAt: string | null;
      head: string;
      base: string;
      headSha: string;
      baseSha: string;
      mergeCommitSha: string | null;
    };
    mergeMethod?: "merge" | "squash" | "rebase";
    reconciledAfterUncertainResponse?: boolean;
  };
  herdr_worktree: {
    operation: "list";
    repoRoot: string;
    worktrees: Array<{
      path: string;
      branch: string | null;
      workspaceId: string | null;
      bare: boolean;
      detached: boolean;
      prunable: boolean;
      linked: boolean;
    }>;
  } | {
    operation: "create";
    workspaceId: string;
    paneId: string;
    label: string;
    path: string;
    branch: string | null;
    alreadyOpen: boolean;
  } | {
    operation: "open";
    workspaceId: string;
    paneId: string;
    label: string;
    path: string;
    branch: string | null;
    alreadyOpen: boolean;
  } | {
    operation: "remove";
    workspaceId: string;
    path: string;
    branch: string | null;
    /** The files that a removal has saved for an undo. */
    kept: {
      paths: Array<string>;
      count: number;
      bytes: number;
      until: string;
      summary: string;
    } | null;
  };
  graphite: {
    operation: "inspect" | "checkout" | "create" | "modify_commit" | "modify_amend" | "squash" | "fold" | "rename" | "move" | "restack" | "delete" | "continue" | "abort";
    target: "stack" | "stack_short" | "state" | "parent" | "children" | "trunk" | "info";
    output: string;
  } | {
    operation: "inspect" | "checkout" | "create" | "modify_commit" | "modify_amend" | "squash" | "fold" | "rename" | "move" | "restack" | "delete" | "continue" | "abort";
    status: "conflict" | "done";
    branch: string | null;
    head: string | null;
    conflicts: Array<string>;
    moved: Array<{
      branch: string;
      before: string | null;
      after: string | null;
    }>;
    needsRestack: Array<string>;
    output: string;
  };
  list_operations: {
    action: string;
    operations: Array<{
      operationId: string;
      tool: string;
      summary: string;
      status: string;
      startedAt: string;
      actor: {
        name: string | null;
        pid: number;
      };
      worktreePath: string;
      effects: Array<string>;
      undoes: string | null;
      /** How much of an operation an undo takes back. */
      undo: "full" | "partial" | "none";
      undoable: boolean;
      /** Why it can't be undone. */
      reason: string | null;
    }>;
    complete: boolean;
    next: string | null;
  };
  undo_operation: {
    action: string;
    undoneOperationId: string;
    wasInterrupted: boolean;
    steps: Array<string>;
    notRestored: Array<string>;
  } | {
    action: string;
    into: string;
    copied: number;
  };
  create_checkpoint: {
    action: string;
    checkpointId: string;
    /** False if the newest checkpoint had the worktree as it is, and that is the one given. */
    created: boolean;
    /** How many uncommitted files it holds. */
    files: number;
    leftOut: Array<{
      path: string;
      /** Why a checkpoint doesn't hold a file. */
      reason: "too_large" | "too_much" | "unreadable" | "repository";
    }>;
  };
  list_checkpoints: {
    action: string;
    /** What has changed since the newest checkpoint. */
    unsaved: {
      /** The command or edit that ran since the checkpoint before. */
      changedBy: string | null;
      changed: Array<{
        /** The path. */
        path: string;
        /** What happened to it. */
        change: "deleted" | "modified" | "added" | "staged";
      }>;
      changedCount: number;
    } | null;
    checkpoints: Array<{
      checkpointId: string;
      time: string;
      /** Why it was taken, such as "before rm -rf src". */
      cause: string;
      label: string | null;
      actor: {
        host: string | null;
        session: string | null;
        subagent: string | null;
      };
      branch: string | null;
      commit: string | null;
      /** The command or edit that ran since the checkpoint before. */
      changedBy: string | null;
      changed: Array<{
        /** The path. */
        path: string;
        /** What happened to it. */
        change: "deleted" | "modified" | "added" | "staged";
      }>;
      changedCount: number;
      leftOut: Array<{
        path: string;
        /** Why a checkpoint doesn't hold a file. */
        reason: "too_large" | "too_much" | "unreadable" | "repository";
      }>;
    }>;
    complete: boolean;
    next: string | null;
    /** The worktrees that are gone and still have checkpoints. Each will do as `worktreePath`. */
    removedWorktrees: Array<string>;
  };
  restore_checkpoint: {
    action: string;
    checkpointId: string;
    restored: Array<string>;
    restoredCount: number;
    /** The files that were made since. Undo brings them back. */
    removed: Array<string>;
    removedCount: number;
    /** The paths whose index entries were restored. */
    staged: Array<string>;
  } | {
    action: string;
    checkpointId: string;
    into: string;
    copied: number;
  };
}
