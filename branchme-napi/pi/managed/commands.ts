// Registers the commands, and reports how each one ends.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Progress } from "../session/progress.ts";
import { describeFailure, messageOf } from "../session/refusal.ts";
import { Dismissed, Run, type Shared, share } from "../session/run.ts";

export class Commands {
  readonly #shared: Shared;

  constructor(pi: ExtensionAPI, progress: Progress) {
    this.#shared = share(pi, progress);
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
          if (run.hasSessionEnded) throw error;
          await run.report(messageOf(error), { error: describeFailure(error) });
        }
      },
    });
  }
}
