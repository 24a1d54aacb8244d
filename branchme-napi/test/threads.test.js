import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { Sandbox } from "./support/sandbox.js";

test("calls that wait for a lock leave libuv's pool free, and can be aborted", {
  timeout: 300_000,
}, async (t) => {
  const sandbox = new Sandbox(t);
  const hook = "#!/bin/sh\ntouch ../held\nwhile [ -e ../held ]; do sleep 0.05; done\n";
  sandbox.write(".git/hooks/pre-commit", hook, { mode: 0o755 });
  sandbox.write("a.txt", "a\n");
  const holding = new AbortController();
  const commit = { action: "commit", message: "feat: add a" };
  const holder = sandbox.toolbox().call("commit_changes", commit, { signal: holding.signal });
  while (!existsSync(join(sandbox.folder, "held")))
    await setTimeout(10, null, { signal: t.signal });

  let waiting = 0;
  // Each has a toolbox of its own, since the calls of one would wait without a thread.
  const toolbox = () => sandbox.toolbox({ host: { progress: () => waiting++ } });
  const controllers = Array.from({ length: 16 }, () => new AbortController());
  const waiters = controllers.map(({ signal }, index) =>
    toolbox().call("create_branch", { branchName: `b${index}` }, { signal }),
  );
  while (waiting < waiters.length) await setTimeout(10, null, { signal: t.signal });
  assert.equal(await readFile(join(sandbox.repo, "a.txt"), "utf8"), "a\n");
  assert.ok((await toolbox().call("list_branches")).ok);

  for (const controller of controllers) controller.abort();
  for (const { error } of await Promise.all(waiters)) assert.equal(error.code, "cancelled");
  holding.abort();
  assert.equal((await holder).error.code, "cancelled");
  assert.equal(sandbox.git("log", "--all", "--format=%s"), "chore: begin");
});

test("a worker that ends in the middle of a call leaves Node and the repository well", async (t) => {
  const sandbox = new Sandbox(t);
  const source = `
    const { parentPort, workerData: { library, cwd, env } } = require("node:worker_threads");
    import(library).then(({ Toolbox }) => {
      const host = { confirm: () => new Promise(() => parentPort.postMessage("asked")) };
      const toolbox = new Toolbox({ cwd, env, host, policy: { confirm: ["change"] } });
      return toolbox.call("create_branch", { branchName: "lost" });
    });`;
  const library = new URL("../dist/index.js", import.meta.url).href;
  const workerData = { library, cwd: sandbox.repo, env: sandbox.env };
  const worker = new Worker(source, { eval: true, workerData });
  await once(worker, "message");
  await worker.terminate();

  await sandbox.toolbox().call("create_branch", { branchName: "kept" });
  assert.deepEqual(sandbox.branches(), ["kept", "main"]);
});

test("changes run in the order of the calls, and an aborted one never begins", async (t) => {
  const sandbox = new Sandbox(t);
  const hook = "#!/bin/sh\ngit branch --show-current >> ../order\n";
  sandbox.write(".git/hooks/post-checkout", hook, { mode: 0o755 });
  const { promise: isReleased, resolve: release } = withResolvers();
  const host = { confirm: () => isReleased };
  const toolbox = sandbox.toolbox({ policy: { confirm: ["change"] }, host });
  const create = (branchName, signal) => toolbox.call("create_branch", { branchName }, { signal });

  const names = Array.from({ length: 12 }, (_, index) => `b${index}`);
  const calls = names.map((name) => create(name));
  const controller = new AbortController();
  const aborted = create("aborted", controller.signal);
  assert.ok((await toolbox.call("list_branches")).ok);
  controller.abort();
  assert.equal((await aborted).error.code, "cancelled");

  release(true);
  for (const { ok, modelText } of await Promise.all(calls)) assert.ok(ok, modelText);
  assert.equal(await readFile(join(sandbox.folder, "order"), "utf8"), `${names.join("\n")}\n`);
});

test("600 calls at once share a few threads", {
  skip: process.platform !== "linux" && "it reads /proc",
}, async (t) => {
  const toolbox = new Sandbox(t).toolbox();
  const threads = () => readdirSync("/proc/self/task").length;
  const before = threads();
  const calls = Array.from({ length: 600 }, () => toolbox.call("git_log"));
  assert.ok(threads() - before < 100);
  for (const { ok, modelText } of await Promise.all(calls)) assert.ok(ok, modelText);
});

/** Node 20 lacks `Promise.withResolvers`. */
function withResolvers() {
  let resolve;
  const promise = new Promise((given) => {
    resolve = given;
  });
  return { promise, resolve };
}
