// Puts Pi's own bash, edit and write through the guard, and has checkpoints taken around them.
import { resolve } from "node:path";
import type {
  ExtensionAPI,
  ExtensionContext,
  ToolCallEvent,
} from "@earendil-works/pi-coding-agent";
import type { Cause, Observed } from "../lib/index.ts";
import { locate } from "./bare/place.ts";
import { asPiReads } from "./paths.ts";
import { toolboxFor } from "./toolbox.ts";

export function registerGuard(pi: ExtensionAPI): void {
  // Routing rewrites a command after this has seen it, so the result's own input won't do.
  const running = new Map<string, string>();

  pi.on("before_agent_start", async (_, ctx) => {
    await observe(ctx, () => ({ type: "prompt" }));
  });
  pi.on("tool_call", async (event, ctx) => {
    if (!["bash", "edit", "write"].includes(event.toolName)) return undefined;
    const observed = await observe(ctx, (cwd) => causeOf(event, cwd));
    if (observed?.decision === "deny") return { block: true, reason: observed.reason };
    const { command } = event.input as Record<string, unknown>;
    if (typeof command === "string") running.set(event.toolCallId, command);
    return undefined;
  });
  pi.on("tool_result", async (event, ctx) => {
    const command = running.get(event.toolCallId);
    if (command === undefined) return undefined;
    running.delete(event.toolCallId);
    const notice = (await observe(ctx, () => ({ type: "commandEnded", command })))?.notice;
    return notice ? { content: [...event.content, { type: "text", text: notice }] } : undefined;
  });
  pi.on("agent_end", async (_, ctx) => {
    running.clear();
    await observe(ctx, () => ({ type: "stop" }));
  });
}

async function observe(
  ctx: ExtensionContext,
  causeIn: (cwd: string) => Cause | undefined,
): Promise<Observed | undefined> {
  try {
    const place = await locate(ctx);
    const cause = causeIn(place.cwd);
    const agent = { host: "pi", session: ctx.sessionManager.getSessionId() };
    return cause && (await toolboxFor(place).observe(cause, { agent, rules: "configured" }));
  } catch {
    // Pi blocks a call whose handler throws, and a fault of ours must not stop every call.
    return undefined;
  }
}

function causeOf(event: ToolCallEvent, cwd: string): Cause | undefined {
  const { command, path } = event.input as Record<string, unknown>;
  if (event.toolName === "bash" && typeof command === "string") return { type: "command", command };
  // Pi drops each `..` before the system follows any link.
  if (typeof path === "string") return { type: "edit", paths: [resolve(cwd, asPiReads(path))] };
  return undefined;
}
