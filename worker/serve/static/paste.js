// The view for trying any text. The text is kept for this tab, since an address could not hold it.

import { address, bind, go, here } from "./address.js";
import { adsPane, MOST_ADS } from "./ads.js";
import { byId, debounced } from "./dom.js";
import { readingPane } from "./reading.js";

const MOST_KEPT = 1_000_000; // A tab's storage holds a few megabytes.

const card = byId("pasted");
const reading = readingPane(card.querySelector(".reading"));
const ads = adsPane(card.querySelector(".ads"));
const slider = byId("alpha");
const setSlider = bind(slider, "alpha");
const showAlpha = () => (byId("alpha-value").value = slider.valueAsNumber.toFixed(2));

export async function showPaste(usualAlpha) {
  const alpha = Number(here().alpha || usualAlpha);
  setSlider(String(usualAlpha));
  showAlpha();
  const parameters = { text: byId("text").value, title: byId("title").value, alpha };
  card.hidden = !parameters.text && !parameters.title;
  if (card.hidden) return;
  await Promise.all([
    reading.show({ path: "extract", method: "POST", parameters: { ...parameters, plain: true } }),
    ads.show({ path: "ads/explain", method: "POST", parameters: { ...parameters, size: MOST_ADS } }),
  ]);
}

for (const input of [byId("title"), byId("text")]) {
  input.value = sessionStorage.getItem(input.id) ?? "";
  input.oninput = debounced(() => {
    sessionStorage.setItem(input.id, input.value.length > MOST_KEPT ? "" : input.value);
    go(address({}));
  });
}
slider.oninput = showAlpha;
