import { type Host, type Policy, Toolbox, type ToolInfo } from "../lib/index.ts";

/** A toolbox for one event. A session can move, and `process.cwd()` doesn't follow it. */
export function toolboxFor(
  { cwd, enforcement }: { cwd: string; enforcement?: "on" | "off" },
  host?: Host,
  policy?: Policy,
): Toolbox {
  const env = { BRANCHME_ACTOR: "pi", ...process.env };
  return new Toolbox({ cwd, env, host, policy, layoutRules: enforcement !== "off" });
}

export function onlyReads(tool: ToolInfo): boolean {
  return tool.effects.every((effect) => effect === "read" || effect === "fetch");
}
