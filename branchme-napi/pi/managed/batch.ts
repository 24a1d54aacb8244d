// Removes several worktrees, each only if it is still what the user confirmed.
import { basename } from "node:path";
import { describeFailure, isRefusal, messageOf, Refusal } from "../session/refusal.ts";
import type { Run } from "../session/run.ts";
import { inventory, type Worktree } from "./inventory.ts";

interface Scope {
  repoPath: string;
  keepBranch: boolean;
}

interface Item {
  worktree: Worktree;
  /** What would go, in words: the folder, its ignored files, its branch. */
  plan: string;
}

export interface Batch {
  scope: Scope;
  items: Item[];
}

/** Checks every pick, so that the user hears all the refusals at once. */
export async function planBatch(run: Run, scope: Scope, picks: Worktree[]): Promise<Batch> {
  const [items, refusals]: [Item[], string[]] = [[], []];
  for (const [index, worktree] of picks.entries()) {
    try {
      const title = `Checking ${position(worktree, index, picks.length)}`;
      items.push({ worktree, plan: await planOf(run, title, scope, worktree) });
    } catch (error) {
      if (isRefusal(error, "cancelled") || !(error instanceof Refusal)) throw error;
      refusals.push(`${worktree.path}: ${messageOf(error)}`);
    }
  }
  if (refusals.length) throw new Error(["Nothing was removed.", ...refusals].join("\n\n"));
  return { scope, items };
}

/** Stops at the first failure, and reports what went, what failed and what was not tried. */
export async function removeBatch(run: Run, { scope, items }: Batch): Promise<void> {
  const [removed, texts]: [object[], string[]] = [[], []];
  const report = (ending: string[], details?: object) => {
    const text = [`Removed ${removed.length} of ${items.length}.`, ...texts, ...ending].join(
      "\n\n",
    );
    return run.report(text, { repoPath: scope.repoPath, removed, ...details });
  };
  for (const [index, item] of items.entries()) {
    const title = `Removing ${position(item.worktree, index, items.length)}`;
    try {
      await recheck(run, title, scope, item);
      const gone = await run.call<object>(title, "worktree_remove", request(scope, item.worktree));
      removed.push(gone.details);
      texts.push(gone.text);
    } catch (error) {
      const failed = item.worktree.path;
      const notTried = items.slice(index + 1).map(({ worktree }) => worktree.path);
      const rest = notTried.length ? [`Not tried: ${notTried.join(", ")}`] : [];
      const details = { failed, notTried, error: describeFailure(error) };
      return report([`Stopped at ${failed}: ${messageOf(error)}`, ...rest], details);
    }
  }
  await report([]);
}

async function recheck(run: Run, title: string, scope: Scope, { worktree, plan }: Item) {
  const { worktrees } = await inventory(run, scope.repoPath);
  const now = worktrees.find(({ path }) => path === worktree.path);
  const isSame =
    (["branch", "head", "createdAt"] as const).every((key) => now?.[key] === worktree[key]) &&
    (await planOf(run, title, scope, worktree)) === plan;
  if (!isSame) throw new Error("it changed after it was picked. Look at it, and pick it again.");
}

async function planOf(run: Run, title: string, scope: Scope, worktree: Worktree): Promise<string> {
  const args = request(scope, worktree);
  const preview = await run.call<{ plan: string }>(title, "worktree_remove", args, {
    dryRun: true,
  });
  return preview.details.plan;
}

function request(scope: Scope, { path }: Worktree) {
  return { ...scope, worktreePath: path, confirmed: true };
}

function position({ path }: Worktree, index: number, count: number): string {
  return `${basename(path)} ${index + 1}/${count}`;
}
