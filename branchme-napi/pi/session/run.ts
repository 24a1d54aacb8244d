// One run of a command: its dialogs, its calls of tools and its report.
import type { ExtensionAPI, ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { matchesKey } from "@earendil-works/pi-tui";
import type { Host, ToolName } from "../../lib/index.ts";
import { PiHost } from "../host.ts";
import { printable, report } from "../session/messages.ts";
import type { Progress, Show } from "../session/progress.ts";
import { Refusal } from "../session/refusal.ts";
import { toolboxFor } from "../toolbox.ts";

/** What all runs in a session have in common. */
export interface Shared {
  pi: ExtensionAPI;
  progress: Progress;
  /** Aborts when the session is replaced or Pi quits. */
  ended: AbortSignal;
  busyWith: string | undefined;
}

export function share(pi: ExtensionAPI, progress: Progress): Shared {
  const session = new AbortController();
  pi.on("session_shutdown", () => session.abort());
  return { pi, progress, ended: session.signal, busyWith: undefined };
}

interface CallOptions {
  dryRun?: boolean;
  /** The user has agreed to this very request, and is not asked again. */
  isConfirmed?: boolean;
}

/** The user closed a dialog, which ends the command without a word. */
export class Dismissed extends Error {}

export class Busy extends Error {}

function answered<T>(answer: T | undefined): T {
  if (answer === undefined) throw new Dismissed();
  return answer;
}

export class Run {
  readonly ctx: ExtensionCommandContext;
  readonly command: string;
  /** What follows the command's name. */
  readonly text: string;
  readonly #shared: Shared;

  constructor(shared: Shared, ctx: ExtensionCommandContext, command: string, text: string) {
    this.#shared = shared;
    this.ctx = ctx;
    this.command = command;
    this.text = text;
  }

  /** Once it has, `ctx` throws. */
  get hasSessionEnded(): boolean {
    return this.#shared.ended.aborted;
  }

  /** Keeps other commands from opening dialogs or moving the session meanwhile. */
  async exclusively(work: () => Promise<void>): Promise<void> {
    const { busyWith } = this.#shared;
    if (busyWith) throw new Busy(`${busyWith} is still running. Try again when it has ended.`);
    this.#shared.busyWith = this.command;
    try {
      await work();
    } finally {
      this.#shared.busyWith = undefined;
    }
  }

  requireIdle(): void {
    if (this.ctx.isIdle()) return;
    throw new Error(`${this.command} needs an idle agent. Let the turn end, or interrupt it.`);
  }

  async input(title: string): Promise<string> {
    return answered(await this.ctx.ui.input(printable(title))).trim();
  }

  async select<T>(title: string, choices: Record<string, T>): Promise<T> {
    return answered(choices[answered(await this.ctx.ui.select(title, Object.keys(choices)))]);
  }

  async confirm(title: string, lines: string[]): Promise<void> {
    if (!(await this.ctx.ui.confirm(title, printable(lines.join("\n"))))) throw new Dismissed();
  }

  showing<T>(title: string, work: (show: Show) => Promise<T>): Promise<T> {
    return this.#shared.progress.during(this.ctx, title, work);
  }

  /** Runs `work` with `title` and its steps in the footer. Escape aborts its signal. */
  cancellably<T>(title: string, work: (host: Host, signal: AbortSignal) => Promise<T>): Promise<T> {
    const { ctx } = this;
    const interrupt = new AbortController();
    const signal = AbortSignal.any([interrupt.signal, this.#shared.ended]);
    const stopListening = ctx.ui.onTerminalInput((keys) => {
      // During a turn, Escape is meant for the agent.
      if (matchesKey(keys, "escape") && ctx.isIdle()) interrupt.abort();
      return undefined;
    });
    return this.showing(title, (show) => {
      const host = new PiHost(ctx, undefined);
      host.progress = ({ step }) => show(`${title}: ${step}`);
      return work(host, signal);
    }).finally(stopListening);
  }

  /** Calls a tool in the session's folder, and throws a failure. */
  async call<Details>(title: string, tool: ToolName, args: object, options: CallOptions = {}) {
    const { dryRun = false, isConfirmed = false } = options;
    const envelope = await this.cancellably(title, (host, signal) => {
      if (isConfirmed) host.confirm = () => true;
      return toolboxFor(this.ctx, host).call<string>(tool, args, { signal, dryRun });
    });
    if (!envelope.ok) throw new Refusal(envelope);
    return { text: envelope.modelText, details: envelope.details as Details };
  }

  report(text: string, details?: object): Promise<void> {
    return report(this.#shared.pi, this.ctx, text, details);
  }
}
