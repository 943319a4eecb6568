// @ts-check
// For a page with one includes/score.html, which the lead sheet follows.
import { mountScore } from "../score.js";
import { mountSheet } from "./sheet.js";

mountSheet(mountScore(document.querySelector("[data-score]")).player);
