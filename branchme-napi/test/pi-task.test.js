import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { call, textOf, toolResults } from "./support/model.js";
import { connectPi, endings, needsPi, runPi } from "./support/pi.js";
import { Sandbox } from "./support/sandbox.js";

const modes = {
  JSON: (sandbox, script) => runPi(sandbox, "json", "Add a greeting", { script }),
  async RPC(sandbox, script) {
    const pi = await connectPi(sandbox, { script });
    await pi.prompt("Add a greeting");
    return pi;
  },
};

for (const [mode, run] of Object.entries(modes)) {
  test(`a whole task in ${mode} mode`, needsPi, async (t) => {
    const sandbox = new Sandbox(t);
    const worktreePath = join(sandbox.folder, "greet");
    const branches = { sourceBranch: "greet", targetBranch: "main" };
    const { requests, events } = await run(sandbox, [
      call("create_worktree", { worktreePath, branchName: "greet", branchMode: "new" }),
      call("write", { path: join(worktreePath, "hello.txt"), content: "Hello\n" }),
      call("commit_changes", { action: "commit", worktreePath }),
      "feat: add a greeting",
      // Each needs the one before, so they must run one at a time.
      [call("integrate_branch", branches), call("push_branch"), call("land_branch", branches)],
    ]);

    assert.equal(
      sandbox.git("-C", sandbox.remote, "log", "-1", "--format=%s"),
      "feat: add a greeting",
    );
    assert.deepEqual(sandbox.branches(), ["main"]);
    assert.ok(!existsSync(worktreePath));

    const [system, prompt, context] = requests[0].messages.map(textOf);
    assert.match(system, /prefer the dedicated tools/);
    assert.equal(prompt, "Add a greeting");
    assert.match(
      context,
      /^## Automatic Git Context\n.*\n- Branch: "main"; upstream "origin\/main"/,
    );

    const drafting = requests[3];
    assert.equal(drafting.tools, undefined);
    assert.equal(drafting.messages.length, 2);
    assert.match(textOf(drafting.messages[1]), /hello\.txt/);

    const results = toolResults(requests.at(-1));
    assert.equal(results.length, 6);
    assert.match(
      results[2],
      /^Committed \w+: feat: add a greeting\nWorktree: .*"greet"\noperationId: \w+$/,
    );
    for (const result of results) assert.ok(result.length < 600 && !result.includes('": '), result);

    const ended = endings(events);
    assert.ok(ended.every(({ isError }) => !isError));
    assert.equal(ended[2].result.details.committed.subject, "feat: add a greeting");
    assert.equal(ended[2].result.usage.output, 10);
    assert.equal(ended[5].result.details.complete, true);
    const updates = events.flatMap(({ partialResult }) =>
      partialResult ? textOf(partialResult) : [],
    );
    assert.ok(updates.includes("push_branch: verifying"));
  });
}
