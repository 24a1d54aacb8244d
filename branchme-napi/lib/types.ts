import type { Effect, ErrorCode, ToolArguments, ToolDetails, Toolset } from "./catalog.ts";

export type ToolName = keyof ToolArguments;

/** What follows the name in a call. A name known only at run time takes any arguments. */
export type CallParameters<Name extends string, Options = CallOptions> = Name extends ToolName
  ? Record<string, never> extends ToolArguments[Name]
    ? [args?: ToolArguments[Name], options?: Options]
    : [args: ToolArguments[Name], options?: Options]
  : string extends Name
    ? [args?: unknown, options?: Options]
    : never;

/** The `details` of the tool `Name`, or else `Other`. A name known only at run time has any keys. */
export type DetailsOf<Name extends string, Other = never> = Name extends ToolName
  ? OneOf<ToolDetails[Name] | Other>
  : Record<string, unknown>;

/** A union in which any member's key can be read, and is `undefined` in the members that lack it. */
type OneOf<Union, All = Union> = Union extends unknown
  ? Union & { [Key in Exclude<KeysOf<All>, keyof Union>]?: undefined }
  : never;
type KeysOf<Union> = Union extends unknown ? keyof Union : never;

/** The `details` of a change's dry run. */
export type DryRun = { action: string; dryRun: true; plan: string; effects: Effect[] };

export interface ToolboxOptions {
  /** The folder that the tools act in. */
  cwd: string;
  /** All the variables that calls see. The default is `process.env` as it is now. */
  env?: Readonly<Record<string, string | undefined>>;
  policy?: Policy;
  /** `false` lets a bare layout's protected branches move, and its worktrees switch branch. */
  layoutRules?: boolean;
  host?: Host;
}

/** What calls may do. The user's Git configuration can tighten it further. */
export interface Policy {
  /** Forbids `change`, `destroy` and `publish`. */
  readOnly?: boolean;
  /** Forbids requests that have one of these effects. */
  deny?: readonly Effect[];
  /** Forbids these tools, by name. */
  denyTools?: readonly string[];
  /** Asks the host before a change that has one of these effects. */
  confirm?: readonly Effect[];
  /** Forbids all toolsets but these. */
  toolsets?: readonly Toolset[];
  /** Forbids moving or deleting the branches that match these globs. */
  protect?: readonly string[];
}

/** What the embedding program can do for a call. No lock is held while it is asked. */
export interface Host {
  /** Asks the user. Only `true` is a yes; `undefined` says that there is nobody to ask. */
  confirm?(change: Change, options: Cancellable): Awaitable<boolean | undefined>;
  /** Has a model answer a prompt for a commit subject; `undefined` if there is no model. */
  draft?(prompt: string, options: Cancellable): Awaitable<string | undefined>;
  /** Hears that a change begins a step. */
  progress?(progress: Progress): void;
}

export type Awaitable<T> = T | PromiseLike<T>;

export interface Cancellable {
  signal?: AbortSignal;
}

export interface CallOptions extends Cancellable {
  /** Stops after the plan. A tool that only reads just runs. */
  dryRun?: boolean;
}

/** A change that has not been made. */
export interface Change {
  tool: string;
  /** What it would do, such as "delete branch x". */
  summary: string;
  effects: Effect[];
  warnings: string[];
}

export interface Progress {
  tool: string;
  /** Words for a person, such as "verifying". */
  step: string;
}

export type Envelope<Details = Record<string, unknown>> = (Success<Details> | Failure) & {
  /** All that a model should be told. It is not enumerable, so the JSON is the command's. */
  readonly modelText: string;
};

export interface Success<Details = Record<string, unknown>> {
  ok: true;
  text: string;
  details: Details;
  warnings: string[];
  /** The journal entry of a change, for `undo_operation`. */
  operationId?: string;
  undo?: "full" | "partial" | "none";
}

export interface Failure {
  ok: false;
  error: {
    code: ErrorCode;
    /** What the failure left behind. */
    state: "unchanged" | "partial" | "uncertain";
    message: string;
    /** The next step. */
    hint: string;
    facts: Record<string, unknown>;
  };
}

/** What a host needs in order to offer a tool to a model. */
export interface ToolInfo {
  name: ToolName;
  description: string;
  /** A line for the system prompt, wherever the tool is offered. */
  note?: string;
  inputSchema: {
    type: "object";
    properties: Record<string, { type?: string | string[] }>;
    required?: string[];
  };
  toolset: Toolset;
  effects: Effect[];
}

/** How a folder is set up for the tools. */
export interface Setup {
  /** What `git --version` says. */
  git: string | null;
  /** `null` outside a repository. */
  root: string | null;
  /** `null` also when `HEAD` is detached. */
  branch: string | null;
  /** `owner/name`. */
  githubRepository: string | null;
  /** Where the GitHub token comes from, such as `GH_TOKEN`. */
  tokenSource: string | null;
  /** How much the journal holds for undo. */
  held: { operations: number; bytes: number } | null;
  /** Whether checkpoints are taken without anyone asking. */
  takesCheckpoints: boolean | null;
  /** The settings of Git that would make this large repository faster, and are not set. */
  fasterWith: string[];
  /** What is wrong or left over. */
  problems: { cause: string; cure: string }[];
}

/**
 * With `configured`, the rules against lost work don't apply where `branchme.guard` is false.
 * `withoutLayout` also lifts a bare layout's own rule.
 */
export type Rules = "all" | "configured" | "withoutLayout";

/** The guard's answer. A reason names the safe call to make instead. */
export type Decision = { decision: "allow" } | { decision: "deny"; reason: string };

/** Something that an agent does: a command or an edit that is about to run, and so on. */
export type Cause =
  | { type: "command" | "commandEnded"; command: string }
  | { type: "edit"; paths: readonly string[] }
  | { type: "prompt" | "stop" };

/** Who acts, as the checkpoints record it. */
export interface Agent {
  /** The program that the agent runs in. */
  host?: string;
  session?: string;
  subagent?: string;
}

/** What came of an agent's event. */
export type Observed = Decision & {
  /** The checkpoint that holds each worktree as it is now, beginning with the agent's own. */
  checkpoints: string[];
  /** After a command that has destroyed uncommitted work, a line for the model. */
  notice: string | null;
  /** Why a checkpoint could not be taken. That is no reason to stop the agent. */
  failures: string[];
};
