// /wt clean: removes the worktrees, and branches, whose upstream or folder is gone.
import type { LayoutWorktree } from "../../lib/index.ts";
import { type Choice, tick } from "../checklist.ts";
import { say } from "../output.ts";
import { printable } from "../session/messages.ts";
import type { Run } from "../session/run.ts";
import { toolboxFor } from "../toolbox.ts";
import { callWorktree, inWords } from "./calls.ts";
import { nameOf, type Place } from "./place.ts";

interface Candidate extends Choice {
  worktree: LayoutWorktree;
}

const removal = ({ path }: LayoutWorktree) =>
  ({ action: "remove", branch: path, deleteBranch: true }) as const;

export async function clean(run: Run, { home }: Place): Promise<void> {
  const { ctx } = run;
  const fetched = await run.cancellably(run.command, (host, signal) =>
    toolboxFor({ cwd: home }, host).call("fetch_remote", { prune: true }, { signal }),
  );
  if (!fetched.ok && fetched.error.code === "cancelled") return say(ctx, "Nothing was removed.");
  const lines = fetched.ok ? [] : [`Not fetched: ${fetched.error.message}`];

  const { layout } = await toolboxFor({ cwd: home }).layout({ probe: "all" });
  const candidates: Candidate[] = [];
  for (const worktree of layout?.worktrees ?? []) {
    if (worktree.protected || !(worktree.missing || worktree.live?.gone)) continue;
    if (worktree.active) lines.push(`Kept ${nameOf(worktree)}: this session is in it.`);
    else candidates.push(await assess(run, worktree));
  }

  if (candidates.length === 0) {
    lines.push("There is nothing to clean.");
  } else if (ctx.hasUI) {
    const picked = await tick(ctx, "Remove these worktrees and their branches", candidates);
    for (const candidate of picked) lines.push(await remove(run, candidate));
    if (picked.length === 0) lines.push("Nothing was removed.");
  } else {
    lines.push(...candidates.map(({ label }) => label));
    lines.push("Nothing was removed, as there is nobody to ask. Use /wt rm <branch> --branch.");
  }
  // In one message, since the terminal UI shows only the last of several.
  say(ctx, lines.join("\n"));
}

/** Only what can go without force is ticked. */
async function assess(run: Run, worktree: LayoutWorktree): Promise<Candidate> {
  const plan = await callWorktree(run, removal(worktree), { dryRun: true });
  const cause = `${nameOf(worktree)}: its ${worktree.missing ? "folder" : "upstream"} is gone`;
  const risks = plan.ok ? plan.warnings : [plan.error.message];
  return { worktree, label: printable([cause, ...risks].join("; ")), isTicked: risks.length === 0 };
}

async function remove(run: Run, { worktree }: Candidate): Promise<string> {
  let outcome = await callWorktree(run, removal(worktree));
  if (!outcome.ok && outcome.error.code === "not_merged") {
    const askWith = [`${outcome.error.message}, and those commits go with it`];
    outcome = await callWorktree(run, { ...removal(worktree), force: true }, { askWith });
  } else if (!outcome.ok && outcome.error.code === "dirty_worktree") {
    // Force would also drop unmerged commits, of which this refusal says nothing.
    const keepingBranch = { ...removal(worktree), force: true, deleteBranch: false };
    outcome = await callWorktree(run, keepingBranch, {
      askWith: ["uncommitted changes are dropped"],
    });
  }
  if (outcome.ok) return inWords(outcome);
  const { state, message } = outcome.error;
  return state === "unchanged" ? `Kept ${nameOf(worktree)}: ${message}` : outcome.modelText;
}
