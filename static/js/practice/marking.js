// @ts-check
// Lines the player's key presses up with the band's changes, on the audio clock, for the server to mark.
// A mark depends only on those times, so it is the same however late it is asked for or answered.
import { audioTime, endOf, ROUNDING_SECONDS } from "../passes.js";
import { randomToken } from "./keeping.js";

// In seconds.
const GRACE = 0.15; // After a change's end, for a roll that began inside it.
const GLANCE = 0.6; // After its start, when a first mark can be shown.
const FORESIGHT = 0.7; // Before a chorus ends, when the next one's tempo is chosen.
const MOST_PRESSES = 200;
const MOST_TUNE_NOTES = 32;

/** The chords that begin in a pass, and the one that it opens in. */
function changesOf(pass) {
  const { score, from, to } = pass;
  const arrivals = new Set(score.changes);
  const cells = score.bars.flatMap(({ cells }, bar) => cells.map((cell) => ({ ...cell, bar })));
  const inside = cells.filter(({ start, end, harte }) => harte !== "N" && end > from + ROUNDING_SECONDS && start < to - ROUNDING_SECONDS);
  const found = inside.filter((cell, at) => (!at && pass.cause !== "retime") || (arrivals.has(cell.index) && !cell.held && cell.start >= from));
  return found.map((cell, at) => {
    const [start, end] = [Math.max(from, cell.start), found[at + 1]?.start ?? to];
    const sung = score.notes.filter((note) => note[4] === "melody" && note[0] < end && note[0] + note[1] > start);
    const tune = [...new Set(sung.map((note) => note[2]))].slice(0, MOST_TUNE_NOTES);
    return { cell, tune, start: audioTime(pass, start), end: audioTime(pass, end), glanced: false, result: null, final: false };
  });
}

export class Marking {
  /** @type {any[]} Those that are not yet settled, in order. */
  #choruses = [];
  /** @type {{start: number, end: number, pitch: number}[]} */
  #presses = [];
  #time = -Infinity;
  #page;

  /**
   * `foreseen` tells, just before its end, whether a chorus has been clean so far.
   * @param {{marked(change: any, chorus: any): void, foreseen(clean: boolean, chorus: any): void, ended(reply: any, chorus: any): void}} page
   */
  constructor(page) {
    this.#page = page;
  }

  get waiting() {
    return this.#choruses.length > 0;
  }

  /** A pass replaces whatever was planned from its start on. `bars` are its first and last bar's numbers. */
  plan(pass, bars) {
    this.#cut(pass.at);
    const changes = changesOf(pass);
    const before = pass.cause === "start" ? undefined : this.#choruses.at(-1)?.changes.at(-1)?.cell.harte;
    const tempo = pass.score.tempo * pass.rate;
    this.#choruses.push({ pass, bars, before, changes, tempo, end: endOf(pass), whole: pass.cause !== "retime", token: randomToken() });
  }

  /** The band has stopped. What it played is still marked. */
  stop(time) {
    this.#cut(time);
    for (const chorus of this.#choruses) chorus.stopped = true;
  }

  down(pitch, time) {
    this.up(pitch, time);
    this.#presses.push({ start: time, end: Infinity, pitch });
  }

  up(pitch, time) {
    const press = this.#presses.findLast((each) => each.pitch === pitch);
    if (press?.end === Infinity) press.end = time;
  }

  /** Every press up to this time has been reported. */
  advance(time) {
    this.#time = time;
    const needed = Math.min(time, this.#choruses[0]?.pass.at ?? time) - 10;
    if (this.#presses[0]?.end < needed) this.#presses = this.#presses.filter((press) => press.end >= needed);
  }

  /** The next message for the server, if any is due. */
  next() {
    const [chorus] = this.#choruses;
    if (!chorus) return null;
    const over = this.#time >= chorus.end + GRACE;
    const beat = 60 / chorus.tempo;
    // With nobody playing, it is only a backing track.
    const played = this.#presses.some(({ start }) => start > chorus.pass.at - beat && start < chorus.end - beat);
    const change = played && chorus.changes.find(({ final }) => !final);
    if (change && this.#time >= change.end + GRACE) return this.#mark(change, chorus, true);
    if (change && !change.glanced && this.#time >= change.start + GLANCE) return this.#mark(change, chorus, false);
    const counts = played && chorus.whole && chorus.changes.length > 0;
    if (!over) {
      const known = chorus.changes.filter(({ result }) => result).length;
      const foreseeable = counts && !chorus.foreseen && !chorus.stopped && known >= Math.max(1, chorus.changes.length - 1);
      return foreseeable && this.#time >= chorus.end - FORESIGHT ? this.#end(chorus, true) : null;
    }
    if (counts) return this.#end(chorus, false);
    this.#choruses.shift();
    return this.next();
  }

  #cut(time) {
    this.#choruses = this.#choruses.filter(({ pass }) => pass.at < time - ROUNDING_SECONDS);
    const chorus = this.#choruses.at(-1);
    if (!chorus || chorus.end <= time + ROUNDING_SECONDS) return;
    const begun = chorus.changes.filter(({ start }) => start + GLANCE < time);
    chorus.whole &&= begun.length === chorus.changes.length;
    Object.assign(chorus, { changes: begun, end: time });
    if (begun.length) begun.at(-1).end = Math.min(time, begun.at(-1).end);
  }

  #mark(change, chorus, final) {
    const { start, end, cell, tune } = change;
    const place = chorus.changes.indexOf(change);
    const beat = 60 / chorus.tempo;
    const until = final ? end + GRACE : start + GLANCE;
    const since = (time) => Math.round(1000 * (Math.min(time, until) - start)) / 1000;
    const { key, keys = [], bars } = chorus.pass.score;
    const bar = (bars[cell.bar].end - bars[cell.bar].start) / chorus.pass.rate;
    // The bar before shows the player's rhythm. If there are too many presses, its oldest are the first to go.
    const near = this.#presses.filter((press) => press.end > start - bar - beat && press.start < until);
    const ahead = near.filter((press) => press.start < start).length;
    near.splice(0, Math.max(0, ahead - MOST_PRESSES / 4));
    const message = {
      type: "mark",
      before: place ? chorus.changes[place - 1].cell.harte : chorus.before,
      chord: cell.harte,
      after: (chorus.changes[place + 1] ?? this.#choruses[1]?.changes[0])?.cell.harte,
      key: keys.findLast((each) => each.start <= cell.start)?.key ?? key,
      length: end - start,
      beat,
      bar,
      tune,
      presses: near.slice(0, MOST_PRESSES).map((press) => [since(press.start), since(press.end), press.pitch]),
    };
    const onReply = (reply) => {
      Object.assign(change, { glanced: true, final });
      if (reply.type === "error") chorus.whole = false;
      // A chord that has not been found yet may still come.
      else if (final || reply.offset !== null) this.#page.marked(Object.assign(change, { result: reply }), chorus);
    };
    return { message, onReply };
  }

  #end(chorus, preview) {
    const { bars, pass, tempo, token } = chorus;
    const marks = chorus.changes.flatMap(({ result }) => result?.mark ?? []);
    const message = { type: "chorus", first: bars[0], last: bars[1], tonic: pass.score.tonic, tempo: Math.round(tempo), marks, token, preview };
    const onReply = (reply) => {
      if (preview) {
        chorus.foreseen = true;
        return this.#page.foreseen(reply.clean === true, chorus);
      }
      this.#choruses = this.#choruses.filter((each) => each !== chorus);
      this.#page.ended(reply, chorus);
    };
    return { message, onReply };
  }
}
