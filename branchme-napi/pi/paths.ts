import { homedir } from "node:os";
import { fileURLToPath } from "node:url";

/** A built-in tool's `path` as Pi will read it, which it does only after the `tool_call` hook. */
export function asPiReads(path: string): string {
  const plain = path.replace(/[\u00a0\u2000-\u200a\u202f\u205f\u3000]/g, " ").replace(/^@/, "");
  if (plain.startsWith("file://")) return fileURLToPath(plain);
  return plain.replace(/^~(?=$|\/)/, () => homedir());
}
