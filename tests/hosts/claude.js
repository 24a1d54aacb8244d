// Runs Claude Code; see scripted.js. It allows each tool, and leaves each form empty.
// With "manage" it runs only `claude ARGS`.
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

const blocks = (content) =>
  typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []);
const textOf = (content) =>
  blocks(content)
    .map((block) => block.text ?? "")
    .join("\n");

const url = await serve((path, body) => {
  if (path.split("?")[0] !== "/v1/messages") return undefined;
  // What a hook adds comes after the result, in the same message or the next.
  let id;
  let told;
  for (const { role, content } of body.messages) {
    for (const block of role === "assistant" ? [{ isBreak: true }] : blocks(content)) {
      if (block.isBreak) id = undefined;
      else if (block.tool_use_id) [id, told] = [block.tool_use_id, textOf(block.content)];
      else told += `\n${block.text}`;
      noteResult(id, told);
    }
  }
  const spoken = body.messages.findIndex(({ role }) => role === "assistant");
  const opening = body.messages
    .slice(0, spoken < 0 ? undefined : spoken)
    .map((it) => textOf(it.content));
  // Side requests, such as for a title, offer no tools.
  const call = body.tools?.length && nextCall(body, opening.join("\n"));
  const usage = { input_tokens: 1, output_tokens: 1 };
  const message = { id: crypto.randomUUID(), type: "message", role: "assistant", usage };
  const [content_block, delta] = call
    ? [
        { type: "tool_use", id: call.id, name: call.tool, input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(call.input) },
      ]
    : [
        { type: "text", text: "" },
        { type: "text_delta", text: "done" },
      ];
  return [
    { type: "message_start", message: { ...message, model: body.model, content: [] } },
    { type: "content_block_start", index: 0, content_block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
});

const headless = `-p --verbose --input-format stream-json --output-format stream-json
  --permission-prompt-tool stdio --permission-mode manual`.split(/\s+/);
const client = start(
  join(packages, `@anthropic-ai/claude-code-linux-${process.arch}/claude`),
  [...(job.manage ? [] : headless), ...job.args],
  {
    ANTHROPIC_API_KEY: "made-up-key",
    ANTHROPIC_BASE_URL: url,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_AUTOUPDATER: "1",
    DISABLE_TELEMETRY: "1",
    ENABLE_TOOL_SEARCH: "false",
  },
);

const write = (message) => client.stdin.write(`${JSON.stringify(message)}\n`);
function goOn() {
  if (job.manage || !prompts.length) client.stdin.end();
  else write({ type: "user", message: { role: "user", content: prompts.shift() } });
}
createInterface({ input: client.stdout }).on("line", (line) => {
  if (!line.startsWith("{")) return complain(`${line}\n`);
  const { type, request, request_id } = JSON.parse(line);
  if (type === "result") goOn();
  if (type !== "control_request") return;
  asked.push(request);
  const response =
    request.subtype === "elicitation"
      ? { action: "accept", content: {} }
      : { behavior: "allow", updatedInput: request.input };
  write({ type: "control_response", response: { subtype: "success", request_id, response } });
});
goOn();
