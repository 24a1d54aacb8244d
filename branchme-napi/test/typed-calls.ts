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
