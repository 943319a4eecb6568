"""From the places where chords are wanted to finished drafts, for one piece and one brief."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

from generation.music.briefs import Brief
from generation.music.chords import Chord
from generation.music.drafts import Draft, Slot
from generation.music.keys import Key
from generation.music.progression import BEAT_TOLERANCE, Progression
from generation.music.prompts import MAX_MEASURES
from generation.music.reharmonising.passages import with_passages

from ..adapters import Adapter
from ..composing.form import FAMILY_NAMES, ROOTS
from ..composing.leanings import leanings
from ..composing.palette import BARRED, palette
from ..composing.writer import Writer
from ..encoding import BOUNDARY, FAMILY_COUNT, Conditioning, bar_eighths
from ..operations import Floats
from ..styles.files import STRENGTHS
from ..transformer import ChordTransformer
from ..weights import base_model
from .colouring import Coloured, colour
from .fitting import clash_costs, outside_share
from .kinds import KIND_COUNT, KIND_OF_CLASS, seen_from, split_by_kind
from .listening import HeardPiece
from .search import SearchSlot, Taste, search


class Balance(NamedTuple):
    """The weights of the two networks, in choosing a kind of chord and a class within it.

    Both know which chords are common. So that this is not counted twice, and a genre or a style can say otherwise,
    the `usual` chords of the whole tune are taken off the melody's scores.
    """

    model_kinds: float
    model_within: float
    melody_kinds: float
    melody_within: float
    usual: float
    most_doubt: float = 20.0  # the nats that the melody may hold against a chord that does not clash
    luck: float = 1.0  # less where the melody's scores are flatter


_AS_HEARD = Balance(0.15, 0.3, 1.0, 1.0, 0.1)
_AS_ASKED = Balance(0.7, 1.0, 0.8, 0.2, 0.45, luck=0.75)
_IN_A_STYLE = Balance(1.0, 1.0, 0.8, 0.15, 0.5, most_doubt=2.8, luck=0.5)
# Chords outside the complexity give way rather than being barred, as a held C sharp in C major needs one of them.
_TRIAD_OUTSIDE, _OTHER_OUTSIDE = -4.0, -9.0
_ELSEWHERE, _BLUESY = -3.0, -0.7
# For a last chord on the tonic, by the tune's last note in semitones above it.
_COMING_HOME = {0: 5.0, 3: 2.0, 4: 2.0, 7: 2.0}
_OUTSIDE = 0.8  # luck is deaf, so a take that has more of it is held closer to the notes
_FRESH_COLOURS = 0.3  # the share of a repeat's chords that may be coloured anew
_MOST_LUCK = 4.0
_LIKING = 2.5  # a seventh or a sixth more or less is a smaller step than another root
_COLOUR_HEAT = 1.25
_NOTHING = np.zeros(BOUNDARY, np.float32)


class Place(NamedTuple):
    """A stretch of beats: free for a new chord, or kept with the chord or the rest that it has."""

    start: float
    end: float
    free: bool = True
    kept: Chord | None = None
    leaning: Floats = _NOTHING  # scores to add for each class, with roots counted from C


def writer_for(draft: Draft, brief: Brief, style: Adapter | None, model: ChordTransformer | None = None) -> Writer:
    """The melody decides the pace and the ending, so the chord model is told neither."""
    piece, complexity = draft.progression, draft.arrangement.complexity
    assert piece.key
    bars = len(piece.bar_lines) - 1
    prompt = replace(
        brief.prompt_for(draft.arrangement, piece.key),
        meter=piece.meter,
        measures=bars if bars <= MAX_MEASURES else None,
        complexity=None if complexity == "medium" else complexity,
        groove=None,
        energy=None,
        ending=None,
    )
    habits = style and style.habits
    leads = bool(habits and habits.leads and complexity == habits.complexity)
    return Writer(
        model=model or base_model(),
        conditioning=Conditioning(prompt, timed=True),
        palette=palette(piece.key.minor, complexity, piece.key.modal),
        rng=np.random.default_rng(brief.seed),
        adventure=brief.adventure / 100,
        adapter=style and style._replace(strength=STRENGTHS[brief.strength]),
        threshold=brief.threshold,
        leanings=leanings("" if leads else brief.genre, brief.mood, piece.key.minor, piece.key.modal),
        style_leads=leads,
    )


def tonic_at(piece: Progression, beat: float) -> int:
    """What roots count from. The chord model is told one mode, so a key in the other counts as its relative."""
    key: Key | None = piece.key_at(beat)
    assert key and piece.key
    return (key.tonic.pitch_class + 3 * (key.minor - piece.key.minor)) % 12


def in_eighths(piece: Progression, beats: Sequence[float]) -> list[int]:
    """As the chord model counts time: every bar is whole, and a pickup lies before the first."""
    lines = np.array(piece.bar_lines)
    bars = np.interp(beats, lines, np.arange(len(lines)))
    if len(lines) > 2 and lines[1] < piece.meter.quarters - BEAT_TOLERANCE:
        bars = (bars - 1).clip(min=0)
    return list(np.round(bars * bar_eighths(piece.meter)).astype(int).tolist())


class Planner:
    def __init__(
        self, heard: HeardPiece, draft: Draft, brief: Brief, style: Adapter | None, model: ChordTransformer | None
    ) -> None:
        self.heard, self.draft, self.piece = heard, draft, heard.piece
        self.writer = writer_for(draft, brief, style, model)
        self.rng = self.writer.rng
        asked = brief.genre or style or draft.arrangement.complexity == "high"
        self.balance = _IN_A_STYLE if self.writer.style_leads else _AS_ASKED if asked else _AS_HEARD
        self._biases = _biases(self.writer, draft.arrangement.complexity)
        self._evidence = cache(self._find_evidence)
        tonics = np.array([tonic_at(self.piece, beat) for beat in heard.grid.middles])
        self._usual = {
            tonic: split_by_kind(heard.classes[tonics == tonic].mean(0))[0] for tonic in set(tonics.tolist())
        }

    def write(self, takes: Sequence[tuple[Sequence[Place], float]], beam: int) -> list[Draft]:
        """The draft with new chords in each take's free places. A take strays from the likeliest by its heat."""
        plans = [self._slots(places, heat) for places, heat in takes]
        rows = search(
            self.writer, plans, Taste(self.balance.model_kinds, self.balance.model_within, self._biases), beam
        )
        drafts = []
        for (places, heat), plan, its_rows in zip(takes, plans, rows, strict=True):
            chords = colour(self.writer, self.piece, plan, its_rows, 0.05 + _COLOUR_HEAT * min(1, 1.2 * heat))
            drafts.append(
                _filled(self.draft, places, {slot.start: each for slot, each in zip(plan, chords, strict=True)})
            )
        return drafts

    def _find_evidence(self, start: float, end: float) -> Floats:
        """[4, BOUNDARY] the melody's scores for kinds and within them, its costs, and its share outside each class."""
        if not self.piece.melody:
            return np.zeros((4, BOUNDARY), np.float32)
        grid, balance = self.heard.grid, self.balance
        beats = grid.between(start, end)
        kinds, within = split_by_kind(self.heard.classes[beats].mean(0))
        usual = self._usual[tonic_at(self.piece, grid.middles[beats.start])]
        kinds = balance.melody_kinds * kinds - balance.usual * usual
        kinds = np.maximum(kinds, kinds.max() - balance.most_doubt)
        costs, last = clash_costs(self.piece, start, end), self.piece.melody[-1]
        key = self.piece.key_at(last.start)
        if key and end >= self.piece.beats - BEAT_TOLERANCE:
            tonic = key.tonic.pitch_class
            costs = costs - _COMING_HOME.get((last.pitch - tonic) % 12, 0) * (tonic == ROOTS)
        return np.stack([kinds, balance.melody_within * within, costs, outside_share(self.piece, start, end)])

    def _slots(self, places: Sequence[Place], heat: float) -> list[SearchSlot]:
        """Luck is drawn before the search, and is the same wherever the piece repeats, so a take keeps to its ideas."""
        grid, echoes = self.heard.grid, self.heard.echoes
        luck = (
            self.balance.luck
            * heat
            * self.rng.gumbel(size=(len(echoes), KIND_COUNT)).clip(max=_MOST_LUCK).astype(np.float32)
        )
        liking = (
            _LIKING * self.balance.luck * heat * self.rng.gumbel(size=(len(echoes), FAMILY_COUNT)).astype(np.float32)
        )
        liking = np.where(self.rng.random((len(echoes), 1)) < _FRESH_COLOURS, liking, liking[echoes])
        places = [place for place in places if place.free or place.kept]
        beats = [grid.between(place.start, place.end).start for place in places]
        eighths = in_eighths(self.piece, [*(place.start for place in places), places[-1].end])
        at_home = np.where(self.writer.palette.chromatic, 0.5, 1).astype(np.float32)
        slots = []
        for at, (place, beat) in enumerate(zip(places, beats, strict=True)):
            tonic = tonic_at(self.piece, place.start)
            times = (place.start, place.end, (eighths[at], eighths[at + 1]))
            slot = SearchSlot(*times, tonic, _NOTHING, _NOTHING, _NOTHING, kept=place.kept)
            if place.free:
                kinds, within, costs, outside = self._evidence(place.start, place.end)
                # The first chord and the last are no place for a surprise.
                daring = 0.0 if at + 1 == len(places) else 1.0 if at else 0.4
                slot = slot._replace(
                    kinds=seen_from(kinds, tonic) + daring * luck[echoes[beat], KIND_OF_CLASS],
                    within=seen_from(within, tonic) + daring * np.tile(liking[beat], 12) * at_home,
                    costs=seen_from(costs + _OUTSIDE * heat * outside - place.leaning, tonic),
                    echo=min(at, bisect_right(beats, echoes[beat])) - 1 if echoes[beat] < beat else -1,
                )
            slots.append(slot)
        return slots


