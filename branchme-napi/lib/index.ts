export type { Effect, ErrorCode, ToolArguments, Toolset } from "./catalog.ts";
export { catalog, Toolbox } from "./toolbox.ts";
export type * from "./types.ts";
