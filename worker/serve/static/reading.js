// A text with what was extracted from it: keyphrases, facets, categories and sensitive topics.

import { linkToAll } from "./address.js";
import { element, figure, fill, list, note } from "./dom.js";
import { light, marked } from "./marks.js";
import { once, Pane } from "./pane.js";

const SHOWN_AT_FIRST = 100_000;
const STATUSES = {
  empty: "There is no text.",
  not_text: "The fields hold no text.",
  no_phrases: "Nothing here could be a keyphrase.",
  unsupported_language: "No model speaks this language.",
  too_long: "The text is too long.",
};

export const readingPane = (node) => new Pane(node, once((reading, { id }) => draw(node, reading, id)));

function draw(node, reading, id) {
  const facet = (value, place) => linkToAll({ facet: value }, { className: "chip" }, reading.facet_labels[place]);
  return [
    (reading.title || id) && element("h1", {}, reading.title ? marked(reading, "title").nodes : `Document ${id}`),
    topics(reading),
    text(reading),
    element(
      "section",
      {},
      element("h2", {}, "Keyphrases"),
      reading.status === "ok" ? phrases(node, reading) : note(STATUSES[reading.status] ?? reading.status),
    ),
    reading.facets.length > 0 &&
      element("section", {}, element("h2", {}, "Facets"), element("div", { className: "chips facets" }, reading.facets.map(facet))),
  ];
}

function topics({ categories, sensitive }) {
  const category = ({ path, score }) => linkToAll({ category: path }, { className: "chip" }, `${path} `, figure(score.toFixed(2)));
  const sensitivity = (text, kind) => element("span", { className: `chip sensitivity ${kind}` }, text);
  return element(
    "div",
    { className: "chips topics" },
    categories.length ? categories.map(category) : element("span", { className: "chip plain" }, "No category"),
    sensitive?.map(({ name }) => sensitivity(`Sensitive: ${name}`, "warning")),
    sensitive?.length === 0 && sensitivity("Not sensitive", "plain"),
    sensitive === null && sensitivity("Not checked for sensitive topics", "warning"),
  );
}

function text(reading) {
  const { nodes, hasMore } = marked(reading, "text", SHOWN_AT_FIRST);
  const box = element("div", { className: "text", tabIndex: 0, role: "region", ariaLabel: "Text" });
  const showAll = () => fill(box, marked(reading, "text").nodes).focus({ preventScroll: true });
  return fill(box, nodes, hasMore && element("button", { className: "chip", onclick: showAll }, "Show the rest"));
}

function phrases(node, { keyphrases }) {
  const row = ({ key, score }) => {
    const [on, off] = [() => light(node, key), () => light(node, null)];
    const lighting = { onpointerenter: on, onfocus: on, onpointerleave: off, onblur: off };
    const item = linkToAll({ phrase: key }, lighting, element("span", {}, key), figure(score.toFixed(2)));
    item.style.setProperty("--share", `${100 * score}%`);
    return item;
  };
  return list("rows phrases", keyphrases.map(row));
}
