import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { call, toolResults } from "./support/model.js";
import { needsPi, runPi } from "./support/pi.js";
import { Sandbox } from "./support/sandbox.js";

test("a protected checkout can be read but not written", needsPi, async (t) => {
  const sandbox = new Sandbox(t);
  sandbox.git("config", "branchme.protected", "main");
  const paths = ["a", "@a", "~/../repo/a", pathToFileURL(join(sandbox.repo, "a")).href];
  const blocked = [
    ...paths.map((path) => call("write", { path, content: "x" })),
    call("edit", { path: "README.md", edits: [{ oldText: "Test", newText: "x" }] }),
    call("bash", { command: "cat <<EOF > a\nx\nEOF" }),
  ];
  const { requests } = await runPi(sandbox, "json", "Go", {
    script: [[...blocked, call("bash", { command: "git merge-base HEAD HEAD" })]],
  });

  const results = toolResults(requests.at(-1));
  assert.equal(results.pop().trim(), sandbox.git("rev-parse", "HEAD"));
  assert.equal(results.length, blocked.length);
  for (const result of results) assert.match(result, /protected branch "main".*create_worktree/);
  assert.equal(sandbox.git("status", "--porcelain"), "");
});

test("unsaved work is guarded unless the user turns that off", needsPi, async (t) => {
  const sandbox = new Sandbox(t);
  sandbox.write("README.md", "unsaved\n");
  async function afterReset() {
    await runPi(sandbox, "json", "Go", { script: [call("bash", { command: "git reset --hard" })] });
    return readFileSync(join(sandbox.repo, "README.md"), "utf8");
  }

  assert.equal(await afterReset(), "unsaved\n");
  sandbox.git("config", "branchme.guard", "false");
  assert.equal(await afterReset(), "# Test\n");
});

test("the model is told what its command destroyed, and can restore it", needsPi, async (t) => {
  const sandbox = new Sandbox(t);
  sandbox.write("notes.txt", "unsaved\n");
  const script = [call("bash", { command: "rm notes.txt" })];
  const { requests } = await runPi(sandbox, "json", "Go", { script });
  const [, args] = toolResults(requests.at(-1))[0].match(/call restore_checkpoint (\{.*\})/);

  const { checkpoints } = (await sandbox.toolbox().call("list_checkpoints")).details;
  assert.deepEqual(
    checkpoints.map(({ cause, actor }) => [cause, actor.host]),
    [
      ["after rm notes.txt", "pi"],
      ["at a prompt", "pi"],
    ],
  );
  await runPi(sandbox, "json", "Go", { script: [call("restore_checkpoint", JSON.parse(args))] });
  assert.equal(readFileSync(join(sandbox.repo, "notes.txt"), "utf8"), "unsaved\n");
});
