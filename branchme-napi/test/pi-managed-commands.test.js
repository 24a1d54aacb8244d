import assert from "node:assert/strict";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ManagedSandbox, newBranch, reports } from "./support/managed.js";
import { call, textOf } from "./support/model.js";
import { needsPi, runPi } from "./support/pi.js";

const typing = (value) => () => ({ value });
const choosing =
  (words) =>
  ({ options }) => ({ value: options.find((line) => line.includes(words)) });

test("the commands take JSON, also before the first exchange", needsPi, async (t) => {
  const sandbox = new ManagedSandbox(t);
  sandbox.env.TZ = "Asia/Kathmandu";
  await sandbox.make("old");
  const [old, task] = [sandbox.pathOf("old"), sandbox.pathOf("task")];
  const pi = await sandbox.connect({ script: [call("write", { path: "new.txt", content: "x" })] });

  await pi.command("create", newBranch("task"));
  assert.equal(await pi.cwd(), task);
  const { content, details } = await pi.command("list");
  assert.deepEqual(
    details.worktrees.map(({ path }) => path),
    [task, old],
  );
  const local = { timeZone: sandbox.env.TZ, dateStyle: "short", timeStyle: "short" };
  const made = new Date(details.worktrees[0].createdAt).toLocaleString("sv", local);
  assert.ok(content.includes(`- task (task)\n  ${task}\n  created ${made}, last commit`), content);

  await pi.command("migrate", { worktreePath: old });
  assert.deepEqual(pi.requests, []);
  await pi.prompt("Add a file");
  assert.ok(existsSync(join(old, "new.txt")));

  assert.match((await pi.command("switch", { worktreePath: old })).content, /already in/);
  await pi.command("switch", { worktreePath: sandbox.repo });
  assert.equal(await pi.cwd(), sandbox.repo);
  await pi.prompt("And now?");
  assert.ok(pi.requests[2].messages.map(textOf).includes("Add a file"));

  const gone = await pi.command("remove", { worktreePath: task, confirmed: true });
  assert.equal(gone.details.branchStatus, "deleted");
  assert.deepEqual(sandbox.branches(), ["main", "old"]);
  assert.ok(!existsSync(task));
  assert.equal(sandbox.sessions().length, 3);

  const statuses = pi.events.filter(({ method }) => method === "setStatus");
  const last = new Map(statuses.map(({ statusKey, statusText }) => [statusKey, statusText]));
  assert.ok(last.has("worktree:progress:1"));
  assert.deepEqual([...last.values()].filter(Boolean), []);
});

test("bad arguments are explained, and change nothing", needsPi, async (t) => {
  const sandbox = new ManagedSandbox(t);
  await sandbox.make("task", "lost");
  const [worktreePath, foreign] = [sandbox.pathOf("task"), sandbox.pathOf("foreign")];
  sandbox.git("worktree", "add", "--detach", foreign);
  rmSync(sandbox.pathOf("lost"), { recursive: true });
  const pi = await sandbox.connect();
  for (const [name, args, cause] of [
    ["create", "task", /takes one JSON object/],
    ["create", "[]", /takes one JSON object/],
    ["create", newBranch("Up"), /is not a worktree name/],
    ["list", { repo: "." }, /has no field "repo"/],
    ["list", { repoPath: sandbox.folder }, /^not_a_repository/],
    ["switch", { worktreePath: 1 }, /worktreePath must be a string/],
    ["switch", { worktreePath: "task" }, /needs an absolute worktreePath/],
    ["switch", { worktreePath: foreign }, /is no managed worktree/],
    ["switch", { worktreePath: sandbox.pathOf("lost") }, /is gone/],
    ["migrate", { worktreePath: sandbox.repo }, /is the main worktree/],
    ["migrate", { worktreePath, continueTask: true }, /continueTask is only for/],
    ["remove", { worktreePath, confirmed: false }, /^not_confirmed/],
    ["remove", { worktreePath, confirmed: "true" }, /^invalid_arguments/],
  ]) {
    const { content, details } = await pi.command(name, args);
    assert.match(content, cause);
    assert.ok(details.error.message);
  }
  assert.equal(await pi.cwd(), sandbox.repo);
  assert.deepEqual(sandbox.branches(), ["lost", "main", "task"]);
  assert.deepEqual(pi.requests, []);
});

test("print mode prints the report, and has no dialogs", needsPi, async (t) => {
  const sandbox = new ManagedSandbox(t);
  const printed = async (text) => (await runPi(sandbox, "print", text)).stdout;
  assert.match(await printed("/worktree:remove"), /takes one JSON object\. For example/);
  const create = `/worktree:create ${JSON.stringify(newBranch("task"))}`;
  assert.match(await printed(create), /is ready on branch task.*The session is now in/s);
});

test("a fork keeps the session's folder and its place in the tree", needsPi, async (t) => {
  const sandbox = new ManagedSandbox(t);
  await sandbox.make("task");
  const back = `(_, ctx) => ctx.navigateTree(
    ctx.sessionManager.getBranch().find((entry) => entry.message?.role === "assistant").id)`;
  sandbox.write(
    "../back.js",
    `export default (pi) => pi.registerCommand("back", { handler: ${back} });`,
  );
  const folder = join(sandbox.folder, "sessions");
  const args = ["--session-dir", folder, "-e", join(sandbox.folder, "back.js")];
  const pi = await sandbox.connect({ args });
  await pi.prompt("Kept");
  await pi.prompt("Abandoned");
  await pi.prompt("/back", { type: "response" });
  await pi.command("migrate", { worktreePath: sandbox.pathOf("task") });
  await pi.prompt("And now?");

  const texts = pi.requests[2].messages.map(textOf);
  assert.ok(texts.includes("Kept") && !texts.includes("Abandoned"));
  assert.equal(sandbox.sessions(folder)[1].cwd, sandbox.pathOf("task"));
});

