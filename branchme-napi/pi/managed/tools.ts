// What Pi adds to the tools worktree_create and worktree_remove.
import type { AgentToolResult, ToolDefinition } from "@earendil-works/pi-coding-agent";
import { whyImmovable } from "../session/move.ts";
import type { Progress } from "../session/progress.ts";
import { type Handoff, recovery, type Target } from "./handoff.ts";

const textOf = ({ content }: AgentToolResult<unknown>) =>
  content.map((part) => (part.type === "text" ? part.text : "")).join("");

export function withProgress(plain: ToolDefinition, progress: Progress): ToolDefinition {
  return {
    ...plain,
    execute: (id, args, signal, onUpdate, ctx) =>
      progress.during(
        ctx,
        `${plain.name}: starting`,
        (show) => plain.execute(id, args, signal, (update) => show(textOf(update)), ctx),
        (text) => onUpdate?.({ content: [{ type: "text", text }], details: {} }),
      ),
  };
}

export function withHandoff(plain: ToolDefinition, handoff: Handoff): ToolDefinition {
  return {
    ...plain,
    async execute(id, args, signal, onUpdate, ctx) {
      const result = await plain.execute(id, args, signal, onUpdate, ctx);
      if (result.isError) return result;

      const { migrationReason: _, ...made } = result.details as Target & Record<string, unknown>;
      const amended = (remark: string, migration: object) => ({
        ...result,
        content: [{ type: "text" as const, text: `${textOf(result)}\n${remark}` }],
        details: { ...made, ...migration },
      });
      const obstacle = whyImmovable(ctx);
      if (obstacle) {
        const remark = `The session stays in ${ctx.cwd}: ${obstacle}. Work in the worktree by absolute paths, and cd there in each shell command.`;
        return amended(remark, { migrationReason: obstacle });
      }
      if (signal?.aborted) {
        const migrationReason = "the turn was cancelled";
        return amended(recovery(made, migrationReason), { migrationReason });
      }
      handoff.schedule(ctx, made);
      const remark = "Stop here. The session moves there, and then the task goes on.";
      return { ...amended(remark, { migrationStatus: "scheduled" }), terminate: true };
    },
  };
}
