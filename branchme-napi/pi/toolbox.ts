import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { type Host, Toolbox, type ToolInfo } from "../lib/index.ts";

/** A toolbox for one event. A session can move, and `process.cwd()` doesn't follow it. */
export function toolboxFor(ctx: ExtensionContext, host?: Host): Toolbox {
  return new Toolbox({ cwd: ctx.cwd, env: { BRANCHME_ACTOR: "pi", ...process.env }, host });
}

export function onlyReads(tool: ToolInfo): boolean {
  return tool.effects.every((effect) => effect === "read" || effect === "fetch");
}
