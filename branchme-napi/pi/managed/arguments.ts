// A command's one JSON object.
import type { Run } from "../session/run.ts";

/** `undefined` asks for dialogs. The tool that gets the object checks its fields. */
export function jsonArguments(run: Run, example: object): Record<string, unknown> | undefined {
  if (!run.text && run.ctx.hasUI) return undefined;
  const given = parsed(run.text);
  if (typeof given === "object" && given && !Array.isArray(given)) return { ...given };
  const dialogs = run.ctx.hasUI ? ", or nothing for dialogs" : "";
  throw new Error(
    `${run.command} takes one JSON object${dialogs}. For example:\n${run.command} ${JSON.stringify(example)}`,
  );
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** For the commands that have no tool to do it. */
export function checkFields(run: Run, given: object, types: Record<string, string>): void {
  for (const [name, value] of Object.entries(given)) {
    if (!Object.hasOwn(types, name)) {
      const known = Object.keys(types).join(", ");
      throw new Error(`${run.command} has no field ${JSON.stringify(name)}. It takes ${known}.`);
    }
    if (typeof value !== types[name]) {
      throw new Error(`${run.command}: ${name} must be a ${types[name]}.`);
    }
  }
}
