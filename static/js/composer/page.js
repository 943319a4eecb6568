// The composer's page: sends the prompt, waits for the takes and hands the chosen one to the editor.
import { el, getJson, post, readJson } from "../dom.js";
import { connect, followJob, isActive } from "../jobs.js";
import "../once.js";
import { mountSheet } from "../sheets/sheet.js";
import { chordSymbol } from "../symbols.js";
import { editor } from "./editor.js";
import { bindKeeping } from "./keeping.js";
import { PromptForm } from "./prompt.js";
import { bindShortcuts } from "./shortcuts.js";

const byId = (id) => document.getElementById(id);
const prompt = new PromptForm(byId("prompt"), readJson("asked"), generate);
let composition = readJson("composition");

async function generate(data) {
  if (byId("results").ariaBusy === "true") return;
  byId("results").ariaBusy = "true";
  try {
    // A visitor's takes come in the answer.
    const { job, url, state } = await post(prompt.form.action, data);
    if (state) {
      history.replaceState(null, "", state.url);
      await editor.inTurn(() => show(state));
    } else {
      history.pushState(null, "", url);
      await awaitTakes(job, url);
    }
    revealResults();
  } catch (error) {
    prompt.showError(error);
  }
  byId("results").ariaBusy = "false";
}

async function awaitTakes(job, url) {
  byId("no-takes").hidden = byId("failed").hidden = true;
  byId("writing").hidden = Boolean(editor.take);
  revealResults();
  if (job) await followJob(job);
  const state = await getJson(`${url}state/`);
  await editor.inTurn(() => show(state));
}

function revealResults() {
  const { top } = byId("results").getBoundingClientRect();
  if (top < 0 || top > innerHeight / 2) byId("results").scrollIntoView();
}

function show(state) {
  composition = state;
  const { take, job, seed, continues } = state;
  byId("writing").hidden = byId("no-takes").hidden = true;
  byId("last-seed").textContent = `These takes have the seed ${seed}.`;
  byId("failed").hidden = Boolean(take);
  byId("takes").hidden = byId("editor").hidden = !take;
  if (!take) {
    editor.player.stop();
    editor.take = null;
    byId("failed").querySelector("p").textContent = job?.message || "It was stopped before it finished.";
    return;
  }
  byId("with-piece").hidden = !continues;
  byId("takes").replaceChildren(
    ...state.takes.map(({ opening }, at) =>
      el(
        "button",
        { type: "button", onclick: () => chooseTake(at) },
        el("span", { class: "eyebrow" }, `Take ${at + 1}`),
        el("span", { class: "opening" }, engraved(opening)),
      ),
    ),
  );
  editor.open(take);
}

const engraved = (symbols) => symbols.flatMap((symbol) => [chordSymbol(symbol), " "]);

async function chooseTake(at) {
  const take = composition.takes[at];
  if (!take) return;
  await editor.load(take.url);
  history.replaceState(null, "", `${composition.url}?take=${take.id}`);
  if (!editor.player.playing) editor.player.play(editor.take.score.bars[editor.take.firstToHear].start);
}

editor.addEventListener("change", () => {
  for (const [at, button] of [...byId("takes").children].entries()) {
    const chosen = composition.takes[at].id === editor.take.id;
    button.setAttribute("aria-pressed", chosen);
    if (chosen) button.lastChild.replaceChildren(...engraved(editor.take.opening));
  }
});

addEventListener("popstate", () => location.pathname !== (composition?.url ?? location.pathname) && location.reload());
bindKeeping(editor);
bindShortcuts(editor, chooseTake);
if ("member" in prompt.form.dataset) {
  connect();
  const sheet = mountSheet(editor.player, () => editor.take && `take=${editor.take.id}`);
  editor.addEventListener("change", sheet.changed);
}
if (composition?.job && isActive(composition.job)) awaitTakes(composition.job.id, composition.url);
else if (composition) show(composition);
