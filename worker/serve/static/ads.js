// The ads for a text, and why each was shown or withheld.

import { element, note } from "./dom.js";
import { once, Pane } from "./pane.js";

export const MOST_ADS = 3;

export const adsPane = (node) => new Pane(node, once(draw));

function draw({ shown, withheld }) {
  return [shown.length ? shown.map(shownAd) : note("No ad is shown."), withheld.map(withheldAd)];
}

function shownAd({ id, title, url, bid, relevance, matches }) {
  // Only a web address becomes a link: `javascript:` and its like stay inert.
  const link = /^https?:\/\//i.test(url) && { href: url, target: "_blank", rel: "noopener noreferrer sponsored" };
  return element(
    "div",
    { className: "ad" },
    element(link ? "a" : "strong", link || {}, title || id),
    matches.map((match) => element("small", {}, reason(match))),
    element("small", { className: "number" }, `relevance ${relevance.toFixed(2)} × bid ${bid}`),
  );
}

function reason({ kind, keyword, phrases }) {
  if (kind === "category") return `Targets the category ${keyword}`;
  if (kind === "related") return `${keyword}: related to ${phrases.join(", ") || "the subject"}`;
  return `${keyword} → ${phrases.join(" + ")}`;
}

function withheldAd({ id, title, detail }) {
  return element("div", { className: "ad withheld" }, element("strong", {}, `Withheld: ${title || id}`), element("small", {}, detail));
}
