// Makes and times the calls that the benchmark sends it, one JSON line each way.
// With the path of the original's package it calls that, loaded by Pi; without, our binding.
import { createInterface } from "node:readline";
import type * as Pi from "@earendil-works/pi-coding-agent";
import type * as Ours from "../lib/index.ts";

interface Request {
  cwd: string;
  path: string;
  /** Or `context`. */
  tool: string;
  args: object;
}

/** Gets ready, and gives the call to time. That throws if it fails. */
type Caller = (request: Request) => () => Promise<unknown>;

const load = (path: string) => import(new URL(path, import.meta.url).href);

async function ours(): Promise<Caller> {
  const { Toolbox }: typeof Ours = await load("../dist/index.js");
  return ({ cwd, tool, args }) => {
    const toolbox = new Toolbox({ cwd });
    if (tool === "context") return () => toolbox.context();
    return async () => {
      const envelope = await toolbox.call(tool, args);
      if (!envelope.ok) throw new Error(envelope.modelText);
      return envelope.details;
    };
  };
}

async function original(folder: string): Promise<Caller> {
  const pi: typeof Pi = await load(
    "../test/host/node_modules/@earendil-works/pi-coding-agent/dist/index.js",
  );
  const { extensions, errors } = await pi.discoverAndLoadExtensions([folder], folder, folder);
  const [extension] = extensions;
  if (!extension) throw new Error(JSON.stringify(errors));
  return ({ cwd, tool, args }) => {
    const ctx = { cwd, hasUI: false } as never;
    const [context] = extension.handlers.get("before_agent_start") ?? [];
    const definition = extension.tools.get(tool)?.definition;
    if (tool === "context" && context) return () => context({ systemPrompt: "" }, ctx);
    if (!definition) throw new Error(`the original has no ${tool}`);
    return async () => (await definition.execute("id", args, undefined, undefined, ctx)).details;
  };
}

const [folder] = process.argv.slice(2);
const caller = await (folder ? original(folder) : ours());
for await (const line of createInterface({ input: process.stdin })) {
  const request: Request = JSON.parse(line);
  process.env.PATH = request.path;
  const call = caller(request);
  const started = performance.now();
  const answer = await call();
  const milliseconds = performance.now() - started;
  console.log(JSON.stringify({ milliseconds, answer }));
}
