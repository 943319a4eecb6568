"""How a progression is played, and the notes that come of it. Times are beats."""

import tomllib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib.resources import files
from itertools import chain
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from .band import keys
from .band.bass import bass
from .band.drums import drums
from .band.form import Cue, cues, dynamics, section_energies
from .band.instruments import INSTRUMENTS, PARTS, SEATS
from .band.plan import Plan, Row
from .band.strumming import guitar
from .band.top_line import aims
from .errors import MusicError, quoted
from .grooves import GROOVES
from .progression import BEAT_TOLERANCE, Progression
from .prompts import LEVELS
from .voicing import Aim, Voicing, voice_chord, voice_progression

MAX_LEVEL = 150
# A whole band plays up to 20 notes a beat, and a page or a download must be ready at once.
MAX_BAND_BARS, MAX_BAND_BEATS, MAX_BAND_CHORDS, MAX_DIFFERENT_CHORDS = 600, 3600, 2400, 200
_MELODY_VELOCITY = (94, 100, 106)
_HELD_VELOCITY = 62
_BANDS = tomllib.loads(files(__package__).joinpath("band/bands.toml").read_text("utf-8"))


class NoteEvent(NamedTuple):
    start: float
    duration: float
    pitch: int
    velocity: int
    track: str


class BandTrack(NamedTuple):
    """One part's notes as columns, in order of time, and the stretches for which its pedal is down."""

    instrument: str
    starts: NDArray[np.float64]
    ends: NDArray[np.float64]
    pitches: NDArray[np.int64]
    velocities: NDArray[np.int64]
    pedalling: keys.Pedalling


@dataclass(frozen=True)
class Arrangement:
    """How a progression is played. The default holds each chord for its length, struck again at bar lines.

    `final_hold` ends the song on its last chord. `tops` holds (span index, interval) for chords whose highest note
    is fixed. `bar_energies` gives the leading bars' energies. Later bars take what the name of their section makes of
    `energy`: a chorus is above its verse.

    The fields named in `SEATS` choose instruments. `variation` turns the groove's variations, so that takes differ.
    `levels` holds (part, percent) for the parts that are not at 100.
    """

    groove: str = "sustained"
    energy: str = "low"
    complexity: str = "medium"
    bass: bool = False
    drums: bool = False
    final_hold: bool = False
    tops: tuple[tuple[int, int], ...] = ()
    bar_energies: tuple[str, ...] = ()
    keys: str = "piano"
    guitar: str = ""
    pad: str = ""
    bass_instrument: str = "upright-bass"
    kit: str = "drums"
    lead: str = "piano"
    variation: int = 0
    levels: tuple[tuple[str, Annotated[int, Meta(ge=0, le=MAX_LEVEL)]], ...] = ()
    muted: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        # This may come from an uploaded archive.
        named = [
            ("groove", [self.groove], GROOVES),
            ("energy", [self.energy, *self.bar_energies], LEVELS),
            ("part", [*self.muted, *dict(self.levels)], PARTS),
            *(("instrument", [getattr(self, name)], seat.instruments) for name, seat in SEATS.items()),
        ]
        for kind, names, known in named:
            if unknown := [name for name in names if name not in known]:
                raise MusicError(f"The band has no {kind} called {quoted(unknown[0])}.")

    @property
    def instruments(self) -> dict[str, str]:
        """The instrument of each part that has a player."""
        bass, kit = self.bass_instrument * self.bass, self.kit * self.drums
        seated = zip(PARTS, (self.lead, self.keys, self.keys, self.guitar, self.pad, bass, kit), strict=True)
        return {part: instrument for part, instrument in seated if instrument}

    def energies(self, progression: Progression) -> tuple[str, ...]:
        """Each bar's energy."""
        by_section = section_energies(progression, self.energy)
        return (*self.bar_energies, *by_section[len(self.bar_energies) :])[: len(by_section)]

    def voicings(self, progression: Progression) -> list[Voicing | None]:
        """What the keys play for each span."""
        if not progression.spans or _passed_limit(progression):
            alone = {chord: voice_chord(chord, full=self.complexity == "high") for chord in set(progression.chords)}
            return [alone[chord] if chord else None for chord, _ in progression.spans]
        return self._voiced(progression)[2]

    def _voiced(self, progression: Progression) -> tuple[list[Cue], list[Aim], list[Voicing | None]]:
        cued = cues(progression, self.energies(progression), self.variation)
        aimed, chords = aims(progression, cued), [span.chord for span in progression.spans]
        return cued, aimed, voice_progression(chords, full=self.complexity == "high", tops=dict(self.tops), aims=aimed)


def default_band(genre: str = "", groove: str = "") -> Arrangement:
    """A genre's whole band at medium energy, in its own groove unless one is given.

    >>> default_band("rock").guitar, default_band("pop", "trap").kit
    ('driven-guitar', 'drum-machine')
    """
    band = _BANDS["genres"].get(genre) or _BANDS["genres"][GROOVES[groove or "pop"].genre]
    groove = groove or band["groove"]
    players = _BANDS["grooves"].get(groove, band)
    return Arrangement(**{"energy": "medium", "bass": True, "drums": True, **players, "groove": groove})


