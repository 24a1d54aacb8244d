// Sends calls into the active worktree while the session itself is elsewhere.
import { isAbsolute, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Host, Policy, Toolbox } from "../../lib/index.ts";
import { asPiReads } from "../paths.ts";
import { toolboxFor } from "../toolbox.ts";
import { locate, requireFolder } from "./place.ts";

type Input = Record<string, unknown>;

const FILE_TOOLS = ["read", "edit", "write"];
const SEARCH_TOOLS = ["ls", "grep", "find"];
const SUBAGENT_TOOLS = ["subagent", "task", "spawn_agent"];
const REMOVING_TOOLS = ["remove_worktree", "worktree_remove", "land_branch", "undo_operation"];

export function registerRouting(pi: ExtensionAPI): void {
  pi.on("tool_call", async (event, ctx) => {
    const rewrite = rewriting(event.toolName, event.input as Input);
    if (!rewrite) return;
    const place = await locate(ctx);
    // Pi blocks the call if this throws, and sees only changes that are made in place.
    if (place.routed || place.lost) Object.assign(event.input, rewrite(requireFolder(place)));
  });
}

/** The arguments that put a call in a folder, unless it says itself where it acts. */
function rewriting(tool: string, input: Input): ((folder: string) => Input) | undefined {
  const { command, path, cwd } = input;
  if (tool === "bash") {
    return (folder) => ({
      command: `cd '${folder.replaceAll("'", "'\\''")}' || exit 1\n${command}`,
    });
  }
  if (SUBAGENT_TOOLS.includes(tool)) return cwd ? undefined : (folder) => ({ cwd: folder });
  if (!FILE_TOOLS.includes(tool) && !SEARCH_TOOLS.includes(tool)) return undefined;

  const plain = asPiReads(typeof path === "string" ? path : "");
  if (isAbsolute(plain)) return undefined;
  return (folder) => {
    const joined = resolve(folder, plain);
    // Pi would turn an unusual space in the folder's name into a plain one.
    return { path: asPiReads(joined) === joined ? joined : pathToFileURL(joined).href };
  };
}

export function mayRemoveWorktree(tool: string, args: unknown): boolean {
  return (
    REMOVING_TOOLS.includes(tool) || (tool === "worktree" && (args as Input).action === "remove")
  );
}

/**
 * The toolbox for a call of one of our own tools. No call removes the worktree that it is made
 * from, so removals are made from the session's: that one must stay, and the active one may go.
 */
export async function toolboxForCall(
  ctx: ExtensionContext,
  tool: string,
  args: unknown,
  host: Host,
  limits: Policy = {},
): Promise<Toolbox> {
  const place = await locate(ctx);
  const isRecovery = tool === "worktree" && !place.routed && !(args as Input).move;
  const cwd = isRecovery || mayRemoveWorktree(tool, args) ? place.home : requireFolder(place);
  return toolboxFor({ ...place, cwd }, host, limits);
}
