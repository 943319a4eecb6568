// The prompt form: the plain-words box that fills it, and the tokens that it amounts to.
import { el, post } from "../dom.js";
import { withAccidentals } from "../symbols.js";

const TYPING_PAUSE_MILLISECONDS = 250;
const TOKENS = ["meter", "measures", "genre", "mood", "groove", "energy", "complexity", "ending"];
const UNITS = { measures: "bars", tempo: "tempo", adventure: "adventurousness", tonic: "key" };

export function setField(form, name, value) {
  const field = form.elements[name];
  if (field.type === "checkbox") field.checked = value;
  else field.value = value;
}

export const fieldValue = (field) => (field.type === "checkbox" ? field.checked : field.value);

function meaning(settings) {
  if (settings.tonic && settings.mode) return `key ${withAccidentals(settings.tonic)} ${settings.mode}`;
  const describe = ([name, value]) =>
    typeof value === "boolean" ? `${value ? "with" : "no"} ${name}` : `${UNITS[name] ?? name} ${withAccidentals(`${value}`)}`;
  return Object.entries(settings).map(describe).join(", ");
}

export class PromptForm {
  #error = document.getElementById("prompt-error");
  #timer = null;
  #reading = Promise.resolve();
  #read; // The words that were last read.
  #filled = {}; // For each field that the words set: what they set it to, and what it was before.

  constructor(form, onSubmit) {
    this.form = form;
    this.#read = form.elements.words.value;
    form.addEventListener("change", () => this.#refresh());
    form.addEventListener("invalid", ({ target }) => target.closest("details")?.setAttribute("open", ""), true);
    form.elements.words.addEventListener("input", () => {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#readWords(), TYPING_PAUSE_MILLISECONDS);
    });
    form.elements.words.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      form.requestSubmit();
    });
    form.addEventListener("submit", async (event) => {
      event.preventDefault();
      this.showError(null);
      await this.#readWords();
      onSubmit(new FormData(form, event.submitter));
    });
    this.#refresh();
  }

  showError(error) {
    this.#error.hidden = !error;
    this.#error.textContent = error?.message ?? "";
    this.form.elements[error?.body?.field]?.focus?.();
  }

  #readWords() {
    const words = this.form.elements.words.value;
    if (words === this.#read) return this.#reading;
    this.#read = words;
    this.#reading = post(this.form.dataset.wordsUrl, new URLSearchParams({ words })).then(
      (understood) => words === this.#read && this.#fill(understood),
      (error) => {
        this.#read = null;
        this.showError(error);
      },
    );
    return this.#reading;
  }

  /** Only what the words newly say is set, so a field changed by hand stays. Deleting a phrase takes it back. */
  #fill({ settings, phrases, problems, ignored }) {
    const { elements } = this.form;
    for (const [name, { value, before }] of Object.entries(this.#filled)) {
      if (name in settings) continue;
      if (`${fieldValue(elements[name])}` === `${value}`) setField(this.form, name, before);
      delete this.#filled[name];
    }
    for (const [name, value] of Object.entries(settings)) {
      if (this.#filled[name]?.value === value) continue;
      this.#filled[name] = { before: fieldValue(elements[name]), ...this.#filled[name], value };
      setField(this.form, name, value);
      this.#flash(this.form.querySelector(`[name=${name}]`));
    }
    document.getElementById("understood").replaceChildren(
      ...phrases.map(([words, meant]) => el("li", { class: "chip good", title: `From “${words}”` }, meaning(meant))),
      ...problems.map((problem) => el("li", { class: "chip bad" }, problem)),
      ...(ignored.length ? [el("li", { class: "chip warn" }, `Not used: ${ignored.join(", ")}`)] : []),
    );
    this.#refresh();
  }

  #flash(field) {
    const box = field.closest(".segmented") ?? field;
    box.classList.add("filled");
    box.addEventListener("animationend", () => box.classList.remove("filled"), { once: true });
  }

  #refresh() {
    const { elements } = this.form;
    const continuing = Boolean(elements.piece.value);
    const show = (selector, shown) => this.form.querySelectorAll(selector).forEach((node) => (node.hidden = !shown));
    show("[data-with-piece]", continuing);
    show("[data-without-piece]", !continuing);
    show("[data-with-style]", elements.style.value);
    const values = Object.fromEntries(TOKENS.map((name) => [name, elements[name].value]));
    const tokens = { key: `${elements.tonic.value} ${elements.mode.value}`, ...values };
    if (continuing) tokens.key = tokens.meter = "the piece’s";
    document.getElementById("tokens").replaceChildren(
      ...Object.entries(tokens)
        .filter(([, value]) => value)
        .map(([name, value]) => el("li", { class: "chip" }, `<${name}: ${value}>`)),
    );
  }
}
