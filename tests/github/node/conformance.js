// Judges exchanges by GitHub's own descriptions of its API.
// Reads `[{method, target, body, status, reply}]`, and prints `[{operation, problems}]`.

import { json } from "node:stream/consumers";
import { judgeGraphql } from "./graphql.js";
import { judgeRest } from "./openapi.js";

const judge = (exchange) => (exchange.target === "/graphql" ? judgeGraphql : judgeRest)(exchange);

console.log(JSON.stringify((await json(process.stdin)).map(judge)));