def _biases(writer: Writer, complexity: str) -> Floats:
    """At medium complexity the tune itself says whether it wants triads or sevenths."""
    classes = writer.palette.classes
    outside = np.where(np.isin(FAMILY_NAMES, ("maj", "min")), _TRIAD_OUTSIDE, _OTHER_OUTSIDE)
    asked = np.where(classes > BARRED, 0 if complexity == "medium" else classes, outside)
    # Chords that sound like another key's home, and sevenths on I and IV that would turn any tune into a blues.
    settled = np.isin(FAMILY_NAMES, ("maj7", "maj6", "minmaj7")) & ~np.isin(ROOTS, (1, 3, 8, 10))
    bluesy = (FAMILY_NAMES == "7") & np.isin(ROOTS, (0, 5)) & (writer.conditioning.prompt.genre != "blues")
    astray = writer.palette.chromatic * (_ELSEWHERE * settled + _BLUESY * bluesy)
    return np.asarray(asked * (not writer.style_leads) + astray + writer.leanings, np.float32)


def _filled(draft: Draft, places: Sequence[Place], chords: Mapping[float, Coloured]) -> Draft:
    """A chord that follows itself is held, unless a section or a key starts there."""
    music = draft.progression
    lines = {*(section.start for section in music.sections), *(beat for beat, _ in music.key_changes)}
    passages = []
    for run in (list(group) for free, group in groupby(places, lambda place: place.free) if free):
        slots: list[Slot] = []
        for start, end, *_ in run:
            chord, styled = chords[start]
            if slots and chord.sounds_like(slots[-1].chord) and start not in lines:
                slots[-1] = slots[-1]._replace(beats=slots[-1].beats + end - start)
            else:
                slots.append(Slot(chord, end - start, styled=styled))
        passages.append((run[0].start, slots))
    return with_passages(draft, passages)
