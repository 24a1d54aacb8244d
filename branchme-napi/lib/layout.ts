// What a host needs to know of a bare layout, beyond the tool `worktree`.
import type { Failure } from "./types.ts";

/** The worktrees whose `live` state is read. */
export type Probe = "none" | "active" | "all";

export interface LayoutReport {
  /** `null` outside a layout, and after an `error`. */
  layout: Layout | null;
  error: Failure["error"] | null;
  /** `pi-bare-worktrees.json`, with `null` for what it leaves out. */
  global: {
    warnWhenNotBare: boolean | null;
    systemPrompt: boolean | null;
    systemPromptFile: string | null;
    mistakes: string[];
  };
}

export interface Layout {
  root: string;
  /** It is always protected. */
  defaultBranch: string;
  /** Whether the repository sets `sharedEnv`, as a setup does. */
  configured: boolean;
  settings: LayoutSettings;
  worktrees: LayoutWorktree[];
  /** How many shared files are not linked into the active worktree. */
  missingLinks: number;
  /** What is wrong with the settings, each naming its file. */
  warnings: string[];
}

export interface LayoutSettings {
  sharedEnv: string;
  baseBranch: string;
  protected: string[];
  branchTemplate: string;
  fetchBeforeCreate: boolean;
  copy: string[];
  postCreate: string[];
  autoLink: boolean;
}

export interface LayoutWorktree {
  /** `null` when detached. */
  branch: string | null;
  path: string;
  /** Its path below the root. */
  name: string;
  protected: boolean;
  /** Whether `cwd` is in it. */
  active: boolean;
  missing: boolean;
  /** `null` unless it was probed and could be read. */
  live: Live | null;
}

export interface Live {
  dirty: boolean;
  ahead: number;
  behind: number;
  /** Whether its upstream was deleted. */
  gone: boolean;
  missingLinks: number;
}

export interface LayoutCleanup {
  /** Why the remote could not be asked first. */
  notFetched: Failure["error"] | null;
  stale: StaleWorktree[];
  /** The worktree that `cwd` is in, if it is stale too. It can't be removed from inside. */
  own: LayoutWorktree | null;
}

export interface StaleWorktree {
  worktree: LayoutWorktree;
  /** What is gone. */
  cause: "folder" | "upstream";
  /** What speaks against removing it. */
  risks: string[];
  /** For the action `remove` of the tool `worktree`, which takes `name` as `branch`. */
  removal: { name: string; force: boolean; deleteBranch: boolean };
  /** What that removal drops by force. The user must agree to it first. */
  loss: string | null;
}
