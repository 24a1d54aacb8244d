// /worktree:switch and /worktree:migrate, which differ in whether the main worktree is a target.
import { isAbsolute } from "node:path";
import { printable } from "../session/messages.ts";
import { isSameFolder, moveSession, requireMovable } from "../session/move.ts";
import type { Run } from "../session/run.ts";
import { checkFields, jsonArguments } from "./arguments.ts";
import type { Handoff, Target } from "./handoff.ts";
import { askInventory, choices, inventory, noneIn } from "./inventory.ts";

const EXAMPLE = { worktreePath: "/absolute/path/to/worktree" };
const FIELDS = { worktreePath: "string", repoPath: "string" };

interface Reach {
  includesMain: boolean;
}

export async function switchWorkspace(run: Run): Promise<void> {
  const given = jsonArguments(run, EXAMPLE);
  if (given) checkFields(run, given, FIELDS);
  await moveByHand(run, given, { includesMain: true });
}

export async function migrate(run: Run, handoff: Handoff): Promise<void> {
  const [given, reach] = [jsonArguments(run, EXAMPLE), { includesMain: false }];
  if (given) checkFields(run, given, { ...FIELDS, continueTask: "boolean" });
  if (!given?.continueTask) return moveByHand(run, given, reach);

  await handoff.claim(run.ctx, given, (target) =>
    run.exclusively(async () => {
      await moveSession(run, await find(run, target, reach), { continueTask: true });
    }),
  );
}

function moveByHand(run: Run, given: Partial<Target> | undefined, reach: Reach): Promise<void> {
  return run.exclusively(async () => {
    run.requireIdle();
    requireMovable(run.ctx);
    const folder = await (given ? find(run, given, reach) : pick(run, reach));
    if (!isSameFolder(folder, run.ctx.cwd)) await moveSession(run, folder);
    else if (given) await run.report(`The session is already in ${folder}.`);
  });
}

async function find(run: Run, given: Partial<Target>, { includesMain }: Reach): Promise<string> {
  const wanted = given.worktreePath?.trim().replace(/^@/, "") ?? "";
  if (!isAbsolute(wanted)) {
    throw new Error(`${run.command} needs an absolute worktreePath. /worktree:list shows them.`);
  }
  const { repoPath, worktrees } = await inventory(run, given.repoPath);
  if (isSameFolder(wanted, repoPath)) {
    if (includesMain) return repoPath;
    throw new Error(`${repoPath} is the main worktree. /worktree:switch goes there.`);
  }
  const found = worktrees.find(({ path }) => isSameFolder(path, wanted));
  if (!found) {
    throw new Error(`${wanted} is no managed worktree of ${repoPath}. /worktree:list shows them.`);
  }
  if (found.missing) throw new Error(`The folder ${wanted} is gone. /worktree:remove forgets it.`);
  return found.path;
}

async function pick(run: Run, { includesMain }: Reach): Promise<string> {
  const found = await askInventory(run);
  const managed = Object.entries(choices(found.worktrees.filter(({ missing }) => !missing)));
  const main = [printable(`Main worktree ${found.repoPath}`), { path: found.repoPath }] as const;
  const lines = (includesMain ? [main, ...managed] : managed).map(([line, { path }]) => [
    isSameFolder(path, run.ctx.cwd) ? `${line} [current]` : line,
    path,
  ]);
  if (!lines.length) throw new Error(noneIn(found));
  return run.select("Move the session to", Object.fromEntries(lines));
}