test("the dialogs approve the setup script only as it was shown", needsPi, async (t) => {
  const sandbox = new ManagedSandbox(t);
  const { setupHookId } = sandbox.setUpWith("true\n");
  const pi = await sandbox.connect();
  async function create(reply) {
    pi.begin("create");
    await pi.answer("input", typing("Not a name"));
    assert.match((await pi.answer("input", typing("task"))).title, /is not a worktree name/);
    await pi.answer("select", choosing("detached"));
    await pi.answer("input", typing(""));
    await pi.answer("confirm", reply);
    return pi.end();
  }

  assert.equal(await create(() => ({ confirmed: false })), undefined);
  const changed = await create(({ message }) => {
    assert.ok(message.endsWith(`Content id: ${setupHookId}`));
    sandbox.setUpWith('[ "$1" = before-create ] || touch ready\n');
    return { confirmed: true };
  });
  assert.match(changed.content, /has changed since it was approved/);
  assert.ok(!existsSync(sandbox.pathOf("task")));

  await create(() => ({ confirmed: true }));
  assert.ok(existsSync(join(sandbox.pathOf("task"), "ready")));
  assert.equal(await pi.cwd(), sandbox.pathOf("task"));
});

test("a batch is checked first, checked again, and stops at a failure", needsPi, async (t) => {
  const sandbox = new ManagedSandbox(t);
  await sandbox.make("c", "b", "a");
  sandbox.write(".git/info/exclude", ".env\n");
  const pi = await sandbox.connect();
  async function pick(...names) {
    const { worktrees } = (await pi.command("list")).details;
    const ticking = ({ message }) => ({ confirmed: names.includes(message.split(" ")[0]) });
    pi.begin("remove");
    for (const _ of worktrees) await pi.answer("confirm", ticking);
    await pi.answer("select", choosing("merged branches"));
  }
  /** Says yes, after something has happened behind the dialog. */
  async function confirmAfter(change) {
    await pi.answer("confirm", () => {
      change();
      return { confirmed: true };
    });
    return pi.end();
  }

  sandbox.git("worktree", "lock", sandbox.pathOf("c"));
  await pick("a", "c");
  assert.match((await pi.end()).content, /^Nothing was removed\.\n\n.*worktrees\/c: .*locked/);
  sandbox.git("worktree", "unlock", sandbox.pathOf("c"));

  await pick("a", "b", "c");
  const { content, details } = await confirmAfter(() =>
    sandbox.git("-C", sandbox.pathOf("b"), "commit", "--allow-empty", "--message=late"),
  );
  assert.match(content, /^Removed 1 of 3\..*worktrees\/b: it changed.*Not tried: .*\/c$/s);
  assert.deepEqual(
    [details.removed.map(({ worktreePath }) => worktreePath), details.failed, details.notTried],
    [[sandbox.pathOf("a")], sandbox.pathOf("b"), [sandbox.pathOf("c")]],
  );
  assert.deepEqual(sandbox.branches(), ["b", "c", "main"]);
  assert.ok(pi.events.some(({ statusText }) => /^Removing a 1\/3: .* \(\d+s\)$/.test(statusText)));

  await pick("c");
  const late = await confirmAfter(() => sandbox.write("../worktrees/c/.env", "KEY=1\n"));
  assert.match(late.content, /^Removed 0 of 1/);
  assert.ok(existsSync(join(sandbox.pathOf("c"), ".env")));
});

test("a move is refused during a turn and during another command", needsPi, async (t) => {
  const sandbox = new ManagedSandbox(t);
  await sandbox.make("task");
  const target = { worktreePath: sandbox.pathOf("task") };
  const pi = await sandbox.connect({ script: [call("bash", { command: "sleep 1000" })] });
  await pi.prompt("Wait", { type: "tool_execution_start" });
  pi.begin("switch", target);
  await pi.end();
  pi.send({ type: "abort" });
  await pi.until({ type: "response", command: "abort" });
  assert.match(reports(pi.events)[0].content, /needs an idle agent/);

  pi.begin("remove");
  const { id } = await pi.until({ method: "confirm" });
  assert.match((await pi.command("switch", target)).content, /remove is still running/);
  pi.send({ type: "extension_ui_response", id, cancelled: true });
  await pi.end();
  assert.equal(await pi.cwd(), sandbox.repo);
});

test("a session whose folder is gone is asked for the repository", needsPi, async (t) => {
  const sandbox = new ManagedSandbox(t);
  const pi = await sandbox.connect();
  await pi.command("create", newBranch("task"));
  rmSync(sandbox.pathOf("task"), { recursive: true });
  pi.begin("switch");
  await pi.answer("input", typing(sandbox.repo));
  await pi.answer("select", choosing("Main worktree"));
  await pi.end();
  assert.equal(await pi.cwd(), sandbox.repo);
});
