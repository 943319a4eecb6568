"""Whether prompts are obeyed, in all 24 keys, measured on the files that `generate` writes. Figures are percentages.

With --data, takes are also set beside real tunes of each genre that the model was not tuned on.
"""

import argparse
import json
import random
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from statistics import mean, median
from typing import Any, NamedTuple

import mido

from benchmarks.harmony import copying, opening_bars, percent, profile
from benchmarks.live_site import temporary_site
from benchmarks.musician import compose
from generation.corpus import Tune, load_corpus
from generation.ml.composing.takes import write_takes
from generation.ml.weights import BASE_WEIGHTS, load_model
from generation.music.briefs import Brief
from generation.music.export.folder import write_folder
from generation.music.harte import parse_harte
from generation.music.keys import KEYS, Key
from generation.music.progression import Meter, Progression, Span
from generation.music.prompts import (
    ENDINGS,
    GENRES,
    GROOVES,
    LEVELS,
    MAX_MEASURES,
    MOODS,
    is_tonic,
    label_complexity,
    label_ending,
    label_energy,
    label_groove,
)

COMPARED_BARS = 16
TAKES_A_GENRE = 48
TIMED_ROUNDS = 15


class Output(NamedTuple):
    """A take as it is read back: chords from the JSON file, and bars and notes from the MIDI file."""

    brief: Brief
    progression: Progression
    midi_bars: float
    attacks: list[tuple[float, int]]  # beat and pitch

    @property
    def has_its_measures(self) -> bool:
        bars = (
            self.midi_bars,
            len(self.progression.bars()),
            self.attacks[-1][0] // self.progression.meter.quarters + 1,
        )
        return set(bars) == {self.brief.measures} and str(self.progression.meter) == self.brief.meter

    @property
    def attacks_a_bar(self) -> float:
        return len({beat for beat, _ in self.attacks}) / self.midi_bars

    @property
    def tones_a_chord(self) -> float:
        """Pitch classes that are struck under each chord, but for the last eighth note, which may be a push."""
        spans = zip(self.progression.starts, self.progression.starts[1:], strict=False)
        struck = [{pitch % 12 for beat, pitch in self.attacks if a <= beat < max(b - 0.5, a + 0.1)} for a, b in spans]
        return mean(map(len, struck))


class Writer:
    def __init__(self, folder: Path, seed: int, weights: Path) -> None:
        self.folder, self.rng, self.model = folder, random.Random(seed), load_model(weights)

    def briefs(self, rounds: int, **fixed: Any) -> list[Brief]:
        """So many for each key, with every setting that is not fixed drawn at random."""
        choose = self.rng.choice
        return [
            replace(
                Brief(
                    key=str(key),
                    meter=choose(("4/4", "4/4", "3/4", "6/8")),
                    measures=choose((4, 8, 8, 12, 16)),
                    genre=choose(("", *GENRES)),
                    mood=choose(("", choose(MOODS))),
                    groove=choose(GROOVES),
                    energy=choose(LEVELS),
                    complexity=choose(LEVELS),
                    ending=choose(ENDINGS),
                    seed=self.rng.randrange(10**6),
                ),
                **fixed,
            )
            for key in KEYS * rounds
        ]

    def write(self, brief: Brief, **changes: Any) -> Output:
        """One take at a time, so that no take is chosen for differing from the others."""
        brief = replace(brief, takes=1, **changes)
        write_folder(write_takes(brief, model=self.model), self.folder)
        report, midi = json.loads((self.folder / "1.json").read_text()), mido.MidiFile(self.folder / "1.mid")
        meta = {message.type: message for message in midi.tracks[0]}
        meter = Meter(meta["time_signature"].numerator, meta["time_signature"].denominator)
        attacks, ends = [], []
        for track in midi.tracks:
            tick = 0
            for message in track:
                tick += message.time
                if message.type == "note_on":
                    attacks.append((tick / midi.ticks_per_beat, message.note))
            ends.append(tick / midi.ticks_per_beat)
        beat = meta["set_tempo"].tempo / 1e6
        spans = tuple(Span(parse_harte(c["harte"]), round((c["end"] - c["start"]) / beat, 2)) for c in report["chords"])
        progression = Progression(spans, Key.parse(report["key"]), meter)
        return Output(brief, progression, max(ends) / meter.quarters, sorted(attacks))


def in_key(outputs: list[Output]) -> float:
    return percent(Key.parse(each.brief.key).contains(chord) for each in outputs for chord in each.progression.chords)


