// Text for the user, in each of Pi's four modes. None of it reaches the model.
import { writeSync } from "node:fs";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Text } from "@earendil-works/pi-tui";

export function say(ctx: ExtensionContext, text: string, level: "info" | "warning" = "info"): void {
  if (ctx.hasUI) ctx.ui.notify(text, level);
  // Pi sends process.stdout to stderr, and in JSON mode the real one is for its records.
  else if (ctx.mode === "print") writeSync(1, `${text}\n`);
  else process.stderr.write(`${text}\n`);
}

/** Says something that nobody asked for, so never among a script's output. */
export function alert(
  ctx: ExtensionContext,
  text: string,
  level: "warning" | "error" = "error",
): void {
  if (ctx.hasUI) ctx.ui.notify(text, level);
  else process.stderr.write(`${text}\n`);
}

/** A panel in the terminal UI, and a message elsewhere. */
export async function showPanel(ctx: ExtensionContext, title: string, body: string): Promise<void> {
  if (ctx.mode !== "tui") return say(ctx, `${title}\n${body}`);
  await ctx.ui.custom<void>((_tui, theme, _keys, close) => {
    const heading = theme.fg("accent", theme.bold(title));
    const footer = theme.fg("dim", "/branchme help lists the tools. Any key closes this.");
    const text = new Text(`${heading}\n\n${body}\n\n${footer}`, 1, 1);
    return {
      render: (width) => text.render(width),
      invalidate: () => text.invalidate(),
      handleInput: () => close(),
    };
  });
}
