// A piano roll in SVG. Each track is one path, so a song of many thousand notes stays a handful of elements.
import { el, svg } from "./dom.js";
import { chordSymbol } from "./symbols.js";

const MIN_BAR_PIXELS = 84;
const LABEL_PIXELS = 22;
const NOTES_PIXELS = 168;
const BLACK_KEYS = new Set([1, 3, 6, 8, 10]);

export class PianoRoll {
  #cursor = el("div", { class: "roll-cursor", hidden: true });
  #sheet = el("div", { class: "roll-sheet" });
  #duration = 1;

  constructor(element, { onSeek } = {}) {
    this.element = element;
    element.classList.add("roll");
    element.replaceChildren(this.#sheet);
    this.#sheet.addEventListener("click", (event) => {
      const box = this.#sheet.getBoundingClientRect();
      onSeek?.(((event.clientX - box.left) / box.width) * this.#duration);
    });
  }

  render(score) {
    const notes = score.notes.filter((note) => note[4] !== "drums");
    const low = notes.reduce((lowest, note) => Math.min(lowest, note[2]), 48) - 1;
    const high = notes.reduce((highest, note) => Math.max(highest, note[2]), 72) + 1;
    const rows = high - low + 1;
    const duration = (this.#duration = score.duration || 1);
    const box = (start, length, pitch) => `M${start} ${high - pitch}h${length}v1h${-length}z`;

    const tracks = new Map();
    for (const [start, length, pitch, , track] of notes) {
      tracks.set(track, (tracks.get(track) ?? "") + box(start, Math.max(length - 0.02, 0.03), pitch));
    }
    const blackRows = Array.from({ length: rows }, (_, row) => low + row).filter((pitch) => BLACK_KEYS.has(pitch % 12));
    const drawing = svg(
      "svg",
      { viewBox: `0 0 ${duration} ${rows}`, preserveAspectRatio: "none", height: NOTES_PIXELS, role: "img", "aria-label": "Piano roll" },
      svg("path", { class: "roll-black", d: blackRows.map((pitch) => box(0, duration, pitch)).join("") }),
      svg("path", { class: "roll-bars", d: score.bars.map((bar) => `M${bar.start} 0v${rows}`).join("") }),
      [...tracks].map(([track, d]) => svg("path", { class: "roll-notes", "data-track": track, d })),
    );
    const labels = score.bars
      .flatMap((bar) => bar.cells)
      .filter((cell) => !cell.held && cell.harte !== "N")
      .map((cell) =>
        el(
          "span",
          { vars: { left: `${(100 * cell.start) / duration}%`, width: `${(100 * (cell.end - cell.start)) / duration}%` } },
          chordSymbol(cell.symbol),
        ),
      );
    this.#sheet.style.minWidth = `${score.bars.length * MIN_BAR_PIXELS}px`;
    this.#sheet.replaceChildren(el("div", { class: "roll-labels", vars: { height: `${LABEL_PIXELS}px` } }, labels), drawing, this.#cursor);
    return this;
  }

  setTime(seconds) {
    this.#cursor.hidden = seconds === null;
    if (seconds === null) return;
    const x = (seconds / this.#duration) * this.#sheet.offsetWidth;
    this.#cursor.style.transform = `translateX(${x}px)`;
    const { scrollLeft, clientWidth } = this.element;
    if (x < scrollLeft || x > scrollLeft + clientWidth * 0.9) this.element.scrollLeft = x - clientWidth * 0.1;
  }
}
