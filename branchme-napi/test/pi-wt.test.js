// The user in a bare layout: /wt.
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { test } from "node:test";
import { bash, Layout, worktree, write } from "./support/layout.js";
import { call, textOf } from "./support/model.js";
import { needsPi } from "./support/pi.js";
import { needsTerminal, openTerminal } from "./support/terminal.js";

const yes = () => ({ confirmed: true });
const branches = (layout) => layout.bare("branch", "--format=%(refname:short)").split("\n");

test("new, use, sync and the picker move the session", needsPi, async (t) => {
  const layout = new Layout(t);
  layout.put("main/draft", "mine\n");
  layout.bare("config", "bare-worktrees.postCreate", "echo broken; exit 3");
  const pi = await layout.connect({
    script: ["Hi.", worktree("create", "y"), "Made.", write("a")],
  });
  async function assertIn(name) {
    pi.send({ type: "bash", command: "pwd" });
    const { data } = await pi.until({ type: "response", command: "bash" });
    assert.equal(data.output.trim(), layout.path(name));
    assert.doesNotMatch(pi.footers().at(-1), /↪/);
  }

  await pi.wt("new x --from main --move");
  await assertIn("x");
  assert.ok(layout.has("x/draft") && !layout.has("main/draft"));
  while (pi.footers().at(-1) !== "⎇ x ●") await pi.until({ statusKey: "wt" });
  await pi.prompt("Hello");
  assert.match(pi.requests[0].messages.map(textOf).join("\n"), /Warning: .*broken/s);

  await pi.prompt("Make y");
  assert.match(await pi.wt("list"), /main \(read-only\)\n {2}x\n {2}y \(active\)/);
  await pi.wt("sync");
  await assertIn("y");
  assert.match(await pi.wt("sync"), /in y already/);
  await pi.wt("use main");
  await assertIn("main");
  await pi.wt("", () => ({ value: "x" }));
  await assertIn("x");
  await pi.prompt("Write");
  assert.ok(layout.has("x/a"));
  assert.ok(pi.requests.at(-1).messages.some((message) => textOf(message) === "Hello"));
});

test(
  "a slow /wt new excludes a second, and waits for a turn begun meanwhile",
  needsPi,
  async (t) => {
    const layout = new Layout(t);
    layout.add("home");
    layout.bare("config", "bare-worktrees.postCreate", "until [ -e ../go ]; do sleep 0.1; done");
    const script = [bash("until [ -e ../on ]; do sleep 0.1; done"), write("a")];
    const pi = await layout.connect({ from: "home", script });
    pi.send({ id: "slow", type: "prompt", message: "/wt new x" });
    const { statusKey } = await pi.until({ statusText: "/wt new x (0s)" });
    assert.match(await pi.wt("new y"), /\/wt new x is still running/);

    await pi.prompt("Write", { type: "tool_execution_start" });
    layout.put("go", "");
    await pi.until({ statusKey, statusText: undefined });
    await pi.wt("list");
    layout.put("on", "");
    await pi.until({ id: "slow" });
    assert.ok(layout.has("home/a") && !layout.has("x/a") && !layout.has("y"));
    assert.equal(pi.bus().at(-1).active.name, "x");
  },
);

test("a session whose worktree is gone can leave it", needsPi, async (t) => {
  const layout = new Layout(t);
  layout.add("feat/old");
  const script = [write(layout.path("main/a")), "Blocked.", write("a")];
  const pi = await layout.connect({ from: "feat/old", script });
  await pi.wt("list");
  layout.bare("worktree", "remove", layout.path("feat/old"));
  assert.match(await pi.wt("list"), /main \(read-only\)/);
  await pi.prompt("Write on main");
  assert.ok(!layout.has("main/a"));
  await pi.wt("new x");
  await pi.prompt("Write");
  assert.ok(layout.has("x/a") && !layout.has("feat/old"));
});

