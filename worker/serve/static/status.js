// The figures in the header, and the warnings below it.

import { ask, session } from "./api.js";
import { byId, count, element, fill } from "./dom.js";

const known = { report: null, failure: "", isSlow: false };

// A promise of whether the server answered.
export async function refreshStatus() {
  try {
    Object.assign(known, { report: await ask({ path: "status" }), failure: "" });
  } catch (failure) {
    Object.assign(known, { report: null, failure: failure.message });
  }
  draw();
  return known.report !== null;
}

export function showFailure(failure) {
  Object.assign(known, { report: null, failure });
  draw();
}

session.onSlow = (isSlow) => {
  known.isSlow = isSlow;
  draw();
};

function draw() {
  // Figures from before a request began to hang say nothing of the present.
  const report = known.isSlow ? null : known.report;
  const figure = ([name, value]) => element("div", {}, element("dt", {}, name), element("dd", {}, value));
  fill(byId("status"), Object.entries(figures(report ?? {})).map(figure));
  const outage = known.isSlow ? "The server is slow to answer. Still waiting…" : known.failure && `${known.failure} (Trying again.)`;
  const line = (className) => (text) => element("li", { className }, text);
  const lines = [
    ...(outage ? [outage] : []).map(line("outage")),
    ...(report?.problems ?? []).map(line("problem")),
    ...(report?.notes ?? []).map(line("muted")),
  ];
  // A screen reader would read out the same lines each time they were drawn.
  if (lines.map(({ textContent }) => textContent).join("") !== byId("problems").textContent) fill(byId("problems"), lines);
}

function figures({ indices, queued, failed, workers }) {
  const coverage = indices?.find(({ name }) => name === session.index)?.coverage;
  const share = coverage && (coverage.documents ? 1 - coverage.missing / coverage.documents : 1);
  return {
    documents: count(coverage?.documents),
    enriched: coverage ? `${Math.floor(1000 * share) / 10}%` : "?",
    queued: count(queued),
    failed: count(failed),
    workers: count(typeof queued === "number" ? workers.length : null),
  };
}
