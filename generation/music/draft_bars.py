"""A take as a list of bars that each carry all that is theirs, so that they can be copied, moved and rewritten."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple

from .drafts import Draft, Slot
from .keys import Key
from .progression import BEAT_TOLERANCE, MelodyNote, Progression, Section

_NO_KEY = Key.parse("C major")


class DraftBar(NamedTuple):
    slots: tuple[Slot, ...]
    key: Key
    held: bool = False  # its first chord goes on from the bar before
    locked: bool = False
    energy: str | None = None  # None leaves it to the section's role
    melody: tuple[MelodyNote, ...] = ()  # the notes that start in it, timed from its start

    @property
    def beats(self) -> float:
        return round(sum(slot.beats for slot in self.slots), 6)

    @property
    def harmony(self) -> tuple[object, ...]:
        """Equal for bars that have the same chords, each in its own key."""
        tonic = self.key.tonic.pitch_class
        return tuple(
            (chord and ((chord.root.pitch_class - tonic) % 12, chord.intervals, chord.bass), round(beats, 2))
            for chord, beats, *_ in self.slots
        )

    def in_key(self, key: Key) -> "DraftBar":
        """Transposed to the key's tonic. The melody moves the shorter way."""
        if key == self.key:
            return self
        step = (key.tonic.pitch_class - self.key.tonic.pitch_class + 5) % 12 - 5
        return self._replace(
            key=key,
            slots=tuple(
                slot._replace(chord=slot.chord and key.spell(slot.chord.transposed(step))) for slot in self.slots
            ),
            melody=tuple(note._replace(pitch=min(max(note.pitch + step, 0), 127)) for note in self.melody),
        )

    def with_chords_of(self, other: "DraftBar") -> "DraftBar":
        return self._replace(slots=other.in_key(self.key).slots, held=other.held)


class Block(NamedTuple):
    """A section, or with no name a run of bars outside every section. Linked repeats share a `family`."""

    name: str
    bars: range
    family: int


def bars_of(draft: Draft) -> list[DraftBar]:
    music, slots = draft.progression, draft.slots()
    energies, usual = draft.arrangement.energies(music), draft.usual_energies()
    notes: list[list[MelodyNote]] = [[] for _ in energies]
    for note in music.melody:
        if (place := bisect_right(music.bar_lines, note.start + BEAT_TOLERANCE) - 1) < len(notes):
            notes[place].append(note._replace(start=max(0.0, note.start - music.bar_lines[place])))
    return [
        DraftBar(
            slots=tuple(slots[cell.span_index]._replace(beats=cell.end - cell.start) for cell in bar.cells),
            key=music.key_at((bar.start + bar.end) / 2) or _NO_KEY,
            held=bar.cells[0].held,
            locked=place in draft.locked,
            energy=None if energies[place] == usual[place] else energies[place],
            melody=tuple(notes[place]),
        )
        for place, bar in enumerate(music.bars())
    ]


def blocks_of(music: Progression) -> list[Block]:
    """Every bar, in blocks. Sections start and end at their nearest bar lines."""
    lines = music.bar_lines

    def nearest(beat: float) -> int:
        after = min(bisect_right(lines, beat), len(lines) - 1)
        return after - (after > 0 and beat - lines[after - 1] < lines[after] - beat)

    blocks: list[Block] = []
    families: list[int] = []
    done = 0
    for place, (name, start, end, repeats) in enumerate(music.sections):
        families.append(place if repeats is None else families[repeats])
        if bars := range(max(done, nearest(start)), nearest(end)):
            if bars.start > done:
                blocks.append(Block("", range(done, bars.start), -1 - done))
            blocks.append(Block(name, bars, families[-1]))
            done = bars.stop
    if done < len(lines) - 1:
        blocks.append(Block("", range(done, len(lines) - 1), -1 - done))
    return blocks


def with_chords(draft: Draft, bars: Sequence[DraftBar]) -> Draft:
    """The draft with these bars' chords, and all else as it was."""
    slots: list[Slot] = []
    for bar in bars:
        first, *rest = bar.slots
        if bar.held and slots and slots[-1].chord == first.chord:
            first = (held := slots.pop())._replace(beats=held.beats + first.beats)
        slots += [first, *rest]
    return draft.with_slots(slots)


def assembled(draft: Draft, bars: Sequence[DraftBar], blocks: Sequence[Block]) -> Draft:
    """A draft made of these bars alone, with the old one's title, meter, tempo and band."""
    old, lines = draft.progression, list(accumulate((bar.beats for bar in bars), initial=0.0))
    odd = [place for place, bar in enumerate(bars) if abs(bar.beats - old.meter.quarters) > BEAT_TOLERANCE]
    named = [block for block in blocks if block.name]
    families = [block.family for block in named]
    notes = [
        note._replace(start=note.start + line) for bar, line in zip(bars, lines, strict=False) for note in bar.melody
    ]
    stops = [*(note.start for note in notes[1:]), lines[-1]]
    music = replace(
        old,
        key=bars[0].key,
        key_changes=tuple(
            (line, b.key) for line, (a, b) in zip(lines[1:], pairwise(bars), strict=False) if a.key != b.key
        ),
        bar_lengths=tuple(bar.beats for bar in bars[: max(odd, default=-1) + 1]),
        sections=tuple(
            Section(
                name, lines[span.start], lines[span.stop], first if (first := families.index(family)) < place else None
            )
            for place, (name, span, family) in enumerate(named)
        ),
        melody=tuple(
            note._replace(beats=min(note.beats, stop - note.start))
            for note, stop in zip(notes, stops, strict=False)
            if stop - note.start > BEAT_TOLERANCE
        ),
    )
    locked = frozenset(place for place, bar in enumerate(bars) if bar.locked)
    whole = with_chords(replace(draft, progression=music, locked=locked), bars)
    return whole.with_bar_energies([bar.energy for bar in bars])
