// A bar-by-bar lead sheet: symbols above a staff of beat slashes, numerals below.
import { el } from "./dom.js";
import { chordSymbol, numeral, withAccidentals } from "./symbols.js";

const ARROWS = { ArrowLeft: -1, ArrowRight: 1 };

/** About how wide a cell's symbol is set, so that a full bar can shrink its type instead of overflowing. */
const ems = (cell) => 1.1 + 0.38 * cell.symbol.length;

function beatsPerBar(meter) {
  const [count, unit] = (meter ?? "4/4").split("/").map(Number);
  return unit === 8 && count % 3 === 0 ? count / 3 : count;
}

// Times are rounded on the server.
const ROUNDING_SECONDS = 0.002;

/** The bar in which something that starts at this time is shown. */
export const barAt = (score, seconds) => score.bars.findIndex((bar) => seconds < bar.end - ROUNDING_SECONDS);

/**
 * Options: select ("none", "one" or "range"), compact, onSelect, onActivate, decorateBar(node, bar), decorateCell(node, cell),
 * decorateSection(node, section, place), and coveredBy: an element that sticks to the foot of the window, over the chart.
 */
export class Chart {
  selection = null;
  #options;
  #cells = [];
  #marks = {};
  #anchor = null;
  #current = null;

  constructor(element, options = {}) {
    this.element = element;
    this.#options = { select: "none", ...options };
    element.classList.add("chart");
    element.classList.toggle("compact", Boolean(options.compact));
    element.addEventListener("keydown", (event) => this.#onKey(event));
  }

  render(score) {
    const focused = this.#cells.find(({ node }) => node === document.activeElement)?.cell.index;
    const lengths = score.bars.map((bar) => bar.end - bar.start).sort((a, b) => a - b);
    const usualBar = lengths[lengths.length >> 1];
    const opensWithPickup = score.bars.length > 2 && score.bars[0].end - score.bars[0].start < 0.8 * usualBar;
    this.score = score;
    this.#cells = [];
    this.#current = null;
    const bars = score.bars.map((bar, number) => {
      const beat = Math.max(usualBar, bar.end - bar.start) / beatsPerBar(score.meter);
      const node = el(
        "div",
        { class: "bar", dataset: { number: number + 1 }, vars: { "--ems": bar.cells.reduce((sum, cell) => sum + ems(cell), 0) } },
        bar.cells.map((cell) => this.#cell(cell, number, Math.max(1, Math.round((cell.end - cell.start) / beat)))),
      );
      this.#options.decorateBar?.(node, number);
      return node;
    });
    for (const { start, key } of score.keys ?? []) {
      bars[barAt(score, start)]?.append(el("span", { class: "key-change", title: "The key changes here" }, withAccidentals(key)));
    }
    this.element.replaceChildren(...this.#withSections(bars, opensWithPickup));
    this.element.classList.toggle("modulating", Boolean(score.keys?.length));
    this.element.classList.toggle("crowded", score.bars.some((bar) => bar.cells.length > 1));
    this.setMarks(this.#marks);
    if (this.selection && this.cellElement(this.selection.to)) this.select(this.selection.from, this.selection.to);
    else this.select(null);
    this.cellElement(focused)?.focus({ preventScroll: true });
    return this;
  }

  cellElement(index) {
    return this.#cells.find(({ cell }) => cell.index === index)?.node;
  }

  select(from, to = from) {
    this.selection = from === null ? null : { from, to };
    if (from === null) this.#anchor = null;
    if (this.#options.select === "none") return;
    const tabStop = this.cellElement(from) ?? this.#cells[0]?.node;
    for (const { cell, node } of this.#cells) {
      node.setAttribute("aria-pressed", from !== null && cell.index >= from && cell.index <= to);
      node.tabIndex = node === tabStop ? 0 : -1;
    }
  }

  setMarks(marks) {
    this.#marks = marks;
    for (const { cell, node } of this.#cells) {
      const { tint = 0, tone = "style", badge, title = "", doubtful = false } = marks[cell.index] ?? {};
      node.style.setProperty("--tint", tint);
      node.style.setProperty("--tone", `var(--${tone})`);
      node.classList.toggle("doubtful", doubtful);
      node.title = title;
      node.querySelector(".cell-badge")?.remove();
      if (badge && !cell.held) node.append(el("span", { class: "cell-badge" }, badge));
    }
  }

  setTime(seconds) {
    const entry = seconds === null ? null : this.#cells.find(({ cell }) => seconds >= cell.start && seconds < cell.end);
    if (entry !== this.#current) {
      this.#current?.node.classList.remove("current");
      entry?.node.classList.add("current");
      if (entry && this.#current) this.#keepInView(this.#current.node, entry.node);
      this.#current = entry;
    }
    entry?.node.style.setProperty("--played", (seconds - entry.cell.start) / (entry.cell.end - entry.cell.start));
  }

  /** The bars, with a heading before each section. A section starts a new line, and so do any bars after its end or after a pickup. */
  #withSections(bars, opensWithPickup) {
    const headings = new Map();
    for (const [place, section] of (this.score.sections ?? []).entries()) {
      const node = el(
        "div",
        { class: "section-head", dataset: { section: place } },
        el("span", { class: "section-name" }, section.name),
      );
      this.#options.decorateSection?.(node, section, place);
      headings.set(barAt(this.score, section.end), null).set(barAt(this.score, section.start), node);
    }
    let column = 0;
    return bars.flatMap((bar, number) => {
      const opensLine = headings.has(number) || (opensWithPickup && number === 1);
      if (opensLine) column = 0;
      bar.classList.toggle("opens-section", opensLine);
      bar.classList.toggle("closes-section", headings.has(number + 1));
      bar.classList.toggle("numbered", column++ % 4 === 0 && number > 0);
      return [headings.get(number), bar].filter(Boolean);
    });
  }

  /** Turns the page with the music, unless the reader has scrolled away from it. */
  #keepInView(previous, next) {
    const before = previous.getBoundingClientRect();
    const after = next.getBoundingClientRect();
    const cover = this.#options.coveredBy?.getBoundingClientRect();
    const floor = cover?.height ? Math.min(innerHeight, cover.top) : innerHeight;
    const watching = before.bottom > 0 && before.top < floor;
    if (watching && !this.#options.compact && (after.bottom > floor || after.top < 0)) {
      scrollBy({ top: after.top - Math.max(0, floor - after.height) / 4, behavior: "smooth" });
    }
  }

  #cell(cell, barIndex, beats) {
    const interactive = this.#options.select !== "none" && {
      type: "button",
      "aria-label": `Bar ${barIndex + 1}: ${cell.symbol}${cell.numeral ? `, ${cell.numeral}` : ""}`,
      onclick: (event) => this.#choose(cell, event.shiftKey),
      ondblclick: () => this.#options.onActivate?.(cell),
    };
    const node = el(
      interactive ? "button" : "div",
      {
        class: cell.held ? "cell held" : "cell",
        dataset: { index: cell.index, symbol: cell.symbol },
        vars: { "--beats": beats },
        ...interactive,
      },
      el("span", { class: "cell-symbol" }, chordSymbol(cell.symbol)),
      el("span", { class: "cell-staff" }),
      el("span", { class: "cell-numeral" }, cell.numeral && cell.numeral !== cell.symbol ? numeral(cell.numeral) : ""),
    );
    this.#options.decorateCell?.(node, cell);
    this.#cells.push({ cell, node });
    return node;
  }

  /** In a range chart the first choice anchors a passage and the second ends it, which needs no shift key. */
  #choose(cell, extend) {
    const ranged = this.#options.select === "range";
    const anchor = ranged ? (this.#anchor ?? (extend ? this.selection?.from : null)) : null;
    this.select(Math.min(anchor ?? cell.index, cell.index), Math.max(anchor ?? cell.index, cell.index));
    this.#anchor = ranged && anchor == null ? cell.index : null;
    this.#options.onSelect?.({ ...this.selection, cell, complete: this.#anchor === null });
  }

  #onKey(event) {
    const at = this.#cells.findIndex(({ node }) => node === event.target);
    if (at < 0 || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "Enter" && this.#options.onActivate) {
      event.preventDefault();
      if (!this.selection) this.#choose(this.#cells[at].cell, false);
      this.#options.onActivate(this.#cells[at].cell);
    }
    const next = this.#cells[at + ARROWS[event.key]];
    if (!next) return;
    event.preventDefault();
    next.node.focus();
    if (this.#options.select === "one") this.#choose(next.cell, false);
  }
}
