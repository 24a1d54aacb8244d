// Runs Codex through `codex app-server`, as its own interfaces do; see scripted.js. It trusts the
// project, and the hooks unless "distrust" is set. It approves each request, and leaves each form empty.
// With "manage" it runs only `codex ARGS`.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import {
  asked,
  complain,
  job,
  nextCall,
  noteResult,
  packages,
  prompts,
  serve,
  start,
} from "./scripted.js";

const textOf = (content) =>
  typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("\n");

function answer(body) {
  // What a hook adds comes in a message beside the result.
  let id;
  let told = "";
  for (const item of body.input) {
    if (item.type?.endsWith("_call")) [id, told] = [item.call_id, ""];
    else if (item.type?.endsWith("_output")) told = textOf(item.output) + told;
    else if (item.role === "developer") told += `\n${textOf(item.content)}`;
    else continue;
    noteResult(id, told);
  }
  const tasks = body.input.filter((item) => item.role !== "assistant" && !item.call_id);
  // Side requests, such as for a title, ask for a format.
  const call = !body.text?.format && nextCall(body, JSON.stringify(tasks), "message");
  if (!call) {
    return { type: "message", role: "assistant", content: [{ type: "output_text", text: "done" }] };
  }
  const named = { call_id: call.id, name: call.tool, namespace: call.namespace };
  if (typeof call.input === "string")
    return { type: "custom_tool_call", ...named, input: call.input };
  return { type: "function_call", ...named, arguments: JSON.stringify(call.input) };
}

const url = await serve((path, body) => {
  if (path !== "/v1/responses") return undefined;
  const id = crypto.randomUUID();
  const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 };
  return [
    { type: "response.created", response: { id } },
    { type: "response.output_item.done", item: answer(body) },
    { type: "response.completed", response: { id, usage } },
  ];
});

mkdirSync(join(job.home, ".codex"), { recursive: true });
const settings = [
  'model_provider="scripted"',
  `model_providers.scripted={name="scripted",base_url="${url}/v1",env_key="KEY",wire_api="responses"}`,
  "analytics.enabled=false",
  "feedback.enabled=false",
  "check_for_update_on_startup=false",
  // So that a test repository under /tmp is sandboxed like a real one.
  "sandbox_workspace_write.exclude_slash_tmp=true",
].flatMap((setting) => ["-c", setting]);
const program = join(packages, "@openai/codex/bin/codex.js");
const args = [program, ...settings, ...job.args, ...(job.manage ? [] : ["app-server"])];
const client = start(process.execPath, args, { KEY: "made-up-key" });

async function converse() {
  const waiting = new Map();
  let own;
  const write = (message) => client.stdin.write(`${JSON.stringify(message)}\n`);
  const next = (key) => new Promise((done, fail) => waiting.set(key, { done, fail }));
  function call(method, params) {
    write({ id: method, method, params });
    return next(`reply to ${method}`);
  }
  function set(keyPath, value) {
    const edits = [{ keyPath, value, mergeStrategy: "upsert" }];
    return call("config/batchWrite", { edits, reloadUserConfig: true });
  }
  createInterface({ input: client.stdout }).on("line", (line) => {
    const { id, method, params, result, error } = JSON.parse(line);
    if (method === "turn/completed" && params.threadId !== own) return;
    if (/warning|^error$/i.test(method)) complain(`${line}\n`);
    const waiter = waiting.get(method ?? `reply to ${id}`);
    if (waiter) return error ? waiter.fail(new Error(error.message)) : waiter.done(result);
    if (!method || id === undefined) return;
    asked.push({ method, ...params });
    const isForm = method.includes("elicitation");
    write({ id, result: isForm ? { action: "accept", content: {} } : { decision: "accept" } });
  });

  const capabilities = { experimentalApi: true };
  await call("initialize", { clientInfo: { name: "driver", version: "0" }, capabilities });
  write({ method: "initialized" });
  await set("projects", { [job.cwd]: { trust_level: "trusted" } });
  if (!job.distrust) {
    const hooks = (await call("hooks/list", { cwds: [job.cwd] })).data.flatMap((it) => it.hooks);
    const hashes = hooks.map((hook) => [hook.key, { trusted_hash: hook.currentHash }]);
    await set("hooks.state", Object.fromEntries(hashes));
  }
  own = (await call("thread/start", { cwd: job.cwd })).thread.id;
  while (prompts.length) {
    const input = [{ type: "text", text: prompts.shift() }];
    await Promise.all([next("turn/completed"), call("turn/start", { threadId: own, input })]);
  }
}

if (job.manage) client.stdout.on("data", complain);
else await converse().catch(complain);
client.stdin.end();
