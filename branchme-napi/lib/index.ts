export type { Effect, ErrorCode, ToolArguments, ToolDetails, Toolset } from "./catalog.ts";
export type * from "./layout.ts";
export { catalog, Toolbox } from "./toolbox.ts";
export type * from "./types.ts";
