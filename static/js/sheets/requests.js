// @ts-check
// Decides when a sheet is fetched, and which answer is shown.

/**
 * One request is under way at a time, and only the answer to the latest wish is shown.
 * @template Answer
 */
export class LatestOnly {
  #fetch;
  #show;
  /** @type {{ url: string } | null} */
  #wish = null;
  #isAsking = false;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;

  /**
   * @param {(url: string) => Promise<Answer>} fetch
   * @param {(answer: Answer | null, error?: Error) => void} show
   */
  constructor(fetch, show) {
    this.#fetch = fetch;
    this.#show = show;
  }

  /** Wishes that follow each other within `delay` milliseconds make one request. @param {string} url */
  want(url, delay = 0) {
    this.cancel();
    this.#wish = { url };
    this.#timer = setTimeout(() => {
      this.#timer = undefined;
      this.#ask();
    }, delay);
  }

  /** Ends the wait of a wish that is still waiting. */
  hurry() {
    if (this.#timer && this.#wish) this.want(this.#wish.url);
  }

  cancel() {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#wish = null;
  }

  async #ask() {
    const wish = this.#wish;
    if (!wish || this.#isAsking || this.#timer) return;
    this.#isAsking = true;
    const [answer, error] = await this.#fetch(wish.url).then(
      (found) => [found, undefined],
      (failure) => [null, failure],
    );
    this.#isAsking = false;
    if (this.#wish !== wish) return this.#ask();
    this.#wish = null;
    this.#show(answer, error);
  }
}
