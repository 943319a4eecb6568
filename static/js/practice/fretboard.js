// The guitar's neck, as its player sees it: the low E string at the bottom.
import { el } from "../dom.js";
import { pitchName } from "../keyboard.js";

const INLAYS = [3, 5, 7, 9, 12];

export class Fretboard {
  #places = [];
  #element;

  constructor(element, { tuning, frets }) {
    const numbers = Array.from({ length: frets + 1 }, (_, fret) => fret);
    const strings = tuning.map((open, string) =>
      el("div", { class: "string", vars: { "--gauge": `${2.6 - 0.32 * string}px` } }, numbers.map((fret) => this.#place(string, fret, open + fret))),
    );
    const inlays = numbers.map((fret) => el("span", {}, INLAYS.includes(fret) ? String(fret) : ""));
    element.append(...strings.reverse(), el("div", { class: "inlays", "aria-hidden": "true" }, inlays));
    this.#element = element;
  }

  /** Lights a shape. Fingers that `before` has in the same place stay. `chosen` maps a string to a pitch. `wrong` is pitches of the shape `tried`. */
  show(shape, light, before, chosen, { tried, wrong, down }) {
    const barredFrom = shape?.barre ? shape.frets.indexOf(shape.barre) : Infinity;
    for (const { string, fret, pitch, node } of this.#places) {
      const [now, earlier] = [shape, before].map((held) => held?.frets[string] === fret);
      node.dataset.light = now ? (earlier ? "stay" : light) : earlier && fret ? "hand" : "";
      if (wrong.includes(pitch) && (!tried || tried.frets[string] === fret)) node.dataset.light = "wrong";
      node.classList.toggle("down", down.has(pitch));
      node.classList.toggle("barred", string >= barredFrom && fret === shape.barre);
      node.classList.toggle("unplayed", fret === 0 && shape?.frets[string] === null);
      node.setAttribute("aria-pressed", chosen.get(string) === pitch);
    }
    this.#element.dataset.shape = shape?.frets.map((fret) => fret ?? "x").join(" ") ?? "";
    this.#element.setAttribute("aria-label", `Guitar ${this.#element.dataset.shape}`);
  }

  #place(string, fret, pitch) {
    const label = `${pitchName(pitch)}, string ${6 - string}, fret ${fret}`;
    const node = el("button", { type: "button", class: "fret", tabindex: -1, "aria-label": label, dataset: { pitch, string } });
    this.#places.push({ string, fret, pitch, node });
    return node;
  }
}
