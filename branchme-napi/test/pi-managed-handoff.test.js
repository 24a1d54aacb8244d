import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ManagedSandbox, newBranch, reports } from "./support/managed.js";
import { call, textOf, toolResults } from "./support/model.js";
import { endings, needsPi, runPi } from "./support/pi.js";

const create = (more) => call("worktree_create", { ...newBranch("task"), ...more });
const write = (path) => call("write", { path, content: "x" });
const continuations = (request) =>
  request.messages.map(textOf).filter((text) => text.includes("Go on with the user's task"));

/** The arguments that load a second extension. */
function beside(sandbox, body) {
  sandbox.write("../other.js", `export default (pi) => { ${body} };`);
  return ["-e", join(sandbox.folder, "other.js")];
}

for (const mode of ["json", "print"]) {
  test(`worktree_create moves the session and goes on once in ${mode} mode`, needsPi, async (t) => {
    const sandbox = new ManagedSandbox(t);
    const task = sandbox.pathOf("task");
    const script = [create(), [write("new.txt"), call("bash", { command: "pwd -P > at.txt" })]];
    const { requests } = await runPi(sandbox, mode, "Add a file", { script });

    assert.equal(readFileSync(join(task, "at.txt"), "utf8"), `${task}\n`);
    assert.equal(sandbox.git("-C", task, "status", "--short"), "?? at.txt\n?? new.txt");
    assert.equal(sandbox.git("status", "--short"), "");
    assert.deepEqual(
      requests.map((request) => continuations(request).length),
      [0, 1, 1],
    );
    assert.ok(requests[1].messages.map(textOf).includes("Add a file"));
    assert.match(requests[1].messages.map(textOf).join(), /- Branch: "task"/);

    const [source, fork, ...others] = sandbox.sessions();
    assert.deepEqual([source.cwd, fork.cwd, others], [sandbox.repo, task, []]);
    assert.equal(fork.parentSession, source.file);
  });
}

test("until the move, other calls are blocked, and it can't be replayed", needsPi, async (t) => {
  const sandbox = new ManagedSandbox(t);
  // The read doesn't end the turn, so the model gets one more try in the old folder.
  const script = [[call("read", { path: "README.md" }), create(), write("a.txt")], write("b.txt")];
  const pi = await sandbox.connect({ script });
  await pi.prompt("Add a file");
  await pi.until({ type: "agent_settled" });

  const [, { result }, ...blocked] = endings(pi.events);
  assert.equal(result.details.migrationStatus, "scheduled");
  assert.ok(!("migrationReason" in result.details));
  assert.equal(blocked.length, 2);
  for (const call of blocked) assert.match(textOf(call.result), /^Not run: the session is moving/);
  assert.equal(sandbox.git("status", "--short"), "");
  const worktreePath = sandbox.pathOf("task");
  assert.deepEqual(reports(pi.events)[0].details, { worktreePath, continueTask: true });
  const updates = pi.events.flatMap(({ partialResult }) => partialResult ?? []).map(textOf);
  assert.match(updates.join("\n"), /^worktree_create: verifying \(\d+s\)$/m);

  const again = { repoPath: sandbox.repo, worktreePath, continueTask: true };
  assert.match((await pi.command("migrate", again)).content, /^continueTask is only for/);
  assert.equal(await pi.cwd(), worktreePath);
  assert.equal(pi.requests.length, 3);
});

