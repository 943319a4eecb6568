// Sends files as soon as they are chosen, or dropped anywhere on the page.
import { toast } from "../dom.js";
import "../jobs.js";

const form = document.getElementById("upload");
const zone = form.querySelector(".dropzone");
const input = form.elements.files;
const status = form.querySelector("[data-upload-status]");
const hasFiles = (event) => event.dataTransfer.types.includes("Files");

function send() {
  const files = [...input.files];
  if (!files.length) return;
  // The server turns an oversized request away whole, so such files are held back here and the rest go on.
  const batch = new DataTransfer();
  let room = Number(form.dataset.mostBytes);
  for (const file of files) {
    if (file.size <= room && batch.files.length < form.dataset.mostFiles) {
      batch.items.add(file);
      room -= file.size;
    } else {
      form.append(Object.assign(document.createElement("input"), { type: "hidden", name: "held_back", value: file.name }));
    }
    if (form.querySelectorAll("[name=held_back]").length > form.dataset.mostFiles) {
      form.querySelectorAll("[name=held_back]").forEach((field) => field.remove());
      form.reset();
      return toast(`That is too much for one upload: send up to ${form.dataset.mostFiles} files at a time.`, "error");
    }
  }
  input.files = batch.files;
  status.textContent = `Sending ${files.length} file${files.length > 1 ? "s" : ""}…`;
  form.submit();
}

input.addEventListener("change", send);
addEventListener("dragover", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  zone.classList.add("over");
});
addEventListener("dragleave", () => zone.classList.remove("over"));
addEventListener("drop", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  zone.classList.remove("over");
  input.files = event.dataTransfer.files;
  send();
});
addEventListener("pageshow", ({ persisted }) => {
  if (persisted) location.reload();
});
