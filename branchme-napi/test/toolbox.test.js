import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { getEventListeners } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { catalog, Toolbox } from "../dist/index.js";
import { Sandbox } from "./support/sandbox.js";

const names = (tools) => tools.map((tool) => tool.name);

test("a change is previewed, made, seen and undone", async (t) => {
  const sandbox = new Sandbox(t);
  const toolbox = sandbox.toolbox();
  const { signal } = new AbortController();

  const preview = await toolbox.call("create_branch", { branchName: "fix" }, { dryRun: true });
  assert.equal(preview.details.dryRun, true);
  assert.deepEqual(sandbox.branches(), ["main"]);

  const made = await toolbox.call("create_branch", { branchName: "fix" }, { signal });
  assert.deepEqual(Object.keys(made), ["ok", "text", "details", "warnings", "operationId", "undo"]);
  const place = `Worktree: "${made.details.repoRoot}", on branch "fix"`;
  assert.equal(made.modelText, `${made.text}\n${place}\noperationId: ${made.operationId}`);
  assert.deepEqual(getEventListeners(signal, "abort"), []);
  assert.match(await toolbox.context(), /^- Branch: "fix"/m);

  await toolbox.call("undo_operation", { operationId: made.operationId });
  assert.deepEqual(sandbox.branches(), ["main"]);
});

test("whatever a model can write is refused in an envelope", async (t) => {
  const toolbox = new Sandbox(t).toolbox();
  const deep = JSON.parse(`${"[".repeat(1000)}${"]".repeat(1000)}`);
  for (const args of [null, 3, [], {}, { branchName: "-x" }, { branchName: "\ud800" }, { deep }]) {
    const { error } = await toolbox.call("create_branch", args);
    assert.deepEqual([error.code, error.state], ["invalid_arguments", "unchanged"]);
  }
  assert.equal((await toolbox.call("no_such\ud800")).error.code, "unknown_tool");
});

test("a misspelt limit throws rather than being ignored", async (t) => {
  const sandbox = new Sandbox(t);
  assert.throws(() => sandbox.toolbox({ readOnly: true }), /unknown field `readOnly`/);
  assert.throws(() => sandbox.toolbox({ policy: { readonly: true } }), /unknown field `readonly`/);
  assert.throws(() => sandbox.toolbox({ policy: { deny: ["push"] } }), /unknown variant `push`/);
  assert.throws(() => new Toolbox({}), TypeError);
  for (const options of [{ dry_run: true }, { dryRun: 1 }, { signal: {} }]) {
    await assert.rejects(sandbox.toolbox().call("create_branch", { branchName: "x" }, options));
  }
  assert.deepEqual(sandbox.branches(), ["main"]);
});

test("a mistake in an option is named", async (t) => {
  const sandbox = new Sandbox(t);
  for (const options of [undefined, {}]) assert.throws(() => new Toolbox(options), /`cwd` must/);
  assert.throws(() => sandbox.toolbox({ host: { confrim() {} } }), /unknown option `confrim`/);
  assert.throws(() => sandbox.toolbox({ host: { confirm: true } }), /`host.confirm` must be a f/);

  const toolbox = sandbox.toolbox({ host: { draft: () => 3 } });
  await assert.rejects(toolbox.guard("ls", { rule: "all" }), /unknown option `rule`/);
  await assert.rejects(toolbox.guardWrite("a", { rule: "all" }), /unknown option `rule`/);
  await assert.rejects(toolbox.layout({ prob: "all" }), /unknown option `prob`/);
  await assert.rejects(toolbox.context({ signal: null }), /`signal` is no AbortSignal/);
  sandbox.write("a.txt", "a\n");
  await assert.rejects(toolbox.call("commit_changes", { action: "commit" }), /`host.draft` must/);
  assert.equal(sandbox.git("status", "--porcelain"), "?? a.txt");
});

