// A socket that has one message in flight at a time, and reconnects by itself.
// It keeps no queue: it asks the page what to send, so whatever went unanswered is simply sent again.

const FORBIDDEN = 4403;
const PATIENCE_MILLISECONDS = 15000;
const NOTICES = {
  connecting: "Connecting…",
  open: "",
  lost: "Reconnecting. Keep playing: nothing is lost.",
  forbidden: "You have signed out. Reload the page to go on.",
};

export class Connection {
  #path;
  #page;
  #socket = null;
  #waiting = null;
  #sent = 0;
  #failures = 0;
  #timer = null;

  /** `page` has opened(), withdrawn(message), and next(), which returns {message, onReply} or null. */
  constructor(path, page) {
    this.#path = path;
    this.#page = page;
    this.#show("connecting");
    this.#connect();
  }

  /** Sends the page's next message, unless one is still unanswered. */
  pump() {
    if (this.#waiting || this.#socket?.readyState !== WebSocket.OPEN) return;
    this.#waiting = this.#page.next();
    if (!this.#waiting) return;
    this.#socket.send(JSON.stringify({ id: ++this.#sent, ...this.#waiting.message }));
    // A connection that died without a word, as after a laptop's sleep, takes minutes to close by itself.
    this.#timer = setTimeout(() => this.#lost(), PATIENCE_MILLISECONDS);
  }

  #connect() {
    this.#socket = new WebSocket(location.origin.replace("http", "ws") + this.#path);
    this.#socket.onopen = () => {
      this.#page.opened();
      this.pump();
    };
    this.#socket.onmessage = (event) => this.#receive(JSON.parse(event.data));
    this.#socket.onclose = (event) => this.#lost(event.code);
  }

  #receive(reply) {
    if (reply.type === "withdrawn") return this.#page.withdrawn(reply.message);
    if (reply.id !== this.#sent) return;
    clearTimeout(this.#timer);
    this.#failures = 0;
    this.#show("open");
    const { onReply } = this.#waiting;
    const goOn = () => {
      this.#waiting = null;
      this.pump();
    };
    if (reply.retry !== undefined) {
      this.#timer = setTimeout(goOn, 1000 * reply.retry + 20);
    } else {
      onReply(reply);
      goOn();
    }
  }

  #lost(code) {
    clearTimeout(this.#timer);
    this.#socket.onclose = this.#socket.onmessage = null;
    this.#socket.close();
    this.#waiting = null;
    this.#show(code === FORBIDDEN ? "forbidden" : "lost");
    // The jitter keeps a class from coming back all at once.
    if (code !== FORBIDDEN) setTimeout(() => this.#connect(), Math.min(200 * 2 ** this.#failures++, 3000) * (0.5 + Math.random()));
  }

  #show(state) {
    const notice = document.getElementById("connection");
    if (notice.dataset.state === state) return;
    notice.dataset.state = state;
    notice.textContent = NOTICES[state];
  }
}
