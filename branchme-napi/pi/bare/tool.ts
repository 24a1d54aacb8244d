// What the tool `worktree` does to Pi's session.
import type { ExtensionAPI, ToolDefinition } from "@earendil-works/pi-coding-agent";
import type { LayoutWorktree } from "../../lib/index.ts";
import { activate, locate, whereCallsGo } from "./place.ts";
import type { Status } from "./status.ts";

export function extendTool(
  pi: ExtensionAPI,
  status: Status,
  plain: ToolDefinition,
): ToolDefinition {
  return {
    ...plain,
    async execute(id, args, signal, onUpdate, ctx) {
      const result = await plain.execute(id, args, signal, onUpdate, ctx);
      const details = result.details as { action?: string; worktree?: LayoutWorktree };
      const adding = (text: string) => [...result.content, { type: "text" as const, text }];

      if (details.worktree && (details.action === "create" || details.action === "use")) {
        activate(pi, ctx, details.worktree);
        return { ...result, content: adding(whereCallsGo(await status.publish(ctx))) };
      }
      if (details.action !== "status") return result;
      const place = await locate(ctx);
      const { routed, enforcement, lost } = place;
      const routing = lost
        ? `The chosen worktree ${JSON.stringify(lost)} is gone: use or create another.`
        : whereCallsGo(place);
      const content = adding(`${routing} Enforcement is ${enforcement}.`);
      return { ...result, content, details: { ...details, routed, enforcement } };
    },
  };
}
