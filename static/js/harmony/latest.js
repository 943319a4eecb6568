// @ts-check
// Asking the server about the take that is open, when answers may come late or out of order.

/** Holds one question at a time: an answer to an earlier one is dropped, and the same one is not asked twice. */
export class LatestQuestion {
  /** @type {string | null} */
  #asked = null;
  #fetch;

  /** @param {(url: string) => Promise<any>} fetch */
  constructor(fetch) {
    this.#fetch = fetch;
  }

  /**
   * After a failure, the same question may be asked again.
   * @param {string} url
   * @param {(answer: any) => void} answered
   * @param {(error: Error) => void} failed
   */
  async ask(url, answered, failed) {
    if (url === this.#asked) return;
    this.#asked = url;
    const outcome = await this.#fetch(url).then(
      (answer) => () => answered(answer),
      (error) => () => {
        this.#asked = null;
        failed(error);
      },
    );
    if (url === this.#asked) outcome();
  }

  /** @param {string} url */
  isAsking(url) {
    return url === this.#asked;
  }
}
