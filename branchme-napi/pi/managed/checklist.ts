// A dialog for picking several lines, which Pi lacks.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { matchesKey, Text } from "@earendil-works/pi-tui";
import { answered } from "./run.ts";

const VISIBLE = 10;

class Ticks extends Set<string> {
  toggle(line: string): void {
    if (!this.delete(line)) this.add(line);
  }

  boxed(line: string): string {
    return `[${this.has(line) ? "x" : " "}] ${line}`;
  }
}

/** At least one of `choices`, in their order. */
export async function pickSeveral<T>(
  ctx: ExtensionContext,
  title: string,
  choices: Record<string, T>,
): Promise<T[]> {
  const ask = ctx.mode === "tui" ? inTerminal : bySelectors;
  const ticks = answered(await ask(ctx, title, Object.keys(choices)));
  return Object.entries(choices).flatMap(([line, choice]) => (ticks.has(line) ? [choice] : []));
}

function inTerminal(ctx: ExtensionContext, title: string, lines: string[]) {
  return ctx.ui.custom<Ticks | undefined>((tui, theme, keys, close) => {
    const ticks = new Ticks();
    let cursor = 0;
    return {
      render(width) {
        const first = Math.max(0, Math.min(cursor - VISIBLE / 2, lines.length - VISIBLE));
        const rows = lines.map((line, index) =>
          index === cursor
            ? theme.fg("accent", `→ ${ticks.boxed(line)}`)
            : `  ${ticks.boxed(line)}`,
        );
        const body = [
          theme.fg("accent", theme.bold(`${title} (${ticks.size} of ${lines.length})`)),
          rows.slice(first, first + VISIBLE).join("\n"),
          theme.fg("dim", "↑↓ navigate  space tick  enter go on  escape cancel"),
        ];
        const border = theme.fg("border", "─".repeat(width));
        return [border, ...new Text(body.join("\n\n"), 1, 1).render(width), border];
      },
      invalidate() {},
      handleInput(key) {
        const line = lines[cursor] ?? "";
        if (keys.matches(key, "tui.select.cancel")) close(undefined);
        else if (keys.matches(key, "tui.select.confirm"))
          close(ticks.size ? ticks : ticks.add(line));
        else if (keys.matches(key, "tui.select.up")) cursor = Math.max(cursor - 1, 0);
        else if (keys.matches(key, "tui.select.down"))
          cursor = Math.min(cursor + 1, lines.length - 1);
        else if (matchesKey(key, "space")) ticks.toggle(line);
        tui.requestRender();
      },
    };
  });
}

/** RPC has no dialogs of an extension's own, so each answer ticks one line. */
async function bySelectors(ctx: ExtensionContext, title: string, lines: string[]) {
  for (const ticks = new Ticks(); ; ) {
    const boxes = lines.map((line) => ticks.boxed(line));
    const answer = await ctx.ui.select(title, ticks.size ? [...boxes, "Go on"] : boxes);
    const line = lines[boxes.indexOf(answer ?? "")];
    if (line === undefined) return answer === "Go on" && ticks.size ? ticks : undefined;
    ticks.toggle(line);
  }
}
