// A REST exchange against GitHub's OpenAPI description.

import { readFileSync } from "node:fs";
import Ajv from "ajv";

// OpenAPI 3.0 has `nullable` in places where JSON Schema needs a union.
function toJsonSchema(_key, value) {
  if (value?.nullable !== true) return value;
  const { nullable: _, ...schema } = value;
  return { anyOf: [schema, { type: "null" }] };
}

// The package's entry point would load the description of every edition.
const file = new URL("generated/api.github.com.json", import.meta.resolve("@octokit/openapi"));
const { paths, components } = JSON.parse(readFileSync(file, "utf8"), toJsonSchema);
const ajv = new Ajv({ strict: false, allErrors: true, validateFormats: false });

function follow(item) {
  const [, , kind, name] = item?.$ref?.split("/") ?? [];
  return kind ? follow(components[kind][name]) : item;
}

const validators = new Map();

function check(what, schema, value) {
  if (!validators.has(schema)) validators.set(schema, ajv.compile({ ...schema, components }));
  const validate = validators.get(schema);
  if (validate(value)) return [];
  return validate.errors.map((error) => `${what}${error.instancePath} ${error.message}`);
}

/** The operation whose template fits `path` with the fewest parameters. */
function find(method, path) {
  const fits = Object.entries(paths).flatMap(([template, item]) => {
    const operation = item[method.toLowerCase()];
    // Only a Git reference's name may hold slashes.
    const pattern = template.replace(/git\/ref\/{ref}/, "git/ref/.+").replace(/{.+?}/g, "[^/]+");
    const blanks = template.split("{").length;
    return operation && new RegExp(`^${pattern}$`).test(path) ? [{ operation, blanks }] : [];
  });
  return fits.sort((a, b) => a.blanks - b.blanks)[0]?.operation;
}

function checkQuery(operation, query) {
  const parameters = (operation.parameters ?? []).map(follow).filter((it) => it.in === "query");
  return [...query].flatMap(([name, text]) => {
    const schema = parameters.find((parameter) => parameter.name === name)?.schema;
    if (!schema) return [`query has the unknown parameter ${name}`];
    return check(`query/${name}`, schema, schema.type === "integer" ? Number(text) : text);
  });
}

function fieldsOf(schema) {
  const { properties = {}, oneOf = [], anyOf = [] } = follow(schema);
  return [...Object.keys(properties), ...[...oneOf, ...anyOf].flatMap(fieldsOf)];
}

const schemaOf = (message) => follow(message)?.content?.["application/json"]?.schema;

function checkBody(operation, body) {
  const schema = schemaOf(operation.requestBody);
  if (!schema) return body === null ? [] : ["request takes no body"];
  // The description allows any other field, so it alone would let a misspelt one through.
  const unknown = Object.keys(body ?? {}).filter((name) => !fieldsOf(schema).includes(name));
  return [
    ...check("request", schema, body),
    ...unknown.map((name) => `request has the unknown field ${name}`),
  ];
}

function checkReply(operation, status, reply) {
  if (!(status in operation.responses)) return [`reply has the undescribed status ${status}`];
  const schema = schemaOf(operation.responses[status]);
  return schema ? check("reply", schema, reply) : [];
}

export function judgeRest({ method, target, body, status, reply }) {
  // Redirects and links name a repository by its id, a form that the description leaves out.
  const url = new URL(target.replace(/^\/repositories\//, "/repos/id/"), "http://localhost");
  const operation = find(method, url.pathname);
  if (!operation) return { operation: target, problems: ["no such operation"] };
  return {
    operation: operation.operationId,
    problems: [
      ...checkQuery(operation, url.searchParams),
      ...checkBody(operation, body),
      ...checkReply(operation, status, reply),
    ],
  };
}
