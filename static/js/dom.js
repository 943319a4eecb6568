// Building elements and calling the server. Strings always become text nodes, never markup.
import { mayRetry } from "./session.js";

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (value === false || value == null) continue;
    if (name === "dataset") Object.assign(node.dataset, value);
    else if (name === "vars") Object.entries(value).forEach((entry) => node.style.setProperty(...entry));
    else if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.flat().filter((child) => child !== false && child != null));
  return node;
}

export const el = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const icon = (name) => el("span", { class: `icon icon-${name}`, "aria-hidden": "true" });

export const readJson = (id) => JSON.parse(document.getElementById(id).textContent);

export const csrfToken = () => document.querySelector("meta[name=csrf-token]").content;

/** Whether a key press belongs to a text box or menu, so that shortcuts should leave it alone. */
export const isTyping = (event) =>
  Boolean(event.target.closest?.("textarea, select, [contenteditable], input:not([type=checkbox], [type=radio], [type=range])"));

const FAILURES = {
  403: "You may not do that. Reload the page, and sign in if it asks.",
  404: "That is no longer there.",
  413: "That is too large.",
  429: "Too many requests. Wait a moment and try again.",
};

async function send(url, data = null, again = true) {
  const response = await fetch(url, data ? posting(data) : asking).catch(() => {
    throw new Error("The server cannot be reached. Check your connection and try again.");
  });
  if (response.ok) return response;
  if (again && (await mayRetry(response.status))) return send(url, data, false);
  const body = await response.json().catch(() => null);
  const { status } = response;
  throw Object.assign(new Error(body?.error ?? FAILURES[status] ?? "Something went wrong. Try again."), { status, body });
}

const json = (response) => (response.status === 204 ? null : response.json());

const asking = { headers: { Accept: "application/json" } };

function posting(data) {
  const isForm = data instanceof FormData || data instanceof URLSearchParams;
  const headers = { Accept: "application/json", "X-CSRFToken": csrfToken() };
  // The form's own token would be believed over the header, and may be older.
  if (isForm) data.delete("csrfmiddlewaretoken");
  else headers["Content-Type"] = "application/json";
  return { method: "POST", headers, body: isForm ? data : JSON.stringify(data) };
}

export const getJson = (url) => send(url).then(json);

export const post = (url, data = {}) => send(url, data).then(json);

/** Fetched rather than followed, so that a refusal is thrown instead of being saved as the file. With data, it is posted. */
export async function download(url, data = null) {
  const response = await send(url, data);
  const [, encoded, plain] = /filename(?:\*=utf-8''(.*)|="(.*)")/.exec(response.headers.get("Content-Disposition"));
  const href = URL.createObjectURL(await response.blob());
  el("a", { href, download: plain ?? decodeURIComponent(encoded) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function toast(text, kind = "success") {
  const notice = el("p", { class: `notice ${kind}` }, text);
  document.getElementById("toasts").append(notice);
  setTimeout(() => notice.remove(), kind === "error" ? 8000 : 3000);
}
