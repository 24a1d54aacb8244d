// The system prompt's section on the layout, and the line that the context message gets.
import { readFile } from "node:fs/promises";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Layout } from "../../lib/index.ts";
import { alert } from "../output.ts";
import { locate, nameOf, type Place, whereCallsGo } from "./place.ts";

/** It names only settings, so that the provider's cache holds when the active worktree changes. */
const BUILT_IN = [
  "This repository is a bare layout in {root}, with one worktree for each branch. Read-only branches: {protected}.",
  'Before changing files on one of those, call worktree {"action": "create", "branch": "{example}"}. Name the branch after the task, as {branchTemplate}; it starts from {baseBranch}. The action use enters a worktree that exists.',
  "After either, relative paths and shell commands start in that worktree, whatever the working directory above says. Don't cd there, switch branches, or run git worktree.",
].join("\n");

export function registerPrompt(pi: ExtensionAPI): void {
  pi.on("before_agent_start", async (event, ctx) => {
    const sections = event.systemPromptOptions?.sections;
    if (!sections || !pi.getActiveTools().includes("worktree")) return;
    const place = await locate(ctx);
    const { systemPrompt, systemPromptFile: file } = place.global;
    if (!place.layout || systemPrompt === false) return;

    let template = BUILT_IN;
    try {
      if (file) template = await readFile(file, "utf8");
    } catch (error) {
      const cause = (error as NodeJS.ErrnoException).code;
      alert(
        ctx,
        `systemPromptFile ${file} can't be read (${cause}), so the built-in section is used. Correct it in pi-bare-worktrees.json.`,
        "warning",
      );
    }
    sections.worktrees = fill(template, place, place.layout);
  });
}

/** In one pass, so that braces in a value stay text. */
function fill(template: string, place: Place, layout: Layout): string {
  const { branchTemplate, baseBranch, protected: globs } = layout.settings;
  const values = new Map(
    Object.entries({
      root: layout.root,
      active: place.active ? nameOf(place.active) : "none",
      activePath: place.active?.path ?? layout.root,
      state: stateOf(place),
      branchTemplate,
      example: branchTemplate.replaceAll("{slug}", "my-task"),
      baseBranch,
      protected: [...new Set([layout.defaultBranch, ...globs])].join(", "),
    }),
  );
  return template.replace(/\{(\w+)\}/g, (whole, name) => values.get(name) ?? whole).trim();
}

function stateOf({ active, enforcement }: Place): string {
  return enforcement === "on" && (active?.protected ?? true) ? "read-only" : "writable";
}

/** The changing state, which goes in a message. */
export function standing(place: Place): string {
  const off = place.enforcement === "off" ? " (the user turned enforcement off)" : "";
  return `Bare layout: ${whereCallsGo(place)} That folder is ${stateOf(place)}${off}.`;
}
