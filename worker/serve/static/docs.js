// A reference drawn from openapi.json, with a form to try each endpoint.

import { headers } from "./api.js";
import { byId, element, fill, note } from "./dom.js";

const spec = await (await fetch("openapi.json")).json();
const resolved = (schema) => (schema.$ref ? spec.components.schemas[schema.$ref.split("/").pop()] : schema);
const plain = (schema) => resolved(schema.anyOf?.[0] ?? schema);
const typeName = (schema) => plain(schema).enum?.join(" | ") ?? plain(schema).type;

function shape(schema, indent = "") {
  const { items, properties } = plain(schema);
  if (items) return `[${shape(items, indent)}]`;
  if (!properties) return typeName(schema);
  const lines = Object.entries(properties).map(([name, each]) => `${indent}  ${name}: ${shape(each, `${indent}  `)}`);
  return `{\n${lines.join("\n")}\n${indent}}`;
}

function parametersOf({ parameters = [], requestBody }) {
  if (!requestBody) return parameters;
  const { properties, required } = resolved(requestBody.content["application/json"].schema);
  return Object.entries(properties).map(([name, schema]) => ({ name, schema, required: required.includes(name) }));
}

// A field's value as the API takes it in a JSON body.
function valueOf({ value, schema }) {
  const { type } = plain(schema);
  return type === "string" ? value : ["integer", "number"].includes(type) ? Number(value) : JSON.parse(value);
}

async function send(path, method, form, output) {
  const given = [...form.elements].filter(({ name, value }) => name && value);
  const body = method === "post" ? JSON.stringify(Object.fromEntries(given.map((each) => [each.name, valueOf(each)]))) : undefined;
  const target = body || !given.length ? path : `${path}?${new URLSearchParams(given.map(({ name, value }) => [name, value]))}`;
  fill(output, `${method.toUpperCase()} ${target}: waiting…`);
  const answer = await fetch(`.${target}`, { method, headers: headers(byId("token").value), body });
  const isJson = answer.headers.get("content-type") === "application/json";
  const shown = isJson ? JSON.stringify(await answer.json(), null, 2) : await answer.text();
  fill(output, `${method.toUpperCase()} ${target}: ${answer.status}\n${shown}`);
}

// A body's text and its JSON may have several lines.
function field({ name, schema, required }, isInBody) {
  const { type, enum: choices = type === "boolean" && ["true", "false"] } = plain(schema);
  const properties = { name, schema, required, ariaLabel: name };
  if (choices) return element("select", properties, ["", ...choices].map((choice) => new Option(choice)));
  if (isInBody && (name === "text" || type === "array")) return element("textarea", properties);
  const kind = ["integer", "number"].includes(type) ? "number" : "text";
  return element("input", { ...properties, type: kind, step: "any", placeholder: String(schema.default ?? "") });
}

function row(parameter, isInBody) {
  const { name, schema, required } = parameter;
  const add = ({ target }) => target.insertAdjacentElement("beforebegin", field(parameter, isInBody)).focus();
  const isRepeatable = !isInBody && plain(schema).type === "array";
  return element(
    "div",
    { className: "parameter" },
    element("code", {}, name),
    element(
      "div",
      {},
      field(parameter, isInBody),
      isRepeatable && element("button", { type: "button", className: "chip", onclick: add }, `Another ${name}`),
    ),
    element("small", {}, `${typeName(schema)}${required ? ", required" : ""}. ${schema.description ?? ""}`),
  );
}

function endpoint(path, method, operation) {
  const output = element("pre", {}, shape(operation.responses[200].content["application/json"].schema));
  const rows = parametersOf(operation).map((parameter) => row(parameter, method === "post"));
  const form = element("form", {}, rows, element("button", { className: "primary" }, "Send"));
  form.onsubmit = (event) => {
    event.preventDefault();
    send(path, method, form, output).catch((error) => fill(output, error.message));
  };
  const heading = element("h1", {}, element("code", {}, `${method.toUpperCase()} ${path}`));
  const properties = { id: `try-${operation.operationId}`, className: "card" };
  return element("section", properties, heading, note(operation.description), element("div", {}, form, output));
}

fill(
  byId("reference"),
  note(`${spec.info.summary} A failure is {"error": "…"}.`),
  element("input", { id: "token", type: "password", placeholder: "Bearer token, if the server has one", ariaLabel: "Token" }),
  Object.entries(spec.paths).map(([path, methods]) => Object.entries(methods).map((each) => endpoint(path, ...each))),
);
