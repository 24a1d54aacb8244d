// Another extension: it shows what it hears on the bus, and has a tool for subagents.
export default function neighbour(pi) {
  let [ui, heard] = [undefined, undefined];
  const show = () => heard && ui?.setStatus("bus", JSON.stringify(heard));
  pi.events.on("bare-worktrees:changed", (state) => {
    heard = state;
    show();
  });
  pi.on("session_start", (_event, ctx) => {
    ui = ctx.ui;
    show();
  });
  pi.registerTool({
    name: "subagent",
    label: "subagent",
    description: "Says where it would start",
    parameters: { type: "object", properties: { cwd: { type: "string" } } },
    execute: async (_id, { cwd = "nowhere" }) => ({ content: [{ type: "text", text: cwd }] }),
  });
}
