// Pi's terminal UI, in a tmux server of the test's own.
import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { needsPi, preparePi } from "./pi.js";

export const needsTerminal = {
  ...needsPi,
  skip: needsPi.skip || (spawnSync("tmux", ["-V"]).status !== 0 && "tmux is not installed"),
};

export async function openTerminal(t, sandbox, options) {
  const { node, args, env } = await preparePi(sandbox, options);
  const server = ["-u", "-S", join(sandbox.folder, "tmux"), "-f", "/dev/null"];
  const cwd = options?.cwd ?? sandbox.repo;
  const tmux = (...words) =>
    execFileSync("tmux", [...server, ...words], { cwd, env, encoding: "utf8" });

  /** Waits for a screen that the function or the pattern accepts. */
  async function screen(wanted) {
    for (;;) {
      const text = tmux("capture-pane", "-p");
      if (wanted instanceof RegExp ? wanted.test(text) : wanted(text)) return text;
      await setTimeout(100, null, { signal: t.signal });
    }
  }

  tmux("new-session", "-d", "-x", "80", "-y", "60", node, ...args);
  // It is gone already if Pi has ended, which must not stop the other cleanups.
  sandbox.defer(() => spawnSync("tmux", [...server, "kill-server"]));
  await screen(/\[Extensions\]/);
  return { screen, press: (...keys) => tmux("send-keys", ...keys) };
}
