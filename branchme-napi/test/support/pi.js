// The real Pi, offline, with the extension and a scripted model.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { startModel } from "./model.js";

export const PACKAGE = fileURLToPath(new URL("../..", import.meta.url));
const HOST = join(PACKAGE, "test/host/node_modules");
const PI = join(HOST, "@earendil-works/pi-coding-agent");

/** The options of a test that runs Pi. The timeout only ends a hang. */
export const needsPi = {
  skip: !existsSync(PI) && "Pi is not installed: run test/install",
  timeout: 300_000,
};

/** The command that starts Pi in the sandbox, and the requests that its model gets. */
export async function preparePi(sandbox, { script = [], extension = PACKAGE, args = [] } = {}) {
  const { url, requests } = await startModel(sandbox, script);
  const scripted = { baseUrl: url, api: "openai-completions", apiKey: "x", models: [{ id: "m" }] };
  sandbox.write("../agent/models.json", JSON.stringify({ providers: { scripted } }));
  if (!existsSync(join(sandbox.folder, "agent/settings.json"))) {
    sandbox.write("../agent/settings.json", '{"compaction": {"keepRecentTokens": 1}}');
  }
  const cli = join(PI, JSON.parse(readFileSync(join(PI, "package.json"))).bin.pi);
  return {
    requests,
    node: join(HOST, "node/bin/node"),
    args: [cli, "--model", "scripted/m", ...(extension ? ["-e", extension] : []), ...args],
    env: { ...sandbox.env, PI_CODING_AGENT_DIR: join(sandbox.folder, "agent"), PI_OFFLINE: "1" },
  };
}

async function start(sandbox, mode, options) {
  const { requests, node, args, env } = await preparePi(sandbox, options);
  const child = spawn(node, [...args, ...mode], { cwd: options?.cwd ?? sandbox.repo, env });
  const closed = once(child, "close");
  sandbox.defer(() => child.kill() && closed);
  return { child, closed, requests, stderr: text(child.stderr) };
}

/** Runs one prompt in the mode `json` or `print`. */
export async function runPi(sandbox, mode, prompt, options) {
  const flags = mode === "json" ? ["--mode", "json"] : ["--print"];
  const { child, closed, requests, stderr } = await start(sandbox, [...flags, prompt], options);
  child.stdin.end();
  const stdout = await text(child.stdout);
  assert.deepEqual(await closed, [0, null], await stderr);
  const lines = mode === "json" ? stdout.split("\n").filter(Boolean) : [];
  return { requests, stdout, stderr: await stderr, events: lines.map((line) => JSON.parse(line)) };
}

/** Starts Pi in RPC mode. */
export async function connectPi(sandbox, options) {
  const { child, requests, stderr } = await start(sandbox, ["--mode", "rpc"], options);
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const events = [];
  const send = (record) => child.stdin.write(`${JSON.stringify(record)}\n`);

  /** Reads up to the next record that has all these members. */
  async function until(members) {
    for (;;) {
      const { done, value } = await lines.next();
      if (done) assert.fail(`Pi ended early: ${await stderr}`);
      const event = JSON.parse(value);
      events.push(event);
      if (Object.entries(members).every(([key, wanted]) => event[key] === wanted)) return event;
    }
  }

  function prompt(message, end = { type: "agent_settled" }) {
    send({ type: "prompt", message });
    return until(end);
  }

  return { requests, events, send, until, prompt };
}

/** How each tool call ended, in order. */
export const endings = (events) => events.filter(({ type }) => type === "tool_execution_end");
