// From a successful worktree_create to the command that moves the session, which no tool can do.
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { report } from "../session/messages.ts";
import { describeFailure, messageOf } from "../session/refusal.ts";

export interface Target {
  repoPath: string;
  worktreePath: string;
}

interface Pending extends Target {
  sessionFile: string | undefined;
  stage: "scheduled" | "dispatched" | "claimed";
}

function migrateCommand({ repoPath, worktreePath }: Target, continueTask?: true): string {
  return `/worktree:migrate ${JSON.stringify({ repoPath, worktreePath, continueTask })}`;
}

export function recovery(target: Target, reason: string): string {
  return `The session did not move: ${reason}\nThe worktree is ready. To move there, type:\n${migrateCommand(target)}`;
}

/** It lives in memory only, so that a restart or a resume never replays it. */
export class Handoff {
  readonly #pi: ExtensionAPI;
  #pending: Pending | undefined;

  constructor(pi: ExtensionAPI) {
    this.#pi = pi;
    pi.on("tool_call", () => {
      if (!this.#pending) return undefined;
      const reason = `Not run: the session is moving to ${this.#pending.worktreePath}. Stop here, and call it again once the task goes on there.`;
      // A turn ends only if every result of its batch says so.
      return { block: true, reason, terminate: true };
    });
    pi.on("agent_settled", ({ aborted }, ctx) => this.#settle(ctx, aborted));
  }

  schedule(ctx: ExtensionContext, { repoPath, worktreePath }: Target): void {
    const sessionFile = ctx.sessionManager.getSessionFile();
    this.#pending = { repoPath, worktreePath, sessionFile, stage: "scheduled" };
  }

  /** Runs `move` if `asked` is the dispatched handoff, which it can be only once. */
  async claim(
    ctx: ExtensionContext,
    asked: Partial<Target>,
    move: (target: Target) => Promise<void>,
  ): Promise<void> {
    const pending = this.#pending;
    if (
      pending?.stage !== "dispatched" ||
      pending.sessionFile !== ctx.sessionManager.getSessionFile() ||
      pending.repoPath !== asked.repoPath ||
      pending.worktreePath !== asked.worktreePath
    ) {
      throw new Error("continueTask is only for the move after worktree_create. Leave it out.");
    }
    pending.stage = "claimed";
    try {
      await move(pending);
    } catch (cause) {
      throw new Error(recovery(pending, messageOf(cause)), { cause });
    } finally {
      this.#pending = undefined;
    }
  }

  async #settle(ctx: ExtensionContext, aborted: boolean): Promise<void> {
    const pending = this.#pending;
    if (!pending || pending.stage === "claimed") return;
    try {
      if (aborted) throw new Error("the turn was cancelled");
      if (pending.stage === "dispatched") throw new Error("Pi did not run /worktree:migrate");
      if (pending.sessionFile !== ctx.sessionManager.getSessionFile()) {
        throw new Error("it is not the one that made the worktree");
      }
      pending.stage = "dispatched";
      this.#pi.sendUserMessage(migrateCommand(pending, true), { expandPromptTemplates: true });
    } catch (error) {
      this.#pending = undefined;
      const details = { worktreePath: pending.worktreePath, error: describeFailure(error) };
      await report(this.#pi, ctx, recovery(pending, messageOf(error)), details);
    }
  }
}
