// Moves the session into the active worktree. Where it can't move, routing takes its calls there.
import { say } from "../output.ts";
import { moveSession, whyImmovable } from "../session/move.ts";
import { messageOf } from "../session/refusal.ts";
import type { Run } from "../session/run.ts";
import { type Place, whereCallsGo } from "./place.ts";

export async function switchInto(run: Run, place: Place, news: string): Promise<void> {
  const { ctx } = run;
  if (!place.routed) return say(ctx, news);
  const stay = (cause: string) =>
    say(ctx, `${news}\nThe session did not move: ${cause}\n${whereCallsGo(place)}`.trim());
  const obstacle = whyImmovable(ctx);
  if (obstacle) return stay(`${obstacle}.`);

  // A message follows the session, where a notice would be cleared from the screen.
  if (news) await run.report(news);
  try {
    await moveSession(run, place.cwd);
  } catch (error) {
    if (run.hasSessionEnded) throw error;
    stay(messageOf(error));
  }
}
