import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { toolNames } from "./support/model.js";
import { connectPi, needsPi, PACKAGE, preparePi, runPi } from "./support/pi.js";
import { Sandbox } from "./support/sandbox.js";

const STATUS = /Branch: main\s+GitHub repository: acme\/widgets\s+GitHub token: not set/;

function onGitHub(t) {
  const sandbox = new Sandbox(t);
  sandbox.moveOriginToGitHub();
  return sandbox;
}

test("/branchme prints in print mode, and keeps JSON mode's output JSON", needsPi, async (t) => {
  const sandbox = onGitHub(t);
  assert.match((await runPi(sandbox, "print", "/branchme")).stdout, STATUS);
  const { stdout, stderr, requests } = await runPi(sandbox, "json", "/branchme help");
  assert.match(stderr, /^# BranchMe$/m);
  assert.doesNotMatch(stdout, /BranchMe/);
  assert.deepEqual(requests, []);
});

test("/branchme notifies in RPC mode", needsPi, async (t) => {
  const sandbox = onGitHub(t);
  const pi = await connectPi(sandbox);
  const ask = async (words) => (await pi.prompt(words, { method: "notify" })).message;
  assert.match(await ask("/branchme"), STATUS);
  assert.match(await ask("/branchme HELP"), /- Publish: push_branch, pull_request/);
  assert.match(await ask("/branchme push"), /See \/branchme help/);

  sandbox.write(".env", "GITHUB_TOKEN=not-a-token\n");
  assert.match(await ask("/branchme"), /token: present \(GITHUB_TOKEN \(\.env\)\)$/);
  assert.deepEqual(pi.requests, []);
});

test("/branchme is a panel in the terminal UI", {
  ...needsPi,
  skip: needsPi.skip || (spawnSync("tmux", ["-V"]).status !== 0 && "tmux is not installed"),
}, async (t) => {
  const sandbox = onGitHub(t);
  const { node, args, env } = await preparePi(sandbox);
  const server = ["-S", join(sandbox.folder, "tmux"), "-f", "/dev/null"];
  const tmux = (...words) =>
    execFileSync("tmux", [...server, ...words], { cwd: sandbox.repo, env, encoding: "utf8" });
  async function screen(isReady) {
    while (!isReady(tmux("capture-pane", "-p"))) await setTimeout(100, null, { signal: t.signal });
    return tmux("capture-pane", "-p");
  }
  tmux("new-session", "-d", "-x", "80", "-y", "60", node, ...args);
  sandbox.defer(() => tmux("kill-server"));

  await screen((text) => text.includes("[Extensions]"));
  tmux("send-keys", "/branchme ", "Enter");
  assert.match(await screen((text) => text.includes("Any key closes")), STATUS);
  tmux("send-keys", "q");
  await screen((text) => !text.includes("Any key closes"));
  tmux("send-keys", "/branchme help", "Enter");
  assert.match(await screen((text) => text.includes("## Settings")), /- Read: branch_status/);
});

test("without its addon the extension says so, and Pi works", needsPi, async (t) => {
  const sandbox = new Sandbox(t);
  const extension = join(sandbox.folder, "unbuilt");
  for (const part of ["package.json", "lib", "pi"]) {
    cpSync(join(PACKAGE, part), join(extension, part), { recursive: true });
  }
  const { stdout, stderr, requests } = await runPi(sandbox, "print", "Hello", { extension });
  assert.equal(stdout, "Done.\n");
  assert.match(stderr, /can't load its native addon .*npm ci && npm run build/);
  assert.ok(!toolNames(requests[0]).includes("git_status"));
});
