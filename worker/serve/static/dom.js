// All that is shown goes through here and becomes text nodes: nothing is ever parsed as HTML.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  return fill(node, ...children);
}

// If the focus was on a link in the node, it goes to the new link that has the same `focusKey`.
export function fill(node, ...children) {
  const focused = node.contains(document.activeElement) && document.activeElement.focusKey;
  node.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  if (focused) [...node.querySelectorAll("a")].find(({ focusKey }) => focusKey === focused)?.focus({ preventScroll: true });
  return node;
}

export const note = (text, className = "muted") => element("p", { className }, text);

export const list = (className, items) => element("ul", { className }, items.map((item) => element("li", {}, item)));

export const count = (number) => number?.toLocaleString("en") ?? "?";

export const figure = (text) => element("span", { className: "number" }, text);

export function debounced(action, milliseconds = 200) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, milliseconds);
  };
}
