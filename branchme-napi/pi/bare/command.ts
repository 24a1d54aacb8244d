// /wt and its subcommands.
import type { ExtensionAPI, ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import type { Layout, LayoutWorktree, ToolArguments } from "../../lib/index.ts";
import { say } from "../output.ts";
import { printable } from "../session/messages.ts";
import { Progress } from "../session/progress.ts";
import { Busy, Run, share } from "../session/run.ts";
import { demand, inWords, report } from "./calls.ts";
import { clean } from "./clean.ts";
import { activate, enforce, locate, nameOf, type Place } from "./place.ts";
import { setUp } from "./setup.ts";
import type { Status } from "./status.ts";
import { switchInto } from "./switch.ts";
import { help, parse, Refusal, SUBCOMMANDS, type Words } from "./words.ts";

export const NO_LAYOUT =
  "This folder is in no bare layout, so /wt is off. `branchme clone --bare-layout URL` makes one.";

/** A worktree that the session is to move into, and what to say there. */
interface Destination {
  worktree: LayoutWorktree;
  news: string;
}

export function registerWt(pi: ExtensionAPI, status: Status): void {
  const shared = share(pi, new Progress(pi));
  let branches: string[] = [];
  const remember = ({ layout }: Place) => {
    branches = layout?.worktrees.map(nameOf) ?? [];
  };
  pi.on("session_start", async (_event, ctx) => remember(await locate(ctx)));
  pi.on("agent_end", async (_event, ctx) => remember(await locate(ctx)));

  async function carryOut(run: Run, words: Words): Promise<void> {
    const { ctx } = run;
    const destination = await dispatch(pi, run, words);
    if (destination) {
      // A turn may have begun during a long postCreate.
      await ctx.waitForIdle();
      activate(pi, ctx, destination.worktree);
    } else if ((await locate(ctx)).lost && ctx.isIdle()) activate(pi, ctx, null);
    const place = await status.publish(ctx);
    remember(place);
    status.probeSoon(ctx);
    if (destination) await switchInto(run, place, destination.news);
  }

  pi.registerCommand("wt", {
    description: "Pick, make or remove a worktree of the bare layout",
    getArgumentCompletions: (prefix) => completions(prefix, branches),
    async handler(line, ctx) {
      try {
        const words = parse(line);
        if (words.subcommand === "help") return say(ctx, help());
        const run = new Run(shared, ctx, `/wt ${line.trim()}`.trim(), line);
        if (["list", "on", "off"].includes(words.subcommand)) return await carryOut(run, words);
        await run.exclusively(async () => {
          // A running model must not have its worktree changed under it.
          await ctx.waitForIdle();
          await carryOut(run, words);
        });
      } catch (error) {
        if (!(error instanceof Refusal || error instanceof Busy)) throw error;
        say(ctx, error.message, "warning");
      }
    },
  });
}

async function dispatch(
  pi: ExtensionAPI,
  run: Run,
  { subcommand, branch, options }: Words,
): Promise<Destination | undefined> {
  const { ctx } = run;
  const place = await locate(ctx);
  const { layout, error, active } = place;
  if (!layout) throw new Refusal(error ? `${error.message}\nNext: ${error.hint}` : NO_LAYOUT);
  const { from, move, force, fix = false, branch: deleteBranch = false } = options;

  switch (subcommand) {
    case "pick":
      return pick(run, place, layout);
    case "new":
      return enter(run, { action: "create", branch, from, move });
    case "use":
      return enter(run, { action: "use", branch, move });
    case "sync":
      if (active && place.routed) return { worktree: active, news: "" };
      throw new Refusal(
        active ? `The session is in ${nameOf(active)} already.` : "No worktree is active. See /wt.",
      );
    case "list":
      say(ctx, listing(place, layout));
      break;
    case "link":
      await report(run, { action: "link" });
      break;
    case "rm":
      await report(run, { action: "remove", branch, force, deleteBranch });
      break;
    case "doctor":
      await report(run, { action: "doctor", fix });
      break;
    case "clean":
      await clean(run, place);
      break;
    case "setup":
      await setUp(run, layout);
      break;
    case "on":
    case "off":
      if (subcommand === "off" && place.enforcement === "on") await confirmOff(ctx);
      enforce(pi, subcommand);
      say(ctx, `Enforcement is ${subcommand} for this session.`);
      break;
  }
  return undefined;
}

async function enter(run: Run, args: ToolArguments["worktree"]): Promise<Destination> {
  const entered = await demand(run, args);
  return { worktree: entered.details.worktree as LayoutWorktree, news: inWords(entered) };
}

async function pick(run: Run, place: Place, layout: Layout) {
  const { ctx } = run;
  const present = layout.worktrees.filter((worktree) => !worktree.missing);
  if (!ctx.hasUI || present.length === 0) return void say(ctx, listing(place, layout));
  const labels = present.map((worktree) => label(worktree, place));
  const picked = await ctx.ui.select("Switch into a worktree", labels);
  const worktree = present.find((_, index) => labels[index] === picked);
  return worktree && enter(run, { action: "use", branch: worktree.path });
}

async function confirmOff(ctx: ExtensionCommandContext): Promise<void> {
  if (!ctx.hasUI) throw new Refusal("/wt off asks first, so it needs the terminal UI or RPC.");
  const effect = "The model can then change protected worktrees and branches in this session.";
  if (!(await ctx.ui.confirm("Turn enforcement off?", effect))) {
    throw new Refusal("Enforcement stays on.");
  }
}

function label(worktree: LayoutWorktree, { active }: Place): string {
  const marks = [
    worktree.branch !== null && worktree.branch !== worktree.name && `in ${worktree.name}`,
    worktree.path === active?.path && "active",
    worktree.protected && "read-only",
    worktree.branch === null && "detached",
    worktree.missing && "missing",
  ].filter(Boolean);
  return printable(nameOf(worktree) + (marks.length ? ` (${marks.join(", ")})` : ""));
}

function listing(place: Place, { root, worktrees, configured, warnings }: Layout): string {
  return [
    `Worktrees in ${root}:`,
    ...worktrees.map((worktree) => `  ${label(worktree, place)}`),
    ...(worktrees.length ? [] : ["  None. Make one with /wt new <branch>."]),
    ...(configured ? [] : ["This layout has not been set up: see /wt setup."]),
    ...warnings.map((warning) => `Warning: ${warning}`),
  ].join("\n");
}

function completions(prefix: string, branches: string[]) {
  const subcommand = /^(use|rm) /.exec(prefix)?.[1];
  const items = subcommand
    ? branches.map((label) => ({ value: `${subcommand} ${label}`, label }))
    : Object.entries(SUBCOMMANDS).map(([value, { purpose }]) => ({
        value,
        label: value,
        description: purpose,
      }));
  // An open list would take the Enter that is meant to run a finished line.
  if (!prefix || items.some(({ value }) => value === prefix)) return null;
  const matching = items.filter(({ value }) => value.startsWith(prefix));
  return matching.length ? matching : null;
}
