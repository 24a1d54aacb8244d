// The catalog as Pi tools.
import type { ExtensionAPI, ToolDefinition } from "@earendil-works/pi-coding-agent";
import type { ToolInfo, ToolName } from "../lib/index.ts";
import { toolboxForCall } from "./bare/routing.ts";
import { PiHost } from "./host.ts";
import { onlyReads } from "./toolbox.ts";

/** For the tools that also act on Pi's session: each gets the plain definition and extends it. */
export type Extensions = Partial<Record<ToolName, (plain: ToolDefinition) => ToolDefinition>>;

export function registerTools(
  pi: ExtensionAPI,
  tools: ToolInfo[],
  extensions: Extensions = {},
): void {
  for (const tool of tools) {
    const plain = define(tool);
    pi.registerTool({ ...(extensions[tool.name]?.(plain) ?? plain), ...ohMyPiFields(tool) });
  }
}

function define(tool: ToolInfo): ToolDefinition {
  const { effects } = tool;
  return {
    name: tool.name,
    label: tool.name,
    description: tool.description,
    parameters: tool.inputSchema,
    annotations: {
      readOnlyHint: onlyReads(tool),
      destructiveHint: effects.includes("destroy") || effects.includes("publish"),
      openWorldHint: effects.includes("fetch") || effects.includes("publish"),
    },
    executionMode: onlyReads(tool) ? "parallel" : "sequential",
    prepareArguments: (raw) => refuseCoercedFlags(tool, raw),

    async execute(_id, args, signal, onUpdate, ctx) {
      const host = new PiHost(ctx, onUpdate);
      const toolbox = await toolboxForCall(ctx, tool.name, args, host);
      const envelope = await toolbox.call<string>(tool.name, args, { signal });
      return {
        content: [{ type: "text", text: envelope.modelText }],
        details: envelope.ok ? envelope.details : { error: envelope.error },
        isError: !envelope.ok,
        usage: host.usage,
      };
    },
  };
}

/** Pi turns `1` and `"true"` into `true` before it validates, and flags such as `force` are consent. */
function refuseCoercedFlags(tool: ToolInfo, raw: unknown): unknown {
  for (const [name, value] of Object.entries(raw ?? {})) {
    const isFlag = tool.inputSchema.properties[name]?.type === "boolean";
    if (isFlag && value != null && typeof value !== "boolean") {
      throw new Error(
        `invalid_arguments (nothing changed): ${tool.name}: ${name} must be the JSON value true or false\nNext: Call again with true or false, written without quotes.`,
      );
    }
  }
  return raw;
}

/** The argument, and its value, with which a tool that can change things only reads. */
const READS: Partial<Record<ToolName, [name: string, value: string]>> = {
  commit_changes: ["action", "gather"],
  graphite: ["operation", "inspect"],
  herdr_worktree: ["operation", "list"],
  worktree: ["action", "list"],
};

/** Pi ignores these. */
function ohMyPiFields(tool: ToolInfo) {
  if (onlyReads(tool)) return { approval: "read", concurrency: "shared", loadMode: "essential" };
  const isGrave = tool.effects.includes("destroy") || tool.effects.includes("publish");
  const tier = isGrave ? "exec" : "write";
  const read = READS[tool.name];
  const approval = read
    ? (args?: Record<string, unknown>) => (args?.[read[0]] === read[1] ? "read" : tier)
    : tier;
  return { approval, concurrency: "exclusive", loadMode: "essential" };
}