test("a temporary session stays, and can use the worktree", needsPi, async (t) => {
  const sandbox = new ManagedSandbox(t);
  const file = join(sandbox.pathOf("task"), "new.txt");
  const pi = await sandbox.connect({ script: [create(), write(file)], args: ["--no-session"] });
  await pi.prompt("Add a file");

  const { migrationStatus, migrationReason } = endings(pi.events)[0].result.details;
  assert.equal(migrationStatus, "unavailable");
  assert.match(migrationReason, /temporary session/);
  assert.match(toolResults(pi.requests[1])[0], /The session stays in .*absolute paths/);
  assert.ok(existsSync(file));

  const made = await pi.command("create", newBranch("second"));
  assert.match(made.content, /is ready.*a temporary session can't move/s);
  const refusal = await pi.command("migrate", { worktreePath: sandbox.pathOf("second") });
  assert.match(refusal.content, /^Nothing moved: a temporary session/);
  assert.equal(await pi.cwd(), sandbox.repo);
});

test("a failed setup script leaves the worktree, and the session in place", needsPi, async (t) => {
  const sandbox = new ManagedSandbox(t);
  const approval = sandbox.setUpWith('[ "$1" = before-create ] || { echo no deps; exit 3; }\n');
  const script = [create({ setupHookApproved: true }), create(approval), create(approval)];
  const pi = await sandbox.connect({ script: [...script, write("here.txt")] });
  pi.send({ type: "prompt", message: "Add a file" });
  // The model has repeated the script's id, and it is still the user who decides.
  const { message } = await pi.answer("confirm", () => ({ confirmed: false }));
  assert.match(message, /setup\.sh/);
  await pi.answer("confirm", () => ({ confirmed: true }));
  await pi.until({ type: "agent_settled" });

  const [unapproved, declined, failed] = toolResults(pi.requests.at(-1));
  assert.match(declined, /^not_confirmed/);
  assert.match(unapproved, /^setup_not_approved/);
  assert.match(failed, /after-create exited with 3\nno deps/);
  assert.ok(existsSync(join(sandbox.repo, "here.txt")));
  assert.equal(sandbox.sessions().length, 1);

  const { content } = await pi.command("create", { ...newBranch("second"), ...approval });
  assert.match(content, /worktrees\/second is there, but not set up.*Stage: after-create$/s);
  assert.equal(await pi.cwd(), sandbox.repo);
  await pi.command("migrate", { worktreePath: sandbox.pathOf("task") });
  assert.equal(await pi.cwd(), sandbox.pathOf("task"));
});

test("interrupting the setup script moves nothing and blocks nothing", needsPi, async (t) => {
  const sandbox = new ManagedSandbox(t);
  const approval = sandbox.setUpWith("sleep 1000\n");
  let isInterrupted = false;
  const script = [create(approval), () => (isInterrupted ? write("here.txt") : "Too early.")];
  const pi = await sandbox.connect({ script });
  pi.send({ type: "prompt", message: "Add a file" });
  await pi.answer("confirm", () => ({ confirmed: true }));
  // Only the timer can say this, since no step begins while the script sleeps.
  while (!/\([2-9]s\)$/.test((await pi.until({ method: "setStatus" })).statusText));
  pi.send({ type: "abort" });
  await pi.until({ type: "agent_settled" });
  assert.equal(pi.events.findLast(({ method }) => method === "setStatus").statusText, undefined);
  assert.deepEqual(sandbox.branches(), ["main"]);

  isInterrupted = true;
  await pi.prompt("Then do it here");
  assert.ok(existsSync(join(sandbox.repo, "here.txt")));
});

const setbacks = {
  "the turn was cancelled": `pi.on("tool_result", ({ toolName }, ctx) => {
    if (toolName === "worktree_create") ctx.abort();
  });`,
  "declined to switch": `pi.on("session_before_switch", () => ({ cancel: !globalThis.once && (globalThis.once = true) }));`,
};

for (const [reason, body] of Object.entries(setbacks)) {
  test(`after "${reason}" tools work, and so does the recovery command`, needsPi, async (t) => {
    const sandbox = new ManagedSandbox(t);
    const script = [create(), write("here.txt")];
    const pi = await sandbox.connect({ script, args: beside(sandbox, body) });
    pi.send({ type: "prompt", message: "Add a file" });
    while (!reports(pi.events).length) await pi.until({ type: "message_end" });
    const [{ content }] = reports(pi.events);
    assert.ok(content.includes(reason), content);
    assert.equal(await pi.cwd(), sandbox.repo);
    assert.equal(sandbox.sessions().length, 1);

    await pi.prompt("Then do it here");
    assert.ok(existsSync(join(sandbox.repo, "here.txt")));
    await pi.command("migrate", content.split("/worktree:migrate ")[1]);
    assert.equal(await pi.cwd(), sandbox.pathOf("task"));
    assert.equal(pi.requests.length, 3);
  });
}

test("a dispatched command that Pi doesn't run lifts the block", needsPi, async (t) => {
  const sandbox = new ManagedSandbox(t);
  // Pi renames both commands, and hands the unknown one to the model.
  const args = beside(sandbox, 'pi.registerCommand("worktree:migrate", { handler() {} });');
  const pi = await sandbox.connect({ script: [create(), "What?", write("here.txt")], args });
  await pi.prompt("Add a file");
  await pi.until({ type: "agent_settled" });
  assert.match(reports(pi.events)[0].content, /Pi did not run/);
  await pi.prompt("Then do it here");
  assert.ok(existsSync(join(sandbox.repo, "here.txt")));
});
