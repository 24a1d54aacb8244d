// Runs opencode for one prompt, with every tool allowed; see scripted.js.
import { join } from "node:path";
import { complain, job, nextCall, noteResult, packages, serve, start } from "./scripted.js";

const url = await serve((path, body) => {
  if (path !== "/v1/chat/completions") return undefined;
  for (const message of body.messages) noteResult(message.tool_call_id, message.content);
  // Side requests, such as for a title, offer no tools.
  const call = body.tools?.length && nextCall(body);
  const named = call && { name: call.tool, arguments: JSON.stringify(call.input) };
  const delta = call
    ? { tool_calls: [{ index: 0, id: call.id, type: "function", function: named }] }
    : { content: "done" };
  return [
    { choices: [{ index: 0, delta: { role: "assistant", ...delta } }] },
    { choices: [{ index: 0, delta: {}, finish_reason: call ? "tool_calls" : "stop" }] },
    "[DONE]",
  ];
});

const options = { baseURL: `${url}/v1`, apiKey: "made-up-key" };
const settings = {
  provider: { scripted: { npm: "@ai-sdk/openai-compatible", options, models: { model: {} } } },
  model: "scripted/model",
  permission: "allow",
};
const client = start(
  join(packages, `opencode-linux-${process.arch}/bin/opencode`),
  ["run", ...job.args, "go"],
  {
    OPENCODE_CONFIG_CONTENT: JSON.stringify(settings),
    OPENCODE_DISABLE_AUTOUPDATE: "1",
    OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    // It would wait for the registry to give it the types for plugins.
    npm_config_fetch_retries: "0",
    npm_config_offline: "true",
  },
);
client.stdout.on("data", complain);
client.stdin.end();
