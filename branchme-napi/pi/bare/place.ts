// Where a session works. It is read afresh from the session's entries and the layout for each event,
// so it is right after a resume, a fork, and whatever another program did.
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { LayoutReport, LayoutWorktree } from "../../lib/index.ts";
import { toolboxFor } from "../toolbox.ts";
import { Refusal } from "./words.ts";

const ENTRY_TYPE = "bare-worktrees";

export type Enforcement = "on" | "off";

interface Saved {
  active?: { branch: string | null; path: string } | null;
  /** The session's folder when `active` was chosen. Once the session moves, the choice lapses. */
  cwd?: string;
  enforcement?: Enforcement;
}

export interface Place extends LayoutReport {
  /** Where relative paths and shell commands start. */
  cwd: string;
  /** The session's folder, or the layout's root once that folder is gone. */
  home: string;
  active: LayoutWorktree | null;
  /** Whether `active` is another worktree than the one that the session is in. */
  routed: boolean;
  /** The path of the chosen worktree, if it can't be found any more. */
  lost: string | null;
  /** Whether a worktree was chosen before the session moved. */
  hasLapsedChoice: boolean;
  enforcement: Enforcement;
}

export async function locate(ctx: ExtensionContext): Promise<Place> {
  const home = await homeOf(ctx);
  const report = await toolboxFor({ cwd: home }).layout();
  const entries = ctx.sessionManager
    .getBranch()
    .flatMap((entry) =>
      entry.type === "custom" && entry.customType === ENTRY_TYPE ? [entry.data as Saved] : [],
    );
  const choice = entries.findLast((saved) => saved?.active !== undefined);
  const applies = choice?.cwd === undefined ? report.layout !== null : choice.cwd === ctx.cwd;
  const path = (applies && choice?.active?.path) || null;

  const worktrees = report.layout?.worktrees ?? [];
  const chosen = worktrees.find((worktree) => worktree.path === path && !worktree.missing);
  const routed = chosen !== undefined && !chosen.active;
  return {
    ...report,
    home,
    cwd: routed ? chosen.path : ctx.cwd,
    active: chosen ?? worktrees.find((worktree) => worktree.active) ?? null,
    routed,
    lost: chosen ? null : path,
    hasLapsedChoice: !applies && Boolean(choice?.active),
    enforcement: entries.findLast((saved) => saved?.enforcement)?.enforcement ?? "on",
  };
}

/** A session whose worktree another program removed must still find its way to the others. */
async function homeOf({ cwd }: ExtensionContext): Promise<string> {
  let above = cwd;
  while (!existsSync(above) && dirname(above) !== above) above = dirname(above);
  if (above === cwd) return cwd;
  return (await toolboxFor({ cwd: above }).layout()).layout?.root ?? cwd;
}

/** With `null`, the worktree that the session is in is the active one again. */
export function activate(pi: ExtensionAPI, ctx: ExtensionContext, to: LayoutWorktree | null): void {
  const active = to && { branch: to.branch, path: to.path };
  pi.appendEntry<Saved>(ENTRY_TYPE, { active, cwd: ctx.cwd });
}

export function enforce(pi: ExtensionAPI, enforcement: Enforcement): void {
  pi.appendEntry<Saved>(ENTRY_TYPE, { enforcement });
}

/** The folder for a call. What was meant for a worktree that is lost must not run in another. */
export function requireFolder({ cwd, lost, error }: Place): string {
  if (lost === null) return cwd;
  if (error) throw new Refusal(`Nothing ran: ${error.message}\nNext: ${error.hint}`);
  throw new Refusal(
    `Nothing ran: the active worktree ${JSON.stringify(lost)} is gone.\nNext: Call worktree with the action use or create.`,
  );
}

export const nameOf = (worktree: LayoutWorktree): string => worktree.branch ?? worktree.name;

/** For the model, which Pi tells only of the session's own folder. */
export function whereCallsGo({ cwd, routed }: Place): string {
  const folder = `Relative paths and shell commands start in ${JSON.stringify(cwd)}`;
  return routed ? `${folder}: they are routed there, so no cd is needed.` : `${folder}.`;
}
