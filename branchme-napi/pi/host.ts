// What Pi can do for one call: ask its user, ask its model, and show progress.
import type {
  AgentToolResult,
  AgentToolUpdateCallback,
  ExtensionContext,
} from "@earendil-works/pi-coding-agent";
import type { Cancellable, Change, Host, Progress } from "../lib/index.ts";

type Usage = NonNullable<AgentToolResult<unknown>["usage"]>;

const DRAFTING_PROMPT = "You write Git commit subjects. Answer with the subject line alone.";
/** A subject is short, but a reasoning model thinks within the same limit. */
const DRAFTING_TOKENS = 4096;

export class PiHost implements Host {
  /** What the drafts cost, for the session's totals. */
  usage: Usage | undefined;
  readonly #ctx: ExtensionContext;
  readonly #onUpdate: AgentToolUpdateCallback<unknown> | undefined;

  constructor(ctx: ExtensionContext, onUpdate: AgentToolUpdateCallback<unknown> | undefined) {
    this.#ctx = ctx;
    this.#onUpdate = onUpdate;
  }

  async confirm({ summary, warnings }: Change, { signal }: Cancellable) {
    // Without a UI Pi's dialog says no, which the user never did.
    if (!this.#ctx.hasUI) return undefined;
    const lines = [`Allow BranchMe to ${summary}?`, ...warnings.map((text) => `Warning: ${text}`)];
    return this.#ctx.ui.confirm("BranchMe", lines.join("\n"), { signal });
  }

  async draft(prompt: string, { signal }: Cancellable) {
    const { model, modelRegistry } = this.#ctx;
    // Oh My Pi has no streamSimple.
    if (!model || typeof modelRegistry.streamSimple !== "function") return undefined;

    this.progress({ tool: "commit_changes", step: "drafting the subject" });
    const messages = [{ role: "user" as const, content: prompt, timestamp: Date.now() }];
    const maxTokens = Math.min(DRAFTING_TOKENS, model.maxTokens);
    const reply = await modelRegistry
      .streamSimple(model, { systemPrompt: DRAFTING_PROMPT, messages }, { signal, maxTokens })
      .result();
    this.usage = this.usage ? sum(this.usage, reply.usage) : reply.usage;
    if (reply.stopReason === "error" || reply.stopReason === "aborted") {
      const reason = reply.errorMessage ?? reply.stopReason;
      throw new Error(
        `Nothing was committed: the model drafted no subject (${reason}).\nNext: Call again with a message.`,
      );
    }
    return reply.content.map((part) => (part.type === "text" ? part.text : "")).join("");
  }

  progress({ tool, step }: Progress) {
    this.#onUpdate?.({ content: [{ type: "text", text: `${tool}: ${step}` }], details: {} });
  }
}

/** Adds two records of counts, member by member. */
function sum<T extends object>(first: T, second: T): T {
  const total: Record<string, unknown> = Object.fromEntries(Object.entries(first));
  for (const [key, value] of Object.entries(second)) {
    const earlier = total[key];
    if (typeof earlier === "number") total[key] = earlier + (value ?? 0);
    else total[key] = earlier && typeof earlier === "object" ? sum(earlier, value ?? {}) : value;
  }
  return total as T;
}
