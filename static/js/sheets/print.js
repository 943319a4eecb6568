// @ts-check
import { mountSheet } from "./sheet.js";

mountSheet(null);
document.querySelector("[data-print]")?.addEventListener("click", () => document.fonts.ready.then(() => print()));
