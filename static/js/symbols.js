// Engraves the plain names that the server sends. Typography only: nothing here knows what a chord means.
import { el } from "./dom.js";

const SIGNS = { b: ["flat", "♭"], "#": ["sharp", "♯"] };

function sign(character) {
  const [name, glyph] = SIGNS[character];
  return el("span", { class: `sign ${name}` }, glyph);
}

/** Text with each accidental engraved: one that opens the text, or that stands before a degree. */
const signed = (text) => text.split(/(#|b(?=b*(?:\d|$|[IViv])))/).map((part, at) => (at % 2 ? sign(part) : part));

const noteName = (name) => [name[0], ...[...name.slice(1)].map(sign)];

// A degree sign is already small and high, so raising it again would make it vanish.
const raised = (text) => text && el("sup", {}, signed(text.replace("°", "o")));

export const withAccidentals = (text) =>
  text.replace(/\b([A-G])(b+|#+)(?![a-z])/g, (_, letter, signs) => letter + SIGNS[signs[0]][1].repeat(signs.length));

export function chordSymbol(text) {
  const attributes = { class: "chord", dataset: { symbol: text } };
  const parts = /^([A-G](?:b+|#+)?)(m(?!aj)|dim|aug|\+)?(.*?)(?:\/([A-G](?:b+|#+)?))?$/.exec(text);
  if (!parts) return el("span", { ...attributes, class: "chord silent" }, text);
  const [, root, triad, extensions, bass] = parts;
  return el(
    "span",
    attributes,
    noteName(root),
    triad && el("span", { class: "triad" }, triad),
    raised(extensions),
    bass && el("span", { class: "bass" }, "/", noteName(bass)),
  );
}

export function numeral(text) {
  const attributes = { class: "numeral", dataset: { roman: text } };
  const parts = /^([b#]*[IViv]+)(.*?)(\/(?!9$).*)?$/.exec(text);
  if (!parts) return el("span", attributes, text);
  const [, degree, figures, applied] = parts;
  const after = (applied ?? "").split("/").slice(1).map((part) => (/\d/.test(part) ? `has step ${part} of the scale in the bass` : `leads to the ${part} chord`));
  if (after.length) attributes.title = `This chord ${after.join(" and ")}.`;
  // Two slashes are too much to read, and the chord's symbol shows its bass.
  return el("span", attributes, signed(degree), raised(figures), applied && signed(applied.split("/", 2).join("/")));
}

const spaced = (engrave) => (text) => text.split(/\s+/).flatMap((word) => [" ", engrave(word)]).slice(1);

const ENGRAVERS = {
  "data-chord": (text) => [chordSymbol(text)],
  "data-chords": spaced(chordSymbol),
  "data-numeral": spaced(numeral),
  "data-key": (text) => [withAccidentals(text)],
};

/** Engraves the marked-up names that a template wrote under `root`. */
export function engrave(root) {
  for (const [attribute, engraver] of Object.entries(ENGRAVERS)) {
    for (const node of root.querySelectorAll(`span[${attribute}=""]`)) {
      if (!node.childElementCount) node.replaceChildren(...engraver(node.textContent.trim()));
    }
  }
}