def too_long_for_band(progression: Progression, arrangement: Arrangement) -> str:
    """Why the piano holds the chords alone, in place of the arrangement that was asked for; or nothing."""
    passed = arrangement != Arrangement() and _passed_limit(progression)
    return f"The band plays at most {passed}, so the piano plays this alone." if passed else ""


def tracks(progression: Progression, arrangement: Arrangement) -> dict[str, BandTrack]:
    """The parts that have notes, muted or not. The same input always gives the same notes."""
    if not progression.spans:
        return {}
    played = _held(progression, arrangement) if _passed_limit(progression) else _played(progression, arrangement)
    return {part: track for part, track in played.items() if len(track.starts)}


def arrange(progression: Progression, arrangement: Arrangement | None = None) -> list[NoteEvent]:
    """Every part's notes, in order of time."""
    return sorted(
        NoteEvent(*note, part)
        for part, (_, starts, ends, pitches, velocities, _) in tracks(progression, arrangement or Arrangement()).items()
        for note in zip(starts.tolist(), (ends - starts).tolist(), pitches.tolist(), velocities.tolist(), strict=True)
    )


def _passed_limit(progression: Progression) -> str | None:
    sizes = {
        "bars": (len(progression.bar_lines) - 1, MAX_BAND_BARS),
        "beats": (progression.beats, MAX_BAND_BEATS),
        "chords": (len(progression.spans), MAX_BAND_CHORDS),
        "different chords": (len(set(progression.chords)), MAX_DIFFERENT_CHORDS),
    }
    return next((f"{limit:,} {unit}" for unit, (size, limit) in sizes.items() if size > limit), None)


def _played(progression: Progression, arrangement: Arrangement) -> dict[str, BandTrack]:
    cued, aimed, voicings = arrangement._voiced(progression)
    plan = Plan(progression, GROOVES[arrangement.groove], arrangement.instruments, cued, arrangement.final_hold)
    plan.voice(voicings, [aim.ceiling for aim in aimed], set(dict(arrangement.tops)))
    full, pedalling = arrangement.complexity == "high", keys.Pedalling()
    # Generators, so a part that has no player costs nothing.
    parts: dict[str, Iterable[Row]] = {
        "melody": (
            (start, start + beats, pitch, _MELODY_VELOCITY[cued[plan.bar_at(start)].level])
            for start, beats, pitch in progression.melody
        ),
        "chords": chain(keys.right_hand(plan, full, pedalling), keys.left_hand(plan, full)),
        "arpeggio": keys.arpeggio(plan),
        "guitar": guitar(plan),
        "pad": keys.pad(plan),
        "bass": bass(plan),
        "drums": drums(plan),
    }
    lines, touches = (
        np.array(progression.bar_lines[1:-1]) - BEAT_TOLERANCE,
        np.array(dynamics(cued, arrangement.energy)),
    )
    return {
        part: _track(
            instrument,
            parts[part],
            pedalling if part == "chords" else [],
            lambda starts: touches[np.searchsorted(lines, starts)],
        )
        for part, instrument in plan.instruments.items()
    }


def _held(progression: Progression, arrangement: Arrangement) -> dict[str, BandTrack]:
    """The piano strikes each chord, and again at each bar line."""
    voicings = arrangement.voicings(progression)
    chords = (
        (cell.start, cell.end, pitch, _HELD_VELOCITY)
        for bar in progression.bars()
        for cell in bar.cells
        if (voicing := voicings[cell.span_index])
        for pitch in voicing.pitches
    )
    melody = ((start, start + beats, pitch, _MELODY_VELOCITY[0]) for start, beats, pitch in progression.melody)
    return {"melody": _track(arrangement.lead, melody, []), "chords": _track("piano", chords, [])}


def _track(
    instrument: str,
    rows: Iterable[Row],
    pedalling: keys.Pedalling,
    touch_at: Callable[[NDArray[np.float64]], NDArray[np.float64]] = np.ones_like,
) -> BandTrack:
    """A key cannot be struck while it is down, and DAWs cut such notes each in their own way, so it is let go first."""
    table = np.fromiter(chain.from_iterable(rows), float).reshape(-1, 4)
    starts, ends, pitches, _ = (table := table[np.lexsort((table[:, 0], table[:, 2]))]).T
    np.minimum(ends[:-1], np.where(pitches[1:] == pitches[:-1], starts[1:], np.inf), out=ends[:-1])
    table = table[ends - starts > BEAT_TOLERANCE]
    starts, ends, pitches, velocities = table[np.argsort(table[:, 0], kind="stable")].T
    # No two strokes of a real player are quite alike.
    unevenness = (np.round(starts * 12) * 7 + pitches * 5) % 13 / 3 - 2
    velocities = (velocities * INSTRUMENTS[instrument].touch * touch_at(starts) + unevenness).round().clip(1, 127)
    return BandTrack(instrument, starts, ends, pitches.astype(np.int64), velocities.astype(np.int64), sorted(pedalling))
