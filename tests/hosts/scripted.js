// What the drivers share. Each runs one real agent client offline against a scripted model:
//
//   node claude.js '{"cwd": …, "home": …, "steps": […], "args"?: […], "env"?: {…}}'
//
// The model takes one step for each request:
//   {"tool": NAME, "input": …}     calls a tool, with "namespace" if the host has those
//   {"tool": …, "steps": […]}      starts a subagent, which has those steps
//   {"prompt": TEXT}               ends the turn; the user then sends this
// "{{REGEX}}" in an input stands for group 1 of its match in the newest result that has one.
//
// It prints {exit, stderr, first, calls, asked, unused}, where `first` is the model's first request.
// The client gets only loopback, an empty environment and a made-up key.
import { spawn, spawnSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { createServer } from "node:http";
import { networkInterfaces } from "node:os";
import { dirname, join } from "node:path";
import { json } from "node:stream/consumers";

if (!process.env.DRIVER_IS_OFFLINE) {
  const enter = 'ip link set lo up && exec env -i DRIVER_IS_OFFLINE=1 "$@"';
  const unshare = [process.getuid() ? "-rn" : "-n", "sh", "-c", enter, "sh", ...process.argv];
  const env = { PATH: "/usr/sbin:/usr/bin:/sbin:/bin" };
  process.exit(spawnSync("unshare", unshare, { stdio: "inherit", env }).status ?? 1);
}
if (Object.keys(networkInterfaces()).some((name) => name !== "lo")) throw new Error("not offline");

export const job = { args: [], env: {}, ...JSON.parse(process.argv[2]) };
export const packages = join(import.meta.dirname, "node_modules");
/** The user's next prompts. */
export const prompts = ["go"];
/** The questions that the client has put to the user. */
export const asked = [];

const scripts = [job.steps];
const calls = [];
let first;
let stderr = "";

/** Notes what the model is told of the call `id`. */
export function noteResult(id, result) {
  Object.assign(calls.find((call) => call.id === id) ?? {}, { result });
}

/** The model's next call in the conversation that begins with `opening`; none ends its turn. */
export function nextCall(request, opening = "", taskKey = "prompt") {
  first ??= request;
  const agent = Number([...opening.matchAll(/\[script (\d+)\]/g)].at(-1)?.[1] ?? 0);
  const step = scripts[agent].shift();
  if (step?.prompt) prompts.push(step.prompt);
  if (!step?.tool) return undefined;

  const find = (whole, pattern) =>
    calls.map((call) => call.result?.match(new RegExp(pattern))?.[1]).findLast(Boolean) ?? whole;
  const expand = (_, item) =>
    typeof item === "string" ? item.replace(/\{\{(.+?)\}\}/g, find) : item;
  const input = JSON.parse(JSON.stringify(step.input ?? {}), expand);
  if (step.steps) input[taskKey] = `[script ${scripts.push(step.steps) - 1}]`;
  const call = { id: `call_${calls.length}`, tool: step.tool, namespace: step.namespace, input };
  calls.push(Object.assign(call, agent ? { opening } : {}));
  return call;
}

/** Serves the model. `answer` gives the events of a stream, or nothing for an unknown request. */
export async function serve(answer) {
  const server = createServer(async (request, response) => {
    const events = answer(request.url, await json(request).catch(() => ({})));
    if (!events) return response.writeHead(404).end();
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of events) {
      const data = typeof event === "string" ? event : JSON.stringify(event);
      response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${data}\n\n`);
    }
    response.end();
  });
  await new Promise((ready) => server.listen(0, "127.0.0.1", ready));
  return `http://127.0.0.1:${server.address().port}`;
}

/** Starts the client, and reports and exits when it has ended. */
export function start(program, args, env) {
  // Codex makes no helper programs, such as apply_patch, if its home is inside TMPDIR.
  const TMPDIR = join(job.home, "tmp");
  mkdirSync(TMPDIR, { recursive: true });
  const PATH = [job.path, dirname(process.execPath), "/usr/bin", "/bin"].join(":");
  const client = spawn(program, args, {
    cwd: job.cwd,
    env: { HOME: job.home, TMPDIR, PATH, SHELL: "/bin/bash", ...env, ...job.env },
    timeout: 180_000,
  });
  client.stdin.on("error", () => {});
  client.stderr.on("data", complain);
  client.on("close", (code, signal) => {
    const report = { exit: code ?? signal, stderr, first, calls, asked, unused: scripts.flat() };
    process.stdout.write(JSON.stringify(report), () => process.exit(0));
  });
  return client;
}

export function complain(text) {
  stderr += text;
}
