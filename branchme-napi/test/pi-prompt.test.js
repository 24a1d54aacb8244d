import assert from "node:assert/strict";
import { test } from "node:test";
import { catalog } from "../dist/index.js";
import { call, textOf, toolNames } from "./support/model.js";
import { connectPi, endings, needsPi, runPi } from "./support/pi.js";
import { Sandbox } from "./support/sandbox.js";

const bytes = (value) => Buffer.byteLength(JSON.stringify(value));
const isOversized = (tool) =>
  catalog().some(({ name }) => name === tool.function.name) && bytes(tool) > 750;
const contexts = ({ messages }) =>
  messages.map(textOf).filter((text) => text.startsWith("## Automatic Git Context"));

test("a GitHub repository's tools add at most 29,000 bytes, and 750 each", needsPi, async (t) => {
  const sandbox = new Sandbox(t);
  sandbox.moveOriginToGitHub();
  const [bare] = (await runPi(sandbox, "json", "Hello", { extension: null })).requests;
  const [full] = (await runPi(sandbox, "json", "Hello")).requests;

  const added = full.tools.filter((tool) => !toolNames(bare).includes(tool.function.name));
  const expected = catalog().filter(({ toolset }) =>
    ["git", "github", "managed"].includes(toolset),
  );
  assert.deepEqual(
    toolNames({ tools: added }),
    expected.map(({ name }) => name),
  );
  const total = bytes(full) - bytes(bare);
  const largest = Math.max(...added.map(bytes));
  t.diagnostic(`${added.length} tools add ${total} bytes in all; the largest has ${largest}`);
  assert.ok(total <= 29_000, `${total} bytes`);
  assert.deepEqual(toolNames({ tools: added.filter(isOversized) }), []);
});

test("the context is sent when it is news, and never breaks the cache", needsPi, async (t) => {
  const sandbox = new Sandbox(t);
  const pi = await connectPi(sandbox);
  await pi.prompt("One");
  await pi.prompt("Two");
  sandbox.git("switch", "--create", "elsewhere");
  await pi.prompt("Three");

  assert.deepEqual(
    pi.requests.map((request) => contexts(request).length),
    [1, 1, 2],
  );
  assert.match(contexts(pi.requests[2])[1], /Branch: "elsewhere"/);
  for (const [index, later] of pi.requests.slice(1).entries()) {
    const earlier = pi.requests[index];
    assert.deepEqual(later.tools, earlier.tools);
    assert.deepEqual(later.messages.slice(0, earlier.messages.length), earlier.messages);
  }

  await pi.prompt("Four");
  pi.send({ type: "compact" });
  assert.equal((await pi.until({ type: "response", command: "compact" })).success, true);
  await pi.prompt("Five");
  assert.match(textOf(pi.requests.at(-1).messages.at(-1)), /Branch: "elsewhere"/);
});

test("nothing that the model is told names a tool that is off", needsPi, async (t) => {
  const sandbox = new Sandbox(t);
  for (const tools of ["read,bash", "read,git_log"]) {
    const { requests } = await runPi(sandbox, "json", "Hello", { args: ["--tools", tools] });
    assert.doesNotMatch(JSON.stringify(requests), /Git Context|branch_status|undo_operation/);
  }
});

test("Herdr's and Graphite's tools and notes appear where they apply", needsPi, async (t) => {
  const sandbox = new Sandbox(t);
  const [elsewhere] = (await runPi(sandbox, "json", "Hello")).requests;
  assert.doesNotMatch(JSON.stringify(elsewhere), /herdr|graphite/i);

  const script = (version, answer) =>
    `#!/bin/sh\n[ "$1" = --version ] && echo ${version} && exit\n${answer}\n`;
  sandbox.write("../bin/gt", script("1.8.6", "echo main"), { mode: 0o755 });
  sandbox.write("../bin/herdr", script("herdr 0.8.2", "echo garbage"), { mode: 0o755 });
  sandbox.write(".git/.graphite_repo_config", '{"trunk": "main"}');
  sandbox.env.PATH = `${sandbox.folder}/bin:${sandbox.env.PATH}`;
  sandbox.env.HERDR_ENV = "1";
  const calls = [
    call("graphite", { operation: "inspect", target: "trunk" }),
    call("herdr_worktree", { operation: "list" }),
  ];
  const { requests, events } = await runPi(sandbox, "json", "Hello", { script: calls });

  const told = requests[0].messages.map(textOf).join("\n");
  assert.match(told, /This is a Herdr pane/);
  assert.match(told, /This repository uses Graphite/);
  assert.deepEqual(toolNames({ tools: requests[0].tools.filter(isOversized) }), []);
  const [trunk, list] = endings(events);
  assert.equal(trunk.result.details.output, "main");
  assert.match(list.result.content[0].text, /unexpected_output/);
});
