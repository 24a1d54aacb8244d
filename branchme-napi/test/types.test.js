import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { addon } from "../dist/native.js";
import { render } from "../scripts/typescript.js";

test("the generated types are current", () => {
  const committed = readFileSync(new URL("../lib/catalog.ts", import.meta.url), "utf8");
  const current = render(addon());
  assert.ok(committed === current, "lib/catalog.ts is stale: run `npm run types`");
});
