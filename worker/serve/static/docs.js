// A reference drawn from openapi.json, with a form to try each endpoint.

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

async function send(path, method, form, output) {
  const given = [...form.querySelectorAll("input")].filter((input) => input.value);
  const typed = (input) => (input.name === "sources" ? JSON.parse(input.value) : input.value);
  const pairs = given.map((input) => [input.name, input.type === "number" ? input.valueAsNumber : typed(input)]);
  const token = byId("token").value.trim();
  const headers = { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) };
  const body = method === "post" ? JSON.stringify(Object.fromEntries(pairs)) : undefined;
  const target = body || !pairs.length ? path : `${path}?${new URLSearchParams(pairs)}`;
  const answer = await fetch(`.${target}`, { method, headers, body });
  fill(output, `${method.toUpperCase()} ${target}: ${answer.status}\n${JSON.stringify(await answer.json(), null, 2)}`);
}

function endpoint(path, method, operation) {
  const output = element("pre", {}, shape(operation.responses[200].content["application/json"].schema));
  const row = ({ name, schema, required }) => {
    const type = ["integer", "number"].includes(plain(schema).type) ? "number" : "text";
    return element(
      "label",
      {},
      element("code", {}, name),
      element("input", { name, type, step: "any", required, placeholder: String(schema.default ?? "") }),
      element("small", {}, `${typeName(schema)}${required ? ", required" : ""}. ${schema.description ?? ""}`),
    );
  };
  const form = element("form", {}, parametersOf(operation).map(row), element("button", { className: "primary" }, "Send"));
  form.onsubmit = (event) => {
    event.preventDefault();
    send(path, method, form, output).catch((error) => fill(output, error.message));
  };
  const heading = element("h1", {}, element("code", {}, `${method.toUpperCase()} ${path}`));
  return element("section", { className: "card" }, heading, note(operation.description), element("div", {}, form, output));
}

fill(
  byId("reference"),
  note(`${spec.info.summary} A failure is {"error": "…"}.`),
  element("input", { id: "token", type: "password", placeholder: "Bearer token, if the server has one", ariaLabel: "Token" }),
  Object.entries(spec.paths).map(([path, methods]) => Object.entries(methods).map((each) => endpoint(path, ...each))),
);
