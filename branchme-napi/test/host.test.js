import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { Sandbox } from "./support/sandbox.js";

const policy = { confirm: ["change"] };
const create = (toolbox, options) => toolbox.call("create_branch", { branchName: "fix" }, options);

test("only true confirms a change", async (t) => {
  const sandbox = new Sandbox(t);
  for (const answer of [false, undefined, 1, "true"]) {
    const { error } = await create(sandbox.toolbox({ policy, host: { confirm: () => answer } }));
    assert.equal(error.code, "not_confirmed");
    assert.equal(error.message.includes("the user declined"), answer === false);
  }
  const asked = [];
  await create(sandbox.toolbox({ policy, host: { confirm: async (one) => asked.push(one) > 0 } }));
  assert.deepEqual(sandbox.branches(), ["fix", "main"]);
  assert.deepEqual([asked[0].tool, asked[0].effects], ["create_branch", ["change"]]);
});

test("a callback may call the toolbox, and a bad draft gets one more chance", async (t) => {
  const sandbox = new Sandbox(t);
  sandbox.write("a.txt", "a\n");
  const drafts = ["whatever", "feat: add a"];
  async function draft(prompt) {
    assert.match(prompt, /a\.txt/);
    assert.ok((await toolbox.call("git_status")).ok);
    return drafts.shift();
  }
  const toolbox = sandbox.toolbox({ host: { draft } });
  await toolbox.call("commit_changes", { action: "commit" });
  assert.equal(sandbox.git("log", "-1", "--format=%s"), "feat: add a");
});

test("a callback's own change doesn't wait for the call that asks", {
  timeout: 120_000,
}, async (t) => {
  const sandbox = new Sandbox(t);
  async function confirm({ summary }) {
    if (summary.includes("fix")) await toolbox.call("create_branch", { branchName: "inner" });
    return summary.includes("inner");
  }
  const toolbox = sandbox.toolbox({ policy, host: { confirm } });
  assert.equal((await create(toolbox)).error.code, "not_confirmed");
  assert.deepEqual(sandbox.branches(), ["inner", "main"]);
});

test("a question that throws rejects the call with nothing changed", async (t) => {
  const sandbox = new Sandbox(t);
  const host = { confirm: () => Promise.reject(new RangeError("no dialog")) };
  await assert.rejects(create(sandbox.toolbox({ policy, host })), RangeError);
  assert.deepEqual(sandbox.branches(), ["main"]);
});

test("progress comes in order, and a fault in it doesn't stop the change", async (t) => {
  const steps = [];
  function progress({ step }) {
    if (steps.push(step) === 1) throw new Error("no display");
  }
  const warned = once(process, "warning");
  assert.ok((await create(new Sandbox(t).toolbox({ host: { progress } }))).ok);
  assert.deepEqual(steps.slice(-3), ["applying", "verifying", "finishing"]);
  assert.match((await warned)[0].message, /no display/);
});

test("an abort ends a question that is never answered", async (t) => {
  const sandbox = new Sandbox(t);
  const controller = new AbortController();
  const host = { confirm: () => new Promise(() => controller.abort()) };
  const { error } = await create(sandbox.toolbox({ policy, host }), { signal: controller.signal });
  assert.deepEqual([error.code, error.state], ["cancelled", "unchanged"]);
});

test("a call that is aborted beforehand changes nothing", async (t) => {
  const sandbox = new Sandbox(t);
  const { error } = await create(sandbox.toolbox(), { signal: AbortSignal.abort() });
  assert.equal(error.code, "cancelled");
  assert.deepEqual(sandbox.branches(), ["main"]);
});
