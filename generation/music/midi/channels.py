"""What a channel does to its notes: drum kits, tuning, the sustain pedal, and releases that never come."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import dataclass, field

from generation.music.midi.events import CONTROL, NOTE_OFF, NOTE_ON, PROGRAM, TrackEvents

_BANK, _DATA_ENTRY, _SUSTAIN, _RESET_CONTROLLERS = 0, 6, 64, 121
_NRPN_LOW, _NRPN_HIGH, _RPN_LOW, _RPN_HIGH = 98, 99, 100, 101
_SILENCERS = frozenset({120, 123, 124, 125, 126, 127})  # all sound off, all notes off, and the mode changes
_COARSE_TUNING = (0, 2)
_FIRST_UNPITCHED_PROGRAM = 115  # woodblock, taiko, toms, cymbal, then sound effects
_GM2_DRUM_BANK, _GM2_MELODY_BANK, _XG_DRUM_BANKS = 120, 121, (126, 127)
_GS_DRUM_PART = re.compile(rb"\x41.\x42\x12\x40([\x10-\x1f])\x15(.)", re.DOTALL)
_XG_DRUM_PART = re.compile(rb"\x43.\x4c\x08([\x00-\x0f])\x07(.)", re.DOTALL)
_GS_RESET = re.compile(rb"\x41.\x42\x12\x40\x00\x7f", re.DOTALL)
_XG_ON = re.compile(rb"\x43.\x4c\x00\x00\x7e", re.DOTALL)
_MASTER_TUNING = re.compile(rb"\x7f.\x04\x04.(.)", re.DOTALL)
_GS_CHANNELS = (9, 0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 11, 12, 13, 14, 15)  # GS numbers the drum part first
_SYSEX = -1
_LONGEST_UNRELEASED = 16  # beats


@dataclass(slots=True)
class Strike:
    """A note in ticks. `end` is when the key comes up and `ring` when the sound stops."""

    start: int
    pitch: int
    velocity: int
    end: int = -1
    ring: int = -1


@dataclass
class ChannelPart:
    """The notes of one channel in one track."""

    track: int
    channel: int
    drums: bool
    program: int
    strikes: list[Strike] = field(default_factory=list)


@dataclass
class _Channel:
    drums: bool
    tenth: bool
    drums_by_bank: bool = False
    program: int = 0
    tuning: int = 0
    silenced: int = 0  # the tick of the last all-notes-off
    parameter: tuple[int, int] = (127, 127)
    keys: dict[tuple[int, int], "_Key"] = field(default_factory=dict)  # by track and pitch
    held: set["_Key"] = field(default_factory=set)
    pedals: dict[int, list[tuple[int, bool]]] = field(default_factory=lambda: defaultdict(list))  # by track


class _Key:
    """The presses and releases of one key since it was last fully up."""

    def __init__(self) -> None:
        self.presses: list[Strike] = []
        self.releases: list[int] = []

    def release(self, tick: int) -> None:
        if len(self.releases) < len(self.presses):
            self.releases.append(tick)
        if len(self.releases) == len(self.presses):
            for strike, end in zip(self.presses, self.releases, strict=True):
                strike.end = end
            self.presses, self.releases = [], []

    def settle(self, tick: int) -> None:
        """A release is missing, so pairing in order would stretch every later note: take the nearest instead."""
        for index, strike in enumerate(self.presses):
            following = bisect_right(self.releases, strike.start)
            end = self.releases[following] if following < len(self.releases) else tick
            if index + 1 < len(self.presses) and strike.start < self.presses[index + 1].start < end:
                end = -1
            strike.end = end
        self.presses, self.releases = [], []


class _Synthesiser:
    """Follows every track's events in time order, as a General MIDI instrument would."""

    def __init__(self, tracks: list[TrackEvents]) -> None:
        self.ports = [next((m.port for _, m in track.metas if m.type == "midi_port"), 0) for track in tracks]
        self.channels = {(port, n): _Channel(drums=n == 9, tenth=n == 9) for port in set(self.ports) for n in range(16)}
        self.parts: dict[tuple[int, int, bool], ChannelPart] = {}
        self.tuning = 0
        self.roland = self.yamaha = False

    def channel_message(self, tick: int, track: int, status: int, first: int, second: int) -> None:
        kind, number = status & 0xF0, status & 0x0F
        channel = self.channels[self.ports[track], number]
        if kind == NOTE_ON and second:
            drums = channel.drums or channel.program >= _FIRST_UNPITCHED_PROGRAM
            part = self.parts.get((track, number, drums))
            if part is None:
                part = self.parts[track, number, drums] = ChannelPart(track, number, drums, channel.program)
            pitch = first if drums else min(max(first + channel.tuning + self.tuning, 0), 127)
            strike = Strike(tick, pitch, second)
            part.strikes.append(strike)
            key = channel.keys.get((track, first)) or channel.keys.setdefault((track, first), _Key())
            key.presses.append(strike)
            channel.held.add(key)
        elif kind in (NOTE_ON, NOTE_OFF):
            if released := channel.keys.get((track, first)):
                released.release(tick)
        elif kind == PROGRAM:
            channel.program = first
        elif kind == CONTROL:
            self._control(channel, tick, track, first, second)

    def _control(self, channel: _Channel, tick: int, track: int, control: int, value: int) -> None:
        if control in (_SUSTAIN, _RESET_CONTROLLERS):
            channel.pedals[track].append((tick, control == _SUSTAIN and value >= 64))
        elif control in _SILENCERS and tick > channel.silenced:
            channel.silenced = tick
            # Notes that start on this very tick belong to the next chord, whichever event was written first.
            ended = [key for key in channel.held if not key.presses or key.presses[0].start < tick]
            for key in ended:
                fresh = [strike for strike in key.presses if strike.start == tick]
                key.settle(tick)
                key.presses = fresh
            channel.held = {key for key in channel.held if key.presses}
        elif control == _BANK:
            if value == _GM2_DRUM_BANK or (value in _XG_DRUM_BANKS and not self.roland):
                channel.drums = channel.drums_by_bank = True
            elif value == _GM2_MELODY_BANK or self._leaves_xg_drums(channel, value):
                channel.drums = channel.drums_by_bank = False
        elif control == _RPN_HIGH:
            channel.parameter = (value, channel.parameter[1])
        elif control == _RPN_LOW:
            channel.parameter = (channel.parameter[0], value)
        elif control in (_NRPN_LOW, _NRPN_HIGH):
            channel.parameter = (127, 127)
        elif control == _DATA_ENTRY and channel.parameter == _COARSE_TUNING:
            channel.tuning = value - 64

    def _leaves_xg_drums(self, channel: _Channel, bank: int) -> bool:
        """Bank 0 is melodic in XG. Other files send it to channel 10 and to their drum parts too, and mean drums."""
        return bank == 0 and (channel.drums_by_bank or (self.yamaha and channel.tenth))

    def system_message(self, track: int, data: bytes) -> None:
        if match := _GS_DRUM_PART.match(data):
            self.channels[self.ports[track], _GS_CHANNELS[match[1][0] & 0x0F]].drums = match[2] != b"\0"
        elif match := _XG_DRUM_PART.match(data):
            self.channels[self.ports[track], match[1][0]].drums = match[2] != b"\0"
        elif match := _MASTER_TUNING.match(data):
            self.tuning = match[1][0] - 64
        elif _GS_RESET.match(data):
            self.roland = True  # whose banks 126 and 127 are melodic
            self.yamaha = False
        elif _XG_ON.match(data):
            self.roland, self.yamaha = False, True

    def pedal_of(self, part: ChannelPart) -> list[tuple[int, bool]]:
        """A part's own pedal; failing that its channel's, as when each hand has a track and only one has the pedal."""
        pedals = self.channels[self.ports[part.track], part.channel].pedals
        for track in (part.track, *pedals):
            sharer = self.parts.get((track, part.channel, False), part)
            if sharer.program == part.program and any(down for _, down in pedals.get(track, ())):
                return pedals[track]
        return []


