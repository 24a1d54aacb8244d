// Registers the commands, and reports how each one ends.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Progress } from "../session/progress.ts";
import { describeFailure, messageOf } from "../session/refusal.ts";
import { Dismissed, Run, type Shared } from "../session/run.ts";

export class Commands {
  readonly #shared: Shared;

  constructor(pi: ExtensionAPI, progress: Progress) {
    const session = new AbortController();
    pi.on("session_shutdown", () => session.abort());
    this.#shared = { pi, progress, ended: session.signal, busyWith: undefined };
  }

  add(name: string, description: string, handle: (run: Run) => Promise<void>): void {
    this.#shared.pi.registerCommand(`worktree:${name}`, {
      description,
      handler: async (text, ctx) => {
        const run = new Run(this.#shared, ctx, `/worktree:${name}`, text.trim());
        try {
          await handle(run);
        } catch (error) {
          if (error instanceof Dismissed) return;
          // The session that could show it is gone, so Pi must.
          if (this.#shared.ended.aborted) throw error;
          await run.report(messageOf(error), { error: describeFailure(error) });
        }
      },
    });
  }
}
