// The suggestions. Their cards stay in place and only their contents change, so a resting pointer plays nothing anew.
import { el, icon } from "../dom.js";
import { chordSymbol, numeral, withAccidentals } from "../symbols.js";

const percent = (share) => (share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);

export class Ideas {
  #element;
  #listener;
  #cards = [];
  #ideas = [];

  /** `listener` has preview(idea or null) and choose(idea). */
  constructor(element, listener) {
    this.#element = element;
    this.#listener = listener;
  }

  choose(place) {
    if (this.#ideas[place]) this.#listener.choose(this.#ideas[place]);
  }

  render(ideas) {
    if (ideas === this.#ideas) return;
    this.#ideas = ideas;
    ideas.forEach((idea, place) => {
      const { card, body, listen } = (this.#cards[place] ??= this.#card(place));
      Object.assign(card.dataset, { symbol: idea.symbol, confidence: idea.confidence });
      card.style.setProperty("--chance", idea.probability);
      card.classList.toggle("novel", idea.novel);
      listen.setAttribute("aria-label", `Hear ${idea.symbol}`);
      body.title = idea.twins.length ? withAccidentals(`Also as ${idea.twins.join(", ")}`) : "";
      const badge = idea.novel && el("span", { class: "chip style", title: `${percent(idea.base_probability)} without the style` }, "style");
      body.replaceChildren(
        el("span", { class: "idea-name" }, chordSymbol(idea.symbol)),
        el("span", { class: "idea-line" }, numeral(idea.numeral), badge, el("b", {}, percent(idea.probability))),
        el("span", { class: "idea-reason" }, withAccidentals(idea.reason)),
      );
    });
  }

  #card(place) {
    const preview = () => this.#listener.preview(this.#ideas[place]);
    const leave = () => this.#listener.preview(null);
    const body = el("button", {
      type: "button",
      class: "idea-body",
      "aria-keyshortcuts": place + 1,
      onclick: () => this.choose(place),
      onfocus: () => body.matches(":focus-visible") && preview(),
      onblur: leave,
    });
    const listen = el("button", { type: "button", class: "quiet round small idea-listen", tabindex: -1, onclick: preview }, icon("play"));
    const byMouse = (action) => (event) => event.pointerType === "mouse" && action();
    const card = el("li", { class: "idea", onpointerenter: byMouse(preview), onpointerleave: byMouse(leave) }, body, el("kbd", {}, String(place + 1)), listen);
    this.#element.append(card);
    return { card, body, listen };
  }
}
