"""A MIDI file as music: notes in seconds, the parts that play them, and the file's own tempo map and meters."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from generation.music.errors import MusicError
from generation.music.midi.channels import ChannelPart, play
from generation.music.midi.clock import Clock
from generation.music.midi.events import FileEvents, TrackEvents, read_events
from generation.music.progression import Meter

MAX_SECONDS = 2 * 60 * 60
MAX_BEATS = 20_000

# `end` is when the key comes up, and `ring` when the pedal lets the sound stop.
NOTE = np.dtype([("start", "f8"), ("end", "f8"), ("ring", "f8"), ("pitch", "i4"), ("velocity", "i4"), ("track", "i4")])
Notes = NDArray[np.void]

_DEFAULT_BEAT_SECONDS = 0.5
_DRUM_WORD = re.compile(
    r"(?:sub|syn|synth|main|e)?drum(?:s|mer|kit|set|loop|rack|machine)?|drms?|kits?|kicks?|snares?|(?:hi|high|open|closed)?hats?|hh|claps?"
    r"|handclaps?|snaps?|toms|cymbals?|crash|rim(?:shot)?|shakers?|tamb(?:ourine)?|cowbell|congas?|bongos?|cajon"
    r"|maracas|claves|perc(?:s|ussions?)?|breakbeat|beatbox|ezdrummer|fpc|707|909|schlagzeug|batterie|bater[ií]a|ドラム"
)
_DRUM_ALONE = re.compile(r"(?:(?:hi|high|mid|low|floor|rack) )?(?:tom|ride|beats?|(?:sub )?dr|bd|sd|impulse|battery)")
# "Steel Drums" and "Kick Bass" have pitches, but a "Bass Drum" has none.
_PITCHED_WORD = re.compile(
    r"\b(?:bass(?! drum)|steel|hang|tongue|piano|keys|organ|guitar|gtr|lead|pad|chords?|melod\w+|vocals?|strings?"
    r"|chromatic|tuned|pitched)\b"
)
_FAMILIES = (
    "Piano", "Mallets", "Organ", "Guitar", "Bass", "Strings", "Ensemble", "Brass",
    "Reed", "Pipe", "Synth lead", "Synth pad", "Synth effect", "Folk instrument", "Tuned percussion",
)  # fmt: skip


@dataclass(frozen=True)
class Track:
    name: str
    drums: bool
    notes: int
    program: int = 0


@dataclass(frozen=True)
class Performance:
    notes: Notes  # in order of their starts
    tracks: tuple[Track, ...]
    clock: Clock
    meters: tuple[tuple[float, Meter], ...]  # by beat; empty if the file states none
    markers: tuple[tuple[float, str], ...]  # seconds, text
    notices: tuple[str, ...]  # damage that was read past

    def pitched(self, left_out: frozenset[int] = frozenset()) -> Notes:
        """The notes that carry harmony."""
        heard = np.array([not track.drums and n not in left_out for n, track in enumerate(self.tracks)])
        return self.notes[heard[self.notes["track"]]]


def read_midi(data: bytes) -> Performance:
    """Raises MusicError, naming the cause, if there is nothing to analyse or a limit is passed."""
    events = read_events(data)
    if not any(track.notes for track in events.tracks):
        raise MusicError("The file has no notes.")
    if events.sequential:
        _lay_end_to_end(events.tracks)
    beat = _ticks_a_beat(events.division)
    parts = play(events.tracks, beat)
    if all(part.drums for part in parts):
        raise MusicError("The file has only drums or sound effects, so it has no chords.")

    last = max(strike.ring for part in parts for strike in part.strikes)
    if last > MAX_BEATS * beat:
        raise MusicError(f"The music is longer than the limit of {MAX_BEATS:,} beats.")
    metas = sorted((item for track in events.tracks for item in track.metas if item[0] <= last), key=lambda m: m[0])
    clock = _clock(metas if events.division > 0 else [], beat)
    if clock.to_seconds(last / beat) > MAX_SECONDS:
        raise MusicError(f"The music is longer than the limit of {MAX_SECONDS // 3600} hours.")

    rows = [(s.start, s.end, s.ring, s.pitch, s.velocity, n) for n, part in enumerate(parts) for s in part.strikes]
    notes = np.array(rows, NOTE)
    for column in ("start", "end", "ring"):
        notes[column] = clock.to_seconds(notes[column] / beat)
    markers = [(tick / beat, _text(meta.text)) for tick, meta in metas if meta.type == "marker"]
    return Performance(
        notes=notes[np.argsort(notes["start"], kind="stable")],
        tracks=_describe(parts, events),
        clock=clock,
        meters=_meters(metas, beat) if events.division > 0 else (),
        markers=tuple(
            zip(clock.to_seconds([at for at, _ in markers]).tolist(), (text for _, text in markers), strict=True)
        ),
        notices=tuple(events.notices),
    )


def _ticks_a_beat(division: int) -> float:
    if division > 0:
        return division
    frames = -(division >> 8)
    return (29.97 if frames == 29 else frames) * (division & 0xFF) * _DEFAULT_BEAT_SECONDS


def _lay_end_to_end(tracks: list[TrackEvents]) -> None:
    offset = 0
    for track in tracks:
        track.messages = [(tick + offset, status, a, b) for tick, status, a, b in track.messages]
        track.metas = [(tick + offset, meta) for tick, meta in track.metas]
        track.sysex = [(tick + offset, data) for tick, data in track.sysex]
        offset = track.end = track.end + offset


def _clock(metas: list[tuple[int, Any]], beat: float) -> Clock:
    tempos = {0: _DEFAULT_BEAT_SECONDS} | {t: m.tempo / 1e6 for t, m in metas if m.type == "set_tempo" and m.tempo}
    beats = np.array([*tempos, max(tempos) + beat]) / beat
    return Clock.through(beats, np.r_[0, np.cumsum(np.diff(beats) * list(tempos.values()))])


def _meters(metas: list[tuple[int, Any]], beat: float) -> tuple[tuple[float, Meter], ...]:
    stated = {
        round(4 * tick / beat) / 4: Meter(meta.numerator, meta.denominator)
        for tick, meta in metas
        if meta.type == "time_signature" and 1 <= meta.numerator <= 32 and meta.denominator <= 16
    }
    # Converters write bars of one beat when they do not know the meter.
    return tuple(stated.items()) if any(meter.quarters > 1 for meter in stated.values()) else ()


def _text(latin1: str) -> str:
    text = latin1.encode("latin-1").decode("utf-8", "replace")
    return "".join(filter(str.isprintable, text[:100])).strip()


def _names_drums(title: str) -> bool:
    words = re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title).lower())
    name = " ".join(word for word in words if not word.isdigit())
    named = any(map(_DRUM_WORD.fullmatch, words)) or _DRUM_ALONE.fullmatch(name)
    return bool(named) and not _PITCHED_WORD.search(name)


def _describe(parts: list[ChannelPart], events: FileEvents) -> tuple[Track, ...]:
    titles = [next((_text(m.name) for _, m in track.metas if m.type == "track_name"), "") for track in events.tracks]
    parts_in_track = Counter(part.track for part in parts)
    # A DAW writes every track on channel 1, so that only its name tells a drum track.
    drums = [part.drums or _names_drums(titles[part.track]) for part in parts]
    if all(drums):
        drums = [part.drums for part in parts]
    tracks = []
    for part, is_drums in zip(parts, drums, strict=True):
        sound = "Drums" if is_drums else _FAMILIES[part.program // 8]
        name = titles[part.track] or sound
        if parts_in_track[part.track] > 1:
            name = f"{sound}, channel {part.channel + 1}"
        tracks.append(Track(name, is_drums, len(part.strikes), part.program))
    return tuple(tracks)
