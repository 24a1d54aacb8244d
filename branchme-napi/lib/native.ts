// The addon's interface, as src/ defines it. Every string in it is JSON.
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import type { LayoutSettings, Probe } from "./layout.ts";
import type { Agent, Cause, Change, Progress, Rules } from "./types.ts";

export type Request =
  | { method: "call"; tool: string; arguments: string; dryRun: boolean }
  | { method: "guard"; command: string; rules: Rules }
  | { method: "guardWrite"; path: string; rules: Rules }
  | { method: "observe"; event: { cause: Cause; agent: Agent }; rules: Rules }
  | { method: "layout"; probe: Probe }
  | { method: "configureLayout"; settings: LayoutSettings }
  | { method: "context" | "planLayoutCleanup" | "setup" | "tools" };

export type Question = { kind: "confirm"; change: Change } | { kind: "draft"; prompt: string };

export type Event<T> =
  | Question
  | { kind: "progress"; progress: Progress }
  | { kind: "done"; value: T }
  | { kind: "failed"; why: string };

export interface NativeToolbox {
  start(
    request: string,
    isCancelled: boolean,
    isNested: boolean,
    listener: (event: string) => void,
  ): Job;
}

export interface Job {
  answer(answer: string): void;
  cancel(): void;
}

interface Addon {
  NativeToolbox: new (options: string) => NativeToolbox;
  describe(): string;
  describeDetails(): string;
}

/** Loads the addon when it is first needed, so that importing this package can't fail. */
export function addon(): Addon {
  const folder = fileURLToPath(new URL("..", import.meta.url));
  try {
    return createRequire(import.meta.url)(`${folder}branchme.node`);
  } catch (cause) {
    const [reason] = (cause instanceof Error ? cause.message : String(cause)).split("\n");
    throw new Error(
      `BranchMe can't load its native addon (${reason}). Run \`npm ci && npm run build\` in ${folder}`,
      { cause },
    );
  }
}
