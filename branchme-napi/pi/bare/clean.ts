// /wt clean: removes the worktrees, and branches, whose upstream or folder is gone.
import type { StaleWorktree } from "../../lib/index.ts";
import { type Choice, tick } from "../checklist.ts";
import { say } from "../output.ts";
import { printable } from "../session/messages.ts";
import type { Run } from "../session/run.ts";
import { toolboxFor } from "../toolbox.ts";
import { callWorktree, inWords } from "./calls.ts";
import { nameOf, type Place } from "./place.ts";

type Candidate = Choice & StaleWorktree;

export async function clean(run: Run, place: Place): Promise<void> {
  const { ctx } = run;
  const plan = await run.cancellably(run.command, (host, signal) =>
    toolboxFor({ ...place, cwd: place.home }, host).planLayoutCleanup({ signal }),
  );
  if (!plan.ok) {
    const { code, message } = plan.error;
    return say(ctx, code === "cancelled" ? "Nothing was removed." : message);
  }
  const { notFetched, own, stale } = plan.cleanup;
  const lines = notFetched ? [`Not fetched: ${notFetched.message}`] : [];
  if (own) lines.push(`Kept ${nameOf(own)}: this session is in it.`);
  const candidates = stale.map(asChoice);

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

/** Only what can go without a risk is ticked. */
function asChoice(stale: StaleWorktree): Candidate {
  const cause = `${nameOf(stale.worktree)}: its ${stale.cause} is gone`;
  const label = printable([cause, ...stale.risks].join("; "));
  return { ...stale, label, isTicked: stale.risks.length === 0 };
}

async function remove(run: Run, { worktree, removal, loss }: Candidate): Promise<string> {
  const { name: branch, force, deleteBranch } = removal;
  const args = { action: "remove", branch, force, deleteBranch } as const;
  const outcome = await callWorktree(run, args, loss ? { askWith: [loss] } : {});
  if (outcome.ok) return inWords(outcome);
  const { state, message } = outcome.error;
  return state === "unchanged" ? `Kept ${nameOf(worktree)}: ${message}` : outcome.modelText;
}
