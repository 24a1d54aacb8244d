// Keeps the tools that don't apply in this repository out of the model's requests.
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { ToolInfo } from "../lib/index.ts";
import { onlyReads, toolboxFor } from "./toolbox.ts";

export function trackApplicableTools(pi: ExtensionAPI, tools: ToolInfo[]): void {
  const ours = new Set<string>(tools.map((tool) => tool.name));
  const changing = new Set<string>(
    tools.filter((tool) => !onlyReads(tool)).map(({ name }) => name),
  );
  // Only these come back: what the user or another extension turned off stays off.
  let hidden: string[] = [];

  async function update(ctx: ExtensionContext) {
    // The managed tools are offered only to those who ask for them by name.
    const toolbox = toolboxFor(ctx, undefined, { toolsets: tools.map((tool) => tool.toolset) });
    const applicable = new Set<string>((await toolbox.tools()).map((tool) => tool.name));
    const belongs = (name: string) => !ours.has(name) || applicable.has(name);
    const active = pi.getActiveTools();
    // Any change to the list costs the provider's cache.
    if (active.every(belongs) && !hidden.some(belongs)) return;

    const wanted = [...new Set([...active, ...hidden])];
    hidden = wanted.filter((name) => !belongs(name));
    await pi.setActiveTools(wanted.filter(belongs));
  }

  pi.on("session_start", (_event, ctx) => update(ctx));
  pi.on("before_agent_start", (_event, ctx) => update(ctx));
  // After add_remote, the same run may want to open a pull request.
  pi.on("tool_result", async (event, ctx) => {
    if (changing.has(event.toolName)) await update(ctx);
  });
}
