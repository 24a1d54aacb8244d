// Managed worktrees in Pi: the /worktree: commands, and the session's move after worktree_create.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { locate } from "../bare/place.ts";
import { registerMessages } from "../session/messages.ts";
import { Progress } from "../session/progress.ts";
import type { Extensions } from "../tools.ts";
import { Commands } from "./commands.ts";
import { create } from "./create.ts";
import { Handoff } from "./handoff.ts";
import { list } from "./list.ts";
import { remove } from "./remove.ts";
import { migrate, switchWorkspace } from "./switch.ts";
import { withHandoff, withProgress } from "./tools.ts";

export function registerManaged(pi: ExtensionAPI): Extensions {
  const [progress, handoff] = [new Progress(pi), new Handoff(pi)];
  const commands = new Commands(pi, progress);
  registerMessages(pi);

  commands.add("create", "Create a managed worktree and move the session there", create);
  commands.add("switch", "Move the session to the main or a managed worktree", switchWorkspace);
  commands.add("migrate", "Move the session to a managed worktree", (run) => migrate(run, handoff));
  commands.add("list", "List the managed worktrees, newest first", list);
  commands.add("remove", "Remove managed worktrees", remove);
  pi.registerShortcut("ctrl+alt+w", {
    description: "Switch worktree",
    // Only a command's context can switch sessions.
    async handler(ctx) {
      const command = (await locate(ctx)).layout ? "/wt" : "/worktree:switch";
      pi.sendUserMessage(command, { expandPromptTemplates: true });
    },
  });

  return {
    worktree_create: (plain) => withHandoff(withProgress(plain, progress), handoff),
    worktree_remove: (plain) => withProgress(plain, progress),
  };
}
