"""Whether genres, moods and forms act. Figures are percentages unless they are named otherwise.

Each figure that a rule helps is also given for the model alone: with no copied repeats, no leanings, and no section
kept apart from the others. With --data, takes are set beside real sections that the model was not trained on.
"""

import argparse
import random
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from statistics import mean, median
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks.harmony import percent
from benchmarks.live_site import temporary_site
from benchmarks.musician import finish
from generation.corpus import Tune, load_corpus
from generation.ml.composing.rows import rows_of
from generation.ml.composing.session import Session
from generation.ml.composing.takes import rewrite, write_takes
from generation.ml.encoding import CHORD_CLASS, Conditioning, bar_eighths
from generation.ml.transformer import ChordTransformer, KVCache
from generation.ml.weights import BASE_WEIGHTS, load_model
from generation.music.arrangement import Arrangement, arrange
from generation.music.briefs import Brief
from generation.music.characters import GENRES, MOODS
from generation.music.draft_bars import DraftBar, bars_of, blocks_of
from generation.music.drafts import Draft, up_to_last_chord
from generation.music.progression import COMMON_TIME, Progression
from generation.music.prompts import Prompt, label_mode, label_repetition, role_of

Bars = Sequence[DraftBar]

LOOP_BARS = 8
SONG_GENRES = ("pop", "rock", "soul", "hip-hop")
# Sections differ if they have other roots on at least this share of their half bars.
DIFFERENT = 0.25
TIMED_ROUNDS = 9


@contextmanager
def model_alone() -> Iterator[None]:
    with ExitStack() as rules:
        rules.enter_context(patch("generation.ml.composing.candidates.COPY_CHANCE", 0))
        rules.enter_context(patch("generation.ml.composing.session.leanings", lambda *_: 0.0))
        rules.enter_context(patch.object(Session, "_rivals", lambda *_: ()))
        yield


class Studio:
    def __init__(self, model: ChordTransformer, seed: int, count: int) -> None:
        self.model, self.rng, self.count = model, random.Random(seed), count

    def takes(self, share: float = 1, **asked: Any) -> list[Draft]:
        """Four at a time, as the page writes them."""
        briefs = (Brief.filled(seed=self.rng.randrange(10**6), **asked) for _ in range(round(share * self.count / 4)))
        return [take for brief in briefs for take in write_takes(brief, model=self.model)]

    def nats(self, bars: Bars, genre: str) -> float:
        """For each chord's root and family, told only the key and the genre."""
        prompt = Prompt(key=bars[0].key, meter=COMMON_TIME, genre=GENRES[genre].token or genre)
        rows = rows_of(bars, bars[0].key, 0, bar_eighths(COMMON_TIME))
        states, _ = self.model.read(rows[None, :-1], KVCache.empty([Conditioning(prompt, timed=True, excerpt=True)]))
        return float(-self.model.readout(states).going_on()[np.arange(len(rows) - 1), rows[1:, CHORD_CLASS]].mean())

    def loops(self, loops: Sequence[Bars], genre: str) -> dict[str, float]:
        half = LOOP_BARS // 2
        drawn = [self.rng.sample(list(loops), min(40, len(loops))) for _ in range(20)]
        return {
            "count": len(loops),
            "begins_again": percent(map(begins_again, loops)),
            "halves_alike": percent(roots(bars[:half]) == roots(bars[half:]) for bars in loops),
            "distinct_in_40": round(mean(100 * len(set(map(roots, some))) / len(some) for some in drawn), 1),
            "roots_in_a_loop": round(mean(len(set(roots(bars))) for bars in loops), 1),
            "nats_a_chord": round(mean(self.nats(bars, genre) for bars in loops), 2),
        }


