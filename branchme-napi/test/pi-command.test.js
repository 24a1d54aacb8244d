import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { toolNames } from "./support/model.js";
import { connectPi, needsPi, PACKAGE, runPi } from "./support/pi.js";
import { Sandbox } from "./support/sandbox.js";
import { needsTerminal, openTerminal } from "./support/terminal.js";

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
  assert.match(stderr, /^BranchMe$/m);
  assert.match(stderr, /readOnly true: BranchMe's tools change nothing/);
  assert.doesNotMatch(stderr, /^#|`/m);
  assert.doesNotMatch(stdout, /BranchMe/);
  assert.deepEqual(requests, []);
});

test("/branchme notifies in RPC mode", needsPi, async (t) => {
  const sandbox = onGitHub(t);
  const pi = await connectPi(sandbox);
  const ask = async (words) => (await pi.prompt(words, { method: "notify" })).message;
  assert.match(await ask("/branchme"), STATUS);
  assert.match(await ask("/branchme HELP"), /- Publish: land_branch, push_branch, pull_request/);
  assert.match(await ask("/branchme push"), /See \/branchme help/);

  sandbox.write(".env", "GITHUB_TOKEN=not-a-token\n");
  assert.match(await ask("/branchme"), /token: present \(GITHUB_TOKEN \(\.env\)\)$/);
  assert.deepEqual(pi.requests, []);
});

test("/branchme is a panel in the terminal UI", needsTerminal, async (t) => {
  const { press, screen } = await openTerminal(t, onGitHub(t));
  press("/branchme ", "Enter");
  assert.match(await screen((text) => text.includes("Any key closes")), STATUS);
  press("q");
  await screen((text) => !text.includes("Any key closes"));
  press("/branchme help", "Enter");
  assert.match(await screen((text) => text.includes("branchme.readOnly")), /- Read: branch_status/);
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
