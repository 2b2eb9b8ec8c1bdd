// The ways to narrow the search: the owner's fields, categories and facet values.

import { bind, here, link, narrowed, narrowing } from "./address.js";
import { byId, count, element, figure, fill, list, note } from "./dom.js";
import { chosenValue, showFilters, withoutField } from "./filters.js";
import { Pane } from "./pane.js";

const FACETS = 20;
const CATEGORIES = 100;

const showPrefix = bind(byId("prefix"), "prefix");
const categories = new Pane(byId("categories"), drawCategories);
const facets = new Pane(byId("facets"), (found) => (found.period ? drawTrends(found) : drawFacets(found)));
let dateField;

export async function showSidebar() {
  showPrefix();
  const counted = categories.show({ path: "categories", parameters: { ...narrowing(), size: CATEGORIES } });
  dateField = (await showFilters())?.find(({ kind }) => kind === "date")?.field;
  const { order, prefix } = here();
  const isTrending = order === "trending" && dateField;
  drawOrders(order === "trending" && !isTrending ? "" : order);
  byId("prefix").hidden = isTrending;
  const asked = { ...narrowing(), size: FACETS };
  // Trends compare the chosen dates with earlier ones, so those must not narrow the search.
  const request = isTrending
    ? { path: "trending", parameters: { ...asked, period: chosenValue(dateField), filter: withoutField(dateField) } }
    : { path: "facets", parameters: { ...asked, prefix, order: order === "distinctive" ? order : "" } };
  await Promise.all([counted, facets.show(request)]);
}

function drawOrders(chosen) {
  const orders = { "": "Frequent", distinctive: "Distinctive", ...(dateField && { trending: "Trending" }) };
  const choice = ([order, text]) => link({ order }, { ariaCurrent: order === chosen, focusKey: text }, text);
  fill(byId("orders"), Object.entries(orders).map(choice));
}

function row(changes, text, number) {
  return link(narrowed(changes), { focusKey: text, reveals: "results" }, element("span", {}, text), number && figure(number));
}

const facetRow = ({ value, label }, number) => row({ facet: [...here().facet, value], prefix: "" }, label, number);

function drawFacets(found) {
  return found.length ? list("rows", found.map((each) => facetRow(each, count(each.count)))) : note("No values.");
}

function drawTrends({ period, before, values }) {
  const rows = values.map((each) => facetRow(each, `${count(each.count_before)} → ${count(each.count)}`));
  const periods = `${period}, against ${before}`.replaceAll("..", " to ");
  return [element("small", {}, periods), rows.length ? list("rows", rows) : note("No value rose by more than chance.")];
}

function drawCategories(found) {
  const names = here().category.split(" > ").filter(Boolean);
  const up = names.length > 0 && row({ category: names.slice(0, -1).join(" > ") }, `‹ ${names.at(-2) ?? "All categories"}`);
  const rows = [up, ...found.map(({ name, path, count: documents }) => row({ category: path }, name, count(documents)))];
  return rows.some(Boolean) ? list("rows", rows.filter(Boolean)) : note("None.");
}
