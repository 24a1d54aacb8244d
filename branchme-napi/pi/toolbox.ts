import { type Host, type Policy, Toolbox, type ToolInfo } from "../lib/index.ts";

/** A toolbox for one event. A session can move, and `process.cwd()` doesn't follow it. */
export function toolboxFor({ cwd }: { cwd: string }, host?: Host, policy?: Policy): Toolbox {
  return new Toolbox({ cwd, env: { BRANCHME_ACTOR: "pi", ...process.env }, host, policy });
}

export function onlyReads(tool: ToolInfo): boolean {
  return tool.effects.every((effect) => effect === "read" || effect === "fetch");
}
