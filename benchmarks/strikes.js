// Gathers timed keyboard events into chords with the page's own code. It reads lists of [milliseconds, kind, value].
/* global console */
import { readFileSync } from "node:fs";
import { Strikes } from "../static/js/practice/strikes.js";

const songs = JSON.parse(readFileSync(0, "utf8")).map((events) => {
  const chords = [];
  const strikes = new Strikes({ chord: (chord) => chords.push(chord), rest() {} });
  for (const [time, kind, value] of events) strikes[kind](value, time);
  strikes.advance(Infinity);
  return chords;
});
console.log(JSON.stringify(songs));
