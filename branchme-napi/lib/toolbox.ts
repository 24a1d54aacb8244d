import { resolve } from "node:path";
import { checkHost, checkOptions } from "./checks.ts";
import { run } from "./job.ts";
import type { LayoutCleanup, LayoutReport, LayoutSettings, Probe } from "./layout.ts";
import { addon, type NativeToolbox, type Request } from "./native.ts";
import type {
  Agent,
  CallOptions,
  CallParameters,
  Cancellable,
  Cause,
  Decision,
  DetailsOf,
  DryRun,
  Envelope,
  Failure,
  Host,
  Observed,
  Rules,
  Setup,
  ToolboxOptions,
  ToolInfo,
} from "./types.ts";

/** Every tool, wherever it applies. */
export function catalog(): ToolInfo[] {
  return JSON.parse(addon().describe()).tools;
}

/** The tools, for one folder. It holds no state of the repository, and needs no closing. */
export class Toolbox {
  readonly #native: NativeToolbox;
  readonly #host: Host;

  constructor(given: ToolboxOptions) {
    if (typeof given?.cwd !== "string") throw new TypeError("`cwd` must be a folder's path");
    const { cwd, env = process.env, host = {}, ...rest } = given;
    checkHost(host);
    const options = { ...rest, cwd: resolve(cwd), env };
    this.#native = new (addon().NativeToolbox)(JSON.stringify(options));
    this.#host = host;
  }

  /** Calls a tool. A refusal, a failure and a cancellation are envelopes too. */
  call<Name extends string>(
    name: Name,
    ...rest: CallParameters<Name, CallOptions & { dryRun?: false }>
  ): Promise<Envelope<DetailsOf<Name>>>;
  /** Calls a tool, perhaps as a dry run. */
  call<Name extends string>(
    name: Name,
    ...rest: CallParameters<Name>
  ): Promise<Envelope<DetailsOf<Name, DryRun>>>;
  async call(name: string, args: unknown = {}, options: CallOptions = {}): Promise<Envelope> {
    const { signal, dryRun = false } = checkOptions(options, ["signal", "dryRun"]);
    if (typeof dryRun !== "boolean") throw new TypeError("`dryRun` must be true or false");

    const { envelope, modelText } = await this.#run<{ envelope: Envelope; modelText: string }>(
      { method: "call", tool: name.toWellFormed(), arguments: JSON.stringify(args), dryRun },
      signal,
    );
    return Object.defineProperty(envelope, "modelText", { value: modelText });
  }

  /** The block that tells a model where it stands. A failure is reported inside it. */
  async context(options: Cancellable = {}): Promise<string> {
    const { signal } = checkOptions(options, ["signal"]);
    return this.#run({ method: "context" }, signal);
  }

  /** Judges a shell command that would start in `cwd`. */
  async guard(command: string, options: { rules?: Rules } = {}): Promise<Decision> {
    const { rules = "all" } = checkOptions(options, ["rules"]);
    return this.#run({ method: "guard", command: command.toWellFormed(), rules });
  }

  /** Judges an edit or write of a file. */
  async guardWrite(path: string, options: { rules?: Rules } = {}): Promise<Decision> {
    const { rules = "all" } = checkOptions(options, ["rules"]);
    return this.#run({ method: "guardWrite", path: path.toWellFormed(), rules });
  }

  /** Judges a command or an edit, and takes a checkpoint of each worktree that the event reaches. */
  async observe(cause: Cause, options: { agent?: Agent; rules?: Rules } = {}): Promise<Observed> {
    const { agent = {}, rules = "all" } = checkOptions(options, ["agent", "rules"]);
    const wellFormed = (_: string, value: unknown) =>
      typeof value === "string" ? value.toWellFormed() : value;
    const event = JSON.parse(JSON.stringify({ cause, agent }, wellFormed));
    return this.#run({ method: "observe", event, rules });
  }

  /** The bare layout around `cwd`. Unless it probes, it starts no process and reads no status. */
  async layout(options: { probe?: Probe } = {}): Promise<LayoutReport> {
    const { probe = "none" } = checkOptions(options, ["probe"]);
    return this.#run({ method: "layout", probe });
  }

  /** Saves the layout's settings. It is no tool, since `postCreate` runs unapproved. */
  async configureLayout(
    settings: LayoutSettings,
  ): Promise<{ ok: true } | Pick<Failure, "ok" | "error">> {
    return this.#run({ method: "configureLayout", settings });
  }

  /** Fetches, and lists the layout's worktrees whose upstream or folder is gone. It removes none. */
  async planLayoutCleanup(
    options: Cancellable = {},
  ): Promise<{ ok: true; cleanup: LayoutCleanup } | Pick<Failure, "ok" | "error">> {
    const { signal } = checkOptions(options, ["signal"]);
    return this.#run({ method: "planLayoutCleanup" }, signal);
  }

  /** The tools that apply here and that the policy leaves something to do. */
  tools(): Promise<ToolInfo[]> {
    return this.#run({ method: "tools" });
  }

  /** What a person checks first: the branch, the GitHub repository and the token's source. */
  setup(): Promise<Setup> {
    return this.#run({ method: "setup" });
  }

  async #run<T>(request: Request, signal?: AbortSignal): Promise<T> {
    // Checked before the job starts, after which a throw would leave it running unheard.
    if (signal !== undefined && typeof signal?.addEventListener !== "function") {
      throw new TypeError("`signal` is no AbortSignal");
    }
    return run(this.#native, request, this.#host, signal);
  }
}
