// Moves the session into the active worktree. Where it can't move, routing takes its calls there.
import type { ExtensionAPI, ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { say } from "../output.ts";
import { moveSession, whyImmovable } from "../session/move.ts";
import { Progress } from "../session/progress.ts";
import { messageOf } from "../session/refusal.ts";
import { Run } from "../session/run.ts";
import { type Place, whereCallsGo } from "./place.ts";

export function sessionSwitcher(pi: ExtensionAPI) {
  const ended = new AbortController();
  pi.on("session_shutdown", () => ended.abort());
  const shared = { pi, progress: new Progress(pi), ended: ended.signal, busyWith: undefined };

  return async function switchInto(ctx: ExtensionCommandContext, place: Place, news: string) {
    if (!place.routed) return say(ctx, news);
    const stay = (cause: string) =>
      say(ctx, `${news}\nThe session did not move: ${cause}\n${whereCallsGo(place)}`.trim());
    const obstacle = whyImmovable(ctx);
    if (obstacle) return stay(`${obstacle}.`);

    const run = new Run(shared, ctx, "/wt", "");
    // A message follows the session, where a notice would be cleared from the screen.
    if (news) await run.report(news);
    try {
      await moveSession(run, place.cwd);
    } catch (error) {
      if (ended.signal.aborted) throw error;
      stay(messageOf(error));
    }
  };
}
