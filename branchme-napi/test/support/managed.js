// What the tests of managed worktrees in Pi share.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { connectPi } from "./pi.js";
import { Sandbox } from "./sandbox.js";

export const newBranch = (name) => ({ name, mode: "new-branch", branch: name, baseRef: "main" });

/** The messages that the commands and the handoff sent. */
export const reports = (events) =>
  events.flatMap(({ type, message }) =>
    type === "message_end" && message.customType === "worktree:message" ? [message] : [],
  );

export class ManagedSandbox extends Sandbox {
  constructor(t) {
    super(t);
    this.env.PI_CODING_AGENT_DIR = join(this.folder, "agent");
  }

  pathOf(name) {
    return join(this.folder, "worktrees", name);
  }

  async make(...names) {
    for (const name of names) {
      const made = await this.toolbox().call("worktree_create", newBranch(name));
      assert.ok(made.ok, made.modelText);
    }
  }

  /** Writes the setup script, and gives the arguments that approve it. */
  setUpWith(script) {
    this.write(".pi/worktree/setup.sh", script);
    const setupHookId = this.git("hash-object", ".pi/worktree/setup.sh");
    return { setupHookApproved: true, setupHookId };
  }

  /** Each session file's header, oldest first. */
  sessions(folder = join(this.folder, "agent/sessions")) {
    return readdirSync(folder, { recursive: true })
      .filter((name) => name.endsWith(".jsonl"))
      .map((name) => join(folder, name))
      .map((file) => ({ file, ...JSON.parse(readFileSync(file, "utf8").split("\n", 1)[0]) }))
      .sort((first, second) => first.timestamp.localeCompare(second.timestamp));
  }

  /** Pi over RPC, with shorthands for the commands. */
  async connect(options) {
    const pi = await connectPi(this, options);
    let start = 0;
    const begin = (name, args) => {
      start = pi.events.length;
      const text = typeof args === "object" ? JSON.stringify(args) : (args ?? "");
      pi.send({ type: "prompt", id: "command", message: `/worktree:${name} ${text}` });
    };
    /** The last report of the command that was begun. */
    const end = async () => {
      await pi.until({ type: "response", id: "command" });
      return reports(pi.events.slice(start)).at(-1);
    };
    return {
      ...pi,
      begin,
      end,
      command(name, args) {
        begin(name, args);
        return end();
      },
      /** Answers the next dialog with what `reply` makes of it. */
      async answer(method, reply) {
        const dialog = await pi.until({ method });
        pi.send({ type: "extension_ui_response", id: dialog.id, ...reply(dialog) });
        return dialog;
      },
      /** Where a shell command starts. */
      async cwd() {
        pi.send({ type: "bash", command: "pwd -P" });
        return (await pi.until({ type: "response", command: "bash" })).data.output.trim();
      },
    };
  }
}
