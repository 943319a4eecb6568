// What every page does: engraving, playable scores, copy buttons and menus.
import { csrfToken, toast } from "./dom.js";
import "./forms.js";
import { ensureSignedIn, mayRetry, pageMember } from "./session.js";
import { engrave } from "./symbols.js";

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
const retried = new WeakSet();
document.addEventListener("htmx:responseError", async ({ detail: { xhr, elt, requestConfig } }) => {
  if (!retried.delete(elt) && (await mayRetry(xhr.status))) {
    retried.add(elt);
    await htmx.ajax(requestConfig.verb, requestConfig.path, { source: elt });
    retried.delete(elt);
  } else {
    const explained = xhr.getResponseHeader("Content-Type") === "application/json" && JSON.parse(xhr.responseText).error;
    toast(explained || "That did not work. Reload the page and try again.", "error");
  }
});

addEventListener("signed-out", () => pageMember() && ensureSignedIn());

// A browser may keep a page alive behind Back even though it was told not to store it.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
// Makes a reload ask for the page, instead of posting its form again.
history.replaceState(history.state, "");

addEventListener("load", () => {
  const shown = (node) => node.checkVisibility?.() ?? true;
  [...document.querySelectorAll("main :is(.errorlist, .notice.error)")].find(shown)?.scrollIntoView({ block: "center" });
  for (const notice of document.querySelectorAll("[data-message]")) {
    if (notice.getBoundingClientRect().top < 0) toast(notice.textContent, notice.dataset.message);
  }
});

enhance(document);
