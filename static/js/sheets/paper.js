// @ts-check
// Draws an engraved sheet, and marks the bar that is heard.
import { el, svg } from "../dom.js";

/**
 * @typedef {[string, Record<string, string>, any[]]} Drawn
 * @typedef {{ title: string, part: string, tempo: string, glyphs: Drawn[], lines: Drawn[], order: number[], readings: string[] }} Sheet
 */

const MOST_SQUEEZED = 1.6; // a sheet up to this much taller than wide is printed on one page

/** @param {Drawn | string} node */
const build = (node) => (typeof node === "string" ? node : svg(node[0], node[1], node[2].map(build)));

export class Paper {
  #element;
  #onChoose;
  /** @type {number[]} */
  #order = [];
  /** @type {Element[]} */
  #bars = [];
  /** @type {Element | undefined} */
  #current;

  /** @param {HTMLElement} element @param {((playedBar: number) => void) | null} onChoose */
  constructor(element, onChoose) {
    this.#element = element;
    this.#onChoose = onChoose;
  }

  /** @param {Sheet} sheet */
  draw({ title, part, tempo, glyphs, lines, order, readings }) {
    const drawn = lines.map(([tag, { viewBox }, children], place) =>
      build([tag, { viewBox, class: "lead-sheet-line", role: "img", "aria-label": readings[place] }, children]),
    );
    this.#element.replaceChildren(
      el(
        "header",
        {},
        el("p", { class: "lead-sheet-title" }, title),
        el("p", {}, tempo),
        el("p", { class: "lead-sheet-part" }, part),
      ),
      svg("svg", { class: "lead-sheet-glyphs", "aria-hidden": "true" }, svg("defs", {}, glyphs.map(build))),
      ...drawn,
    );
    const boxes = lines.map(([, { viewBox }]) => viewBox.split(" ").map(Number));
    const tallness = boxes.reduce((sum, [, , width, height]) => sum + height / width, 0);
    this.#element.style.setProperty("--tallness", String(tallness <= MOST_SQUEEZED ? tallness : 0.1));
    this.#order = order;
    this.#bars = [...this.#element.querySelectorAll(".measure")];
    this.#current = undefined;
    if (this.#onChoose) this.#bars.forEach((bar, place) => this.#makePlayable(bar, place));
  }

  /** @param {number} playedBar -1 while nothing plays. */
  mark(playedBar) {
    const [previous, next] = [this.#current, this.#bars[this.#order[playedBar]]];
    if (previous === next) return;
    previous?.removeAttribute("aria-current");
    next?.setAttribute("aria-current", "true");
    this.#current = next;
    if (previous && next) this.#turnPage(previous, next);
  }

  /** @param {Element} bar @param {number} place */
  #makePlayable(bar, place) {
    const [left, top, right] = (bar.querySelector(".staff > path")?.getAttribute("d")?.match(/\d+/g) ?? []).map(Number);
    bar.prepend(svg("rect", { class: "glow", x: left, y: top - 700, width: right - left, height: 1720, rx: 60 }));
    bar.classList.add("playable");
    bar.addEventListener("click", () => this.#onChoose?.(this.#order.indexOf(place)));
  }

  /** Only for a reader who is following this sheet, and not the chart above it. @param {Element} previous @param {Element} next */
  #turnPage(previous, next) {
    const [before, after, paper] = [previous, next, this.#element].map((node) => node.getBoundingClientRect());
    const isForemost = paper.top < innerHeight / 3 || !document.querySelector(".chart")?.checkVisibility();
    const isFollowing = before.bottom > 0 && before.top < innerHeight && isForemost;
    if (isFollowing && (after.bottom > 0.65 * innerHeight || after.top < 0)) {
      scrollBy({ top: after.top - innerHeight / 6, behavior: "smooth" });
    }
  }
}
