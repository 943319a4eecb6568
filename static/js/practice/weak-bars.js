// @ts-check
// Which bars gave trouble, from the marks of a run.

const WEIGHTS = { wrong: 1, missed: 1, early: 0.5, late: 0.5 };
const WEAK_FROM = 0.15;
const LISTED = 3;
const LONGEST = 4;

/**
 * The worst stretches, each with the bar that leads into it. Bars count from 0.
 * @param {{bar: number, mark: string}[]} marks
 * @returns {{first: number, last: number, faults: Record<string, number>}[]}
 */
export function weakBars(marks, barCount) {
  const bars = new Map();
  for (const { bar, mark } of marks) bars.set(bar, [...(bars.get(bar) ?? []), mark]);
  /** @type {any[]} */
  const stretches = [];
  for (const [bar, its] of [...bars].sort(([one], [other]) => one - other)) {
    const trouble = its.reduce((sum, mark) => sum + (WEIGHTS[mark] ?? 0), 0) / its.length;
    if (trouble < WEAK_FROM) continue;
    const before = stretches.at(-1);
    if (before?.bar !== bar - 1 || bar - before.first >= LONGEST) stretches.push({ first: Math.max(0, bar - 1), trouble: 0, faults: {} });
    const stretch = Object.assign(stretches.at(-1), { bar });
    stretch.trouble += trouble;
    for (const mark of its) if (mark in WEIGHTS) stretch.faults[mark] = (stretch.faults[mark] ?? 0) + 1;
  }
  return stretches
    .sort((one, other) => other.trouble - one.trouble)
    .slice(0, LISTED)
    .map(({ first, bar, faults }) => ({ first, last: Math.min(barCount - 1, Math.max(bar, first + 1)), faults }));
}
