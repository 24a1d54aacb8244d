// /worktree:create
import type { ToolArguments } from "../../lib/index.ts";
import { moveSession, whyImmovable } from "../session/move.ts";
import { isRefusal, messageOf } from "../session/refusal.ts";
import type { Run } from "../session/run.ts";
import { jsonArguments } from "./arguments.ts";
import { recovery, type Target } from "./handoff.ts";
import { askInventory } from "./inventory.ts";

type Request = ToolArguments["worktree_create"];
type Created = Target & Record<string, unknown>;

const EXAMPLE: Request = { name: "task", mode: "new-branch", baseRef: "main", branch: "feat/task" };
const MODES: Record<string, Request["mode"]> = {
  "A new branch": "new-branch",
  "An existing branch": "existing-branch",
  "A commit, detached": "detached",
};

export function create(run: Run): Promise<void> {
  return run.exclusively(async () => {
    run.requireIdle();
    const request = jsonArguments(run, EXAMPLE) ?? (await approved(run, await askRequest(run)));
    // An approval in the request is the user's own: it was typed, or given in the dialog.
    const { text, details } = await run.call<Created>("Creating", "worktree_create", request, {
      isConfirmed: true,
    });
    // They say what the tool would do about the session, and here the command does it.
    const { migrationStatus: _status, migrationReason: _reason, ...made } = details;
    const obstacle = whyImmovable(run.ctx);
    if (obstacle) {
      return run.report(`${text}\nThe session stays in ${run.ctx.cwd}: ${obstacle}.`, made);
    }
    await run.report(text, made);
    await moveSession(run, made.worktreePath).catch((cause) => {
      throw new Error(recovery(made, messageOf(cause)), { cause });
    });
  });
}

async function askRequest(run: Run): Promise<Request> {
  const { named: repoPath } = await askInventory(run);
  const name = await askName(run, repoPath);
  const mode = await run.select(`What does ${name} check out?`, MODES);
  const ask = async (title: string, fallback: string) =>
    (await run.input(`${title} (empty for ${fallback})`)) || fallback;
  const branch = mode === "detached" ? undefined : await ask("Branch", name);
  const baseRef = mode === "existing-branch" ? undefined : await ask("Start from", "HEAD");
  return { repoPath, name, mode, branch, baseRef };
}

/** A name that won't do is asked for again at once, not refused three dialogs later. */
async function askName(run: Run, repoPath: string | undefined): Promise<string> {
  for (let flaw = ""; ; ) {
    const name = await run.input(`${flaw}Name of the worktree (a-z, 0-9, hyphens)`);
    try {
      await check(run, { repoPath, name, mode: "detached", baseRef: "HEAD" });
      return name;
    } catch (error) {
      if (isRefusal(error, "cancelled")) throw error;
      // Any other refusal is not about the name, and the whole request is checked later.
      if (!isRefusal(error, "invalid_arguments", "destination_exists")) return name;
      flaw = `${error.failure.message}\n`;
    }
  }
}

/** The request, with the user's approval of the setup script if there is one. */
async function approved(run: Run, request: Request): Promise<Request> {
  try {
    await check(run, request);
    return request;
  } catch (error) {
    if (!isRefusal(error, "setup_not_approved")) throw error;
    const { path, resolvedPath, setupHookId } = error.failure.facts;
    await run.confirm("Run the project's setup script?", [
      "It runs with your rights, before and after the worktree is made. Read it first.",
      `Path: ${path}`,
      `Resolved path: ${resolvedPath}`,
      `Content id: ${setupHookId}`,
    ]);
    return { ...request, setupHookApproved: true, setupHookId: String(setupHookId) };
  }
}

function check(run: Run, request: Request): Promise<unknown> {
  return run.call("Checking", "worktree_create", request, { dryRun: true });
}
