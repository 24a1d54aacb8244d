// Rewrites lib/catalog.ts from the addon as it was last built.
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { render } from "./typescript.js";

const addon = createRequire(import.meta.url)("../branchme.node");
writeFileSync(new URL("../lib/catalog.ts", import.meta.url), render(addon));
