// @ts-check
// The site's one piano keyboard, to play on or as a diagram. It needs css/keyboard.css.
import { el } from "./dom.js";

const NAMES = ["C", "C♯", "D", "E♭", "E", "F", "F♯", "G", "A♭", "A", "B♭", "B"];
// Where each key of an octave begins, in white keys.
const LEFT_EDGES = [0, 0.62, 1, 1.74, 2, 3, 3.6, 4, 4.68, 5, 5.76, 6];
const ARROWS = { ArrowLeft: -1, ArrowRight: 1 };
const TAP_MILLISECONDS = 200;

const leftEdge = (pitch) => 7 * Math.floor(pitch / 12) + LEFT_EDGES[pitch % 12];
const range = (low, high) => Array.from({ length: high - low + 1 }, (_, step) => low + step);

export const pitchName = (pitch) => NAMES[pitch % 12] + (Math.floor(pitch / 12) - 1);

/**
 * Reports each finger on an element's `[data-pitch]` buttons, with the event's own time stamp.
 * @param {Element} element
 * @param {{down(pitch: number, time: number, button: HTMLElement): void, up(pitch: number, time: number): void}} listener
 */
export function listenToFingers(element, listener) {
  const fingers = new Map();
  const press = (finger, event) => {
    if (event.button || !event.target.dataset.pitch) return;
    fingers.set(finger, Number(event.target.dataset.pitch));
    listener.down(fingers.get(finger), event.timeStamp, event.target);
  };
  const lift = (finger, time) => {
    const pitch = fingers.get(finger);
    if (fingers.delete(finger)) listener.up(pitch, time);
  };
  element.addEventListener("pointerdown", (event) => press(/** @type {PointerEvent} */ (event).pointerId, event));
  addEventListener("pointerup", (event) => lift(event.pointerId, event.timeStamp));
  addEventListener("pointercancel", (event) => lift(event.pointerId, event.timeStamp));
  element.addEventListener("click", (event) => {
    // A click with no pointer comes from the space bar or a screen reader.
    if (/** @type {MouseEvent} */ (event).detail) return;
    press(event, event);
    setTimeout(() => lift(event, event.timeStamp + TAP_MILLISECONDS), TAP_MILLISECONDS);
  });
  element.addEventListener("contextmenu", (event) => event.preventDefault());
}

export class Keyboard {
  #keys = new Map();
  #playable;

  /**
   * From `low` to `high`, both white keys. A playable one is cut into manuals of two octaves, which stack on a phone.
   * @param {Element} element
   */
  constructor(element, { low = 36, high = 83, playable = true } = {}) {
    this.#playable = playable;
    const span = playable ? 24 : high - low + 1;
    element.classList.add("keyboard", playable ? "playable" : "diagram");
    for (let first = low; first <= high; first += span) element.append(this.#manual(first, Math.min(high, first + span - 1)));
    if (!playable) return;
    (this.#keys.get(60) ?? this.#keys.get(low)).tabIndex = 0;
    element.addEventListener("keydown", (event) => this.#onKey(event));
  }

  /**
   * `lights` maps a pitch to "hand", "move", "stay", "wrong" or "chosen". `down` and `chosen` are sets of pitches.
   * @param {{lights?: Map<number, string>, down?: Set<number>, chosen?: Set<number>}} view
   */
  show({ lights, down, chosen }) {
    for (const [pitch, key] of this.#keys) {
      key.dataset.light = lights?.get(pitch) ?? "";
      key.classList.toggle("down", Boolean(down?.has(pitch)));
      if (this.#playable) key.setAttribute("aria-pressed", Boolean(chosen?.has(pitch)));
    }
    return this;
  }

  #manual(low, high) {
    const key = (pitch) => {
      const look = { class: `key ${Number.isInteger(leftEdge(pitch)) ? "white" : "black"}`, vars: { "--left": leftEdge(pitch) - leftEdge(low) } };
      const button = { type: "button", tabindex: -1, "aria-label": pitchName(pitch), dataset: { pitch } };
      this.#keys.set(pitch, this.#playable ? el("button", { ...look, ...button }, pitch % 12 === 0 && pitchName(pitch)) : el("span", look));
      return this.#keys.get(pitch);
    };
    return el("span", { class: "manual", vars: { "--whites": leftEdge(high) + 1 - leftEdge(low) } }, range(low, high).map(key));
  }

  #onKey(event) {
    const next = this.#keys.get(Number(event.target.dataset.pitch) + ARROWS[event.key]);
    if (!next) return;
    event.preventDefault();
    event.target.tabIndex = -1;
    next.tabIndex = 0;
    next.focus();
  }
}
