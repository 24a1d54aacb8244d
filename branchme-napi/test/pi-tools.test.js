import assert from "node:assert/strict";
import { test } from "node:test";
import { call, toolNames, toolResults } from "./support/model.js";
import { connectPi, endings, needsPi, runPi } from "./support/pi.js";
import { Sandbox } from "./support/sandbox.js";

const commit = { action: "commit", message: "feat: add a", confirm: true };

test("refusals reach the model, and coerced consent is one", needsPi, async (t) => {
  const sandbox = new Sandbox(t);
  const expectedHead = sandbox.git("commit-tree", "-m", "unmerged", "HEAD^{tree}");
  sandbox.git("branch", "work", expectedHead);
  sandbox.write("a.txt", "a\n");
  const retire = (force) =>
    call("retire_branch", { branchName: "work", targetBranch: "main", expectedHead, force });
  const { requests, events } = await runPi(sandbox, "json", "Tidy up", {
    script: [
      [retire(1), retire("true"), call("commit_changes", commit)],
      call("commit_changes", { action: "commit" }),
      400,
    ],
  });

  const results = toolResults(requests.at(-1));
  assert.match(results[0], /force must be the JSON value true or false\nNext: /);
  assert.match(results[1], /force must be the JSON value true or false/);
  assert.match(results[2], /^not_confirmed \(nothing changed\): .*\nNext: /);
  assert.match(results[3], /drafted no subject .*the script says no/);
  assert.ok(endings(events).every(({ isError }) => isError));
  assert.equal(endings(events)[2].result.details.error.code, "not_confirmed");
  assert.deepEqual(sandbox.branches(), ["main", "work"]);
  assert.equal(sandbox.git("status", "--porcelain"), "?? a.txt");
});

test("the user can decline, abort or confirm a change", needsPi, async (t) => {
  const sandbox = new Sandbox(t);
  sandbox.write("a.txt", "a\n");
  const step = call("commit_changes", commit);
  const pi = await connectPi(sandbox, { script: [step, "Declined.", step, step] });
  async function answer(reply) {
    const { id, message } = await pi.prompt("Commit", { method: "confirm" });
    assert.match(message, /feat: add a/);
    pi.send({ id, ...reply });
    await pi.until({ type: "agent_settled" });
    return endings(pi.events).at(-1).result.details;
  }

  const type = "extension_ui_response";
  assert.equal((await answer({ type, confirmed: false })).error.code, "not_confirmed");
  assert.equal((await answer({ type: "abort" })).error.code, "cancelled");
  assert.equal((await answer({ type, confirmed: true })).committed.subject, "feat: add a");
});

test(
  "GitHub's tools come with a GitHub remote, unless the user left them out",
  needsPi,
  async (t) => {
    const sandbox = new Sandbox(t);
    sandbox.git("remote", "remove", "origin");
    const { configuration: expectedConfig } = (await sandbox.toolbox().call("list_remotes"))
      .details;
    const url = "https://github.com/acme/widgets.git";
    const { requests } = await runPi(sandbox, "json", "Add the remote", {
      script: [call("add_remote", { name: "origin", url, expectedConfig })],
      args: ["--tools", "read,add_remote,pull_request"],
    });
    assert.deepEqual(requests.map(toolNames), [
      ["read", "add_remote"],
      ["read", "add_remote", "pull_request"],
    ]);
  },
);

test("tools that were hidden come back after a restart", needsPi, async (t) => {
  const sandbox = new Sandbox(t);
  const first = await runPi(sandbox, "json", "One");
  sandbox.moveOriginToGitHub();
  const second = await runPi(sandbox, "json", "Two", { args: ["--continue"] });
  assert.ok(!toolNames(first.requests[0]).includes("pull_request"));
  assert.ok(toolNames(second.requests[0]).includes("pull_request"));
});
