// A tab's own memory, which outlives a reload and which no other tab sees.

const FORMAT = 1;

/** What a visitor played carries over when they sign up, but one member's session is never shown to another. */
export function recall(name, member) {
  const kept = JSON.parse(sessionStorage.getItem(name));
  return kept?.format === FORMAT && [null, member].includes(kept.member) ? kept.state : {};
}

export function keep(name, member, state) {
  sessionStorage.setItem(name, JSON.stringify({ format: FORMAT, member, state }));
}

export const randomToken = () => crypto.getRandomValues(new Uint32Array(2)).join("");
