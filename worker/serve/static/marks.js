// A text with the mentions of its keyphrases marked, each a link to the documents that share it.

import { linkToAll } from "./address.js";
import { element } from "./dom.js";

// The first `most` characters of a reading's title or text, and whether there are more.
export function marked(reading, field, most = Infinity) {
  // Offsets count code points, where JavaScript's strings count UTF-16 units.
  const points = Array.from(reading[field].slice(0, 2 * most + 2));
  const slice = (start, end) => points.slice(start, end).join("");
  const mentions = reading.keyphrases
    .flatMap(({ key, offsets }) => offsets.map((offset) => ({ key, ...offset })))
    .filter((mention) => mention.field === field && mention.end <= most);
  const [nodes, linked] = [[], new Set()];
  let at = 0;
  for (const run of overlapping(mentions)) {
    // A run is cut wherever a mention starts or ends, so that one inside another can light up by itself.
    const cuts = [...new Set(run.flatMap(({ start, end }) => [start, end]))].sort((a, b) => a - b);
    const pieces = cuts.slice(1).map((end, place) => {
      const keys = run.filter((mention) => mention.start <= cuts[place] && end <= mention.end).map(({ key }) => key);
      return element("mark", { keys }, slice(cuts[place], end));
    });
    const [{ key }] = run;
    const properties = { title: `Documents that share “${key}”`, tabIndex: linked.has(key) ? -1 : 0, draggable: false };
    nodes.push(slice(at, cuts[0]), linkToAll({ phrase: key }, properties, pieces));
    linked.add(key);
    at = cuts.at(-1);
  }
  return { nodes: [nodes, slice(at, most)], hasMore: points.length > most };
}

export function light(node, key) {
  for (const mark of node.querySelectorAll("mark")) mark.classList.toggle("lit", mark.keys.includes(key));
}

// The mentions in runs that overlap, each with its longest first.
function overlapping(mentions) {
  const runs = [];
  let reached = 0;
  for (const mention of mentions.sort((a, b) => a.start - b.start || b.end - a.end)) {
    if (mention.start >= reached) runs.push([]);
    runs.at(-1).push(mention);
    reached = Math.max(reached, mention.end);
  }
  return runs;
}
