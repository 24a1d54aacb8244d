// Run by scripts/check-install: Pi installs the package, and then does a task with it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { homedir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { call } from "./support/model.js";
import { endings, preparePi, runPi } from "./support/pi.js";
import { Sandbox } from "./support/sandbox.js";

// Pi takes no file: URL, so Git is told to lead this one there.
const ALIAS = "https://localhost/acme/branchme";
const sources = {
  "the packed tarball": `npm:branchme@file:${process.env.BRANCHME_TARBALL}`,
  "a Git URL": `git:${ALIAS}`,
};
const toolchain = {
  CARGO_HOME: join(homedir(), ".cargo"),
  RUSTUP_HOME: join(homedir(), ".rustup"),
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => /^(CARGO|RUST)/.test(name))),
  CARGO_NET_OFFLINE: "true",
  npm_config_offline: "true",
};

for (const [name, source] of Object.entries(sources)) {
  test(`Pi does a task after installing from ${name}`, async (t) => {
    const sandbox = new Sandbox(t);
    sandbox.git("config", "--global", `url.${process.env.BRANCHME_GIT_URL}.insteadOf`, ALIAS);
    const { node, args, env } = await preparePi(sandbox);
    const options = { cwd: sandbox.repo, env: { ...env, ...toolchain }, stdio: "inherit" };
    execFileSync(node, [args[0], "install", source], options);

    const script = [
      call("create_branch", { branchName: "greet" }),
      call("write", { path: "hello.txt", content: "Hello\n" }),
      call("commit_changes", { action: "commit", message: "feat: add a greeting" }),
      call("push_branch"),
    ];
    const { events } = await runPi(sandbox, "json", "Add a greeting", { script, extension: null });
    assert.deepEqual(
      endings(events).filter(({ isError }) => isError),
      [],
    );
    assert.equal(sandbox.git("-C", sandbox.remote, "show", "greet:hello.txt"), "Hello");
  });
}
