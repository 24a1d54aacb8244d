// Never run: `tsc` checks that these calls are typed.
import type { Toolbox } from "../lib/index.ts";

export async function calls(toolbox: Toolbox, chosenByModel: string): Promise<string> {
  await toolbox.call("git_status");
  await toolbox.call(chosenByModel, JSON.parse("{}"));
  // @ts-expect-error: no such tool
  await toolbox.call("create_brunch", { branchName: "x" });
  // @ts-expect-error: the arguments are required
  await toolbox.call("create_branch");
  // @ts-expect-error: no such parameter
  await toolbox.call("create_branch", { branchName: "x", force: true });
  // @ts-expect-error: no such action
  await toolbox.call("conclude_merge", { action: "skip" });

  const result = await toolbox.call("create_branch", { branchName: "x" }, { dryRun: true });
  return result.ok ? result.text : result.error.code;
}

export async function details(toolbox: Toolbox): Promise<void> {
  const status = await toolbox.call("git_status");
  if (!status.ok) return;
  const { head, index, entries } = status.details;
  const paths: string[] = entries.map((entry) => entry.path);
  await toolbox.call("stage_changes", { paths, expectedHead: head, expectedIndex: index });
  // @ts-expect-error: no such key
  status.details.entrees;

  const ended = await toolbox.call("conclude_merge", { action: "conclude" });
  if (ended.ok && ended.details.status === "concluded") ended.details.heads.after satisfies string;

  const planned = await toolbox.call("create_branch", { branchName: "x" }, { dryRun: true });
  if (!planned.ok) return;
  // @ts-expect-error: a dry run has no new branch
  planned.details.newBranch satisfies string;
  if (planned.details.dryRun) planned.details.plan satisfies string;
}
