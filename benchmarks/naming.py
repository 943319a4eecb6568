"""How often played notes get the chart's root and seventh-level quality, with the room's context and without."""

import argparse
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random
from typing import Any

from generation.corpus import load_corpus
from generation.ml.weights import base_model, load_model
from generation.music.chords import Chord, merge_repeats
from generation.music.playing.hearing import Ear
from generation.music.playing.naming import Reading, name_notes
from generation.music.qualities import FAMILIES
from generation.music.voicing import bass_pitch, voice_chord
from generation.practice.room import Room

_TUNES = 100
_CHORDS = 32
# The textbook left-hand voicings, from the third and from the seventh.
_ROOTLESS = {
    "min7": ((3, 7, 10, 2), (10, 2, 3, 7)),
    "7": ((4, 9, 10, 2), (10, 2, 4, 9)),
    "maj7": ((4, 7, 11, 2), (11, 2, 4, 7)),
    "maj6": ((4, 7, 9, 2), (9, 2, 4, 7)),
    "min6": ((3, 7, 9, 2), (9, 2, 3, 7)),
    "hdim7": ((3, 6, 10, 0), (10, 0, 3, 6)),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--split", choices=("test", "validation"), default="test")
    parser.add_argument("--weights", type=Path, help="weights that were not trained on that split")


def stacked(chord: Chord, intervals: Sequence[int], lowest: int) -> list[int]:
    pitches = [lowest - 1]
    for interval in intervals:
        pitches.append(pitches[-1] + 1 + (chord.root.pitch_class + interval - pitches[-1] - 1) % 12)
    return pitches[1:]


def two_hands(chord: Chord, _: Random) -> list[int]:
    return list(voice_chord(chord).pitches)


def shell(chord: Chord, rng: Random) -> list[int]:
    core = FAMILIES[chord.family]
    upper = sorted(core - {0, 7} if len(core) > 3 else core - {0})
    return [bass_pitch(chord.root.pitch_class), *stacked(chord, rng.sample(upper, len(upper)), 52)]


def inversion(chord: Chord, rng: Random) -> list[int]:
    tones = sorted(FAMILIES[chord.family])
    turn = rng.randrange(len(tones))
    return stacked(chord, tones[turn:] + tones[:turn], 55)


def rootless(chord: Chord, rng: Random) -> list[int]:
    if chord.family not in _ROOTLESS:
        return inversion(chord, rng)
    return min((stacked(chord, form, 50) for form in _ROOTLESS[chord.family]), key=min)


def score(tunes: list[list[Chord]], voice: Callable[[Chord, Random], list[int]], room: Callable[[], Room]) -> dict:
    """Nobody corrects the room. "At once" is a chord's first name, and "in context" its name after any revision."""
    hits, rng = Counter[str](), Random(0)
    for chords in tunes:
        playing, ear, unaided = room(), Ear(), list[Reading]()
        for chord in chords:
            pitches = voice(chord, rng)
            readings = playing.strike(pitches, always=True).readings
            ear, heard = ear.hear(pitches)
            unaided[len(unaided) - len(heard.revised) :] = [*heard.revised, heard.readings[0]]
            hits["notes_alone"] += _among(chord, name_notes(pitches)[:1])
            hits["at_once"] += _among(chord, readings[:1])
            hits["among_the_readings"] += _among(chord, readings)
        hits["without_the_model"] += sum(map(_among, chords, ([reading] for reading in unaided)))
        final = zip(chords, playing.chords, strict=True)
        hits["in_context"] += sum(_among(chord, [Reading(named, False)]) for chord, named in final)
    return {name: round(100 * count / sum(map(len, tunes)), 1) for name, count in hits.items()}


def _among(chord: Chord, readings: Sequence[Reading]) -> bool:
    return any((r.chord.root.pitch_class, r.chord.family) == (chord.root.pitch_class, chord.family) for r in readings)


def run(args: argparse.Namespace) -> dict[str, Any]:
    if not args.data:
        return {"skipped": "This needs --data."}
    model = load_model(args.weights) if args.weights else base_model()
    held_out = list({tune.group: tune for tune in load_corpus(args.data) if tune.split == args.split}.values())
    Random(0).shuffle(held_out)
    figures: dict[str, Any] = {"weights_trained_on": model.trained_on}
    for voice in (two_hands, shell, inversion, rootless):
        suited = [tune for tune in held_out if voice is not rootless or tune.genre == "jazz"][:_TUNES]
        openings = (merge_repeats(tune.progression.chords)[:_CHORDS] for tune in suited)
        tunes = [[chord for chord in chords if len(chord.intervals) > 1] for chords in openings]
        figures[voice.__name__] = score(tunes, voice, lambda: Room(model))
    return figures
