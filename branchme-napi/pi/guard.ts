// Puts Pi's own bash, edit and write through the guard.
import { resolve } from "node:path";
import type {
  ExtensionAPI,
  ExtensionContext,
  ToolCallEvent,
} from "@earendil-works/pi-coding-agent";
import type { Decision } from "../lib/index.ts";
import { locate } from "./bare/place.ts";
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
  if (!["bash", "edit", "write"].includes(event.toolName)) return undefined;
  const place = await locate(ctx);
  const rules = "configured";
  const { command, path } = event.input as Record<string, unknown>;
  if (event.toolName === "bash" && typeof command === "string") {
    return toolboxFor(place).guard(command, { rules });
  }
  if (typeof path === "string") {
    // Pi drops each `..` before the system follows any link.
    return toolboxFor(place).guardWrite(resolve(place.cwd, asPiReads(path)), { rules });
  }
  return undefined;
}
