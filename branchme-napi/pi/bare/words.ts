// What the user types after /wt. Quotes keep a path with spaces together.
import { parseArgs } from "node:util";

interface Syntax {
  takesBranch?: boolean;
  /** A flag, or with a value's name an option. */
  options?: Record<string, string | null>;
  purpose: string;
}

export const SUBCOMMANDS = {
  new: {
    takesBranch: true,
    options: { from: "ref", move: null },
    purpose: "Make a worktree and switch into it",
  },
  use: { takesBranch: true, options: { move: null }, purpose: "Switch into a worktree" },
  list: { purpose: "List the worktrees" },
  link: { purpose: "Link the shared files into the active worktree" },
  rm: {
    takesBranch: true,
    options: { force: null, branch: null },
    purpose: "Remove a worktree, or its branch too",
  },
  clean: { purpose: "Fetch, then pick gone or missing worktrees to remove" },
  doctor: { options: { fix: null }, purpose: "Look for what is amiss" },
  sync: { purpose: "Move the session into the active worktree" },
  on: { purpose: "Keep protected worktrees read-only" },
  off: { purpose: "Lift that for this session" },
  setup: { purpose: "Edit the layout's settings" },
  help: { purpose: "Show this list" },
} satisfies Record<string, Syntax>;

export type Subcommand = keyof typeof SUBCOMMANDS;

export interface Words {
  /** `pick` is /wt alone. */
  subcommand: Subcommand | "pick";
  branch: string;
  options: { from?: string; move?: boolean; force?: boolean; branch?: boolean; fix?: boolean };
}

/** A mistake or a refusal, in words for the user. */
export class Refusal extends Error {}

export function parse(line: string): Words {
  const words = [...line.matchAll(/(["'])(.*?)\1(?!\S)|\S+/g)].map(
    ([word, , quoted]) => quoted ?? word,
  );
  const [first, ...args] = words;
  if (first === undefined) return { subcommand: "pick", branch: "", options: {} };
  if (!Object.hasOwn(SUBCOMMANDS, first)) {
    throw new Refusal(`/wt has no subcommand ${JSON.stringify(first)}. See /wt help.`);
  }
  const subcommand = first as Subcommand;
  const { takesBranch, options = {} }: Syntax = SUBCOMMANDS[subcommand];
  const misuse = (cause: string) => new Refusal(`${cause}.\nUsage: ${usage(subcommand)}`);
  const types = Object.entries(options).map(
    ([name, value]) => [name, { type: value ? "string" : "boolean" }] as const,
  );

  let parsed: { values: Words["options"]; positionals: string[] };
  try {
    parsed = parseArgs({ args, options: Object.fromEntries(types), allowPositionals: true });
  } catch (error) {
    throw misuse((error as Error).message.replace(/\.\s.*/s, ""));
  }
  const extra = parsed.positionals[takesBranch ? 1 : 0];
  if (extra !== undefined) throw misuse(`${JSON.stringify(extra)} is one word too many`);
  const [branch = ""] = parsed.positionals;
  if (takesBranch && !branch) throw misuse("The branch is missing");
  return { subcommand, branch, options: parsed.values };
}

function usage(subcommand: Subcommand): string {
  const { takesBranch, options = {} }: Syntax = SUBCOMMANDS[subcommand];
  const optional = Object.entries(options).map(([name, value]) =>
    value ? `[--${name} <${value}>]` : `[--${name}]`,
  );
  return ["/wt", subcommand, ...(takesBranch ? ["<branch>"] : []), ...optional].join(" ");
}

export function help(): string {
  const lines = Object.entries(SUBCOMMANDS).map(
    ([name, { purpose }]) => `${usage(name as Subcommand)}: ${purpose}`,
  );
  return ["/wt: Pick a worktree and switch into it", ...lines].join("\n");
}
