// BranchMe's plugin for opencode. `branchme setup opencode` writes this file anew each time.
// It adds the MCP server, and passes each event on to `branchme hook`, which decides everything.
import { execFile } from "node:child_process";

const PROGRAM = "branchme";
/** The tools whose calls the hook has something to say about. */
const WATCHED = /^(bash|edit|multiedit|write|patch|apply_patch|branchme_.+)$/;

type Arguments = Record<string, unknown>;
type Call = { tool: string; sessionID: string; args?: Arguments };
type Answer = { denial?: string; context?: string; arguments?: Arguments };

export const BranchMe = async ({ directory }: { directory: string }) => {
  const contexts = new Map<string, Promise<Answer>>();

  /** A failure is no opinion, since it must not block the agent. */
  function tell(name: string, { sessionID, tool, args }: Partial<Call>): Promise<Answer> {
    const event = { hook_event_name: name, session_id: sessionID, cwd: directory };
    return new Promise<string>((resolve) => {
      const hook = execFile(PROGRAM, ["hook"], { timeout: 30_000 }, (_, stdout) => resolve(stdout));
      hook.stdin?.on("error", () => {});
      hook.stdin?.end(JSON.stringify({ ...event, tool_name: tool, tool_input: args }));
    })
      .then((reply) => JSON.parse(reply) as Answer)
      .catch(() => ({}));
  }

  return {
    async config(config: { mcp?: Arguments }) {
      config.mcp = { branchme: { type: "local", command: [PROGRAM, "mcp"] }, ...config.mcp };
    },
    async "chat.message"({ sessionID }: Call) {
      await tell("chat.message", { sessionID });
    },
    // It is read once a session, so that the provider's cache of the prompt holds.
    async "experimental.chat.system.transform"(
      { sessionID }: Partial<Call>,
      { system }: { system: string[] },
    ) {
      if (!sessionID) return;
      if (!contexts.has(sessionID)) contexts.set(sessionID, tell("session.created", { sessionID }));
      const context = (await contexts.get(sessionID))?.context;
      if (context) system.push(context);
    },
    async "tool.execute.before"(call: Call, { args }: { args: Arguments }) {
      if (!WATCHED.test(call.tool)) return;
      const answer = await tell("tool.execute.before", { ...call, args });
      if (answer.denial) throw new Error(answer.denial);
      Object.assign(args, answer.arguments);
    },
    async "tool.execute.after"(call: Call, result: { output: string }) {
      if (call.tool !== "bash") return;
      const { context } = await tell("tool.execute.after", call);
      if (context) result.output += `\n${context}`;
    },
    async event({ event }: { event: { type: string; properties: Partial<Call> } }) {
      if (event.type === "session.idle") await tell(event.type, event.properties);
    },
  };
};
