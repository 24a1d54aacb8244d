// Turns a native job's events into a promise and calls of the host.
import { AsyncLocalStorage } from "node:async_hooks";
import type { Event, NativeToolbox, Question, Request } from "./native.ts";
import type { Host, Progress } from "./types.ts";

/** The question whose callback is running. A call that it makes must not wait for the asker. */
const asking = new AsyncLocalStorage<{ isOpen: boolean }>();

/** Settles only once the job has ended, also after an abort, so that its outcome is known. */
export function run<T>(
  toolbox: NativeToolbox,
  request: Request,
  host: Host,
  signal?: AbortSignal,
): Promise<T> {
  return new Promise((resolve, reject) => {
    let hostFailure: { cause: unknown } | undefined;
    const cancel = () => job.cancel();

    async function answer(question: Question) {
      if (signal?.aborted) return;
      const scope = { isOpen: true };
      try {
        job.answer(JSON.stringify(await asking.run(scope, ask, host, question, signal)));
      } catch (cause) {
        if (!signal?.aborted) hostFailure = { cause };
        cancel();
      } finally {
        scope.isOpen = false;
      }
    }

    function hear(json: string) {
      const event: Event<T> = JSON.parse(json);
      if (event.kind === "progress") return void report(host, event.progress);
      if (event.kind === "confirm" || event.kind === "draft") return void answer(event);

      signal?.removeEventListener("abort", cancel);
      if (hostFailure) reject(hostFailure.cause);
      else if (event.kind === "done") resolve(event.value);
      else reject(new Error(`BranchMe ${event.why} in ${request.method}()`));
    }

    const isNested = asking.getStore()?.isOpen ?? false;
    const job = toolbox.start(JSON.stringify(request), signal?.aborted ?? false, isNested, hear);
    signal?.addEventListener("abort", cancel, { once: true });
  });
}

/** `null` says that there is nobody to ask. */
async function ask(host: Host, question: Question, signal: AbortSignal | undefined) {
  if (question.kind === "draft") {
    const draft = (await host.draft?.(question.prompt, { signal })) ?? null;
    if (draft === null || typeof draft === "string") return draft?.toWellFormed() ?? null;
    throw new TypeError(`\`host.draft\` must return a string or undefined, not a ${typeof draft}`);
  }
  return (await host.confirm?.(question.change, { signal })) ?? null;
}

/** A fault in a display must not stop a change half way. */
async function report(host: Host, progress: Progress) {
  try {
    await host.progress?.(progress);
  } catch (cause) {
    process.emitWarning(`host.progress failed: ${cause}`, "BranchMeWarning");
  }
}
