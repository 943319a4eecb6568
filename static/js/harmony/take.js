// @ts-check
// The open take, as the harmony tools reach it.
import { editor } from "../composer/editor.js";

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @returns {{id: string, url: string, revision: number}} */
export const openTake = () => /** @type {any} */ (editor.take);

/** @param {string} path */
export const takeUrl = (path) => `${byId("harmony").dataset.url?.replace(/0\/$/, openTake().id)}/${path}`;

/**
 * With the take's revision, so that the same question about a changed take is a new one.
 * @param {string} path
 * @param {Record<string, any>} values
 */
export const questionUrl = (path, values = {}) =>
  `${takeUrl(path)}?${new URLSearchParams({ ...values, revision: `${openTake().revision}` })}`;

/** @param {string} id */
export const isOpen = (id) => Boolean(editor.take) && byId(id).hasAttribute("open");
