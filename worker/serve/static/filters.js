// A control for each of the owner's fields: a list of its values, or the two ends of a range.

import { address, go, here, narrowed } from "./address.js";
import { byId, debounced, element } from "./dom.js";
import { once, Pane } from "./pane.js";

const pane = new Pane(byId("filters"), once((fields) => fields.map(control)));

const isOf = (field) => (filter) => filter.startsWith(`${field}:`);

export const chosenValue = (field) => here().filter.find(isOf(field))?.slice(field.length + 1) ?? "";

export const withoutField = (field) => here().filter.filter((filter) => !isOf(field)(filter));

// A promise of the fields.
export async function showFilters() {
  const fields = await pane.show({ path: "filters" });
  for (const group of byId("filters").querySelectorAll("fieldset")) group.showChosen();
  return fields;
}

function control({ field, kind, values }) {
  const isRange = kind === "date" || kind === "number";
  const end = (side) => element("input", { type: kind, step: "any", placeholder: side, ariaLabel: `${field} ${side}` });
  const options = [new Option("Any", ""), values.map((value) => new Option(value, value))];
  const inputs = isRange ? [end("from"), end("to")] : [element("select", { ariaLabel: field }, options)];
  let shown;
  const choose = () => {
    shown = inputs.some(({ value }) => value) ? inputs.map(({ value }) => value).join("..") : "";
    go(address(narrowed({ filter: [...withoutField(field), shown && `${field}:${shown}`] })), `filter ${field}`);
  };
  const showChosen = () => {
    if (chosenValue(field) === shown) return;
    shown = chosenValue(field);
    const ends = isRange ? shown.split("..") : [shown];
    inputs.forEach((input, place) => (input.value = ends[place] ?? ends[0]));
  };
  const heading = element("legend", {}, element("h2", {}, field));
  return element("fieldset", { className: kind, oninput: debounced(choose), showChosen }, heading, inputs);
}
