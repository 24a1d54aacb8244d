// A scripted model that speaks OpenAI's chat completions on loopback.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

export const call = (name, args = {}) => ({ name, arguments: JSON.stringify(args) });

export function textOf({ content }) {
  return Array.isArray(content) ? content.map((part) => part.text).join("") : (content ?? "");
}

export const toolResults = (request) =>
  request.messages.filter(({ role }) => role === "tool").map(textOf);

export const toolNames = (request) => request.tools.map((tool) => tool.function.name);

/**
 * Each request takes the script's next reply: text, a `call`, an array of calls, an HTTP status,
 * or a function of the request that gives one of those. Past the end it says "Done."
 */
export async function startModel(sandbox, script) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const request = await json(incoming);
    const turn = requests.push(request);
    const step = script[turn - 1] ?? "Done.";
    const reply = typeof step === "function" ? step(request) : step;
    if (typeof reply === "number") {
      return response.writeHead(reply).end('{"error": {"message": "the script says no"}}');
    }

    const toolCall = (called, index) => ({
      index,
      id: `call_${turn}_${index}`,
      type: "function",
      function: called,
    });
    const [delta, finish_reason] =
      typeof reply === "string"
        ? [{ content: reply }, "stop"]
        : [{ tool_calls: [reply].flat().map(toolCall) }, "tool_calls"];
    const usage = { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 };
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const chunk of [
      { choices: [{ index: 0, delta: { role: "assistant", ...delta } }] },
      { choices: [{ index: 0, delta: {}, finish_reason }], usage },
    ]) {
      response.write(`data: ${JSON.stringify({ id: `reply_${turn}`, ...chunk })}\n\n`);
    }
    response.end("data: [DONE]\n\n");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  sandbox.defer(() => server.close().closeAllConnections());
  return { requests, url: `http://127.0.0.1:${server.address().port}/v1` };
}
