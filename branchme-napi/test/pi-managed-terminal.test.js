import assert from "node:assert/strict";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ManagedSandbox } from "./support/managed.js";
import { call } from "./support/model.js";
import { needsTerminal, openTerminal } from "./support/terminal.js";

test("the dialogs, shortcut, footer and handoff in the terminal UI", needsTerminal, async (t) => {
  const sandbox = new ManagedSandbox(t);
  const script = [
    call("worktree_create", { name: "auto", mode: "detached", baseRef: "HEAD" }),
    "Went on.",
  ];
  const { screen, press } = await openTerminal(t, sandbox, { script });
  async function on(pattern, ...keys) {
    await screen(pattern);
    for (const key of keys) press(key);
  }

  press("Work in a worktree", "Enter");
  await on(/Went on\..*worktrees\/auto \(detached\)/s);

  sandbox.setUpWith("while [ -e wait ]; do sleep 0.1; done\n");
  sandbox.write("wait", "");
  async function create() {
    press("/worktree:create ", "Enter");
    await on(/Name of the worktree/, "task", "Enter");
    await on(/What does task check out/, "Enter");
    await on(/Branch \(empty for task\)/, "feat/task", "Enter");
    await on(/Start from/, "Enter");
    await on(/Content id: \w{40}/, "Enter");
  }
  await create();
  await on(/Creating: .* \([1-9]\d*s\)/, "Escape");
  await on(/cancelled \(/);
  assert.deepEqual(sandbox.branches(), ["main"]);
  rmSync(join(sandbox.repo, "wait"));
  await create();
  await on(/now in\s+\S+\/task\..*worktrees\/task \(feat\/task\)/s, "C-M-w");

  await on(/→ Main worktree.*task \(feat\/task\) \[current\]/s, "Enter");
  await on(/now in\s+\S+\/repo\..*repo \(main\)/s, "/worktree:remove ", "Enter");
  await on(/\(0 of 2\)/, "Space", "Down", "Space");
  await on(/\[x\] task.*→ \[x\] auto/s, "Enter");
  await on(/What is to go/, "Enter");
  await on(/Remove these worktrees/, "Enter");
  await on(/Removed 2 of 2/);
  assert.deepEqual(sandbox.branches(), ["main"]);
  assert.ok(!existsSync(sandbox.pathOf("task")) && !existsSync(sandbox.pathOf("auto")));
});
