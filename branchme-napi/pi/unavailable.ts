// What is left of the extension without its addon: the reason, at the start and on request.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { alert, say } from "./output.ts";

export function registerUnavailable(pi: ExtensionAPI, reason: string): void {
  pi.on("session_start", (_event, ctx) => alert(ctx, reason));
  pi.registerCommand("branchme", {
    description: "Show why BranchMe is unavailable",
    handler: async (_args, ctx) => say(ctx, reason, "warning"),
  });
}
