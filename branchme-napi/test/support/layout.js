// A bare layout beside the sandbox's repository, made with plain Git.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { call } from "./model.js";
import { connectPi, runPi } from "./pi.js";
import { Sandbox } from "./sandbox.js";

const NEIGHBOUR = fileURLToPath(new URL("neighbour.js", import.meta.url));

export const write = (path) => call("write", { path, content: "new\n" });
export const bash = (command) => call("bash", { command });
export const worktree = (action, branch, more) => call("worktree", { action, branch, ...more });

export class Layout extends Sandbox {
  /** The root's name is one that a shell line must quote. */
  constructor(t, name = "it's $here") {
    super(t);
    this.name = name;
    this.root = join(this.folder, name);
    this.git("clone", "--bare", this.remote, this.path(".bare"));
    this.bare("config", "remote.origin.fetch", "+refs/heads/*:refs/remotes/origin/*");
    this.bare("fetch");
    this.bare("worktree", "add", this.path("main"), "main");
    this.put(".bare/info/exclude", ".env\n");
  }

  path(...parts) {
    return join(this.root, ...parts);
  }

  has(path) {
    return existsSync(this.path(path));
  }

  read(path) {
    return readFileSync(this.path(path), "utf8");
  }

  put(path, content) {
    this.write(join("..", this.name, path), content);
  }

  in(folder, ...args) {
    return this.git("-C", this.path(folder), ...args);
  }

  bare(...args) {
    return this.in(".bare", ...args);
  }

  add(branch) {
    this.bare("worktree", "add", "-b", branch, this.path(branch), "main");
  }

  /** A worktree whose branch was pushed, and then deleted on the remote. */
  addGone(branch) {
    this.add(branch);
    this.in(branch, "push", "--set-upstream", "origin", branch);
    this.git("-C", this.remote, "branch", "-D", branch);
  }

  setGlobal(settings) {
    this.write("../agent/pi-bare-worktrees.json", JSON.stringify(settings));
  }

  #options({ from = "main", args = [], script }) {
    return { script, cwd: this.path(from), args: ["-e", NEIGHBOUR, ...args] };
  }

  run(script, { prompt = "Go", ...options } = {}) {
    return runPi(this, "json", prompt, this.#options({ script, ...options }));
  }

  /** Pi in RPC mode. `wt` runs a command to its end, and gives what it told the user. */
  async connect(options = {}) {
    const pi = await connectPi(this, this.#options(options));
    const shown = (key) =>
      pi.events.filter(({ statusKey }) => statusKey === key).map(({ statusText }) => statusText);
    const asks = ({ method }) => ["confirm", "select", "editor"].includes(method);

    async function wt(words, answer = () => ({ cancelled: true })) {
      const [start, id] = [pi.events.length, `wt-${pi.events.length}`];
      pi.send({ id, type: "prompt", message: `/wt ${words}` });
      for (let event; event?.id !== id; ) {
        event = await pi.until({});
        if (asks(event)) pi.send({ type: "extension_ui_response", id: event.id, ...answer(event) });
      }
      const told = pi.events.slice(start).filter(({ method }) => method === "notify");
      return told.map(({ message }) => message).join("\n");
    }

    return { ...pi, wt, footers: () => shown("wt"), bus: () => shown("bus").map(JSON.parse) };
  }
}
