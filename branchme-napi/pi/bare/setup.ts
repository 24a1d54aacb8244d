// /wt setup: asks for the settings, saves them, and runs the doctor.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Layout, LayoutSettings } from "../../lib/index.ts";
import { PiHost } from "../host.ts";
import { say } from "../output.ts";
import type { Run } from "../session/run.ts";
import { toolboxFor } from "../toolbox.ts";
import { callWorktree, inWords } from "./calls.ts";
import { FIELDS } from "./fields.ts";
import { SetupScreen } from "./setup-screen.ts";
import { Refusal } from "./words.ts";

export async function setUp(run: Run, layout: Layout): Promise<void> {
  const { ctx } = run;
  const file = `${layout.root}/.bare/config`;
  if (!ctx.hasUI) {
    throw new Refusal(
      `/wt setup needs the terminal UI or RPC. Or edit [bare-worktrees] in ${file}.`,
    );
  }
  const toolbox = toolboxFor({ cwd: layout.root }, new PiHost(ctx, undefined));
  let settings = await ask(ctx, layout.settings, layout.warnings.join("\n"));
  while (settings) {
    const saved = await toolbox.configureLayout(settings);
    if (saved.ok) {
      const found = await callWorktree(run, { action: "doctor", fix: settings.autoLink });
      return say(ctx, `Saved in ${file}.\n${found.ok ? inWords(found) : found.modelText}`);
    }
    settings = await ask(ctx, settings, `${saved.error.message}. ${saved.error.hint}`);
  }
  say(ctx, "Nothing was saved.");
}

function ask(ctx: ExtensionContext, settings: LayoutSettings, problem: string) {
  if (ctx.mode !== "tui") return askOneByOne(ctx, settings, problem);
  return ctx.ui.custom<LayoutSettings | undefined>(
    (tui, theme, _keys, close) => new SetupScreen(settings, problem, { tui, theme, close }),
  );
}

async function askOneByOne(ctx: ExtensionContext, settings: LayoutSettings, problem: string) {
  if (problem) say(ctx, problem, "warning");
  const answers = { ...settings };
  for (const { key, label, help } of FIELDS) {
    const [value, title] = [settings[key], `${label}: ${help}`];
    const shown = [value].flat().join("\n");
    const answer = await (typeof value === "boolean"
      ? ctx.ui.select(title, value ? ["yes", "no"] : ["no", "yes"])
      : ctx.ui.editor(title, shown));
    if (answer === undefined) return undefined;
    if (answer === shown) continue;

    const lines = answer.split("\n").flatMap((line) => line.trim() || []);
    const text = Array.isArray(value) ? lines : answer.trim();
    Object.assign(answers, { [key]: typeof value === "boolean" ? answer === "yes" : text });
  }
  return answers;
}
