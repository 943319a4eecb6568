// @ts-check
// A websocket of JSON messages that reconnects by itself, until the server says that the sign-in has ended.

const FORBIDDEN = 4403;

export class Socket {
  #path;
  #listener;
  /** @type {WebSocket | null} */
  #socket = null;
  #failures = 0;

  /**
   * @param {string} path
   * @param {{opened(): void, received(message: any): void, lost?(forbidden: boolean): void}} listener
   */
  constructor(path, listener) {
    this.#path = path;
    this.#listener = listener;
    this.#connect();
    addEventListener("signed-in", () => this.#connect());
  }

  get open() {
    return this.#socket?.readyState === WebSocket.OPEN;
  }

  /** A message sent while the socket is down is dropped: `opened` is the moment to send it again. */
  send(message) {
    if (this.open) this.#socket?.send(JSON.stringify(message));
  }

  /** Gives up on this connection and makes another. */
  drop(code = 0) {
    if (!this.#socket) return;
    this.#socket.onopen = this.#socket.onclose = this.#socket.onmessage = null;
    this.#socket.close();
    this.#socket = null;
    this.#listener.lost?.(code === FORBIDDEN);
    if (code === FORBIDDEN) return void dispatchEvent(new Event("signed-out"));
    // The jitter keeps a class from coming back all at once.
    setTimeout(() => this.#connect(), Math.min(200 * 2 ** this.#failures++, 3000) * (0.5 + Math.random()));
  }

  #connect() {
    if (this.#socket) return;
    this.#socket = new WebSocket(location.origin.replace("http", "ws") + this.#path);
    this.#socket.onopen = () => this.#listener.opened();
    this.#socket.onclose = (event) => this.drop(event.code);
    this.#socket.onmessage = (event) => {
      this.#failures = 0;
      this.#listener.received(JSON.parse(event.data));
    };
  }
}
