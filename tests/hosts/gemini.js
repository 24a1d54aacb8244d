// Runs Gemini CLI for one prompt, with every tool allowed; see scripted.js.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { complain, job, nextCall, noteResult, packages, serve, start } from "./scripted.js";

const url = await serve((path, body) => {
  if (!path.includes(":streamGenerateContent")) return undefined;
  const results = body.contents.flatMap(({ parts }) =>
    parts.flatMap((it) => it.functionResponse ?? []),
  );
  for (const [number, { response }] of results.entries()) {
    noteResult(`call_${number}`, response.output ?? response.error);
  }
  const call = nextCall(body);
  const part = call ? { functionCall: { name: call.tool, args: call.input } } : { text: "done" };
  return [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }];
});

const settings = {
  security: { auth: { selectedType: "gemini-api-key" } },
  privacy: { usageStatisticsEnabled: false },
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
};
mkdirSync(join(job.home, ".gemini"), { recursive: true });
writeFileSync(join(job.home, ".gemini/settings.json"), JSON.stringify(settings));
const program = join(packages, "@google/gemini-cli/bundle/gemini.js");
const client = start(
  process.execPath,
  [program, "--yolo", "--model", "gemini-2.5-pro", "--prompt", "go", ...job.args],
  {
    GEMINI_API_KEY: "made-up-key",
    GOOGLE_GEMINI_BASE_URL: url,
    GEMINI_CLI_TRUST_WORKSPACE: "true",
  },
);
client.stdout.on("data", complain);
client.stdin.end();