def roots(bars: Bars) -> tuple[int, ...]:
    """Above the tonic, at the start and the middle of each bar."""
    found = []
    for bar in bars:
        ends = np.cumsum([slot.beats for slot in bar.slots])
        for slot in (bar.slots[0], bar.slots[int(np.searchsorted(ends, bar.beats / 2, "right"))]):
            found.append((slot.chord.root.pitch_class - bar.key.tonic.pitch_class) % 12 if slot.chord else -1)
    return tuple(found)


def begins_again(bars: Bars) -> bool:
    return label_repetition([chord for bar in bars if (chord := bar.slots[0].chord)]) == "repeating"


def sections(music: Progression) -> dict[str | None, Bars]:
    """The first of each role."""
    bars = bars_of(Draft(music, Arrangement()))
    return {role_of(name): bars[span.start : span.stop] for name, span, _ in reversed(blocks_of(music))}


def real_loops(tunes: Sequence[Tune]) -> list[Bars]:
    """The first eight bars of each tune's first verse, chorus and A, where those are plain bars of 4/4 in one key."""
    found = (
        bars[:LOOP_BARS]
        for tune in tunes
        for role, bars in sections(tune.progression).items()
        if role in ("verse", "chorus", "a")
    )
    return [
        bars
        for bars in found
        if len(bars) == LOOP_BARS
        and all(bar.beats == 4 and bar.key == bars[0].key and all(slot.chord for slot in bar.slots) for bar in bars)
    ]


def differ(songs: Sequence[Progression]) -> dict[str, float]:
    def apart(one: Bars, other: Bars) -> bool:
        return mean(a != b for a, b in zip(roots(one), roots(other), strict=False)) >= DIFFERENT

    parts = [[found.get(role) for role in ("verse", "chorus", "bridge")] for found in map(sections, songs)]
    whole = [[bars for bars in each if bars] for each in parts if all(each)]
    return {
        "count": len(whole),
        "all_differ": percent(all(apart(*pair) for pair in combinations(each, 2)) for each in whole),
        "bridge_opens_away": percent(roots(bridge)[0] != 0 for *_, bridge in whole),
        "verse_opens_away": percent(roots(verse)[0] != 0 for verse, *_ in whole),
    }


def chorus_over_verse(song: Draft) -> tuple[bool, float]:
    """Whether the first chorus has more notes a bar than the first verse, and the rise in the band's mean velocity."""
    notes = arrange(song.progression, song.arrangement)

    def played(role: str) -> tuple[float, float]:
        _, start, end, _ = next(section for section in song.progression.sections if role_of(section.name) == role)
        heard = [note.velocity for note in notes if start <= note.start < end]
        return len(heard) / (end - start), mean(heard)

    (busy, loud), (quiet, soft) = played("chorus"), played("verse")
    return busy > quiet, loud - soft


def lift(songs: Sequence[Draft]) -> dict[str, float]:
    found = [chorus_over_verse(song) for song in songs]
    rises = [rise for _, rise in found]
    return {
        "busier_and_louder": percent(busier and rise > 0 for busier, rise in found),
        "least_rise_in_velocity": round(min(rises), 1),
        "mean_rise_in_velocity": round(mean(rises), 1),
    }


def minor_bars(takes: Sequence[Draft]) -> float:
    return percent(
        bool(chord and chord.has_minor_third)
        for take in takes
        for (chord, *_), *_ in (bar.slots for bar in bars_of(take))
    )


def steered(studio: Studio) -> dict[str, Any]:
    """The figures that rules help with."""
    genres = [genre for genre in GENRES if genre != "blues"]
    songs = {genre: studio.takes(0.25, genre=genre, form="song") for genre in SONG_GENRES}
    return {
        "loops": {genre: studio.loops(list(map(bars_of, studio.takes(genre=genre))), genre) for genre in genres},
        "minor_bars_in_c_major": {
            mood or "none": minor_bars(studio.takes(0.5, mood=mood, key="C")) for mood in ("", *MOODS)
        },
        "heard_as_the_mode": {
            mode: percent(
                label_mode(take.progression.chords, take.progression.key_at(0)) == mode  # type: ignore[arg-type]
                for take in studio.takes(0.5, mode=mode)
            )
            for mode in ("dorian", "mixolydian")
        },
        "songs": differ([song.progression for each in songs.values() for song in each]),
        "chorus_lifts": {genre: lift(each) for genre, each in songs.items()},
    }


