// @ts-check
// Saves a melody, one request at a time. Until the server has it, it is kept in this browser too.

/**
 * @typedef {{ notes: any[], take: any[], origin: number, based_on: string }} Draft `take` is as played, not yet written down.
 * @typedef {"saved" | "saving" | "failed" | "conflict"} Standing
 */

export class MelodyKeeper {
  /** @type {Standing} */
  standing = "saved";
  #page;
  #store;
  #key;
  #running = Promise.resolve();
  #dirty = false;
  #overrule = "";

  /**
   * @param {{ draft(): Draft, send(extra: object): Promise<void>, report(standing: Standing, message: string): void }} page
   * @param {Pick<Storage, "getItem" | "setItem" | "removeItem">} store
   */
  constructor(page, store, key) {
    this.#page = page;
    this.#store = store;
    this.#key = key;
  }

  /** @returns {Draft | null} What an earlier visit could not save. */
  get left() {
    return JSON.parse(this.#store.getItem(this.#key) ?? "null");
  }

  set key(key) {
    this.forget();
    this.#key = key;
  }

  keep() {
    this.#store.setItem(this.#key, JSON.stringify(this.#page.draft()));
  }

  forget() {
    this.#store.removeItem(this.#key);
  }

  /** Changes that are made while one request is on its way go together in the next. */
  save(extra = {}) {
    this.keep();
    this.#dirty = true;
    if (this.standing === "conflict") return this.#running;
    this.#report("saving");
    this.#running = this.#running.then(() => (this.#dirty || Object.keys(extra).length ? this.#send(extra) : undefined));
    return this.#running;
  }

  /** Saves over what another page has saved. */
  overrule() {
    this.standing = "failed";
    return this.save({ based_on: this.#overrule });
  }

  async #send(extra) {
    this.#dirty = false;
    try {
      await this.#page.send(extra);
    } catch (caught) {
      const error = /** @type {any} */ (caught);
      this.#overrule = error.body?.revision ?? "";
      return this.#report(error.status === 409 ? "conflict" : "failed", error.message);
    }
    if (this.#dirty || this.#page.draft().take.length) this.keep();
    else this.forget();
    if (!this.#dirty) this.#report("saved");
  }

  /** @param {Standing} standing */
  #report(standing, message = "") {
    this.standing = standing;
    this.#page.report(standing, message);
  }
}