test("the policy hides tools and refuses calls", async (t) => {
  const sandbox = new Sandbox(t);
  sandbox.write("a.txt", "a\n");
  const commit = { action: "commit", message: "feat: add a" };
  for (const [policy, code] of [
    [{ readOnly: true }, "policy_denied"],
    [{ deny: ["change"] }, "policy_denied"],
    [{ toolsets: ["github"] }, "policy_denied"],
    [{ protect: ["ma*"] }, "protected_branch"],
    [{ confirm: ["change"] }, "not_confirmed"],
  ]) {
    const { error } = await sandbox.toolbox({ policy }).call("commit_changes", commit);
    assert.equal(error.code, code);
  }
  const offered = names(await sandbox.toolbox({ policy: { readOnly: true } }).tools());
  assert.ok(offered.includes("git_status") && !offered.includes("create_branch"));
});

test("GitHub's tools and the set-up follow the remote", async (t) => {
  const sandbox = new Sandbox(t);
  const toolbox = sandbox.toolbox({ env: { ...sandbox.env, GH_TOKEN: "not-a-token" } });
  assert.ok(names(catalog()).includes("pull_request"));
  assert.ok(!names(await toolbox.tools()).includes("pull_request"));

  sandbox.moveOriginToGitHub();
  assert.ok(names(await toolbox.tools()).includes("pull_request"));
  assert.deepEqual(await toolbox.setup(), {
    git: sandbox.git("--version"),
    root: sandbox.repo,
    branch: "main",
    githubRepository: "acme/widgets",
    tokenSource: "GH_TOKEN",
    held: { operations: 0, bytes: 0 },
    takesCheckpoints: true,
    fasterWith: [],
    problems: [],
  });
});

test("outside a repository every method still answers", async (t) => {
  const sandbox = new Sandbox(t);
  const toolbox = sandbox.toolbox({ cwd: sandbox.folder });
  assert.equal((await toolbox.call("git_status")).ok, false);
  assert.match(await toolbox.context(), /Git context: unavailable/);
  assert.equal((await toolbox.setup()).problems.length, 1);
  assert.ok(names(await toolbox.tools()).includes("init_repository"));
});

test("the example runs, and Node exits by itself afterwards", (t) => {
  const sandbox = new Sandbox(t);
  const example = fileURLToPath(new URL("../../examples/node_task.mjs", import.meta.url));
  const output = execFileSync(process.execPath, [example], { env: sandbox.env, encoding: "utf8" });
  assert.match(output, /Committed \w+: feat: add a greeting/);
  assert.match(output, /^- Branch: "main"/m);
});

test("the guard judges commands and writes", async (t) => {
  const sandbox = new Sandbox(t);
  const toolbox = sandbox.toolbox();
  const allow = { decision: "allow" };
  assert.match((await toolbox.guard("git push --force")).reason, /push_branch/);
  assert.equal((await toolbox.guard("git push --force", { rules: "configured" })).decision, "deny");
  sandbox.git("config", "branchme.guard", "false");
  assert.deepEqual(await toolbox.guard("git push --force", { rules: "configured" }), allow);
  assert.deepEqual(await toolbox.guardWrite("a"), allow);
  const protecting = sandbox.toolbox({ policy: { protect: ["main"] } });
  assert.equal((await protecting.guardWrite("a")).decision, "deny");
});

test("one call takes a checkpoint, and another restores it", async (t) => {
  const sandbox = new Sandbox(t);
  const toolbox = sandbox.toolbox();
  sandbox.write("notes.txt", "unsaved\n");
  const cause = { type: "command", command: "rm notes.txt \ud800" };
  const { decision, checkpoints } = await toolbox.observe(cause, { agent: { host: "mine" } });
  assert.equal(decision, "allow");

  sandbox.write("notes.txt", "");
  const [listed] = (await toolbox.call("list_checkpoints")).details.checkpoints;
  assert.deepEqual([[listed.checkpointId], listed.actor.host], [checkpoints, "mine"]);
  await toolbox.call("restore_checkpoint", { checkpointId: listed.checkpointId });
  assert.equal(readFileSync(join(sandbox.repo, "notes.txt"), "utf8"), "unsaved\n");
});
