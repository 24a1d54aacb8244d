// Lets the user pick several things.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { matchesKey, Text } from "@earendil-works/pi-tui";

const VISIBLE_ROWS = 10;

export interface Choice {
  label: string;
  isTicked: boolean;
}

/** A list with ticks in the terminal UI, and a question for each elsewhere. */
export async function tick<T extends Choice>(
  ctx: ExtensionContext,
  title: string,
  choices: T[],
): Promise<T[]> {
  if (ctx.mode !== "tui") {
    const picked: T[] = [];
    for (const choice of choices)
      if (await ctx.ui.confirm(title, choice.label)) picked.push(choice);
    return picked;
  }
  const ticked = new Set(choices.filter((choice) => choice.isTicked));
  let cursor = 0;
  return ctx.ui.custom<T[]>((tui, theme, _keys, close) => ({
    render(width) {
      const rows = choices.map((choice, index) => {
        const row = `[${ticked.has(choice) ? "x" : " "}] ${choice.label}`;
        return index === cursor ? theme.fg("accent", `→ ${row}`) : `  ${row}`;
      });
      const first = Math.max(0, cursor - VISIBLE_ROWS + 1);
      const heading = theme.bold(`${title} (${ticked.size} of ${choices.length})`);
      const keys = theme.fg("dim", "↑↓ move · space ticks · enter goes on · esc cancels");
      const lines = [heading, "", ...rows.slice(first, first + VISIBLE_ROWS), "", keys];
      return new Text(lines.join("\n"), 1, 1).render(width);
    },
    invalidate() {},
    handleInput(key) {
      const choice = choices[cursor];
      if (matchesKey(key, "escape") || matchesKey(key, "ctrl+c")) close([]);
      else if (matchesKey(key, "enter")) close(choices.filter((each) => ticked.has(each)));
      else if (matchesKey(key, "up")) cursor = Math.max(cursor - 1, 0);
      else if (matchesKey(key, "down")) cursor = Math.min(cursor + 1, choices.length - 1);
      else if (matchesKey(key, "space") && choice && !ticked.delete(choice)) ticked.add(choice);
      tui.requestRender();
    },
  }));
}
