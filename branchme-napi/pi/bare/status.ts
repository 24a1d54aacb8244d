// The footer's `wt` status and the event on Pi's bus.
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Live } from "../../lib/index.ts";
import { toolboxFor } from "../toolbox.ts";
import { locate, nameOf, type Place } from "./place.ts";

const PROBE_DELAY_MS = 150;

export class Status {
  readonly #pi: ExtensionAPI;
  #timer: NodeJS.Timeout | undefined;
  /** Counts what makes a running probe stale. */
  #epoch = 0;

  constructor(pi: ExtensionAPI) {
    this.#pi = pi;
    pi.on("agent_settled", (_event, ctx) => this.probeSoon(ctx));
    // After this, `ctx` throws.
    pi.on("session_shutdown", () => this.#dropProbe());
  }

  /** Publishes what can be read without a process. */
  async publish(ctx: ExtensionContext): Promise<Place> {
    this.#dropProbe();
    const place = await locate(ctx);
    this.#show(ctx, place, null);
    return place;
  }

  probeSoon(ctx: ExtensionContext): void {
    this.#dropProbe();
    // Nobody waits for this, and a failure only leaves the footer as it was.
    const probe = () => this.#probe(ctx, this.#epoch).catch(() => undefined);
    this.#timer = setTimeout(probe, PROBE_DELAY_MS).unref();
  }

  #dropProbe(): void {
    clearTimeout(this.#timer);
    this.#epoch += 1;
  }

  async #probe(ctx: ExtensionContext, epoch: number): Promise<void> {
    const place = await locate(ctx);
    if (!place.layout) return;
    const { layout } = await toolboxFor(place).layout({ probe: "active" });
    const live = layout?.worktrees.find((worktree) => worktree.active)?.live ?? null;
    if (epoch === this.#epoch) this.#show(ctx, place, live);
  }

  #show(ctx: ExtensionContext, place: Place, live: Live | null): void {
    const { layout, active, routed } = place;
    ctx.ui.setStatus("wt", layout ? footer(place, live) : undefined);
    this.#pi.events.emit("bare-worktrees:changed", {
      root: layout?.root ?? null,
      active: active && {
        branch: active.branch,
        path: active.path,
        name: active.name,
        protected: active.protected,
      },
      enforcement: layout ? place.enforcement : "off",
      routed,
      live,
    });
  }
}

function footer({ active, routed, enforcement }: Place, live: Live | null): string {
  if (enforcement === "off") return routed && active ? `wt off ↪ ${nameOf(active)}` : "wt off";
  if (!active) return "⌂ root · ro";
  const count = (sign: string, number = 0) => (number > 0 ? `${sign}${number}` : "");
  const parts = [
    active.protected ? `⌂ ${nameOf(active)} · ro` : `⎇ ${nameOf(active)}`,
    routed && "↪",
    live?.dirty && "●",
    live?.gone ? "gone" : count("↑", live?.ahead) + count("↓", live?.behind),
    live?.missingLinks && `⚠${live.missingLinks} links`,
  ];
  return parts.filter(Boolean).join(" ");
}
