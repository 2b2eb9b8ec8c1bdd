// The page's state is its address, so it can be reloaded, copied, and gone back to.

import { queryString } from "./api.js";
import { byId, debounced, element } from "./dom.js";

const LISTS = ["facet", "phrase", "filter"];
const SINGLES = ["index", "view", "q", "category", "order", "prefix", "page", "cursor", "id", "in", "alpha"];

// `render` draws the page for the address, and returns a promise that it is done.
export const router = { async render() {} };

export function here() {
  const given = new URLSearchParams(location.search);
  return Object.fromEntries([
    ...SINGLES.map((name) => [name, given.get(name) ?? ""]),
    ...LISTS.map((name) => [name, given.getAll(name)]),
  ]);
}

// The parameters that say which documents are meant, as the API takes them.
export function narrowing() {
  const { q, facet, phrase, category, filter } = here();
  return { q, facet, phrase, category, filter };
}

// The changes that lead to other results, which start at their first page and their first hit.
export const narrowed = (changes) => ({ page: "", cursor: "", id: "", in: "", ...changes });

export const address = (changes) => `?${queryString({ ...here(), ...changes })}`;

// `reveals` is the ID of what a click on the link is to bring into view.
export const link = (changes, properties, ...children) => element("a", { href: address(changes), ...properties }, children);

// A link to all the documents that have something, whatever the present search.
export function linkToAll(wanted, properties, ...children) {
  const href = `?${queryString({ index: here().index, ...wanted })}`;
  return element("a", { href, reveals: "results", ...properties }, children);
}

// A run of changes by the same `control`, such as the letters of a search, is one step in the history.
export function go(href, control = null) {
  if (href !== (location.search || "?")) {
    history[control && history.state === control ? "replaceState" : "pushState"](control, "", href);
  }
  return router.render();
}

// Keep an input and one parameter in step. Returns the function that sets the input from the address.
export function bind(input, name, changes = (change) => change) {
  let shown;
  const send = debounced(() => input.value !== here()[name] && go(address(changes({ [name]: (shown = input.value) })), name));
  input.addEventListener("input", send);
  return (usual = "") => {
    const wanted = here()[name] || usual;
    if (wanted !== shown) input.value = shown = wanted; // Or else it would undo input that has yet to be sent.
  };
}

export function reveal(id) {
  const { top } = byId(id).getBoundingClientRect();
  if (top < 0 || top > innerHeight / 2) byId(id).scrollIntoView();
}

async function follow({ search, reveals }) {
  const drawn = go(search || "?");
  if (!reveals) return;
  reveal(reveals);
  await drawn;
  reveal(reveals);
  if (document.activeElement === document.body) byId(reveals).focus({ preventScroll: true });
}

const isSecondClick = ({ detail }) => detail > 0 && detail % 2 === 0;

addEventListener("click", (event) => {
  const clicked = event.target.closest("a[href^='?']");
  if (!clicked || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  // By the second click of a double one, another link may have taken the place of the first.
  if (!isSecondClick(event)) follow(clicked);
});
addEventListener("mousedown", (event) => event.detail > 1 && event.target.closest("a") && event.preventDefault());
addEventListener("popstate", () => router.render());
