import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { Sandbox } from "./support/sandbox.js";

const CALLS_IN_ROUND = 20;
const MIB = 2 ** 20;

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc");

async function measure() {
  // A job's thread ends, and its objects are finalised, just after it answers.
  for (let pass = 0; pass < 5; pass++) {
    collectGarbage();
    await setTimeout(100);
  }
  const { rss, heapUsed } = process.memoryUsage();
  const count = (folder) => readdirSync(`/proc/self/${folder}`).length;
  return { rss, heapUsed, threads: count("task"), descriptors: count("fd") };
}

test("2,000 calls leave memory, threads and descriptors flat, and see others' changes", {
  skip: process.platform !== "linux" && "it reads /proc",
}, async (t) => {
  const sandbox = new Sandbox(t);
  const toolbox = sandbox.toolbox({
    policy: { confirm: ["change"] },
    host: { confirm: () => true },
  });
  const { signal } = new AbortController();
  async function call(name, args) {
    const { ok, modelText } = await toolbox.call(name, args, { signal });
    assert.ok(ok, modelText);
    return modelText;
  }

  async function round(number) {
    sandbox.git("switch", "--create", `round-${number}`);
    sandbox.git("commit", "--allow-empty", `--message=chore: round ${number}.`);
    assert.match(await call("git_log"), new RegExp(`round ${number}\\.`));
    assert.match(await toolbox.context(), new RegExp(`Branch: "round-${number}"`));
    await call("change_branch", { branchName: "main" });
    assert.equal((await toolbox.call("change_branch", { branchName: "none" })).ok, false);
    for (let made = 4; made < CALLS_IN_ROUND; made += 4) {
      const reads = ["branch_status", "git_status", "list_branches", "list_worktrees"];
      await Promise.all(reads.map((name) => call(name)));
    }
    sandbox.git("branch", "--delete", "--force", `round-${number}`);
  }

  const warmUp = 200 / CALLS_IN_ROUND;
  for (let number = 0; number < warmUp; number++) await round(number);
  const before = await measure();
  for (let number = 0; number < 2000 / CALLS_IN_ROUND; number++) await round(warmUp + number);
  const after = await measure();

  t.diagnostic(JSON.stringify({ before, after }));
  assert.ok(after.threads <= before.threads);
  assert.ok(after.descriptors <= before.descriptors);
  assert.ok(after.heapUsed - before.heapUsed < MIB);
  assert.ok(after.rss - before.rss < 10 * MIB);
});
