// A repository's managed worktrees, and how a person reads them.
import { basename } from "node:path";
import { printable } from "../session/messages.ts";
import { isRefusal } from "../session/refusal.ts";
import type { Run } from "../session/run.ts";

export interface Worktree {
  path: string;
  head?: string;
  branch?: string;
  locked?: string | true;
  missing?: true;
  createdAt: string;
  lastCommitAt?: string;
}

export interface Inventory {
  /** The main worktree. */
  repoPath: string;
  worktrees: Worktree[];
}

type Page = Inventory & { next?: string };

export async function inventory(run: Run, repoPath: unknown): Promise<Inventory> {
  const worktrees: Worktree[] = [];
  for (let after: string | undefined; ; ) {
    const args = { repoPath, after };
    const { details } = await run.call<Page>("Listing worktrees", "worktree_list", args);
    worktrees.push(...details.worktrees);
    after = details.next;
    if (!after) return { repoPath: details.repoPath, worktrees };
  }
}

/** Outside a repository it asks for one. `named` is the answer, for the calls that follow. */
export async function askInventory(run: Run): Promise<Inventory & { named?: string }> {
  for (let named: string | undefined; ; ) {
    try {
      return { ...(await inventory(run, named)), named };
    } catch (error) {
      if (!run.ctx.hasUI || !isRefusal(error, "not_a_repository")) throw error;
      named = await run.input(`${error.failure.message}\nPath of the repository`);
    }
  }
}

export function noneIn({ repoPath }: Inventory): string {
  return `${repoPath} has no managed worktrees. /worktree:create makes one.`;
}

export function label({ path, branch, head, locked, missing }: Worktree): string {
  const facts = [
    branch ?? `detached at ${head?.slice(0, 8)}`,
    locked && (locked === true ? "locked" : `locked: ${locked.replaceAll("\n", " ")}`),
    missing && "folder missing",
  ];
  return printable(`${basename(path)} (${facts.filter(Boolean).join(", ")})`);
}

export function times({ createdAt, lastCommitAt }: Omit<Worktree, "path">): string {
  const commit = lastCommitAt ? `, last commit ${localTime(lastCommitAt)}` : "";
  return `created ${localTime(createdAt)}${commit}`;
}

function localTime(iso: string): string {
  const time = new Date(iso);
  const shifted = new Date(time.getTime() - time.getTimezoneOffset() * 60_000);
  return shifted.toISOString().slice(0, 16).replace("T", " ");
}

/** By the lines of a dialog. Two folders can have one name, and then their paths tell them apart. */
export function choices(worktrees: Worktree[]): Record<string, Worktree> {
  const labels = worktrees.map(label);
  const line = (worktree: Worktree) =>
    labels.indexOf(label(worktree)) === labels.lastIndexOf(label(worktree))
      ? label(worktree)
      : `${label(worktree)} ${printable(worktree.path)}`;
  return Object.fromEntries(worktrees.map((each) => [line(each), each]));
}
