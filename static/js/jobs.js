// Follows the member's jobs over one websocket.
import { Socket } from "./socket.js";

const followers = new Map(); // job id -> Set of callbacks
let socket = null;

export const isActive = (job) => job.state === "queued" || job.state === "running";

/** Opens the socket. Following a job does so too; call this earlier to save the handshake's time after a click. */
export function connect() {
  socket ??= new Socket("/ws/jobs/", {
    opened: () => ask([...followers.keys()]),
    received(job) {
      const callbacks = followers.get(job.id) ?? [];
      if (!isActive(job)) followers.delete(job.id);
      for (const callback of callbacks) callback(job);
    },
  });
}

function ask(ids) {
  if (ids.length) socket.send({ follow: ids });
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
