// All the settings on one screen. A list has a row for each item, since a command may hold a comma.
import type { Theme } from "@earendil-works/pi-coding-agent";
import {
  type Component,
  Input,
  matchesKey,
  Text,
  type TUI,
  truncateToWidth,
} from "@earendil-works/pi-tui";
import type { LayoutSettings } from "../../lib/index.ts";
import { FIELDS, type Field } from "./fields.ts";

const LABEL_WIDTH = 22;
const KEYS = "enter next · ↑↓ move · space toggles · ctrl+s saves · esc cancels";
/** Stands for a line break, which a row can't hold. */
const BREAK = "␤";
const END_KEY = "\x1b[F";

interface Row {
  field: Field;
  value: Input | boolean;
}

interface Surroundings {
  tui: TUI;
  theme: Theme;
  close(settings: LayoutSettings | undefined): void;
}

export class SetupScreen implements Component {
  readonly #settings: LayoutSettings;
  readonly #problem: string;
  readonly #around: Surroundings;
  readonly #rows: Row[];
  #cursor = 0;

  constructor(settings: LayoutSettings, problem: string, around: Surroundings) {
    this.#settings = settings;
    this.#problem = problem;
    this.#around = around;
    this.#rows = FIELDS.flatMap((field) => {
      const value = settings[field.key];
      return (Array.isArray(value) ? [...value, ""] : [value]).map((item) => row(field, item));
    });
  }

  handleInput(key: string): void {
    const { tui, close } = this.#around;
    const last = this.#rows.length - 1;
    const isEnter = matchesKey(key, "enter");
    if (matchesKey(key, "escape") || matchesKey(key, "ctrl+c")) close(undefined);
    else if (matchesKey(key, "ctrl+s") || (isEnter && this.#cursor === last)) close(this.#read());
    else if (matchesKey(key, "up")) this.#cursor = Math.max(this.#cursor - 1, 0);
    else if (matchesKey(key, "down") || isEnter) this.#cursor = Math.min(this.#cursor + 1, last);
    else this.#edit(key);
    tui.requestRender();
  }

  #edit(key: string): void {
    const [current, next] = this.#rows.slice(this.#cursor);
    if (!current) return;
    if (typeof current.value === "boolean") {
      if (matchesKey(key, "space")) current.value = !current.value;
      return;
    }
    current.value.handleInput(key);
    // A list always ends in an empty row, for one more item.
    const endsList =
      Array.isArray(this.#settings[current.field.key]) && next?.field !== current.field;
    if (endsList && current.value.getValue()) {
      this.#rows.splice(this.#cursor + 1, 0, row(current.field, ""));
    }
  }

  #read(): LayoutSettings {
    const members = FIELDS.map((field) => {
      const values = this.#rows
        .filter((each) => each.field === field)
        .map(({ value }) =>
          typeof value === "boolean" ? value : value.getValue().replaceAll(BREAK, "\n").trim(),
        );
      const isList = Array.isArray(this.#settings[field.key]);
      return [field.key, isList ? values.filter(Boolean) : values[0]];
    });
    return Object.fromEntries(members);
  }

  render(width: number): string[] {
    const { theme } = this.#around;
    const wrap = (text: string) => new Text(text, 1, 0).render(width);
    const rows = this.#rows.map(({ field, value }, index) => {
      const isCurrent = index === this.#cursor;
      const label = (this.#rows[index - 1]?.field === field ? "" : field.label).padEnd(LABEL_WIDTH);
      let shown: string | undefined;
      if (typeof value === "boolean") shown = value ? "yes" : "no";
      else if (isCurrent) [shown] = value.render(Math.max(width - LABEL_WIDTH - 3, 1));
      else shown = value.getValue() || theme.fg("dim", "…");
      const start = isCurrent ? theme.fg("accent", ` → ${label}`) : `   ${label}`;
      return truncateToWidth(`${start}${shown}`, width);
    });
    return [
      ...wrap(theme.fg("accent", theme.bold("Bare layout settings"))),
      ...(this.#problem ? wrap(theme.fg("warning", this.#problem)) : []),
      "",
      ...rows,
      "",
      ...wrap(this.#rows[this.#cursor]?.field.help ?? ""),
      ...wrap(theme.fg("dim", KEYS)),
    ];
  }

  invalidate(): void {}
}

function row(field: Field, value: string | boolean): Row {
  if (typeof value === "boolean") return { field, value };
  const input = new Input({ prompt: "" });
  input.setValue(value.replaceAll("\n", BREAK));
  input.handleInput(END_KEY);
  return { field, value: input };
}
