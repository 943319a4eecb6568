// @ts-check
// A list of named moves on offer, each of which can be heard before it is made.
import { editor } from "../composer/editor.js";
import { el, getJson, icon, post, toast } from "../dom.js";
import { Player } from "../player.js";
import { chordSymbol, withAccidentals } from "../symbols.js";
import { LatestQuestion } from "./latest.js";
import { questionUrl, takeUrl } from "./take.js";

/** @typedef {{move: string, label: string, index: number, number: number, bar: number, symbols: string[], said: string, styled: boolean}} Offer */

const player = new Player();
/** @type {Element | null} */
let sounding = null;
player.addEventListener("state", () => sounding?.setAttribute("aria-pressed", `${player.playing}`));

/**
 * The revision is the one that the offer was made for, so a second click cannot make the move twice.
 * @param {Record<string, any>} values
 */
export function makeMove(values) {
  player.stop();
  const url = takeUrl("move/");
  return editor.inTurn(async () => {
    const { take, said } = await post(url, new URLSearchParams(values));
    editor.show(take);
    toast(withAccidentals(said));
  });
}

/**
 * @param {Offer} offer
 * @param {"before" | "after"} side
 * @param {Element} button
 */
async function hear({ move, index, number }, side, button) {
  const again = button === sounding && player.playing;
  player.stop();
  sounding = button;
  if (again) return;
  try {
    const versions = await getJson(questionUrl("preview/", { move, index, number }));
    if (sounding === button) await player.load(versions[side].score).play(0);
  } catch (error) {
    toast(/** @type {Error} */ (error).message, "error");
  }
}

export class OfferList {
  #question = new LatestQuestion(getJson);
  #list;

  /** @param {Element} list */
  constructor(list) {
    this.#list = list;
  }

  /** @param {{index: number} | {move: string}} about */
  show(about) {
    const url = questionUrl("offers/", about);
    if (this.#question.isAsking(url)) return;
    /** @param {string} text */
    const say = (text) => this.#list.replaceChildren(el("li", { class: "muted small" }, text));
    say("Listening to the chords…");
    this.#question.ask(
      url,
      ({ offers, revision }) => {
        if (!offers.length) say("No move fits here.");
        else this.#list.replaceChildren(...offers.map((/** @type {Offer} */ each) => row(each, revision, "move" in about)));
      },
      (error) => say(error.message),
    );
  }
}

/**
 * @param {Offer} offer
 * @param {number} revision
 * @param {boolean} byBar
 */
function row(offer, revision, byBar) {
  const { move, index, number } = offer;
  /** @param {"before" | "after"} side @param {string} text */
  const listen = (side, text) => {
    const button = el("button", { type: "button", class: "quiet small", "aria-pressed": "false" }, icon("play"), text);
    button.addEventListener("click", () => hear(offer, side, button));
    return button;
  };
  const use = el("button", { type: "button", class: "small" }, "Use");
  use.addEventListener("click", () => {
    use.disabled = true;
    makeMove({ move, index, number, revision }).then(() => (use.disabled = false));
  });
  return el(
    "li",
    { dataset: { move } },
    el(
      "div",
      {},
      el("span", { class: "eyebrow" }, byBar ? `Bar ${offer.bar}` : offer.label),
      el("span", { class: "offer-chords" }, offer.symbols.map(chordSymbol)),
      offer.styled && el("span", { class: "chip style" }, "style"),
      el("p", { class: "muted small" }, withAccidentals(offer.said)),
    ),
    el("div", { class: "actions" }, listen("before", "Before"), listen("after", "After"), use),
  );
}
