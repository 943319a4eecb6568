// Downloading a take, and saving it to the library. Both wait for the edits that are on their way.
import { el, post } from "../dom.js";

export function bindKeeping(editor) {
  const form = document.getElementById("keep");
  const kept = document.getElementById("kept");
  const links = document.querySelectorAll("[data-format]");
  const address = (link) =>
    `${editor.take.url}download.${link.dataset.format}${form.elements.with_piece.checked ? "?with_piece" : ""}`;
  const refresh = () => {
    for (const link of links) link.href = address(link);
    kept.replaceChildren();
  };
  editor.addEventListener("change", refresh);
  form.addEventListener("change", refresh);

  for (const link of links) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      editor.inTurn(() => download(address(link)));
    });
  }
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    editor.inTurn(async () => {
      const { url } = await post(`${editor.take.url}save/`, new FormData(form));
      kept.replaceChildren("Saved. ", el("a", { href: url }, "Open the piece"), " to share it, drill it or teach a style.");
    });
  });
}

/** Fetched rather than followed, so that a refusal is shown here instead of being saved as the file. */
async function download(url) {
  const response = await fetch(url, { headers: { Accept: "application/json" } });
  const disposition = response.headers.get("Content-Disposition");
  if (!disposition) throw new Error((await response.json().catch(() => ({}))).error ?? "The download failed. Reload the page and try again.");
  const [, encoded, plain] = /filename(?:\*=utf-8''(.*)|="(.*)")/.exec(disposition);
  const href = URL.createObjectURL(await response.blob());
  el("a", { href, download: plain ?? decodeURIComponent(encoded) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
