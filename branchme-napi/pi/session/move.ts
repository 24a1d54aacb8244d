// Replaces the session with a fork of it in another folder.
import { existsSync, realpathSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import type { ExtensionCommandContext, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { message, report } from "../session/messages.ts";
import { forkSession } from "./fork.ts";
import type { Run } from "./run.ts";

type Switch = NonNullable<Parameters<ExtensionCommandContext["switchSession"]>[1]>;
type Replacement = Parameters<NonNullable<Switch["withSession"]>>[0];

export function whyImmovable(ctx: ExtensionContext): string | undefined {
  // Oh My Pi, known by this gap, never says that a run has settled: a handoff would wait for good.
  if (typeof ctx.modelRegistry.streamSimple !== "function") return "this host can't move sessions";
  if (!ctx.sessionManager.getSessionFile()) return "a temporary session can't move";
  return undefined;
}

export function requireMovable(ctx: ExtensionContext): void {
  const obstacle = whyImmovable(ctx);
  if (obstacle) throw new Error(`Nothing moved: ${obstacle}. Start Pi in that folder instead.`);
}

export function isSameFolder(first: string, second: string): boolean {
  const real = (path: string) => (existsSync(path) ? realpathSync.native(path) : resolve(path));
  return real(first) === real(second);
}

export function moveSession(run: Run, folder: string, { continueTask = false } = {}) {
  const { ctx } = run;
  return run.showing(`Moving the session to ${folder}`, async () => {
    // A turn may have begun during a dialog or the setup, and the fork must hold all of it.
    await ctx.waitForIdle();
    const fork = forkSession(ctx, folder);
    let hasArrived = false;
    await ctx.switchSession(fork, {
      withSession(next) {
        hasArrived = true;
        return arrive(next, folder, continueTask);
      },
    });
    if (hasArrived) return;
    rmSync(fork, { force: true });
    throw new Error("Pi or another extension declined to switch sessions.");
  });
}

async function arrive(next: Replacement, worktreePath: string, continueTask: boolean) {
  if (!isSameFolder(next.cwd, worktreePath)) {
    const text = `Pi opened the session in ${next.cwd}, not in ${worktreePath}. Try /worktree:switch.`;
    return report(next, next, text, { worktreePath, error: { message: text } });
  }
  const text = `The session is now in ${worktreePath}. Relative paths and shell commands start there.`;
  if (!continueTask) return report(next, next, text, { worktreePath });
  const task = `${text}\nGo on with the user's task. The worktree is made, so don't make it again.`;
  await next.sendMessage(message(task, { worktreePath, continueTask }), { triggerTurn: true });
}
