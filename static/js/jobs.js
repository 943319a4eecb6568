// Follows the member's jobs over one websocket, which reconnects by itself.

const FORBIDDEN = 4403;
const followers = new Map(); // job id -> Set of callbacks
let socket = null;
let failures = 0;

export const isActive = (job) => job.state === "queued" || job.state === "running";

/** Opens the socket. Following a job does so too; call this earlier to save the handshake's time after a click. */
export function connect() {
  if (socket) return;
  socket = new WebSocket(`${location.origin.replace("http", "ws")}/ws/jobs/`);
  socket.onopen = () => {
    failures = 0;
    ask([...followers.keys()]);
  };
  socket.onmessage = (event) => {
    const job = JSON.parse(event.data);
    const callbacks = followers.get(job.id) ?? [];
    if (!isActive(job)) followers.delete(job.id);
    for (const callback of callbacks) callback(job);
  };
  socket.onclose = (event) => {
    socket = null;
    if (event.code !== FORBIDDEN && followers.size) setTimeout(connect, Math.min(250 * 2 ** failures++, 5000));
  };
}

function ask(ids) {
  if (ids.length && socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify({ follow: ids }));
}

/**
 * Calls onStatus({id, kind, state, progress, message, result}) now and at each change.
 * Resolves with the last status, whose state is "done", "failed", "cancelled" or "gone" (deleted).
 */
export function followJob(id, onStatus = () => {}) {
  id = Number(id);
  return new Promise((resolve) => {
    if (!followers.has(id)) followers.set(id, new Set());
    followers.get(id).add((job) => {
      onStatus(job);
      if (!isActive(job)) resolve(job);
    });
    connect();
    ask([id]);
  });
}

// An element with data-job="ID" has its <progress> and [data-job-message] kept up to date, and fires "job-finished".
function bind(root) {
  for (const element of root.querySelectorAll("[data-job]:not([data-state])")) {
    element.dataset.state = "queued";
    followJob(element.dataset.job, (job) => {
      element.dataset.state = job.state;
      const bar = element.querySelector("progress");
      if (bar && job.progress) bar.value = job.progress * bar.max;
      const message = element.querySelector("[data-job-message]");
      if (message && job.message) message.textContent = job.message;
    }).then((job) => {
      element.dispatchEvent(new CustomEvent("job-finished", { bubbles: true, detail: job }));
      if ("jobReload" in element.dataset) location.reload();
    });
  }
}

bind(document);
document.addEventListener("htmx:load", () => bind(document));
