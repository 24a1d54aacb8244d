// The current step and the seconds so far, in Pi's footer.
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { printable } from "../session/messages.ts";

export type Show = (step: string) => void;

export class Progress {
  readonly #running = new Set<() => void>();
  #count = 0;

  constructor(pi: ExtensionAPI) {
    // A context throws once its session is replaced, so no timer may outlive that.
    pi.on("session_shutdown", () => {
      for (const stop of this.#running) stop();
    });
  }

  /** Shows a status while `work` runs. `echo` hears each of its texts too. */
  async during<T>(
    ctx: ExtensionContext,
    step: string,
    work: (show: Show) => Promise<T>,
    echo?: Show,
  ): Promise<T> {
    const [key, start] = [`worktree:progress:${++this.#count}`, performance.now()];
    const show = (next: string) => {
      if (!this.#running.has(stop)) return;
      step = next;
      const text = `${printable(step)} (${Math.round((performance.now() - start) / 1000)}s)`;
      ctx.ui.setStatus(key, text);
      echo?.(text);
    };
    const timer = setInterval(() => show(step), 1000);
    const stop = () => {
      clearInterval(timer);
      if (this.#running.delete(stop)) ctx.ui.setStatus(key, undefined);
    };
    this.#running.add(stop);
    try {
      show(step);
      return await work(show);
    } finally {
      stop();
    }
  }
}
