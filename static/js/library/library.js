// @ts-check
// Sends files as soon as they are chosen, or dropped anywhere on the page, and keeps the pieces that are ticked.
import { el, toast } from "../dom.js";
import "../jobs.js";
import { droppedFiles, sortOut } from "./files.js";

const form = /** @type {any} */ (document.getElementById("upload"));
const zone = form.querySelector(".dropzone");
const input = form.elements.files;
const status = form.querySelector("[data-upload-status]");
const hasFiles = (event) => event.dataTransfer.types.includes("Files");

/** @param {File[]} files */
function send(files) {
  const { sent, tooMany, tooLarge } = sortOut(files, Number(form.dataset.mostFiles), Number(form.dataset.mostBytes));
  const batch = new DataTransfer();
  for (const file of sent) batch.items.add(file);
  input.files = batch.files;
  form.elements.too_many.value = tooMany.join("\n");
  form.elements.too_large.value = tooLarge.join("\n");
  status.textContent = `Sending ${sent.length} file${sent.length === 1 ? "" : "s"}…`;
  form.noValidate = true;
  form.requestSubmit();
}

input.addEventListener("change", () => input.files.length && send([...input.files]));
addEventListener("dragover", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  zone.classList.add("over");
});
addEventListener("dragleave", () => zone.classList.remove("over"));
addEventListener("drop", async (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  zone.classList.remove("over");
  const files = await droppedFiles(/** @type {DataTransfer} */ (event.dataTransfer), form.dataset.musicSuffixes.split(" "));
  if (files.length) send(files);
  else toast("That folder has no MIDI, MusicXML or chord chart files.", "error");
});

// The choice outlasts a search and a turn of the page. Once it is used, only Back brings it again.
const bar = document.getElementById("chosen");
const storeKey = `chosen-pieces:${form.dataset.member}`;
const chosen = new Set(history.state?.chosen ?? JSON.parse(sessionStorage.getItem(storeKey) ?? "[]"));
const boxes = () => /** @type {HTMLInputElement[]} */ ([...document.querySelectorAll(".piece-choice input")]);

function showChoice() {
  sessionStorage.setItem(storeKey, JSON.stringify([...chosen]));
  if (!bar) return;
  for (const box of boxes()) box.checked = chosen.has(box.value);
  bar.hidden = !chosen.size;
  const fields = [...chosen].map((value) => el("input", { type: "hidden", name: "piece", value }));
  bar.querySelector("[role=status]")?.replaceChildren(`${chosen.size} chosen`, ...fields);
}

document.addEventListener("change", ({ target }) => {
  const box = boxes().find((one) => one === target);
  if (!box) return;
  chosen[box.checked ? "add" : "delete"](box.value);
  showChoice();
});
document.addEventListener("submit", ({ target }) => {
  if (target === bar) {
    history.replaceState({ ...history.state, chosen: [...chosen] }, "");
    sessionStorage.removeItem(storeKey);
  } else if (chosen.delete(/** @type {any} */ (target).closest(".piece-row")?.dataset.piece)) showChoice();
});
bar?.querySelector("[data-choose=all]")?.addEventListener("click", () => {
  for (const box of boxes()) chosen.add(box.value);
  showChoice();
});
bar?.querySelector("[data-choose=none]")?.addEventListener("click", () => {
  chosen.clear();
  showChoice();
});
document.addEventListener("htmx:afterSettle", showChoice);
history.replaceState({ ...history.state, chosen: undefined }, "");
showChoice();
