// @ts-check
// Loads the page again as soon as what it shows is no longer shared, so that the server says what is left to see.
import { Socket } from "../socket.js";

const { style, shared, melody } = /** @type {HTMLElement} */ (document.querySelector("[data-withdrawable]")).dataset;
const socket = new Socket("/ws/sharing/", {
  opened: () => socket.send({ style, shared, melody: melody !== undefined }),
  received: ({ type }) => type === "withdrawn" && location.reload(),
});
