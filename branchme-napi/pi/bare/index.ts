// The bare layout in Pi. Outside one, it only says so on the bus.
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { alert } from "../output.ts";
import { toolboxFor } from "../toolbox.ts";
import type { Extensions } from "../tools.ts";
import { NO_LAYOUT, registerWt } from "./command.ts";
import { activate, locate, type Place, whereCallsGo } from "./place.ts";
import { registerPrompt } from "./prompt.ts";
import { mayRemoveWorktree } from "./routing.ts";
import { Status } from "./status.ts";
import { extendTool } from "./tool.ts";

export function registerBare(pi: ExtensionAPI): Extensions {
  const status = new Status(pi);

  /** Gives up an active worktree that is gone, and says so. */
  async function release(ctx: ExtensionContext): Promise<string | undefined> {
    const { lost, error } = await locate(ctx);
    if (!lost || error) return undefined;
    activate(pi, ctx, null);
    const place = await status.publish(ctx);
    return `The active worktree ${JSON.stringify(lost)} is gone. ${whereCallsGo(place)}`;
  }

  async function releaseBetweenRuns(ctx: ExtensionContext): Promise<void> {
    const news = await release(ctx);
    if (news) alert(ctx, news, "warning");
  }

  pi.on("session_start", async (event, ctx) => {
    await releaseBetweenRuns(ctx);
    const place = await status.publish(ctx);
    const { layout, global, error } = place;
    // A move resumes a fork, and drops the probe that the command asked for.
    if (event.reason === "resume") status.probeSoon(ctx);
    // Otherwise it would apply again if the session moved back.
    if (place.hasLapsedChoice) activate(pi, ctx, null);
    const warnings = new Set([...global.mistakes, ...(layout?.warnings ?? [])]);
    if (!layout && global.warnWhenNotBare === true && event.reason === "startup") {
      warnings.add(error?.message ?? NO_LAYOUT);
    }
    for (const warning of [...warnings, ...(await autoLink(place))]) alert(ctx, warning, "warning");
  });
  pi.on("session_tree", async (_event, ctx) => void (await status.publish(ctx)));
  pi.on("before_agent_start", (_event, ctx) => releaseBetweenRuns(ctx));
  pi.on("tool_result", async (event, ctx) => {
    if (!mayRemoveWorktree(event.toolName, event.input)) return undefined;
    const text = await release(ctx);
    if (text) return { content: [...event.content, { type: "text", text }] };
    if (!event.isError) await status.publish(ctx);
    return undefined;
  });

  registerPrompt(pi);
  registerWt(pi, status);
  return { worktree: (plain) => extendTool(pi, status, plain) };
}

/** Links the shared files that the active worktree lacks, and returns what went wrong. */
async function autoLink(place: Place): Promise<string[]> {
  if (!place.layout?.settings.autoLink) return [];
  const toolbox = toolboxFor(place);
  const { layout } = place.routed ? await toolbox.layout() : place;
  if (!layout?.missingLinks) return [];
  const linked = await toolbox.call("worktree", { action: "link" });
  return linked.ok ? linked.warnings : [`Shared files are not linked: ${linked.error.message}`];
}
