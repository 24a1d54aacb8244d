// /worktree:remove
import { tick } from "../checklist.ts";
import { Dismissed, type Run } from "../session/run.ts";
import { jsonArguments } from "./arguments.ts";
import { type Batch, planBatch, removeBatch } from "./batch.ts";
import { askInventory, choices, noneIn, times, type Worktree } from "./inventory.ts";

const EXAMPLE = { worktreePath: "/absolute/path/to/worktree", confirmed: true, keepBranch: true };
const SCOPES = {
  "The worktrees, and the merged branches that were made with them": false,
  "Only the worktrees": true,
};

export function remove(run: Run): Promise<void> {
  return run.exclusively(async () => {
    const given = jsonArguments(run, EXAMPLE);
    if (!given) return removeBatch(run, await askBatch(run));
    const { text, details } = await run.call<Worktree>("Removing", "worktree_remove", given);
    await run.report(`${text}\nIt was ${times(details)}.`, details);
  });
}

async function askBatch(run: Run): Promise<Batch> {
  const found = await askInventory(run);
  if (!found.worktrees.length) throw new Error(noneIn(found));
  const picks = await pick(run, found.worktrees);
  const keepBranch =
    picks.some(({ branch }) => branch) && (await run.select("What is to go?", SCOPES));

  const batch = await planBatch(run, { repoPath: found.repoPath, keepBranch }, picks);
  const lines = batch.items.map(({ worktree, plan }) => `- ${plan}\n  ${times(worktree)}`);
  await run.confirm(`Remove ${picks.length === 1 ? "this worktree" : "these worktrees"}?`, lines);
  return batch;
}

async function pick(run: Run, worktrees: Worktree[]): Promise<Worktree[]> {
  const lines = Object.entries(choices(worktrees));
  const offered = lines.map(([label, worktree]) => ({ label, worktree, isTicked: false }));
  const ticked = await tick(run.ctx, "Pick for removal", offered);
  if (!ticked.length) throw new Dismissed();
  return ticked.map(({ worktree }) => worktree);
}
