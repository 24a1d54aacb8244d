// /wt clean: removes the worktrees, and branches, whose upstream or folder is gone.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { LayoutWorktree } from "../../lib/index.ts";
import { type Choice, tick } from "../checklist.ts";
import { PiHost } from "../host.ts";
import { say } from "../output.ts";
import { printable } from "../session/messages.ts";
import { toolboxFor } from "../toolbox.ts";
import { callWorktree, inWords } from "./calls.ts";
import { nameOf } from "./place.ts";

interface Candidate extends Choice {
  worktree: LayoutWorktree;
}

const removal = ({ path }: LayoutWorktree) =>
  ({ action: "remove", branch: path, deleteBranch: true }) as const;

export async function clean(ctx: ExtensionContext): Promise<void> {
  const toolbox = toolboxFor(ctx, new PiHost(ctx, undefined));
  const fetched = await toolbox.call("fetch_remote", { prune: true });
  const lines = fetched.ok ? [] : [`Not fetched: ${fetched.error.message}`];

  const { layout } = await toolbox.layout({ probe: "all" });
  const candidates: Candidate[] = [];
  for (const worktree of layout?.worktrees ?? []) {
    if (worktree.protected || !(worktree.missing || worktree.live?.gone)) continue;
    if (worktree.active) lines.push(`Kept ${nameOf(worktree)}: this session is in it.`);
    else candidates.push(await assess(ctx, worktree));
  }

  if (candidates.length === 0) {
    lines.push("There is nothing to clean.");
  } else if (ctx.hasUI) {
    const picked = await tick(ctx, "Remove these worktrees and their branches", candidates);
    for (const candidate of picked) lines.push(await remove(ctx, candidate));
    if (picked.length === 0) lines.push("Nothing was removed.");
  } else {
    lines.push(...candidates.map(({ label }) => label));
    lines.push("Nothing was removed, as there is nobody to ask. Use /wt rm <branch> --branch.");
  }
  // In one message, since the terminal UI shows only the last of several.
  say(ctx, lines.join("\n"));
}

/** Only what can go without force is ticked. */
async function assess(ctx: ExtensionContext, worktree: LayoutWorktree): Promise<Candidate> {
  const plan = await callWorktree(ctx, removal(worktree), { dryRun: true });
  const cause = `${nameOf(worktree)}: its ${worktree.missing ? "folder" : "upstream"} is gone`;
  const risks = plan.ok ? plan.warnings : [plan.error.message];
  return { worktree, label: printable([cause, ...risks].join("; ")), isTicked: risks.length === 0 };
}

async function remove(ctx: ExtensionContext, { worktree }: Candidate): Promise<string> {
  let outcome = await callWorktree(ctx, removal(worktree));
  if (!outcome.ok && outcome.error.code === "not_merged") {
    const askWith = [`${outcome.error.message}, and those commits go with it`];
    outcome = await callWorktree(ctx, { ...removal(worktree), force: true }, { askWith });
  } else if (!outcome.ok && outcome.error.code === "dirty_worktree") {
    // Force would also drop unmerged commits, of which this refusal says nothing.
    const keepingBranch = { ...removal(worktree), force: true, deleteBranch: false };
    outcome = await callWorktree(ctx, keepingBranch, {
      askWith: ["uncommitted changes are dropped"],
    });
  }
  if (outcome.ok) return inWords(outcome);
  const { state, message } = outcome.error;
  return state === "unchanged" ? `Kept ${nameOf(worktree)}: ${message}` : outcome.modelText;
}