test("a mistake made in the settings meanwhile is told to the user", needsPi, async (t) => {
  const layout = new Layout(t);
  const pi = await layout.connect();
  await pi.wt("list");
  layout.bare("config", "bare-worktrees.autoLink", "maybe");
  assert.match(await pi.wt("list"), /Warning: .*config: autolink is "maybe"/);
  assert.match(await pi.wt("new x"), /Next: Correct that file/);
  assert.ok(!layout.has("x"));
});

test("Escape ends a postCreate that hangs, and the shortcut picks", needsTerminal, async (t) => {
  const layout = new Layout(t);
  layout.put("main/draft", "mine\n");
  layout.bare("config", "bare-worktrees.postCreate", "touch ../begun; sleep 600");
  const { press, screen } = await openTerminal(t, layout, { cwd: layout.path("main") });
  await screen(/⌂ main · ro/);
  press("/wt new x --move", "Enter");
  await screen((text) => /--move: .*\(\d+s\)/.test(text) && layout.has("begun"));
  press("Escape");
  await screen(/cancelled.*session is now in.*⎇ x ●/s);
  assert.equal(layout.read("x/draft"), "mine\n");
  press("C-M-w");
  await screen(/Switch into a worktree/);
});

test("a temporary session is routed instead of moved", needsPi, async (t) => {
  const layout = new Layout(t);
  const pi = await layout.connect({ script: [write("a")], args: ["--no-session"] });
  assert.match(await pi.wt("new x"), /did not move: a temporary session.*routed there/s);
  await pi.prompt("Write");
  assert.ok(layout.has("x/a"));
});

test("off needs a yes, lifts the layout's rule, and survives a resume", needsPi, async (t) => {
  const layout = new Layout(t);
  const commit = call("commit_changes", { action: "commit", message: "feat: add files" });
  const pi = await layout.connect({ script: [[write("a"), bash("touch b"), commit]] });
  assert.match(await pi.wt("off"), /stays on/);
  await pi.wt("off", yes);
  assert.deepEqual([pi.footers().at(-1), pi.bus().at(-1).enforcement], ["wt off", "off"]);
  await pi.prompt("Go");
  assert.equal(layout.in("main", "show", "--name-only", "--format="), "a\nb");

  const resumed = { args: ["--continue"] };
  await layout.run([write("c")], resumed);
  await layout.run([], { ...resumed, prompt: "/wt on" });
  assert.match((await layout.run([], { ...resumed, prompt: "/wt off" })).stderr, /asks first/);
  await layout.run([write("d")], resumed);
  assert.ok(layout.has("main/c") && !layout.has("main/d"));
});

test("rm, link and doctor do only what their flags say", needsPi, async (t) => {
  const layout = new Layout(t);
  for (const name of ["home", "dirty", "merged"]) layout.add(name);
  layout.put("dirty/a", "a\n");
  const pi = await layout.connect({ from: "home" });
  for (const [words, answer] of [
    ["rm", /branch is missing\.\nUsage: \/wt rm <branch> \[--force\] \[--branch\]/],
    ["rm dirty --froce", /--froce.*\nUsage/],
    ["rm dirty merged", /"merged" is one word too many/],
    ["new x --from", /--from.*\nUsage/],
    ["constructor", /no subcommand/],
    ["use nowhere", /Next: See \/wt list/],
    ["rm 'no where'", /"no where"\nNext: See \/wt list\.$/],
    ["new x --from nowhere", /Next: Give --from a branch/],
    ["rm main --force", /protected/],
    ["rm home", /This session is in it/],
    ["rm dirty", /add --force/],
    ["rm dirty --force", /remains/],
    [`rm "${layout.path("merged")}" --branch`, /is deleted/],
  ]) {
    assert.match(await pi.wt(words), answer);
  }
  assert.deepEqual(branches(layout), ["dirty", "home", "main"]);
  assert.ok(!layout.has("dirty") && !layout.has("merged"));

  layout.put(".shared-env/.env", "KEY=1\n");
  assert.match(await pi.wt("doctor"), /home: not linked/);
  await pi.until({ statusText: "⎇ home ⚠1 links" });
  await pi.wt("link");
  assert.ok(layout.has("home/.env") && !layout.has("main/.env"));
  await pi.wt("doctor --fix");
  assert.ok(layout.has("main/.env"));
});

