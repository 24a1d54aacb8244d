// A GraphQL exchange against GitHub's schema.

import { schema as published, validate } from "@octokit/graphql-schema";
import { buildClientSchema, executeSync, getOperationAST, parse } from "graphql";

const schema = buildClientSchema(published.json, { assumeValid: true });

function fieldResolver(parent, _arguments, _context, info) {
  const value = parent?.[info.path.key];
  // Ids have outgrown the schema's 32-bit `Int`, and these have no `fullDatabaseId`.
  const isRunId =
    ["CheckRun", "CheckSuite"].includes(info.parentType.name) && info.fieldName === "databaseId";
  return isRunId && Number.isSafeInteger(value) ? 0 : value;
}

// A reply names an object's type only if the query asked; otherwise take what the query expects.
function typeResolver(value, _context, info, abstractType) {
  const fragment = info.fieldNodes[0].selectionSet.selections.find((it) => it.typeCondition);
  const expected = fragment?.typeCondition.name.value;
  return value.__typename ?? expected ?? schema.getPossibleTypes(abstractType)[0].name;
}

/** Runs the query over the reply itself, which checks the variables and the reply's types. */
function replay(document, variableValues, reply) {
  const { errors = [] } = executeSync({
    schema,
    document,
    variableValues,
    rootValue: reply.data,
    fieldResolver,
    typeResolver,
  });
  return errors;
}

export function judgeGraphql({ body: { query, variables }, reply }) {
  const document = parse(query);
  const invalid = validate(query);
  const errors = invalid.length > 0 ? invalid : replay(document, variables, reply);
  return {
    operation: getOperationAST(document).name?.value ?? query,
    problems: [...errors, ...(reply.errors ?? [])].map((error) => error.message),
  };
}
