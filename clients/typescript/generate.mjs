// Writes src/api.ts, the types and the routes, from a server's OpenAPI document: node generate.mjs [ADDRESS]

import { writeFile } from "node:fs/promises";

const JSON_TYPE = "application/json";
const LEFT_OUT = ["operations", "watch"];

const address = `${(process.argv[2] ?? "http://localhost:8765").replace(/\/+$/, "")}/openapi.json`;
const answer = await fetch(address).catch(() => null);
if (!answer?.ok) {
  console.error(`Cannot read ${address}. Start \`keepsay serve\`, or name your server: npm run build -- ADDRESS`);
  process.exit(1);
}
const { paths, components } = await answer.json();

const quoted = JSON.stringify;
const camel = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
const typeName = (name) => name.replace(/\W|_/g, "");
const comment = (text) => (text ? `/** ${text.replaceAll("*/", "* /").replace(/\s+/g, " ")} */\n` : "");
const referenced = (schema) => schema.$ref?.split("/").pop();

function typeOf(schema) {
  if (schema.$ref) return typeName(referenced(schema));
  if ("const" in schema || schema.enum) return (schema.enum ?? [schema.const]).map((each) => quoted(each)).join(" | ");
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(" | ");
  if (schema.prefixItems) return `[${schema.prefixItems.map(typeOf).join(", ")}]`;
  if (schema.type === "array") return `Array<${typeOf(schema.items ?? {})}>`;
  if (schema.type === "object") return `{ [name: string]: ${typeOf(Object(schema.additionalProperties))} }`;
  return schema.type === "integer" ? "number" : (schema.type ?? "unknown");
}

const field = ({ name, schema, required, description = schema.description }) =>
  `${comment(description)}${quoted(name)}${required ? "" : "?"}: ${typeOf(schema)};`;

function declaration([name, { properties = {}, required = [], additionalProperties, description }]) {
  // Only a request's body forbids other fields. An answer always has all of its own, also those with a default.
  const isAnswer = additionalProperties !== false;
  const fields = Object.entries(properties).map(([name, schema]) =>
    field({ name, schema, required: isAnswer || required.includes(name) }),
  );
  return `${comment(description)}export interface ${typeName(name)} {\n${fields.join("\n")}\n}`;
}

function operation(path, method, { operationId, description, parameters = [], requestBody, responses, ...rest }) {
  const name = camel(operationId);
  const gives = responses[200]?.content ?? {};
  const streams = !gives[JSON_TYPE] && "application/x-ndjson" in gives;
  const sent = requestBody?.content[JSON_TYPE]?.schema;
  const body = sent && referenced(sent.anyOf?.[0] ?? sent);
  const uploads = Boolean(requestBody && !sent);
  // The client makes its own idempotency keys. With `progress`, an import would answer in another form.
  const offered = parameters.filter((each) => !["idempotency-key", "progress"].includes(each.name));
  const own = `{\n${[...offered.map(field), ...(uploads ? ["file: Blob | string;"] : [])].join("\n")}\n}`;
  const isNeeded = uploads || offered.some((each) => each.required) || components.schemas[body]?.required;
  const takes = `request${isNeeded ? "" : "?"}: ${body ? `${typeName(body)} & ` : ""}${own}`;
  const value = gives[JSON_TYPE] ? typeOf(gives[JSON_TYPE].schema) : "void";
  const route = {
    method: method.toUpperCase(),
    path,
    places: Object.fromEntries(parameters.map((each) => [each.name, each.in])),
    body: uploads ? "file" : body ? "json" : "none",
    streams,
    onlyReads: method === "get" || rest["x-read-only"] === true,
  };
  return {
    signature: `${comment(description)}${name}(${takes}): Promise<${streams ? `Lines<"${name}">` : value}>;`,
    route: `${name}: ${quoted(route)},`,
  };
}

const operations = Object.entries(paths).flatMap(([path, methods]) =>
  Object.entries(methods)
    .filter(([, described]) => !LEFT_OUT.includes(described.tags[0]))
    .map(([method, described]) => operation(path, method, described)),
);
const parts = [
  "// Written by generate.mjs.",
  'import type { Lines, Route } from "./index.js";',
  ...Object.entries(components.schemas).map(declaration),
  `export interface Memory {\n${operations.map((each) => each.signature).join("\n")}\n}`,
  `export const routes: { [name in keyof Memory]: Route } = {\n${operations.map((each) => each.route).join("\n")}\n};\n`,
];
await writeFile(new URL("src/api.ts", import.meta.url), parts.join("\n\n"));
