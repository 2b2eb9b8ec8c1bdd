// A part of the page that shows the answer to one request, or else why it has none.

import { ask, Failure, session } from "./api.js";
import { fill, note } from "./dom.js";

const panes = [];

export class Pane {
  #node;
  #draw;
  #request;
  #key;
  #answer;
  #drawnAt;
  #done;
  #cancel;
  #mayRetry = false;

  // `draw` gives the nodes for an answer, or nothing to leave them as they are.
  constructor(node, draw) {
    this.#node = node;
    this.#draw = draw;
    panes.push(this);
  }

  // A promise of the answer, once it is drawn; of nothing if it failed or another request took its place.
  // A repeated request is not sent again, but is drawn again at a new address, on which its links depend.
  show(request) {
    const key = JSON.stringify([session.index, request]);
    if (key !== this.#key || this.#mayRetry) {
      [this.#request, this.#key] = [request, key];
      this.#done = this.#load();
    } else if (this.#answer && this.#drawnAt !== location.search) this.#paint();
    return this.#done;
  }

  static get anyMayRetry() {
    return panes.some((pane) => pane.#mayRetry);
  }

  // A request cancels the one before it, so a slow answer never replaces a newer one.
  async #load() {
    this.#cancel?.abort();
    const { signal } = (this.#cancel = new AbortController());
    [this.#answer, this.#mayRetry, this.#node.ariaBusy] = [undefined, false, "true"];
    const outcome = await ask(this.#request, signal).catch((failure) => failure);
    if (signal.aborted) return undefined;
    this.#node.ariaBusy = "false";
    if (outcome instanceof Failure) {
      this.#mayRetry = outcome.isTransient;
      fill(this.#node, note(outcome.message, "failure"));
      return undefined;
    }
    this.#answer = outcome;
    this.#paint();
    return outcome;
  }

  #paint() {
    this.#drawnAt = location.search;
    const nodes = this.#draw(this.#answer, this.#request.parameters);
    if (nodes) fill(this.#node, nodes);
  }
}

// For a `draw` whose nodes depend on the answer alone, so that they keep their scrolling and their input.
export function once(draw) {
  let drawn;
  return (answer, ...more) => answer !== drawn && draw((drawn = answer), ...more);
}
