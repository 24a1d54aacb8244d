// A repository with a remote, sealed off from the user's configuration and the network.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { Toolbox } from "../../dist/index.js";

export class Sandbox {
  #cleanups = [];

  /** It is removed when the test `t` ends. */
  constructor(t) {
    this.folder = realpathSync(mkdtempSync(join(tmpdir(), "branchme-node-")));
    t.after(async () => {
      for (const cleanup of this.#cleanups.reverse()) await cleanup();
      rmSync(this.folder, { recursive: true, force: true });
    });
    this.repo = join(this.folder, "repo");
    this.remote = join(this.folder, "remote.git");
    this.env = {
      PATH: [process.env.BRANCHME_TEST_GIT, process.env.PATH].filter(Boolean).join(delimiter),
      HOME: join(this.folder, "home"),
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_CEILING_DIRECTORIES: dirname(this.folder),
      GIT_ALLOW_PROTOCOL: "file",
    };
    this.write("../home/.gitconfig", "[user]\nname = Test\nemail = test@example.com\n");
    this.write("README.md", "# Test\n");
    this.git("init", "--initial-branch=main");
    this.git("init", "--bare", "--initial-branch=main", this.remote);
    this.git("add", ".");
    this.git("commit", "--message=chore: begin");
    this.git("remote", "add", "origin", this.remote);
    this.git("push", "--set-upstream", "origin", "main");
  }

  /** Runs `cleanup` before the folder goes. */
  defer(cleanup) {
    this.#cleanups.push(cleanup);
  }

  git(...args) {
    const options = { cwd: this.repo, env: this.env, encoding: "utf8", stdio: "pipe" };
    return execFileSync("git", args, options).trim();
  }

  branches() {
    return this.git("branch", "--format=%(refname:short)").split("\n");
  }

  write(path, content, options) {
    const file = join(this.repo, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content, options);
  }

  /** With no token, nothing is sent there. */
  moveOriginToGitHub() {
    this.git("remote", "set-url", "origin", "https://github.com/acme/widgets.git");
  }

  toolbox(options) {
    return new Toolbox({ cwd: this.repo, env: this.env, ...options });
  }
}
