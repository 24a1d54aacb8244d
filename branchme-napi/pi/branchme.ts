// The Pi extension. It imports the library's source, so that it loads in an unbuilt checkout too.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { catalog, type ToolInfo } from "../lib/index.ts";
import { trackApplicableTools } from "./activation.ts";
import { registerCommand } from "./command.ts";
import { registerContext } from "./context.ts";
import { registerGuard } from "./guard.ts";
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
  registerTools(pi, tools);
  trackApplicableTools(pi, tools);
  registerContext(pi, tools);
  registerGuard(pi);
  registerCommand(pi);
}
