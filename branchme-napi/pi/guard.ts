// Puts Pi's own bash, edit and write through the guard.
import type {
  ExtensionAPI,
  ExtensionContext,
  ToolCallEvent,
} from "@earendil-works/pi-coding-agent";
import type { Decision } from "../lib/index.ts";
import { asPiReads } from "./paths.ts";
import { toolboxFor } from "./toolbox.ts";

export function registerGuard(pi: ExtensionAPI): void {
  pi.on("tool_call", async (event, ctx) => {
    // Pi blocks a call whose handler throws, and a fault of ours must not stop every call.
    const verdict = await judge(event, ctx).catch(() => undefined);
    return verdict?.decision === "deny" ? { block: true, reason: verdict.reason } : undefined;
  });
}

async function judge(event: ToolCallEvent, ctx: ExtensionContext): Promise<Decision | undefined> {
  const { command, path } = event.input as Record<string, unknown>;
  if (event.toolName === "bash" && typeof command === "string") {
    return toolboxFor(ctx).guard(command, { rules: "configured" });
  }
  if (["edit", "write"].includes(event.toolName) && typeof path === "string") {
    return toolboxFor(ctx).guardWrite(asPiReads(path));
  }
  return undefined;
}