def play(tracks: list[TrackEvents], beat: float) -> list[ChannelPart]:
    """The notes that the tracks sound together. `beat` is the length of a quarter note in ticks."""
    synthesiser = _Synthesiser(tracks)
    events = [(tick, n, _SYSEX, i, 0) for n, track in enumerate(tracks) for i, (tick, _) in enumerate(track.sysex)]
    events += [(tick, n, status, a, b) for n, track in enumerate(tracks) for tick, status, a, b in track.messages]
    events.sort(key=lambda event: event[0])
    for tick, track, status, first, second in events:
        if status == _SYSEX:
            synthesiser.system_message(track, tracks[track].sysex[first][1])
        else:
            synthesiser.channel_message(tick, track, status, first, second)
    for channel in synthesiser.channels.values():
        for key in channel.held:
            key.settle(-1)

    parts = [synthesiser.parts[name] for name in sorted(synthesiser.parts)]
    for part in parts:
        _end_unreleased(part, tracks[part.track].end, beat)
        _drop_silent(part, beat)
        _apply_pedal(part, [] if part.drums else synthesiser.pedal_of(part), beat)
    return parts


def _end_unreleased(part: ChannelPart, track_end: int, beat: float) -> None:
    """A note that is never released lasts until its part moves on, or else until the track ends."""
    starts = [strike.start for strike in part.strikes]
    for strike in part.strikes:
        if strike.end < 0:
            following = bisect_left(starts, strike.start + beat / 2)
            end = starts[following] if following < len(starts) else track_end
            if end < strike.start + beat / 2:
                end = round(strike.start + 4 * beat)
            strike.end = min(end, round(strike.start + _LONGEST_UNRELEASED * beat))


def _drop_silent(part: ChannelPart, beat: float) -> None:
    """Notes of no length are slips, unless the part is made of them, as drum and trigger parts are."""
    sounding = [strike for strike in part.strikes if strike.end > strike.start]
    if not part.drums and 2 * len(sounding) > len(part.strikes):
        part.strikes = sounding
        return
    for strike in part.strikes:
        if strike.end == strike.start:
            strike.end += max(1, round(beat / 4))


def _apply_pedal(part: ChannelPart, pedal: list[tuple[int, bool]], beat: float) -> None:
    ticks = [tick for tick, _ in pedal]
    lifts = [tick for tick, down in pedal if not down]
    last_key_up = max(strike.end for strike in part.strikes)
    struck_again: dict[int, int] = {}
    for strike in reversed(part.strikes):
        strike.ring = strike.end
        before = bisect_left(ticks, strike.end)  # a pedal pressed just as the key comes up does not catch it
        if before and pedal[before - 1][1]:
            lift = bisect_left(lifts, strike.end)
            ring = lifts[lift] if lift < len(lifts) else last_key_up
            died_away = round(strike.start + _LONGEST_UNRELEASED * beat)
            strike.ring = max(strike.end, min(ring, died_away, struck_again.get(strike.pitch, ring)))
        struck_again[strike.pitch] = strike.start
