// What the compiler checks for TypeScript, checked for JavaScript. A misspelt name may have meant a limit.
import type { Host } from "./types.ts";

const CALLBACKS = ["confirm", "draft", "progress"] as const;

export function checkOptions<T extends object>(options: T, known: readonly (keyof T)[]): T {
  const expected = `expected ${known.join(", ")}`;
  if (typeof options !== "object" || options === null) {
    throw new TypeError(`the options must be an object; ${expected}`);
  }
  const unknown = Object.keys(options).find((name) => !known.includes(name as keyof T));
  if (unknown !== undefined) throw new TypeError(`unknown option \`${unknown}\`; ${expected}`);
  return options;
}

export function checkHost(host: Host): void {
  if (typeof host !== "object" || host === null) throw new TypeError("`host` must be an object");
  // An instance of a class may have members of its own.
  if ([Object.prototype, null].includes(Object.getPrototypeOf(host))) checkOptions(host, CALLBACKS);
  for (const name of CALLBACKS) {
    if (host[name] !== undefined && typeof host[name] !== "function") {
      throw new TypeError(`\`host.${name}\` must be a function`);
    }
  }
}
