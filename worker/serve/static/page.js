// Starts the page, asks for the token, shows the view that the address names, and recovers from outages.

import { address, go, here, reveal, router } from "./address.js";
import { ask, queryString, session } from "./api.js";
import { showBrowse } from "./browse.js";
import { byId, fill } from "./dom.js";
import { Pane } from "./pane.js";
import { showPaste } from "./paste.js";
import { refreshStatus, showFailure } from "./status.js";

const CHECK_MILLISECONDS = 5000;

let indices = []; // Empty until the server has let us in.
let isChecking = false;

router.render = async () => {
  if (!indices.length) return;
  const state = here();
  const { alpha } = indices.find(({ name }) => name === state.index) ?? indices[0];
  const view = state.view === "paste" ? "paste" : "browse";
  session.index = byId("index").value = state.index || indices[0].name;
  document.title = [state.q, state.category, ...state.facet, ...state.phrase, "kp-enrich"].filter(Boolean).join(" · ");
  show(view);
  await (view === "paste" ? showPaste(alpha) : showBrowse());
};

function show(view) {
  for (const each of ["browse", "paste", "login"]) byId(each).hidden = each !== view;
  for (const each of ["browse", "paste"]) {
    Object.assign(byId(`show-${each}`), { href: address({ view: each === "paste" ? each : "" }), ariaCurrent: each === view });
  }
}

async function start() {
  try {
    indices = await ask({ path: "indices" });
  } catch (failure) {
    showFailure(byId("login").hidden ? failure.message : "");
    return;
  }
  fill(byId("index"), indices.map(({ name }) => new Option(name, name))).hidden = indices.length < 2;
  router.render().then(() => here().id && here().view !== "paste" && reveal("document"));
}

// One at a time: a server that hangs must show as one, rather than have each request cancelled by the next.
async function check() {
  if (isChecking) return;
  isChecking = true;
  if (!indices.length) await start();
  if (indices.length && (await refreshStatus()) && Pane.anyMayRetry) router.render();
  if (!byId("login").hidden) showFailure("");
  isChecking = false;
}

const checkIfWatched = () => !document.hidden && byId("login").hidden && check();

session.onRefused = (hadToken) => {
  indices = [];
  byId("refused").hidden = !hadToken;
  show("login");
  byId("token").select();
};
byId("login").onsubmit = async (event) => {
  event.preventDefault();
  byId("refused").hidden = true;
  sessionStorage.setItem("token", byId("token").value);
  byId("login").hidden = true;
  await start();
  checkIfWatched();
};
byId("index").onchange = () => go(`?${queryString({ index: byId("index").value, view: here().view })}`).then(refreshStatus);
addEventListener("online", checkIfWatched);
addEventListener("visibilitychange", checkIfWatched);
setInterval(checkIfWatched, CHECK_MILLISECONDS);
check();
