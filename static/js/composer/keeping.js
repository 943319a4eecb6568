// Downloading a take, and saving it to the library. Both wait for the edits that are on their way.
import { download, el, post } from "../dom.js";

export function bindKeeping(editor) {
  const form = document.getElementById("keep");
  const kept = document.getElementById("kept");
  const along = document.getElementById("play-along");
  const links = document.querySelectorAll("[data-format]");
  const address = (link) =>
    `${editor.take.url}download.${link.dataset.format}${form.elements.with_piece.checked ? "?with_piece" : ""}`;
  const refresh = () => {
    for (const link of links) link.href = address(link);
    if (along) along.search = `take=${editor.take.id}`;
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
      kept.scrollIntoView({ block: "nearest" });
    });
  });
}
