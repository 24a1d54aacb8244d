import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { type ExtensionContext, SessionManager } from "@earendil-works/pi-coding-agent";

/** Copies the session to a new file whose working directory is `folder`, and gives that file. */
export function forkSession(ctx: ExtensionContext, folder: string): string {
  const source = ctx.sessionManager as SessionManager;
  const [sourceFile, sessionDir] = [source.getSessionFile(), source.getCustomSessionDir()];
  if (sourceFile && existsSync(sourceFile)) {
    const fork = SessionManager.forkFrom(sourceFile, folder, sessionDir);
    keepPlace(fork, source.getLeafId());
    return fileOf(fork);
  }

  // Before the first exchange there is no file to fork, and Pi can't switch to a missing one.
  const fresh = SessionManager.create(folder, sessionDir);
  const lines = [fresh.getHeader(), ...source.getEntries()].map((entry) => JSON.stringify(entry));
  mkdirSync(dirname(fileOf(fresh)), { recursive: true });
  writeFileSync(fileOf(fresh), `${lines.join("\n")}\n`, { flag: "wx" });
  return fileOf(fresh);
}

/** Pi opens a file at its last entry, but with /tree the user may have gone back. */
function keepPlace(fork: SessionManager, leaf: string | null): void {
  if (fork.getLeafId() === leaf) return;
  if (leaf) fork.branch(leaf);
  else fork.resetLeaf();
  fork.appendCustomEntry("worktree:place");
}

function fileOf(session: SessionManager): string {
  const file = session.getSessionFile();
  if (!file) throw new Error("Pi gave the new session no file.");
  return file;
}
