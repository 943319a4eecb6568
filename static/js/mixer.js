// @ts-check
// Each part's level and mute, and the rows that set them.
import { el } from "./dom.js";
import { channel } from "./sound.js";

/** @import { Part, Score } from "./passes.js" */

const MAX_LEVEL = 150;

/** Fires "parts" when the players change, and "change" when a level or mute does. Levels are percentages. */
export class Mixer extends EventTarget {
  /** @type {Part[]} */
  parts = [];
  #set = new Map();
  #written = new Map();
  #channels = new Map();

  /** What the listener has set outlasts a new score, unless that score sets the part differently from the last. @param {Score} score */
  seat(score) {
    const heard = new Set(score.notes.map((note) => note[4]));
    const named = (score.parts ?? []).filter(({ name }) => heard.delete(name));
    const plain = [...heard].map((name) => ({ name, label: name[0].toUpperCase() + name.slice(1), instrument: "", level: 100, muted: false }));
    const before = this.#roll;
    this.parts = [...named, ...plain];
    for (const { name, level, muted } of this.parts) {
      const written = this.#written.get(name) ?? { level: 100, muted: false };
      this.#written.set(name, { level, muted });
      if (level !== written.level) this.setLevel(name, level);
      if (muted !== written.muted) this.setMuted(name, muted);
    }
    if (this.#roll !== before) this.dispatchEvent(new Event("parts"));
  }

  /** @returns {number} */
  level(part) {
    return this.#set.get(part)?.level ?? 100;
  }

  /** @returns {boolean} */
  isMuted(part) {
    return this.#set.get(part)?.muted ?? false;
  }

  setLevel(part, level) {
    this.#update(part, { level });
  }

  setMuted(part, muted) {
    this.#update(part, { muted });
  }

  channel(part) {
    const pan = this.parts.find(({ name }) => name === part)?.pan ?? 0;
    if (!this.#channels.has(part)) this.#channels.set(part, channel(pan, this.#gain(part)));
    return this.#channels.get(part);
  }

  get #roll() {
    return this.parts.map(({ name, label }) => `${name} ${label}`).join();
  }

  #gain(part) {
    return this.isMuted(part) ? 0 : this.level(part) / 100;
  }

  #update(part, setting) {
    this.#set.set(part, { ...this.#set.get(part), ...setting });
    this.#channels.get(part)?.setLevel(this.#gain(part));
    this.dispatchEvent(new Event("change"));
  }
}

/** Fills an element with a row for each part. The inputs are named as BandForm reads them. @param {Element} element @param {{ mixer: Mixer }} player */
export function mountMixer(element, { mixer }) {
  const row = ({ name, label }) => {
    const hear = el("input", { type: "checkbox", name: `hear_${name}`, oninput: () => mixer.setMuted(name, !hear.checked) });
    const level = el("input", {
      type: "range",
      name: `level_${name}`,
      min: 0,
      max: MAX_LEVEL,
      step: 5,
      "aria-label": `${label} level`,
      oninput: () => mixer.setLevel(name, level.valueAsNumber),
    });
    const show = () => {
      hear.checked = !mixer.isMuted(name);
      level.value = mixer.level(name);
    };
    return { show, node: el("div", { class: "mixer-row", dataset: { part: name } }, el("label", { class: "check" }, hear, label), level) };
  };
  let rows = [];
  const show = () => rows.forEach((each) => each.show());
  const draw = () => {
    rows = mixer.parts.map(row);
    element.replaceChildren(...rows.map(({ node }) => node));
    show();
  };
  mixer.addEventListener("parts", draw);
  mixer.addEventListener("change", show);
  draw();
}
