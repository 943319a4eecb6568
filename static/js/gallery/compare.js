// Fetches each model's next chords for the chord that is chosen in the chart.
import { mountScore } from "../score.js";

const panel = document.getElementById("next-chords");
const { chart } = mountScore(document.getElementById("compared"));
let shown = Number(panel.dataset.after);
chart.select(shown);

function show() {
  if (chart.selection.from === shown) return;
  shown = chart.selection.from;
  const query = new URLSearchParams(location.search);
  query.set("after", shown);
  htmx.ajax("get", `${location.pathname}?${query}`, { source: panel, target: panel });
}

for (const type of ["click", "keyup"]) chart.element.addEventListener(type, show);