def obedience(writer: Writer) -> dict[str, Any]:
    lengths = [writer.write(brief, measures=n % MAX_MEASURES + 1) for n, brief in enumerate(writer.briefs(3))]
    energies = [[writer.write(brief, energy=level) for level in ("low", "high")] for brief in writer.briefs(4)]
    complexities = [[writer.write(brief, complexity=level) for level in ("low", "high")] for brief in writer.briefs(4)]
    everything = [*lengths, *(output for pair in energies + complexities for output in pair)]
    distinct = {}
    for level in LEVELS:
        briefs = [Brief(measures=7 + n % 6, complexity=level, seed=writer.rng.randrange(10**6)) for n in range(60)]
        distinct[level] = round(100 * len({tuple(writer.write(brief).progression.chords) for brief in briefs}) / 60, 1)
    return {
        "takes": len(everything),
        "measures_as_asked": percent(output.has_its_measures for output in everything),
        "in_key": {level: in_key([each for each in everything if each.brief.complexity == level]) for level in LEVELS},
        "more_attacks_at_high_energy": percent(high.attacks_a_bar > low.attacks_a_bar for low, high in energies),
        "more_chords_at_high_energy": percent(len(high[1].spans) > len(low[1].spans) for low, high in energies),
        "more_tones_at_high_complexity": percent(high.tones_a_chord > low.tones_a_chord for low, high in complexities),
        "resolve_ends_on_tonic": percent(
            is_tonic(output.progression.chords[-1], Key.parse(output.brief.key))
            for output in everything
            if output.brief.ending == "resolve"
        ),
        "distinct_of_60_by_complexity": distinct,
    }


def brief_like(tune: Tune, opening: Progression, seed: int) -> Brief:
    """The prompt that would have labelled this opening in training."""
    assert opening.key and tune.genre
    chords = opening.chords
    return Brief(
        key=str(KEYS[12 * opening.key.minor + seed % 12]),
        meter=str(opening.meter),
        measures=COMPARED_BARS,
        genre=tune.genre,
        groove=label_groove(tune.feel, tune.genre, opening.meter),
        energy=label_energy(len(chords), COMPARED_BARS),
        complexity=label_complexity(chords, opening.key),
        ending=label_ending(chords, None, opening.key),
        seed=seed,
    )


def beside_real_tunes(writer: Writer, corpus: list[Tune], split: str) -> dict[str, Any]:
    held_out = {tune.group: tune for tune in corpus if tune.split == split and tune.timed and tune.progression.key}
    openings = [(tune, bars) for tune in held_out.values() if (bars := opening_bars(tune.progression, COMPARED_BARS))]
    genres, all_takes = {}, []
    for genre in GENRES:
        real = [(tune, bars) for tune, bars in openings if tune.genre == genre]
        if len(real) < 10:
            continue
        real = writer.rng.sample(real, min(len(real), TAKES_A_GENRE))
        asked = (real * TAKES_A_GENRE)[:TAKES_A_GENRE]
        takes = [writer.write(brief_like(*each, writer.rng.randrange(10**6))).progression for each in asked]
        genres[genre] = {"real": profile([bars for _, bars in asked]), "takes": profile(takes)}
        all_takes += takes
    jazz = [bars for tune, bars in openings if tune.genre == "jazz"]
    high = [writer.write(brief) for brief in writer.briefs(2, genre="jazz", complexity="high", measures=COMPARED_BARS)]
    training = [tune for tune in corpus if tune.split == "train"]
    return {
        "jazz_in_key": {
            "real": percent(bars.key.contains(chord) for bars in jazz for chord in bars.chords if bars.key),
            "takes_at_high": in_key(high),
        },
        "genres": genres,
        "copies_16_chords": copying(training, {"takes": all_takes, "real": [bars for _, bars in openings]}),
    }


def model_speed() -> dict[str, float]:
    """Four 8-bar takes, beside the plain GPT sampling as many chords: one take after another, and as one batch."""
    import torch

    from benchmarks.plain_gpt import PlainGPT

    torch.set_num_threads(1)
    gpt, ours, singly, batched = PlainGPT().eval(), [], [], []
    for seed in range(TIMED_ROUNDS):
        started = time.perf_counter()
        counts = [len(take.progression.spans) for take in write_takes(Brief(seed=seed))]
        ours.append(time.perf_counter() - started)
        if seed % 5 == 0:
            started = time.perf_counter()
            for count in counts:
                gpt.sample(0, count)
            singly.append(time.perf_counter() - started)
            gpt.sample(0, round(mean(counts)), len(counts))
            batched.append(time.perf_counter() - started - singly[-1])
    return {
        "model_ms": 1000 * median(ours),
        "plain_gpt_ms": 1000 * median(singly),
        "model_speedup": median(singly) / median(ours),
        "speedup_over_batched_gpt": median(batched) / median(ours),
    }


def click_to_playable_ms() -> float:
    """As the page does it: post the form, follow the job on the open socket, and fetch the takes with their notes."""
    times = []
    with temporary_site() as site, (member := site.sign_up()).socket("/ws/jobs/") as socket:
        for _ in range(TIMED_ROUNDS):
            started = time.perf_counter()
            state = compose(member, socket)
            times.append(time.perf_counter() - started)
            if len(state["takes"]) != Brief.takes or not state["take"]["score"]["notes"]:
                raise RuntimeError(f"The takes were not written: {state}")
    return 1000 * median(times)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--split", choices=("test", "validation"), default="test", help="the real tunes to compare with"
    )
    parser.add_argument("--weights", type=Path, default=BASE_WEIGHTS, help="for the musical figures")
    parser.add_argument("--no-timing", action="store_true", help="measure only the music")


def run(args: argparse.Namespace) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        writer = Writer(Path(folder), args.seed, args.weights)
        figures = {"weights_trained_on": writer.model.trained_on, **obedience(writer)}
        if args.data:
            figures |= beside_real_tunes(writer, load_corpus(args.data), args.split)
    if not args.no_timing:
        figures |= model_speed() | {"click_to_playable_ms": click_to_playable_ms()}
    return figures
