// The hits of the search, what it is narrowed by, and the way to the other pages.

import { here, link, narrowed, narrowing } from "./address.js";
import { session } from "./api.js";
import { byId, count, element, fill, list } from "./dom.js";
import { Pane } from "./pane.js";

const SIZE = 10;
const LAST_PAGE_BY_OFFSET = 901;

const pane = new Pane(byId("found"), draw);

// The cursor of each page that has been reached in this search. With them, each hit comes once.
const cursors = {
  key: () => JSON.stringify([session.index, narrowing()]),
  all() {
    return JSON.parse(sessionStorage.getItem("cursors"))?.[this.key()] ?? {};
  },
  keep(page, cursor) {
    sessionStorage.setItem("cursors", JSON.stringify({ [this.key()]: { ...this.all(), [page]: cursor } }));
  },
};

const pageNumber = () => Math.max(1, Number.parseInt(here().page) || 1);

// The changes of address that open a hit.
export const opening = ({ id, index }) => ({ id, in: index === session.index ? "" : index });

// A promise of the first hit.
export async function showResults() {
  const cursor = here().cursor || cursors.all()[pageNumber()];
  const start = cursor ? { cursor } : { offset: SIZE * (pageNumber() - 1) };
  const drawn = pane.show({ path: "search", parameters: { ...narrowing(), ...start, size: SIZE, facets: 0 } });
  showChosen();
  const found = await drawn;
  if (found) showChosen(found.chosen);
  return found?.hits[0];
}

const labels = new Map();

// These are drawn even if the search fails, so that the one at fault can be taken off.
function showChosen(facetLabels = []) {
  const state = here();
  facetLabels.forEach((label, place) => labels.set(state.facet[place], label));
  const chip = (name, value, text) => {
    const rest = Array.isArray(state[name]) ? state[name].filter((each) => each !== value) : "";
    const properties = { className: "chip on", ariaLabel: `Remove ${text}`, focusKey: `${name} ${value}`, reveals: "results" };
    return link(narrowed({ [name]: rest }), properties, text);
  };
  fill(
    byId("chosen"),
    state.category && chip("category", state.category, state.category),
    state.facet.map((value) => chip("facet", value, labels.get(value) ?? value)),
    state.phrase.map((key) => chip("phrase", key, `“${key}”`)),
    state.filter.map((filter) => chip("filter", filter, filter.replace(":", ": "))),
  );
}

function draw({ total, hits, next }) {
  const page = pageNumber();
  if (next) cursors.keep(page + 1, next);
  const first = SIZE * (page - 1) + 1;
  const range = total > SIZE && hits.length ? `${count(first)}–${count(first + hits.length - 1)} of ` : "";
  const open = here().id ? here() : hits.map(opening)[0];
  return [
    element("p", { id: "total", className: "muted", role: "status" }, `${range}${count(total)} ${total === 1 ? "document" : "documents"}`),
    list("hits", hits.map((each) => hit(each, open))),
    (page > 1 || next) && paging(page, Math.ceil(total / SIZE), next),
  ];
}

function hit(found, open) {
  const { id, index, title, snippet, phrases } = found;
  const isOpen = id === open.id && opening(found).in === open.in;
  return link(
    opening(found),
    { ariaCurrent: isOpen, focusKey: `hit ${index} ${id}`, reveals: "document" },
    title && element("strong", {}, title),
    element("span", { className: "snippet" }, snippet || (!title && id)),
    element("small", {}, phrases.slice(0, 3).join(" · ")),
  );
}

function paging(page, pages, next) {
  const to = (other, text) => {
    // Where an offset cannot reach, the address needs the cursor if it is to work when copied.
    const cursor = other > LAST_PAGE_BY_OFFSET ? cursors.all()[other] : "";
    const properties = { id: text.toLowerCase(), focusKey: text, reveals: "results" };
    return cursor !== undefined && link(narrowed({ page: other > 1 ? other : "", cursor }), properties, text);
  };
  return element(
    "nav",
    { className: "paging", ariaLabel: "Pages" },
    page > 1 && to(page - 1, "Previous"),
    element("span", {}, `Page ${count(page)} of ${count(pages)}`),
    next && to(page + 1, "Next"),
  );
}
