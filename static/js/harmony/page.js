// @ts-check
// The Harmonise page: the tune on its staff, following the player.
import { mountScore } from "../score.js";
import { mountSheet } from "../sheets/sheet.js";

mountSheet(mountScore(document.getElementById("heard")).player);
