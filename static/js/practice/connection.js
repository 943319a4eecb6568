// A socket that has one message in flight at a time, and reconnects by itself.
// It keeps no queue: it asks the page what to send, so whatever went unanswered is simply sent again.
import { Socket } from "../socket.js";

const PATIENCE_MILLISECONDS = 15000;
const NOTICES = {
  connecting: "Connecting…",
  open: "",
  lost: "Reconnecting. What you play is kept, and is heard once the connection is back.",
  forbidden: "You have signed out. Sign in again to go on.",
};

export class Connection {
  #page;
  #socket;
  #waiting = null;
  #sent = 0;
  #timer = null;

  /** `page` has opened(), withdrawn(message), and next(), which returns {message, onReply} or null. */
  constructor(path, page) {
    this.#page = page;
    this.#show("connecting");
    this.#socket = new Socket(path, {
      opened: () => {
        page.opened();
        this.pump();
      },
      received: (reply) => this.#receive(reply),
      lost: (forbidden) => this.#lost(forbidden),
    });
  }

  /** Sends the page's next message, unless one is still unanswered. */
  pump() {
    if (this.#waiting || !this.#socket.open) return;
    this.#waiting = this.#page.next();
    if (!this.#waiting) return;
    this.#socket.send({ id: ++this.#sent, ...this.#waiting.message });
    // A connection that died without a word, as after a laptop's sleep, takes minutes to close by itself.
    this.#timer = setTimeout(() => this.#socket.drop(), PATIENCE_MILLISECONDS);
  }

  #receive(reply) {
    if (reply.type === "withdrawn") return this.#page.withdrawn(reply.message);
    if (reply.id !== this.#sent) return;
    clearTimeout(this.#timer);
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

  #lost(forbidden) {
    clearTimeout(this.#timer);
    this.#waiting = null;
    this.#show(forbidden ? "forbidden" : "lost");
  }

  #show(state) {
    const notice = document.getElementById("connection");
    if (notice.dataset.state === state) return;
    notice.dataset.state = state;
    notice.textContent = NOTICES[state];
  }
}
