// @ts-check
// The dialog in which a piece's sections are named, moved, added and removed.
import { barAt } from "../chart.js";
import { el, icon } from "../dom.js";

const USUAL_BARS = 8;

export class SectionsDialog {
  #dialog;
  #rows;
  #problem;
  #state;

  /** `save` takes the correction's `sections` field, and resolves with a message if it is refused. */
  constructor(dialog, save) {
    this.#dialog = dialog;
    this.#rows = dialog.querySelector("ol");
    this.#problem = dialog.querySelector("[role=alert]");
    dialog.querySelector("[value=add]").addEventListener("click", () => this.#add());
    dialog.querySelector("[value=cancel]").addEventListener("click", () => dialog.close());
    dialog.addEventListener("submit", async (event) => {
      event.preventDefault();
      this.#say(await save(event.submitter.value === "reset" ? "" : JSON.stringify(this.#marks())));
      if (this.#problem.hidden) dialog.close();
    });
  }

  /** With the name of the section at `place` ready to be typed over. */
  open(state, place = 0) {
    this.#state = state;
    const { score } = state;
    const seen = new Set();
    const rows = score.sections.flatMap(({ name, start, end }, at) => {
      const row = this.#row(name, barAt(score, start) + 1, !seen.has(name));
      seen.add(name);
      row.dataset.place = at;
      const gap = barAt(score, end) >= 0 && score.sections[at + 1]?.start !== end;
      return gap ? [row, this.#row("", barAt(score, end) + 1)] : [row];
    });
    this.#rows.replaceChildren(...(rows.length ? rows : [this.#row("", 1)]));
    this.#dialog.querySelector("[value=reset]").hidden = !state.settings.named_sections;
    this.#say("");
    this.#dialog.showModal();
    const input = this.#rows.querySelector(`[data-place="${place}"] [name=name]`);
    input?.focus();
    input?.select();
  }

  #row(name, bar, leads = false) {
    const label = el("input", { name: "name", value: name, list: "section-names", maxlength: 60, placeholder: "No section", "aria-label": "Name", autocomplete: "off" });
    const first = el("input", { name: "bar", type: "number", value: bar, min: 1, max: this.#state.score.bars.length, required: true, inputmode: "numeric" });
    const remove = el("button", { type: "button", class: "quiet round small", "aria-label": "Join to the section before", title: "Join to the section before" }, icon("close"));
    const row = el("li", { dataset: { follows: leads ? "" : name } }, label, el("label", {}, "from bar", first), remove);
    remove.addEventListener("click", () => row.remove());
    label.addEventListener("input", () => {
      row.dataset.follows = "";
      if (!leads) return;
      for (const other of this.#rows.children) if (other.dataset.follows === name) other.querySelector("[name=name]").value = label.value;
    });
    return row;
  }

  #add() {
    const last = Math.max(1 - USUAL_BARS, ...[...this.#rows.querySelectorAll("[name=bar]")].map((input) => Number(input.value)));
    const row = this.#row("", Math.min(last + USUAL_BARS, this.#state.score.bars.length));
    this.#rows.append(row);
    row.querySelector("input").focus();
  }

  #marks() {
    const { score, origin } = this.#state;
    return [...this.#rows.children].map((row) => [origin + score.bars[row.querySelector("[name=bar]").value - 1].start, row.querySelector("[name=name]").value]);
  }

  #say(message) {
    this.#problem.textContent = message;
    this.#problem.hidden = !message;
  }
}
