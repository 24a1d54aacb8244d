// Renders the catalog as TypeScript.

const union = (words) => words.map((word) => `\n  | ${JSON.stringify(word)}`).join("");
const comment = (text, indent) =>
  text ? `${indent}/** ${text.replaceAll("*/", "*\\/")} */\n` : "";

/** The members of the union that `schema` is. `array` names the generic type of its arrays. */
function choicesOf(schema, indent, array) {
  if (schema.enum) return schema.enum.map((word) => JSON.stringify(word));
  if (schema.anyOf) return schema.anyOf.flatMap((choice) => choicesOf(choice, indent, array));
  if (Array.isArray(schema.type)) {
    return schema.type.flatMap((type) => choicesOf({ ...schema, type }, indent, array));
  }
  switch (schema.type) {
    case "string":
    case "boolean":
    case "null":
      return [schema.type];
    case "integer":
    case "number":
      return ["number"];
    case "array":
      return [`${array}<${choicesOf(schema.items, indent, array).join(" | ")}>`];
    case "object":
      return [objectOf(schema, indent, array)];
    default:
      throw new Error(`no TypeScript type for ${JSON.stringify(schema)}`);
  }
}

function objectOf({ properties, required = [] }, indent, array) {
  if (!properties) return "Record<string, unknown>";
  const inner = `${indent}  `;
  const members = Object.entries(properties).map(([name, schema]) => {
    const mark = required.includes(name) ? "" : "?";
    // An optional key is left out rather than null.
    const choices = choicesOf(schema, inner, array).filter((it) => !mark || it !== "null");
    return `${comment(schema.description, inner)}${inner}${name}${mark}: ${choices.join(" | ")};\n`;
  });
  return members.length ? `{\n${members.join("")}${indent}}` : "Record<string, never>";
}

const byName = (properties, array) =>
  objectOf({ properties, required: Object.keys(properties) }, "", array);

/** The text of lib/catalog.ts, from what `addon` says of itself. */
export function render(addon) {
  const { tools, effects, toolsets, codes } = JSON.parse(addon.describe());
  const inputs = Object.fromEntries(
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
export interface ToolArguments ${byName(inputs, "ReadonlyArray")}

/** Each tool's \`details\`, by its name. */
export interface ToolDetails ${byName(JSON.parse(addon.describeDetails()), "Array")}
`;
}
