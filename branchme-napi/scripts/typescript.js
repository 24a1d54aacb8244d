// Renders the catalog as TypeScript.

const union = (words) => words.map((word) => `\n  | ${JSON.stringify(word)}`).join("");
const comment = (text, indent) =>
  text ? `${indent}/** ${text.replaceAll("*/", "*\\/")} */\n` : "";

function typeOf(schema, indent) {
  if (schema.enum) return schema.enum.map((word) => JSON.stringify(word)).join(" | ");
  if (Array.isArray(schema.type)) {
    return schema.type.map((type) => typeOf({ ...schema, type }, indent)).join(" | ");
  }
  switch (schema.type) {
    case "string":
    case "boolean":
    case "null":
      return schema.type;
    case "integer":
    case "number":
      return "number";
    case "array":
      return `ReadonlyArray<${typeOf(schema.items, indent)}>`;
    case "object":
      return objectOf(schema, indent);
    default:
      throw new Error(`no TypeScript type for ${JSON.stringify(schema)}`);
  }
}

function objectOf({ properties, required = [] }, indent) {
  const inner = `${indent}  `;
  const members = Object.entries(properties).map(([name, schema]) => {
    const mark = required.includes(name) ? "" : "?";
    return `${comment(schema.description, inner)}${inner}${name}${mark}: ${typeOf(schema, inner)};\n`;
  });
  return members.length ? `{\n${members.join("")}${indent}}` : "Record<string, never>";
}

/** The text of lib/catalog.ts, from what the addon's `describe` gives. */
export function render({ tools, effects, toolsets, codes }) {
  const properties = Object.fromEntries(
    tools.map(({ name, description, inputSchema }) => [name, { ...inputSchema, description }]),
  );
  return `// Generated from the catalog by \`npm run types\`.

/** What a request can do to the world. */
export type Effect =${union(effects)};

/** A family of tools that apply in the same places. */
export type Toolset =${union(toolsets)};

/** Why a call failed. */
export type ErrorCode =${union(codes)};

/** Each tool's arguments, by its name. */
export interface ToolArguments ${objectOf({ properties, required: Object.keys(properties) }, "")}
`;
}
