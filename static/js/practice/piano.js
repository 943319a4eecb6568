// The on-screen piano: two manuals of two octaves, side by side, or one above the other on a phone.
import { el } from "../dom.js";

const LOWEST = 36;
const MANUAL = 24;
const NAMES = ["C", "C♯", "D", "E♭", "E", "F", "F♯", "G", "A♭", "A", "B♭", "B"];
// Where each key of an octave begins, in white keys.
const LEFT_EDGES = [0, 0.62, 1, 1.74, 2, 3, 3.6, 4, 4.68, 5, 5.76, 6];
const ARROWS = { ArrowLeft: -1, ArrowRight: 1 };

export const pitchName = (pitch) => NAMES[pitch % 12] + (Math.floor(pitch / 12) - 1);

export class Piano {
  #keys = new Map();

  constructor(element) {
    const manual = (low) => el("div", { class: "manual" }, Array.from({ length: MANUAL }, (_, step) => this.#key(low + step, step)));
    element.append(manual(LOWEST), manual(LOWEST + MANUAL));
    this.#keys.get(60).tabIndex = 0;
    element.addEventListener("keydown", (event) => {
      const next = this.#keys.get(Number(event.target.dataset.pitch) + ARROWS[event.key]);
      if (!next) return;
      event.preventDefault();
      event.target.tabIndex = -1;
      next.tabIndex = 0;
      next.focus();
    });
  }

  /** `lights` maps a pitch to how it is lit; `down` and `chosen` are sets of pitches. */
  show(lights, down, chosen) {
    for (const [pitch, key] of this.#keys) {
      key.dataset.light = lights.get(pitch) ?? "";
      key.classList.toggle("down", down.has(pitch));
      key.setAttribute("aria-pressed", chosen.has(pitch));
    }
  }

  #key(pitch, step) {
    const left = 7 * Math.floor(step / 12) + LEFT_EDGES[step % 12];
    const attributes = {
      type: "button",
      class: Number.isInteger(left) ? "key white" : "key black",
      tabindex: -1,
      "aria-label": pitchName(pitch),
      dataset: { pitch },
      vars: { "--left": left },
    };
    this.#keys.set(pitch, el("button", attributes, pitch % 12 === 0 && pitchName(pitch)));
    return this.#keys.get(pitch);
  }
}
