// Brings includes/score.html to life: a chart that plays, and whose chords sound when touched.
import { Chart } from "./chart.js";
import { audition, bindTransport, Player } from "./player.js";

const mounted = new WeakMap();

/** Returns the figure's score, chart and player, making them on the first call. */
export function mountScore(figure) {
  if (mounted.has(figure)) return mounted.get(figure);
  const score = JSON.parse(figure.querySelector("script").textContent);
  const compact = figure.classList.contains("compact");
  const player = new Player().load(score);
  const chart = new Chart(figure.querySelector("[data-chart]"), {
    compact,
    select: compact ? "none" : "one",
    onSelect({ cell }) {
      if (player.playing) player.seek(cell.start);
      else audition(player.score, cell);
    },
  });
  chart.render(score).setMarks(score.marks ?? {});
  bindTransport(figure, player.follow(chart));
  player.addEventListener("time", ({ detail }) => detail !== null && !figure.isConnected && player.stop());
  mounted.set(figure, { score, chart, player });
  return mounted.get(figure);
}
