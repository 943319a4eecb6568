// @ts-check
// A sign-in may end while a page is open. The page then asks for it again where it stands, so nothing typed is lost.
import { el } from "./dom.js";

/** @param {string} name */
const meta = (name) => /** @type {HTMLMetaElement} */ (document.querySelector(`meta[name=${name}]`));

/** The member for whom this page was made, or "" for a visitor. */
export const pageMember = () => meta("member").content;

/** Who is signed in now. Signing in changes the forms' token, so this renews it too. */
async function currentMember() {
  const response = await fetch("/accounts/session/", { headers: { Accept: "application/json" } });
  if (!response.ok) throw new Error("The site is briefly unavailable. Try again in a moment.");
  const { member, csrf } = await response.json();
  meta("csrf-token").content = csrf;
  for (const field of document.getElementsByName("csrfmiddlewaretoken")) field.setAttribute("value", csrf);
  return member;
}

/** @param {HTMLFormElement} form @returns {Promise<string>} What is wrong, or "". */
async function signIn(form) {
  await currentMember();
  const headers = { Accept: "application/json", "X-CSRFToken": meta("csrf-token").content };
  const response = await fetch("/accounts/login/", { method: "POST", headers, body: new FormData(form) });
  const member = await currentMember();
  if (member && [member, ""].includes(pageMember())) {
    meta("member").content = member;
    return "";
  }
  if (member) return `This browser is now signed in as ${member}. Sign out in the other tab first.`;
  const answer = await response.json().catch(() => null);
  return answer?.form?.errors?.[0] ?? "That did not work. Check the name and password, and try again.";
}

/** @returns {Promise<boolean>} */
function askToSignIn() {
  const member = pageMember();
  const problem = el("p", { class: "notice error", role: "alert", hidden: true });
  const field = (label, attributes) =>
    el("div", { class: "field" }, el("label", { for: attributes.id }, label), el("input", { required: true, ...attributes }));
  const form = el(
    "form",
    { class: "stack" },
    el("h2", { id: "again-title" }, member ? "Sign in again" : "Sign in"),
    el("p", { class: "muted" }, `${member ? "You have been signed out." : "This needs an account."} What is on this page is kept.`),
    problem,
    field("Username or email", { id: "again-login", name: "login", value: member, readonly: Boolean(member), autocomplete: "username" }),
    field("Password", { id: "again-password", name: "password", type: "password", autocomplete: "current-password", autofocus: Boolean(member) }),
    el(
      "div",
      { class: "actions" },
      el("button", { class: "primary" }, "Sign in"),
      el("button", { class: "quiet", type: "button", onclick: () => dialog.close() }, "Not now"),
      el("a", { href: member ? "/accounts/password/reset/" : "/accounts/signup/", target: "_blank" }, member ? "Forgotten it?" : "Make an account"),
    ),
  );
  const dialog = el("dialog", { class: "sign-in", "aria-labelledby": "again-title" }, form);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    problem.textContent = await signIn(form).catch(() => "The server cannot be reached. Try again.");
    problem.hidden = !problem.textContent;
    if (problem.hidden) dialog.close("signed-in");
  });
  // They may have signed in from another tab meanwhile.
  const open = new AbortController();
  const lookAgain = async () => member && member === (await currentMember().catch(() => "")) && dialog.close("signed-in");
  addEventListener("focus", lookAgain, { signal: open.signal });
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      open.abort();
      dialog.remove();
      resolve(dialog.returnValue === "signed-in");
    }),
  );
}

/** @type {Promise<boolean> | null} */
let checking = null;

async function check() {
  const member = await currentMember();
  const signedIn = (member && [member, ""].includes(pageMember())) || (await askToSignIn());
  if (signedIn) dispatchEvent(new Event("signed-in"));
  return signedIn;
}

/** Resolves with whether the page's member is signed in, after asking them to if they are not. */
export const ensureSignedIn = () => (checking ??= check().finally(() => (checking = null)));

/** Whether a refused request is worth one more try. To somebody signed out, their own things answer 404. */
export async function mayRetry(status) {
  if (status === 401 || ([403, 404].includes(status) && pageMember())) return ensureSignedIn();
  if (status === 403) await currentMember();
  return status === 403;
}
