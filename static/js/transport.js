// @ts-check
// Wires includes/transport.html to a player.
import { el, isTyping, toast } from "./dom.js";
import { mountMixer } from "./mixer.js";
import { ROUNDING_SECONDS } from "./passes.js";

/** @import { Player } from "./player.js" */

/** The transport and any mixer are found under `element`. @param {Player} player */
export function bindTransport(element, player, { spacebar = false } = {}) {
  const play = element.querySelector("[data-play]");
  const loop = element.querySelector("[data-loop]");
  const show = () => {
    element.dataset.playing = player.playing;
    play.setAttribute("aria-label", player.playing ? "Stop" : "Play");
    play.setAttribute("aria-busy", player.waiting);
    play.querySelector(".icon").className = `icon icon-${player.playing ? "stop" : "play"}`;
    loop?.setAttribute("aria-pressed", player.loop);
  };
  // early.js has kept any click that came before this.
  const wanted = play.getAttribute("aria-busy") === "true";
  play.dataset.play = "ready";
  // The second half of a double click would stop what the first began.
  play.addEventListener("click", ({ detail }) => detail === 2 || player.toggle());
  loop?.addEventListener("click", () => (player.loop = !player.loop));
  player.addEventListener("state", show);
  player.addEventListener("change", show);
  player.addEventListener("error", () => toast("The sounds could not be loaded. Check your connection and press Play again.", "error"));
  player.addEventListener("count", (event) => (play.dataset.count = /** @type {CustomEvent} */ (event).detail || ""));
  show();

  const options = element.querySelector("[data-playback]");
  if (options) bindOptions(options, player);
  for (const mixer of element.querySelectorAll("[data-mixer]")) mountMixer(mixer, player);
  if (wanted) player.play();
  if (!spacebar) return;
  addEventListener("keydown", (event) => {
    const target = /** @type {Element} */ (event.target);
    if (event.key !== " " || event.defaultPrevented || isTyping(event) || target.closest("button:not(.cell), summary, input")) return;
    event.preventDefault();
    player.toggle();
  });
}

/** @param {Player} player */
function bindOptions(menu, player) {
  const control = (name) => menu.querySelector(`[data-control=${name}]`);
  const [speed, first, last, section, counted, metronome] = ["speed", "first", "last", "section", "count-in", "metronome"].map(control);
  const near = (one, other) => Math.abs(one - other) < 5 * ROUNDING_SECONDS;
  const loopOver = (choose) => {
    choose();
    if (near(player.range?.start, 0) && near(player.range?.end, player.score?.duration)) player.range = null;
    else if (player.range) player.loop = true;
  };

  function show() {
    const { score, range } = player;
    const { bars = [], sections = [] } = score ?? {};
    const percent = Math.round(100 * player.rate);
    speed.value = percent;
    control("tempo").textContent = score?.tempo ? `${percent}% · ${Math.round(player.tempo)} bpm` : `${percent}%`;
    first.max = last.max = bars.length;
    first.value = 1 + (range ? bars.findLastIndex(({ start }) => start < range.start + ROUNDING_SECONDS) : 0);
    last.value = range ? 1 + bars.findLastIndex(({ start }) => start < range.end - ROUNDING_SECONDS) : bars.length;
    const chosen = sections.findIndex(({ start, end }) => near(start, range?.start) && near(end, range?.end));
    section.replaceChildren(
      el("option", { value: "" }, "The whole piece"),
      ...sections.map(({ name }, place) => el("option", { value: place, selected: place === chosen }, name)),
      ...(range && chosen < 0 ? [el("option", { value: "bars", selected: true }, "These bars")] : []),
    );
    counted.checked = player.countIn > 0;
    metronome.checked = player.metronome;
    // Closed, the menu still says what it is doing to the music.
    const bounds = first.value === last.value ? `bar ${first.value}` : `bars ${first.value}–${last.value}`;
    control("summary").textContent = [percent !== 100 && `${percent}%`, range && bounds].filter(Boolean).join(", ") || "Playback";
  }

  const bar = (input) => Math.min(Number(input.max), Math.max(1, Math.round(input.valueAsNumber) || 1)) - 1;
  speed.addEventListener("input", () => (player.rate = speed.valueAsNumber / 100));
  first.addEventListener("change", () => loopOver(() => player.setBars(bar(first), Math.max(bar(first), bar(last)))));
  last.addEventListener("change", () => loopOver(() => player.setBars(Math.min(bar(first), bar(last)), bar(last))));
  section.addEventListener("change", () => loopOver(() => (player.range = player.score?.sections?.[section.value] ?? null)));
  counted.addEventListener("change", () => (player.countIn = Number(counted.checked)));
  metronome.addEventListener("change", () => (player.metronome = metronome.checked));
  player.addEventListener("change", show);
  show();
}
