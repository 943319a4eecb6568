// @ts-check
// Brings sheets/sheet.html to life: it is engraved again when the music or the choices change, and follows a player.
import { el, getJson } from "../dom.js";
import { Paper } from "./paper.js";
import { LatestOnly } from "./requests.js";

/** @import { Player } from "../player.js" */

const AFTER_AN_EDIT = 400;
const OUT_OF_SIGHT = 2500; // It is still kept up to date, for the browser's own Print.

/**
 * @param {Player | null} player Each score that it loads is a sign that the music has changed.
 * @param {() => string | null | undefined} [findSource] Such as "take=12", where that changes while the page is open.
 */
export function mountSheet(player, findSource) {
  const root = /** @type {HTMLDetailsElement} */ (document.getElementById("lead-sheet"));
  const part = (name) => /** @type {HTMLElement} */ (root.querySelector(`[data-${name}]`));
  const menus = /** @type {HTMLSelectElement[]} */ ([...root.querySelectorAll("[data-option]")]);
  const menu = (name) => /** @type {HTMLSelectElement} */ (menus.find((each) => each.dataset.option === name));
  const isPrintable = root.classList.contains("printable");
  const paper = new Paper(part("paper"), player && ((bar) => playFrom(player, bar)));
  const requests = new LatestOnly(getJson, show);
  let [score, width] = [player?.score, ""];

  const source = () => (findSource ? findSource() : root.dataset.source);
  const choices = () => menus.filter((each) => each.selectedIndex && !each.disabled).map((each) => `&${each.dataset.option}=${each.value}`);
  const fittingWidth = () => (isPrintable || root.clientWidth > 760 ? "page" : root.clientWidth > 520 ? "tablet" : "phone");

  function refresh(delay = 0) {
    menu("capo").disabled = menu("part").value !== "concert";
    setBusy(true);
    ask(delay);
  }

  function ask(delay) {
    if (!source() || !(isPrintable || root.open)) return requests.cancel();
    const query = source() + choices().join("");
    const link = /** @type {HTMLAnchorElement | null} */ (part("printable"));
    if (link) link.search = query;
    else history.replaceState(null, "", `?${query}`);
    width = fittingWidth();
    requests.want(`${root.dataset.url}?${query}&width=${width}`, delay);
  }

  /** For an edit that makes no new sound, such as a new name. */
  function changed() {
    refresh(!width ? 0 : root.getBoundingClientRect().top < innerHeight ? AFTER_AN_EDIT : OUT_OF_SIGHT);
  }

  function setBusy(isBusy) {
    part("paper").setAttribute("aria-busy", String(isBusy));
    part("print")?.toggleAttribute("disabled", isBusy);
  }

  function show(sheet, error) {
    part("problem").hidden = !error;
    part("paper").hidden = Boolean(error);
    if (error) {
      const again = error.status !== 400 && el("button", { type: "button", class: "small", onclick: () => refresh() }, "Try again");
      return part("problem").replaceChildren(error.message, " ", again || "");
    }
    paper.draw(sheet);
    part("paper").dataset.width = width;
    setBusy(false);
  }

  if (isPrintable) {
    const asked = new URLSearchParams(location.search);
    for (const each of menus) each.selectedIndex = Math.max(0, [...each.options].findIndex(({ value }) => value === asked.get(each.dataset.option ?? "")));
  }
  // The choices are not the host page's to hear of.
  part("options").addEventListener("change", (event) => {
    event.stopPropagation();
    refresh();
  });
  root.addEventListener("toggle", () => part("paper").getAttribute("aria-busy") === "true" && refresh());
  // A sheet for another width is still the right music, so it stays as it is until the new one comes.
  new ResizeObserver(() => root.clientWidth && width && width !== fittingWidth() && ask(AFTER_AN_EDIT)).observe(root);
  player?.addEventListener("change", () => {
    if (player.score === score) return;
    score = player.score;
    changed();
  });
  new IntersectionObserver(([{ isIntersecting }]) => isIntersecting && requests.hurry()).observe(root);
  player?.addEventListener("time", (event) => {
    const seconds = /** @type {CustomEvent} */ (event).detail;
    paper.mark(seconds === null ? -1 : (player.score?.bars.findLastIndex(({ start }) => start <= seconds + 0.001) ?? -1));
  });
  refresh();
  return { changed };
}

/** @param {Player} player @param {number} bar */
function playFrom(player, bar) {
  const start = player.score?.bars[bar]?.start ?? 0;
  if (player.playing) player.seek(start);
  else player.play(start);
}
