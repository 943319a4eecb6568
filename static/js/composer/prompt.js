// @ts-check
// The prompt form. It sends the words and what was set by hand, and shows what the server makes of the rest.
import { el, icon, post } from "../dom.js";
import { withAccidentals } from "../symbols.js";
import { Asking } from "./asking.js";
import { fieldValue, setField } from "./fields.js";

const TYPING_PAUSE_MILLISECONDS = 250;
const ALWAYS_SENT = ["words", "piece", "style"];
const NAMES = { measures: "bars", adventure: "adventurousness", tonic: "key" };
const STARTING_SECTIONS = "Intro:4 Verse:8 Chorus:8 Verse:8 Chorus:8";

/** @returns {any} */
const byId = (id) => document.getElementById(id);

function describe(name, value) {
  if (typeof value === "boolean") return `${value ? "with" : "no"} ${name}`;
  if (name === "form") return value.length > 24 ? "the sections" : value === "song" ? "a whole song" : `form ${value || "none"}`;
  return `${NAMES[name] ?? name} ${withAccidentals(`${value === "" ? "any" : value}`)}`;
}

function meaning(settings) {
  if (settings.tonic && settings.mode) return `key ${withAccidentals(settings.tonic)} ${settings.mode}`;
  return Object.entries(settings).map(([name, value]) => describe(name, value)).join(", ");
}

export class PromptForm {
  #asking;
  #timer = 0;
  #sent;
  #reading = Promise.resolve();

  constructor(form, { byHand, reading }, onSubmit) {
    this.form = form;
    this.#asking = new Asking(byHand, reading.settings);
    const { words } = form.elements;
    form.addEventListener("change", ({ target }) => {
      if (target.id === "form-example") this.#asking.set("form", target.value === "own" ? form.elements.form.value || STARTING_SECTIONS : target.value);
      else if (!ALWAYS_SENT.includes(target.name)) this.#asking.set(target.name, fieldValue(target));
      this.#read();
    });
    words.addEventListener("input", () => {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#read(), TYPING_PAUSE_MILLISECONDS);
    });
    words.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      form.requestSubmit();
    });
    form.addEventListener("submit", async (event) => {
      event.preventDefault();
      // Only words that may undo a setting have to be read first.
      const reading = this.#read();
      if (Object.keys(this.#asking.byHand).length) await reading;
      const data = this.#data();
      data.set("once", form.elements.once.value);
      if (event.submitter?.name) data.set(event.submitter.name, "");
      this.showError(null);
      onSubmit(data);
    });
    this.#sent = `${this.#data()}`;
    this.#show(reading, false);
  }

  /** With `focus`, the field that is wrong is brought into view. */
  showError(error, focus = true) {
    byId("prompt-error").hidden = !error;
    byId("prompt-error").textContent = error?.message ?? "";
    const field = focus && error?.body?.field && this.form.querySelector(`[name=${error.body.field}]`);
    if (!field) return;
    field.closest("details")?.setAttribute("open", "");
    field.closest("[hidden]")?.removeAttribute("hidden");
    field.focus();
  }

  #data() {
    const { elements } = this.form;
    // A style's settings mean nothing without it, and must not stop the form from being sent.
    const byHand = Object.entries(this.#asking.byHand).filter(([name]) => elements.style.value || !["strength", "threshold"].includes(name));
    return new URLSearchParams([...ALWAYS_SENT.map((name) => [name, elements[name].value]), ...byHand.map(([name, value]) => [name, `${value}`])]);
  }

  #read() {
    clearTimeout(this.#timer);
    const data = this.#data();
    if (`${data}` === this.#sent) return this.#reading;
    const sent = (this.#sent = `${data}`);
    this.#showByHand();
    this.#reading = post(this.form.dataset.wordsUrl, data).then(
      (reading) => {
        if (sent !== this.#sent) return this.#reading;
        if (this.#asking.hear(reading.settings)) return this.#read();
        this.showError(null);
        this.#show(reading, true);
      },
      (error) => {
        if (sent !== this.#sent) return;
        this.#sent = "";
        this.showError(error, false);
      },
    );
    return this.#reading;
  }

  #show({ values, phrases, problems, ignored, settings, bridge }, flash) {
    const { elements } = this.form;
    const { byHand } = this.#asking;
    for (const [name, value] of Object.entries({ ...values, seed: byHand.seed ?? settings.seed })) {
      const field = elements[name];
      const beingTyped = field === document.activeElement && field.matches("textarea, [type=number]");
      if (beingTyped || `${fieldValue(field)}` === `${value ?? ""}`) continue;
      setField(this.form, name, value);
      if (flash) this.#flash(this.form.querySelector(`[name=${name}]`));
    }
    const examples = [...byId("form-example").options].map(({ value }) => value);
    const asked = `${byHand.form ?? settings.form ?? ""}`.toLowerCase();
    byId("form-example").value = bridge ? "Bridge" : (examples.find((value) => value.toLowerCase() === asked) ?? "own");
    elements.measures.readOnly = Boolean(values.form);

    const piece = elements.piece.value;
    const shown = { piece, rework: piece && !values.form, form: values.form, style: elements.style.value };
    for (const node of this.form.querySelectorAll("[data-shown]")) node.hidden = !shown[node.dataset.shown];
    byId("generate").textContent = !piece ? "Generate" : bridge ? "Write the bridge" : "Continue it";
    const lonely = bridge && !piece && (elements.piece.length > 1 ? "To fit the bridge into a song, choose it under “Start from”." : "To fit the bridge into a song, add that song to your library first.");
    const overruled = (meant) => Object.keys(meant).some((name) => name in byHand && `${byHand[name]}` !== `${meant[name]}`);
    byId("understood").replaceChildren(
      ...phrases.filter(([, meant]) => !overruled(meant)).map(([words, meant]) => el("li", { class: "chip good", title: `From “${words}”` }, meaning(meant))),
      ...problems.map((problem) => el("li", { class: "chip bad" }, problem)),
      ...[lonely, ignored.length && `Not used: ${ignored.join(", ")}`].filter(Boolean).map((note) => el("li", { class: "chip warn" }, note)),
    );
    this.#showByHand();
  }

  #showByHand() {
    const chips = Object.entries(this.#asking.byHand).map(([name, value]) => {
      const onclick = () => {
        this.#asking.release(name);
        this.#read();
      };
      const attributes = { type: "button", class: "chip", title: "Let the composer choose this", onclick };
      return el("li", {}, el("button", attributes, describe(name, value), icon("close")));
    });
    byId("by-hand").replaceChildren(...(chips.length ? [el("li", { class: "muted small" }, "Set by hand:"), ...chips] : []));
  }

  #flash(field) {
    const box = field.closest(".segmented") ?? field;
    box.classList.add("filled");
    box.addEventListener("animationend", () => box.classList.remove("filled"), { once: true });
  }
}
