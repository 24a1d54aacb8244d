// The Pi extension. It imports the library's source, so that it loads in an unbuilt checkout too.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { catalog, type ToolInfo } from "../lib/index.ts";
import { trackApplicableTools } from "./activation.ts";
import { registerBare } from "./bare/index.ts";
import { registerRouting } from "./bare/routing.ts";
import { registerCommand } from "./command.ts";
import { registerContext } from "./context.ts";
import { registerGuard } from "./guard.ts";
import { registerManaged } from "./managed/index.ts";
import { registerTools } from "./tools.ts";
import { registerUnavailable } from "./unavailable.ts";

export default function branchme(pi: ExtensionAPI): void {
  let tools: ToolInfo[];
  try {
    tools = catalog();
  } catch (error) {
    // Pi exits if an extension throws while it loads.
    registerUnavailable(pi, error instanceof Error ? error.message : String(error));
    return;
  }
  // Handlers run in this order, and the guard must see a call before routing rewrites it.
  trackApplicableTools(pi, tools);
  registerTools(pi, tools, { ...registerManaged(pi), ...registerBare(pi) });
  registerContext(pi, tools);
  registerGuard(pi);
  registerRouting(pi);
  registerCommand(pi);
}
