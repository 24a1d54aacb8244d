// The tool `worktree`, called for a person.
import type { Envelope, ErrorCode, Policy, Success, ToolArguments } from "../../lib/index.ts";
import { PiHost } from "../host.ts";
import { say } from "../output.ts";
import type { Run } from "../session/run.ts";
import { toolboxForCall } from "./routing.ts";
import { Refusal } from "./words.ts";

/** In place of the hints that name a tool's arguments. */
const NEXT_STEPS: Partial<Record<ErrorCode, string>> = {
  worktree_not_found: "See /wt list, or make it with /wt new.",
  invalid_setting: "Correct that file.",
  revision_not_found: "Give --from a branch, a tag or a commit id.",
  branch_occupied: "Switch into it with /wt use.",
  no_working_tree: "Pick a worktree with /wt, or link them all with /wt doctor --fix.",
};
const NEXT_STEPS_OF_REMOVAL: typeof NEXT_STEPS = {
  worktree_not_found: "See /wt list.",
  dirty_worktree: "Commit them, or add --force to drop them.",
  not_merged: "Merge it, leave --branch out, or add --force to drop its commits.",
  current_worktree: "This session is in it. Leave it with /wt use first.",
};

/** With `askWith`, the user is shown the plan of a removal and those warnings, and must say yes. */
export function callWorktree(
  run: Run,
  args: ToolArguments["worktree"],
  { askWith }: { askWith?: string[] } = {},
): Promise<Envelope> {
  const limits: Policy = askWith ? { confirm: ["destroy"] } : {};
  return run.cancellably(run.command, async (host, signal) => {
    const asker = new PiHost(run.ctx, undefined);
    host.confirm = (change, options) =>
      asker.confirm({ ...change, warnings: [...(askWith ?? []), ...change.warnings] }, options);
    const toolbox = await toolboxForCall(run.ctx, "worktree", args, host, limits);
    return toolbox.call("worktree", args, { signal });
  });
}

/** Calls, and throws a failure as a refusal. */
export async function demand(run: Run, args: ToolArguments["worktree"]): Promise<Success> {
  const envelope = await callWorktree(run, args);
  if (envelope.ok) return envelope;
  const { code, message, hint, state } = envelope.error;
  const steps = args.action === "remove" ? { ...NEXT_STEPS, ...NEXT_STEPS_OF_REMOVAL } : NEXT_STEPS;
  throw new Refusal(
    state === "unchanged" ? `${message}\nNext: ${steps[code] ?? hint}` : envelope.modelText,
  );
}

export function inWords({ text, warnings }: Success): string {
  return [text, ...warnings.map((warning) => `Warning: ${warning}`)].join("\n");
}

export async function report(run: Run, args: ToolArguments["worktree"]): Promise<void> {
  say(run.ctx, inWords(await demand(run, args)));
}
