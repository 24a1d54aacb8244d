// What the commands report. It stays in the session, so the model knows what became of a worktree.
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Text } from "@earendil-works/pi-tui";
import { say } from "../output.ts";

const MESSAGE_TYPE = "worktree:message";

export function registerMessages(pi: ExtensionAPI): void {
  // Pi's own rendering is Markdown, which would alter paths and JSON.
  pi.registerMessageRenderer<{ error?: unknown }>(MESSAGE_TYPE, (sent, _options, theme) => {
    if (typeof sent.content !== "string") return undefined;
    const text = printable(sent.content);
    return new Text(sent.details?.error ? theme.fg("error", text) : text, 1, 0);
  });
}

export function message(content: string, details: object) {
  return { customType: MESSAGE_TYPE, content, display: true, details };
}

/** Starts no turn. The sender is `pi`, or after a move the new session's context. */
export async function report(
  sender: Pick<ExtensionAPI, "sendMessage">,
  ctx: ExtensionContext,
  text: string,
  details: object = {},
): Promise<void> {
  if (ctx.mode === "print") say(ctx, printable(text));
  await sender.sendMessage(message(text, details), { triggerTurn: false });
}

/** A path or a lock's reason can hold a terminal's control codes. */
export function printable(text: string): string {
  return text.replace(/(?!\n)\p{Cc}/gu, "\ufffd");
}
