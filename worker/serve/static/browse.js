// The search view: the box, the sidebar, the results, and the open document.

import { address, bind, go, here, link, narrowed, reveal } from "./address.js";
import { adsPane, MOST_ADS } from "./ads.js";
import { session } from "./api.js";
import { byId, element, list, note } from "./dom.js";
import { Pane } from "./pane.js";
import { readingPane } from "./reading.js";
import { opening, showResults } from "./results.js";
import { showSidebar } from "./sidebar.js";

const MOST_RELATED = 4;

const card = byId("document");
const reading = readingPane(card.querySelector(".reading"));
const ads = adsPane(card.querySelector(".ads"));
const related = new Pane(byId("related"), (found) => (found.length ? list("related", found.map(relative)) : note("None.")));
const showQuery = bind(byId("query"), "q", narrowed);
let opened;

export async function showBrowse() {
  showQuery();
  byId("query").placeholder = `Search ${session.index}`;
  const [state, first] = [location.search, showResults()];
  const openFirst = (hit) => state === location.search && showDocument(hit && opening(hit));
  await Promise.all([showSidebar(), first, here().id ? showDocument(here()) : first.then(openFirst)]);
}

async function showDocument(place) {
  card.hidden = !place;
  if (!place) return;
  const parameters = { id: place.id, in_index: place.in };
  if (opened !== place.id) card.scrollTop = 0;
  opened = place.id;
  await Promise.all([
    reading.show({ path: "document", parameters: { ...parameters, plain: true } }),
    ads.show({ path: "ads/explain", parameters: { ...parameters, size: MOST_ADS } }),
    related.show({ path: "related", parameters: { ...parameters, size: MOST_RELATED } }),
  ]);
}

function relative(hit) {
  const name = element("span", { className: "snippet" }, hit.title || hit.snippet);
  return link(opening(hit), { reveals: "document" }, name, element("small", {}, `Shares ${hit.shared.slice(0, 3).join(" · ")}`));
}

byId("search").onsubmit = (event) => {
  event.preventDefault();
  go(address(narrowed({ q: byId("query").value })), "q").then(() => reveal("results"));
  history.replaceState(null, ""); // What is typed next is another step in the history.
};
byId("sidebar").open = matchMedia("(width > 600px)").matches;