test("clean drops no work without showing it", needsPi, async (t) => {
  const layout = new Layout(t);
  for (const name of ["done", "dirty", "unmerged", "release/1"]) layout.addGone(name);
  for (const name of ["local", "missing"]) layout.add(name);
  rmSync(layout.path("missing"), { recursive: true });
  layout.put("dirty/notes.txt", "mine\n");
  for (const name of ["dirty", "unmerged"]) {
    layout.put(`${name}/work`, "work\n");
    layout.in(name, "add", "work");
    layout.in(name, "commit", "--message", name);
  }
  assert.match((await layout.run([], { prompt: "/wt clean" })).stderr, /Nothing was removed/);

  const pi = await layout.connect();
  const losses = [];
  const tickingAll = (confirmed) => (question) => {
    if (question.title.startsWith("Remove these")) return yes();
    losses.push(question.message);
    return { confirmed };
  };
  assert.match(await pi.wt("clean", tickingAll(false)), /Kept dirty.*Kept unmerged/s);
  assert.deepEqual(branches(layout), ["dirty", "local", "main", "release/1", "unmerged"]);
  assert.equal(layout.read("dirty/notes.txt"), "mine\n");
  assert.match(losses[0], /with changes to notes\.txt\?/);
  assert.match(losses[1], /Warning: branch unmerged has work that main lacks/);

  await pi.wt("clean", tickingAll(true));
  assert.deepEqual(branches(layout), ["dirty", "local", "main", "release/1"]);
  assert.ok(!layout.has("dirty") && !layout.has("unmerged"));
});

test("setup over RPC keeps quotes and an emptied list", needsPi, async (t) => {
  const layout = new Layout(t);
  layout.add("release/1");
  const pi = await layout.connect({ from: "release/1", script: [write("a")] });
  const answers = { Protected: "", "Post-create": 'echo "a, b" > made\n\ntrue' };
  assert.match(await pi.wt("setup"), /Nothing was saved/);
  const said = await pi.wt("setup", ({ title, prefill, options }) => ({
    value: answers[title.split(" ")[0]] ?? prefill ?? options[0],
  }));
  assert.match(said, /^Saved in .*Nothing is amiss/s);
  await pi.prompt("Write");
  await pi.wt("new x");
  assert.ok(layout.has("release/1/a"));
  assert.equal(layout.read("x/made"), "a, b\n");
});

test(
  "the setup screen, the picker, clean and the footer in a terminal",
  needsTerminal,
  async (t) => {
    const layout = new Layout(t);
    for (const name of ["done", "dirty"]) layout.addGone(name);
    layout.put("dirty/a", "a\n");
    const { press, screen } = await openTerminal(t, layout, { cwd: layout.path("main") });
    await screen(/⌂ main · ro/);

    press("/wt setup", "Enter");
    await screen(/Shared env folder +\.shared-env/);
    press("C-u", "../out", "Down", "Down", "Down", "hot/*", "Down", "Down", "Down", "Space", "C-s");
    await screen(/not saved: sharedenv.*hot\/\*/s);
    press("C-u", ".env.d", ...Array(10).fill("Enter"));
    await screen(/Saved in/);
    const { settings } = (await layout.toolbox({ cwd: layout.root }).layout()).layout;
    assert.deepEqual(
      [settings.sharedEnv, settings.protected, settings.fetchBeforeCreate],
      [".env.d", ["release/*", "hot/*"], true],
    );

    press("/wt clean", "Enter");
    await screen(/\[ \] dirty: .*\[x\] done: /s);
    press("Enter");
    await screen(/"done" is deleted/);
    assert.deepEqual(branches(layout), ["dirty", "main"]);

    press("/wt ", "Enter");
    await screen(/Switch into a worktree.*main \(active, read-only\)/s);
    press("Enter");
    await screen(/session is now in.*⎇ dirty/s);
  },
);
