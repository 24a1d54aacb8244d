// The model in a bare layout: enforcement, routing, and what it is told.
import assert from "node:assert/strict";
import { existsSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { bash, Layout, worktree, write } from "./support/layout.js";
import { call, textOf, toolNames, toolResults } from "./support/model.js";
import { needsPi, runPi } from "./support/pi.js";

const results = ({ requests }) => toolResults(requests.at(-1));
const section = ({ messages }) =>
  /<worktrees>\s*(.*?)\s*<\/worktrees>/s.exec(textOf(messages[0]))?.[1];
const commit = call("commit_changes", { action: "commit", message: "feat: add files" });

for (const [how, arrange] of [
  ["one by one", (calls) => calls],
  ["in one batch", (calls) => [calls]],
]) {
  test(
    `main is blocked, and calls after create land in the worktree, ${how}`,
    needsPi,
    async (t) => {
      const layout = new Layout(t);
      layout.put(".shared-env/.env", "KEY=1\n");
      const calls = [worktree("create", "feat/x"), write("a"), bash("echo b > b"), commit];
      const run = await layout.run([write("a"), ...arrange(calls), worktree("status")]);

      assert.match(results(run)[0], /protected branch "main".*worktree \{"action":"create"/);
      assert.match(results(run).at(-1), /feat\/x.*routed there.*Enforcement is on/s);
      assert.equal(layout.in("feat/x", "show", "--name-only", "--format="), "a\nb");
      assert.equal(layout.in("main", "status", "--porcelain"), "");
      assert.equal(layout.bare("rev-list", "--count", "main"), "1");
      for (const name of ["main", "feat/x"]) {
        assert.equal(readlinkSync(layout.path(name, ".env")), layout.path(".shared-env/.env"));
      }
      for (const tool of run.requests[0].tools.filter(
        (tool) => tool.function.name === "worktree",
      )) {
        assert.ok(JSON.stringify(tool).length <= 750, `${JSON.stringify(tool).length} bytes`);
      }
    },
  );
}

test("routed paths are read as Pi reads them, and links are followed", needsPi, async (t) => {
  const layout = new Layout(t, "no\u00a0break");
  layout.add("x");
  layout.put("x/only-here", "");
  symlinkSync(layout.path("main"), layout.path("x/door"));
  const run = await layout.run(
    [
      [worktree("use", "x"), write("@at"), write("~/tilde"), write("door/a"), write("../main/b")],
      [call("ls"), call("read", { path: "at" }), call("subagent"), call("subagent", { cwd: "y" })],
    ],
    { args: ["--tools", "worktree,write,read,ls,subagent"] },
  );
  const [, , , linked, dotted, listed, ...rest] = results(run);
  for (const result of [linked, dotted]) assert.match(result, /protected branch "main"/);
  assert.match(listed, /only-here/);
  assert.deepEqual(rest, ["new\n", layout.path("x"), "y"]);
  assert.ok(layout.has("x/at") && existsSync(join(layout.env.HOME, "tilde")));
  assert.equal(layout.in("main", "status", "--porcelain"), "");
});

test("a session in a subdirectory is not routed", needsPi, async (t) => {
  const layout = new Layout(t);
  layout.add("x");
  layout.put("x/sub/keep", "");
  await layout.run([write("a"), worktree("use", "x"), bash("touch b")], { from: "x/sub" });
  assert.ok(layout.has("x/sub/a") && layout.has("x/sub/b"));
});

test("nothing runs elsewhere once the active worktree is gone", needsPi, async (t) => {
  const layout = new Layout(t);
  layout.add("home");
  const vanish = () => {
    rmSync(layout.path("x"), { recursive: true });
    return [bash("touch a"), write("b"), commit];
  };
  const script = [worktree("create", "x"), vanish, worktree("use", "home"), write("c")];
  const run = await layout.run(script, { from: "home" });
  for (const result of results(run).slice(1, 4)) assert.match(result, /Nothing ran.* is gone/);
  assert.equal(layout.in("home", "status", "--porcelain"), "?? c");
  assert.ok(!layout.has("x"));
});

test("a cd that fails stops the command", needsPi, async (t) => {
  const layout = new Layout(t);
  layout.add("home");
  // Both calls are routed before either runs, and the prefix runs before the cd.
  const prefix = 'rm -rf "$PWD/../x"';
  layout.put("home/.pi/settings.json", JSON.stringify({ shellCommandPrefix: prefix }));
  const run = await layout.run([worktree("create", "x"), bash("touch a")], {
    from: "home",
    args: ["--approve"],
  });
  assert.match(results(run)[1], /cd: .*No such file/);
  assert.ok(!layout.has("home/a"));
});

test("the active worktree can be removed, but not the session's own", needsPi, async (t) => {
  const layout = new Layout(t);
  layout.add("home");
  const removals = [
    worktree("remove", "home"),
    call("remove_worktree", { worktreePath: layout.path("home") }),
    worktree("remove", "x"),
  ];
  const run = await layout.run([worktree("create", "x"), ...removals, write("a")], {
    from: "home",
  });
  for (const result of results(run).slice(1, 3)) assert.match(result, /^current_worktree/);
  assert.match(results(run)[3], /is gone\. Relative paths .*home"/);
  assert.ok(layout.has("home/a") && !layout.has("x"));
});

test("from the root, a task is made, published and landed", needsPi, async (t) => {
  const layout = new Layout(t);
  layout.in("main", "branch", "--set-upstream-to=origin/main");
  const mergeThenLand = () => {
    layout.git("-C", layout.remote, "branch", "--force", "main", "x");
    return call("land_branch", { sourceBranch: "x", targetBranch: "main" });
  };
  const task = [worktree("create", "x"), write("a"), commit, call("push_branch"), mergeThenLand];
  const run = await layout.run([write("a"), ...task], { from: "." });
  assert.match(results(run)[0], /read-only/);
  assert.ok(layout.has("main/a") && !layout.has("x") && !layout.has("a"), results(run).at(-1));
});

test("our own tools respect the protected branches", needsPi, async (t) => {
  const layout = new Layout(t);
  layout.add("release/1");
  for (const name of ["main", "release/1"]) layout.put(`${name}/a`, "a\n");
  const run = await layout.run([commit, worktree("use", "release/1"), commit]);
  for (const index of [0, 2]) assert.match(results(run)[index], /^protected_branch/);
  assert.equal(layout.bare("rev-list", "--count", "--all"), "1");
});

test("the active worktree survives a resume", needsPi, async (t) => {
  const layout = new Layout(t);
  await layout.run([worktree("create", "x")]);
  await layout.run([write("a")], { args: ["--continue"] });
  assert.equal(layout.read("x/a"), "new\n");

  layout.bare("worktree", "remove", "--force", layout.path("x"));
  const run = await layout.run([write("b")], { args: ["--continue"] });
  assert.match(run.stderr, /active worktree .* is gone/);
  assert.match(results(run).at(-1), /protected branch "main"/);
});

test("a fork in another worktree is not routed back", needsPi, async (t) => {
  const layout = new Layout(t);
  layout.add("away");
  const [{ id }] = (await layout.run([worktree("create", "x")])).events;
  const run = await layout.run([write("a")], { from: "away", args: ["--fork", id] });
  assert.match(results(run)[0], /routed there/);
  assert.ok(layout.has("away/a") && !layout.has("x/a"));
});

test("the footer and the bus follow, and the prompt's cache holds", needsPi, async (t) => {
  const layout = new Layout(t);
  const work = [worktree("create", "x"), call("push_branch"), write("a"), commit, write("b")];
  const pi = await layout.connect({ script: [work] });
  await pi.prompt("One");
  await pi.until({ statusKey: "bus" });
  assert.deepEqual(pi.footers(), ["⌂ main · ro", "⎇ x ↪", "⎇ x ↪ ● ↑1"]);
  const state = (name, more) => ({
    root: layout.root,
    active: { branch: name, path: layout.path(name), name, protected: name === "main" },
    enforcement: "on",
    routed: name !== "main",
    live: null,
    ...more,
  });
  const live = { dirty: true, ahead: 1, behind: 0, gone: false, missingLinks: 0 };
  assert.deepEqual(pi.bus(), [state("main"), state("x"), state("x", { live })]);

  await pi.prompt("Two");
  const [first, , last] = pi.requests;
  assert.match(section(first), /Read-only branches: main, release\/\*.*"feat\/my-task"/s);
  assert.deepEqual(last.messages.slice(0, first.messages.length), first.messages);
  assert.match(textOf(last.messages.at(-1)), /Branch: "x".*routed there.*is writable/s);
});

test("the prompt's section can be replaced or left out", needsPi, async (t) => {
  const layout = new Layout(t, "{state}");
  const sent = async (settings) => {
    layout.setGlobal(settings);
    const { requests, stderr } = await layout.run([]);
    return [section(requests[0]), stderr];
  };
  const names = "{root} {active} {activePath} {state} {branchTemplate} {example} {baseBranch}";
  layout.write("../agent/mine.md", `${names} {protected} {other}\n`);
  const defaults = { branchTemplate: "task/{slug}" };
  assert.deepEqual(await sent({ systemPromptFile: "mine.md", defaults }), [
    `${layout.root} main ${layout.path("main")} read-only task/{slug} task/my-task main main, release/* {other}`,
    "",
  ]);
  assert.deepEqual(await sent({ systemPrompt: false }), [undefined, ""]);
  const [builtIn, warnings] = await sent({ systemPromptFile: "none.md", systemPrompt: "no" });
  assert.match(builtIn, /is a bare layout/);
  assert.match(warnings, /worktrees\.json: systemPrompt must be.*none\.md can't be read/s);
});

test("outside a layout it is silent, unless asked to warn", needsPi, async (t) => {
  const layout = new Layout(t);
  const pi = await layout.connect({ from: "../repo" });
  await pi.prompt("Hello");
  assert.ok(!pi.events.some(({ method }) => method === "notify"));
  assert.ok(!toolNames(pi.requests[0]).includes("worktree") && !section(pi.requests[0]));
  const nothing = { root: null, active: null, enforcement: "off", routed: false, live: null };
  assert.deepEqual(pi.bus(), [nothing]);
  assert.match(await pi.wt("list"), /in no bare layout/);

  layout.setGlobal({ warnWhenNotBare: true });
  assert.match((await runPi(layout, "print", "Hello")).stderr, /in no bare layout/);
});

test("starting in a layout runs no Git", needsPi, async (t) => {
  const layout = new Layout(t);
  layout.put(".shared-env/.env", "KEY=1\n");
  symlinkSync(layout.path(".shared-env/.env"), layout.path("main/.env"));
  layout.write("../bin/git", '#!/bin/sh\necho "$@" >> "$HOME/ran"\n', { mode: 0o755 });
  layout.env.PATH = `${join(layout.folder, "bin")}:${layout.env.PATH}`;
  assert.match((await layout.run([], { prompt: "/wt help" })).stderr, /\/wt sync/);
  assert.ok(!existsSync(join(layout.env.HOME, "ran")));
});

test("no tool of ours takes a worktree off its branch", needsPi, async (t) => {
  const layout = new Layout(t);
  const run = await layout.run([call("create_branch", { branchName: "q" }), write("a")]);
  for (const result of results(run)) assert.match(result, /worktree \{"action":"create"/);
  assert.equal(layout.in("main", "status", "--short", "--branch"), "## main");
});