def after_a_key_change(tunes: Sequence[Tune]) -> dict[str, float]:
    """Real songs, locked up to their last change of key and rewritten from there."""
    written: list[bool] = []
    real: list[bool] = []
    for seed, tune in enumerate(tune for tune in tunes if tune.progression.key_changes):
        music = up_to_last_chord(tune.progression)
        draft = Draft(music, Arrangement("pop", "medium"))
        bars = bars_of(draft)
        first = next((bar + 1 for bar in reversed(range(len(bars))) if bars[bar].key != bars[-1].key), 0)
        if first and len(bars) - first >= LOOP_BARS:
            new = rewrite(draft, Brief(meter=str(music.meter), seed=seed), bars=range(first, len(bars)))
            for found, version in ((written, bars_of(new)), (real, bars)):
                found += [bar.key.contains(slot.chord) for bar in version[first:] for slot in bar.slots if slot.chord]
    return {"takes_in_key": percent(written), "real_in_key": percent(real)}


def song_click_to_playable_ms() -> float:
    """As the page does it: post the words, follow the job on the open socket, and fetch the takes with their notes."""
    times = []
    with temporary_site() as site, (member := site.sign_up()).socket("/ws/jobs/") as socket:
        for _ in range(TIMED_ROUNDS):
            started = time.perf_counter()
            answer = member.post("/compose/generate/", {"words": "a pop song"}).json()
            finish(member, answer["job"], socket)
            state = member.get(f"{answer['url']}state/").json()
            times.append(time.perf_counter() - started)
            if len(state["takes"]) != Brief.takes or len(state["take"]["score"]["bars"]) != 64:
                raise RuntimeError(f"The song was not written: {state}")
    return 1000 * median(times)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=120, help="loops of each genre")
    parser.add_argument("--split", choices=("test", "validation"), default="test", help="the real tunes")
    parser.add_argument("--weights", type=Path, default=BASE_WEIGHTS, help="for the musical figures")
    parser.add_argument("--no-timing", action="store_true", help="measure only the music")


def run(args: argparse.Namespace) -> dict[str, Any]:
    studio = Studio(load_model(args.weights), args.seed, args.count)
    bands = [Brief.filled(genre=genre).arrangement for genre in GENRES]
    figures: dict[str, Any] = {
        "weights_trained_on": studio.model.trained_on,
        "genres": {
            "count": len(bands),
            "bands": len({replace(band, complexity="low", final_hold=False) for band in bands}),
            "sets_of_instruments": len(
                {frozenset(band.instruments.items()) - {("melody", band.lead)} for band in bands}
            ),
        },
        "takes": steered(studio),
    }
    with model_alone():
        figures["model_alone"] = steered(studio)
    if args.data:
        usable = (
            tune for tune in load_corpus(args.data) if tune.split == args.split and tune.timed and tune.progression.key
        )
        tunes = list(
            {tune.group: tune for tune in sorted(usable, key=lambda tune: bool(tune.progression.sections))}.values()
        )
        loops = {genre: real_loops([tune for tune in tunes if tune.genre == genre]) for genre in GENRES}
        figures["real"] = {
            "loops": {genre: studio.loops(found, genre) for genre, found in loops.items() if len(found) >= 10},
            "songs": differ([tune.progression for tune in tunes if tune.genre in SONG_GENRES]),
            "after_a_key_change": after_a_key_change([tune for tune in tunes if tune.genre == "pop"]),
        }
    if not args.no_timing:
        figures["song_click_to_playable_ms"] = song_click_to_playable_ms()
    return figures
