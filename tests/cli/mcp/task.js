// Drives `branchme mcp` through a whole task with the official client.
// Arguments: the branchme binary and a protocol version. It starts in a scratch repository.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const require = createRequire(join(process.env.BRANCHME_TEST_NPM, "..", "package.json"));
const { Client } = require("@modelcontextprotocol/client");
const { StdioClientTransport } = require("@modelcontextprotocol/client/stdio");

const [command, version] = process.argv.slice(2);
const git = (...args) => execFileSync("git", args, { encoding: "utf8" }).trim();

async function until(condition) {
  while (!condition()) await sleep(10);
}

const mode = version === "2025-11-25" ? "legacy" : { pin: version };
const client = new Client(
  { name: "test", version: "0" },
  { capabilities: { elicitation: { form: {} } }, versionNegotiation: { mode } },
);
const questions = [];
let user = () => "decline";
client.setRequestHandler("elicitation/create", ({ params }) => {
  questions.push(params.message);
  const action = user();
  return action === "accept" ? { action, content: { allow: true } } : { action };
});
const args = ["mcp", "--structured"];
await client.connect(new StdioClientTransport({ command, args, env: process.env }));
setTimeout(() => assert.fail("the task hangs"), 180_000).unref();
assert.equal(client.getNegotiatedProtocolVersion(), version);
assert.match(client.getInstructions(), /^.{20,120}$/);

const call = (name, args, options) => client.callTool({ name, arguments: args }, options);

async function ok(name, args) {
  const { isError, content, structuredContent } = await call(name, args);
  assert.ok(!isError, content[0].text);
  assert.ok(content[0].text.startsWith(structuredContent.text));
  return structuredContent.details;
}

async function refuses(code, name, args) {
  const { isError, content, structuredContent } = await call(name, args);
  assert.ok(isError, content[0].text);
  assert.equal(structuredContent.error.code, code);
  assert.ok(content[0].text.startsWith(`${code} (nothing changed)`));
}

// The tools are those of the command line. The client holds each result against its output schema.
git("remote", "add", "origin", "https://example.com/app.git");
const { tools } = await client.listTools();
git("remote", "remove", "origin");
const essence = ({ name, description, note, inputSchema }) => {
  return { name, description: note ? `${description} ${note}` : description, inputSchema };
};
const catalog = JSON.parse(execFileSync(command, ["tools", "--json"]));
assert.deepEqual(tools.map(essence), catalog.map(essence));
assert.ok(tools.every((tool) => tool.outputSchema.properties.details));
const hints = (name) => tools.find((tool) => tool.name === name).annotations;
assert.ok(hints("branch_status").readOnlyHint);
assert.ok(hints("push_branch").openWorldHint);
assert.ok(hints("push_branch").destructiveHint);
assert.deepEqual(hints("retire_branch"), {
  readOnlyHint: false,
  destructiveHint: true,
  openWorldHint: false,
});
await assert.rejects(call("force_push", {}), { code: -32602 });
await refuses("invalid_arguments", "create_branch", { branchName: 7 });

// The resource is read afresh.
const [{ uri }] = (await client.listResources()).resources;
const context = async () => (await client.readResource({ uri })).contents[0].text;
assert.doesNotMatch(await context(), /stray\.txt/);
writeFileSync("stray.txt", "");
assert.match(await context(), /stray\.txt/);
rmSync("stray.txt");
await assert.rejects(client.readResource({ uri: "branchme://other" }));

const worktreePath = resolve("../fix");
await ok("create_worktree", { worktreePath, branchName: "fix", branchMode: "new" });
writeFileSync(join(worktreePath, "fix.txt"), "draft\n");
await refuses("dirty_worktree", "remove_worktree", { worktreePath });

// The user declines, then accepts a plan that has gone stale, then accepts.
const commit = { action: "commit", message: "fix: mend it", confirm: true, worktreePath };
await refuses("not_confirmed", "commit_changes", commit);
user = () => {
  writeFileSync(join(worktreePath, "fix.txt"), "mended\n");
  return "accept";
};
await refuses("concurrent_change", "commit_changes", commit);
assert.equal(git("rev-parse", "fix"), git("rev-parse", "main"));
user = () => "accept";
await ok("commit_changes", commit);
assert.equal(questions.length, 3);
assert.match(questions[0], /fix: mend it/);

// A merge that hangs in a hook keeps reporting, and is rolled back when cancelled.
git("commit", "--allow-empty", "--message=Diverge");
const before = git("rev-parse", "main");
const hook = ".git/hooks/pre-merge-commit";
const hang = '#!/bin/sh\ntouch "$0.reached"; while [ -e "$0" ]; do sleep 0.05; done\n';
mkdirSync(".git/hooks", { recursive: true });
writeFileSync(hook, hang, { mode: 0o755 });
const merge = { sourceBranch: "fix", targetBranch: "main" };
const reports = [];
const stop = new AbortController();
const onprogress = (report) => reports.push(report);
const hanging = call("integrate_branch", merge, { signal: stop.signal, onprogress });
await until(() => existsSync(`${hook}.reached`));
await ok("list_worktrees", {});
const heard = reports.length;
await until(() => reports.length > heard);
assert.equal(reports.at(-1).message, "applying");
assert.ok(reports.every(({ progress }, index) => progress === index + 1));
stop.abort();
await assert.rejects(hanging);
await until(() => git("--no-optional-locks", "status", "--porcelain") === "");
assert.equal(git("rev-parse", "main"), before);
rmSync(hook);

await ok("integrate_branch", merge);
await ok("remove_worktree", { worktreePath });
const expectedHead = git("rev-parse", "fix");
await ok("retire_branch", { branchName: "fix", expectedHead, targetBranch: "main", force: false });
await client.close();
