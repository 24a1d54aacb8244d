import type { LayoutSettings } from "../../lib/index.ts";

export interface Field {
  key: keyof LayoutSettings;
  label: string;
  help: string;
}

/** The settings, in the order in which setup asks for them. */
export const FIELDS: Field[] = [
  {
    key: "sharedEnv",
    label: "Shared env folder",
    help: "Below the root. Its files are linked into each worktree.",
  },
  { key: "baseBranch", label: "Base branch", help: "New branches start from it." },
  {
    key: "protected",
    label: "Protected patterns",
    help: "Read-only, besides the default branch. One on each line.",
  },
  { key: "branchTemplate", label: "Branch template", help: "How the model should name a branch." },
  {
    key: "fetchBeforeCreate",
    label: "Fetch before create",
    help: "Fetch before making a worktree.",
  },
  { key: "autoLink", label: "Auto-link", help: "Link shared files without being asked." },
  {
    key: "postCreate",
    label: "Post-create commands",
    help: "They run in each new worktree, without asking. One on each line.",
  },
  {
    key: "copy",
    label: "Copy list",
    help: "Paths to copy from the base branch's worktree. One on each line.",
  },
];
