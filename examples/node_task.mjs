// A small task in a scratch repository, from Node. Build the package first:
//   (cd branchme-napi && npm ci && npm run build) && node examples/node_task.mjs
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Toolbox } from "../branchme-napi/dist/index.js";

const cwd = await mkdtemp(join(tmpdir(), "branchme-example-"));
const toolbox = new Toolbox({
  cwd,
  env: {
    ...process.env,
    GIT_AUTHOR_NAME: "Example",
    GIT_AUTHOR_EMAIL: "example@example.com",
    GIT_COMMITTER_NAME: "Example",
    GIT_COMMITTER_EMAIL: "example@example.com",
  },
  policy: { deny: ["publish"] },
  // A real host would pass the prompt to its model.
  host: { draft: async (_prompt) => "feat: add a greeting" },
});

async function call(name, args) {
  const result = await toolbox.call(name, args, { signal: AbortSignal.timeout(60_000) });
  if (!result.ok) throw new Error(result.modelText);
  console.log(`${name}: ${result.text}`);
  return result;
}

try {
  await call("init_repository");
  await writeFile(join(cwd, "hello.txt"), "Hello\n");
  await call("commit_changes", { action: "commit" });
  const { operationId } = await call("create_branch", { branchName: "second-thoughts" });
  await call("undo_operation", { operationId });
  console.log(await toolbox.context());
} finally {
  await rm(cwd, { recursive: true });
}
