// Builds the addon with Cargo and copies it to branchme.node. `--debug` builds faster.
// What follows `--` goes to a release build.
import { spawnSync } from "node:child_process";
import { copyFileSync, renameSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const options = { debug: { type: "boolean" } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const folder = fileURLToPath(new URL("..", import.meta.url));
// Built alone it has other features, and so would share nothing with what `cargo test` built.
const scope = values.debug ? ["--workspace", "--lib"] : ["--release", ...positionals];

const cargo = spawnSync(
  "cargo",
  ["build", "--locked", ...scope, "--message-format=json-render-diagnostics"],
  { cwd: folder, stdio: ["ignore", "pipe", "inherit"], encoding: "utf8", maxBuffer: Infinity },
);
if (cargo.error) console.error(`Can't run cargo (${cargo.error.message}). Is Rust installed?`);
if (cargo.status !== 0) process.exit(cargo.status ?? 1);

// Cargo says where the library is, whatever the platform and the target folder.
const library = cargo.stdout
  .split("\n")
  .filter((line) => line.startsWith("{"))
  .map((line) => JSON.parse(line))
  .filter((message) => message.target?.name === "branchme_napi")
  .flatMap((message) => message.filenames ?? [])
  .find((file) => /\.(so|dylib|dll)$/.test(file));

// Writing over the file in place would crash a running Pi, which has it mapped.
const addon = `${folder}branchme.node`;
copyFileSync(library, `${addon}.new`);
renameSync(`${addon}.new`, addon);
