// @ts-check
// What every form that the browser posts does: confirmation, one sending for a double click, and a living sign-in.
import { toast } from "./dom.js";
import { ensureSignedIn, pageMember } from "./session.js";

const RESUBMIT_MILLISECONDS = 2000;
const submittedAt = new WeakMap();
const held = new WeakSet();

/** Whether a script of the page has taken a submission over, so that the page stays. */
export const takenOver = (event) => event.defaultPrevented && !held.has(event);

/** @param {HTMLFormElement} form @param {HTMLButtonElement | null} button */
function send(form, button) {
  const choice = Object.assign(document.createElement("input"), { type: "hidden", name: button?.name ?? "", value: button?.value ?? "" });
  const action = form.getAttribute("action") ?? "";
  form.append(choice);
  form.setAttribute("action", button?.getAttribute("formaction") ?? action);
  HTMLFormElement.prototype.submit.call(form);
  form.setAttribute("action", action);
  choice.remove();
}

document.addEventListener(
  "submit",
  (event) => {
    const question = event.submitter?.dataset.confirm ?? /** @type {HTMLElement} */ (event.target).dataset.confirm;
    if (!question || confirm(question)) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);

addEventListener("submit", async (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  const button = /** @type {HTMLButtonElement | null} */ (event.submitter);
  if (event.defaultPrevented || (button?.getAttribute("formmethod") ?? form.getAttribute("method")) !== "post") return;
  const repeated = event.timeStamp - submittedAt.get(form) < RESUBMIT_MILLISECONDS;
  if (!repeated) submittedAt.set(form, event.timeStamp);
  if (!repeated && (!pageMember() || "signsOut" in form.dataset)) return;
  event.preventDefault();
  held.add(event);
  if (repeated) return;
  try {
    if (await ensureSignedIn()) send(form, button);
  } catch {
    toast("The server cannot be reached. Nothing is lost: try again in a moment.", "error");
  }
});
