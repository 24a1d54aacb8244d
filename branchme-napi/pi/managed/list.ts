// /worktree:list

import type { Run } from "../session/run.ts";
import { checkFields, jsonArguments } from "./arguments.ts";
import { askInventory, inventory, label, noneIn, times } from "./inventory.ts";

export async function list(run: Run): Promise<void> {
  const given = run.text ? jsonArguments(run, { repoPath: "/path/to/repository" }) : undefined;
  if (given) checkFields(run, given, { repoPath: "string" });
  const found = await (given ? inventory(run, given.repoPath) : askInventory(run));
  const { repoPath, worktrees } = found;
  const entries = worktrees.map((each) => `- ${label(each)}\n  ${each.path}\n  ${times(each)}`);
  const text = [`Managed worktrees of ${repoPath}:`, ...entries].join("\n");
  await run.report(entries.length ? text : noneIn(found), { repoPath, worktrees });
}
