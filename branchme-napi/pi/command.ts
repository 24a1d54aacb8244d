// /branchme, which only informs.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Setup, ToolInfo } from "../lib/index.ts";
import { locate } from "./bare/place.ts";
import { say, showPanel } from "./output.ts";
import { onlyReads, toolboxFor } from "./toolbox.ts";

export function registerCommand(pi: ExtensionAPI): void {
  pi.registerCommand("branchme", {
    description: "Show BranchMe's status, or its help",
    getArgumentCompletions: (prefix) =>
      prefix && prefix !== "help" && "help".startsWith(prefix)
        ? [{ value: "help", label: "help" }]
        : null,
    async handler(args, ctx) {
      const word = args.split("\n", 1)[0]?.trim().toLowerCase();
      if (!word) {
        await showPanel(ctx, "BranchMe", status(await toolboxFor(await locate(ctx)).setup()));
      } else if (["help", "--help", "-h"].includes(word)) {
        say(ctx, help(await toolboxFor(ctx).tools()));
      } else {
        say(ctx, "/branchme takes no such argument. See /branchme help.", "warning");
      }
    },
  });
}

function status({ root, branch, githubRepository, tokenSource, problems }: Setup): string {
  return [
    `Branch: ${branch ?? (root ? "detached HEAD" : "none")}`,
    `GitHub repository: ${githubRepository ?? "not resolved"}`,
    `GitHub token: ${tokenSource ? `present (${tokenSource})` : "not set"}`,
    ...problems.map(({ cause, cure }) => `Warning: ${cause}. ${cure}`),
  ].join("\n");
}

function help(tools: ToolInfo[]): string {
  const list = (title: string, listed: ToolInfo[]) =>
    listed.length ? [`- ${title}: ${listed.map((tool) => tool.name).join(", ")}`] : [];
  const changing = tools.filter((tool) => !onlyReads(tool));
  const publishes = (tool: ToolInfo) => tool.effects.includes("publish");
  const local = changing.filter((tool) => !publishes(tool));
  return [
    "BranchMe",
    "",
    'Ask in plain words: "commit this", "open a pull request", "undo that".',
    "The model calls tools that check each change before it runs and verify it afterwards.",
    "",
    "Commands",
    "- /branchme: the branch, the GitHub repository and the token's source",
    "- /branchme help: this page",
    ...(tools.some(({ name }) => name === "worktree")
      ? ["- /wt help: the bare layout's commands"]
      : []),
    "",
    "Tools that apply here",
    ...list("Read", tools.filter(onlyReads)),
    ...list("Change", local),
    ...list("Publish", changing.filter(publishes)),
    "",
    "Settings",
    "- GITHUB_TOKEN or GH_TOKEN, in the environment or .env: needed for pull requests",
    "- git config branchme.protected main: that branch and its checkout are read-only",
    "- git config branchme.readOnly true: BranchMe's tools change nothing; Pi's bash, edit and write still can",
  ].join("\n");
}
