// What every page does: engraving, playable scores, confirmations, copy buttons and menus.
import { csrfToken, toast } from "./dom.js";
import { engrave } from "./symbols.js";

const RESUBMIT_MILLISECONDS = 2000;
const submittedAt = new WeakMap();

async function enhance(root) {
  engrave(root);
  const figures = root.querySelectorAll("[data-score]");
  if (!figures.length) return;
  // Imported on demand, so that a page with nothing to play fetches no samples.
  const { mountScore } = await import("./score.js");
  figures.forEach(mountScore);
}

async function copy(button) {
  try {
    await navigator.clipboard.writeText(button.dataset.copy);
    toast("Copied.");
  } catch {
    prompt("Copy this:", button.dataset.copy);
  }
}

document.addEventListener(
  "submit",
  (event) => {
    const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
    if (!question || confirm(question)) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);

addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || form.getAttribute("method") !== "post") return;
  if (event.timeStamp - submittedAt.get(form) < RESUBMIT_MILLISECONDS) event.preventDefault();
  else submittedAt.set(form, event.timeStamp);
});

document.addEventListener("change", ({ target }) => {
  if (target.closest("[data-autosubmit]")) target.form.requestSubmit();
});

document.addEventListener("click", ({ target }) => {
  const copier = target.closest("[data-copy]");
  if (copier) copy(copier);
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.contains(target) || target.closest("a")) menu.open = false;
  }
});

document.addEventListener("keydown", ({ key }) => {
  if (key === "Escape") document.querySelector("details.menu[open]")?.removeAttribute("open");
});

document.addEventListener("htmx:configRequest", ({ detail }) => (detail.headers["X-CSRFToken"] = csrfToken()));
document.addEventListener("htmx:afterSettle", () => enhance(document));
document.addEventListener("htmx:sendError", () => toast("The server cannot be reached.", "error"));
document.addEventListener("htmx:responseError", ({ detail }) =>
  toast(detail.xhr.status === 429 ? "Too many requests. Wait a moment and try again." : "That did not work. Reload the page and try again.", "error"),
);

enhance(document);
