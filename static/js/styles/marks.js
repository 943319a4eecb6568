// @ts-check
// The passages marked on one chart, as [first, last] chords. A first touch marks one chord, and a second extends it.

/** @typedef {[number, number]} Mark */

/** @param {Mark} one @param {Mark} other */
export const apart = ([from, to], [first, last]) => last < from || first > to;

/** With this mark in place of any that it overlaps. @param {Mark[]} marks @param {Mark} mark */
export const withMark = (marks, mark) => [...without(marks, mark), mark].sort(([a], [b]) => a - b);

/** @param {Mark[]} marks @param {Mark} mark */
export const without = (marks, mark) => marks.filter((other) => apart(mark, other));

/**
 * What Train will do, in words.
 * @param {Mark[][]} marked The marks of each chosen piece.
 * @param {boolean} short Whether the first is too short to show a manner.
 */
export function plan(marked, short = false) {
  if (short && marked.length === 1 && !marked[0].length) return "It will learn all these chords as one passage.";
  const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
  const passages = marked.flat().length;
  const unmarked = marked.filter((marks) => !marks.length).length;
  const parts = [passages && count(passages, "passage"), unmarked && `the manner of ${count(unmarked, "piece")}`];
  return marked.length ? `It will learn ${parts.filter(Boolean).join(" and ")}.` : "Nothing is chosen yet.";
}
