// @ts-check
// What the member has set by hand, and what their words last said. Of the two, whichever spoke last counts.

// Empty, these mean "none". Any other that is emptied goes back to being filled in.
const MAY_BE_NONE = ["genre", "mood", "form"];

export class Asking {
  /** @param {Record<string, unknown>} byHand @param {Record<string, unknown>} said */
  constructor(byHand, said) {
    this.byHand = { ...byHand };
    this.said = said;
  }

  set(name, value) {
    if (value === "" && !MAY_BE_NONE.includes(name)) this.release(name);
    else this.byHand[name] = value;
  }

  release(name) {
    delete this.byHand[name];
  }

  /** Takes a new reading of the words, and says whether it has undone anything that was set by hand. */
  hear(said) {
    const fresh = Object.keys(said).filter((name) => said[name] !== this.said[name]);
    // A number of bars, newly asked for, takes the place of a form.
    const undone = [...fresh, ...(fresh.includes("measures") ? ["form"] : [])].filter((name) => name in this.byHand);
    undone.forEach((name) => this.release(name));
    this.said = said;
    return undone.length > 0;
  }
}
