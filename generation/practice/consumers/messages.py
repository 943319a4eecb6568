"""What the pages send. Chords are Harte labels, and notes MIDI numbers."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from generation.ml.listening import REPLAYED_CHORDS
from generation.music.chords import Chord
from generation.music.errors import MusicError
from generation.music.harte import parse_harte
from generation.music.playing.hearing import REVISED
from generation.music.playing.timing import Mark
from generation.music.stored import Count
from generation.practice.coach import KEY_COUNT, Hint
from generation.practice.records import STINTS_KEPT, Stint, Tempo, Token, Tonic
from generation.practice.services.passages import MAX_CHANGES

Label = Annotated[str, Meta(max_length=80)]
Pitch = Annotated[int, Meta(ge=0, le=127)]
Notes = Annotated[list[Pitch], Meta(max_length=32)]
Seconds = Annotated[float, Meta(ge=0, le=1e9)]
Moment = Annotated[float, Meta(ge=-1e9, le=1e9)]
MOST_PRESSES = 200


def chord_of(label: str) -> Chord:
    if chord := parse_harte(label):
        return chord
    raise MusicError("“N” is no chord.")


def chord_or_none(label: str | None) -> Chord | None:
    return parse_harte(label) if label else None


class SocketRequest(Struct, kw_only=True, tag_field="type"):
    pass


class SetRoom(SocketRequest, tag="set"):
    """The whole session: sent on connecting, and after an undo or a change of key, style or instrument.

    `rootless` tells how the last of the `chords` were voiced. After them come the `unsettled` ones, as notes, since
    their names may yet be revised.
    """

    chords: Annotated[list[Label], Meta(max_length=REPLAYED_CHORDS)] = []
    unsettled: Annotated[list[Notes], Meta(max_length=REVISED)] = []
    rootless: Annotated[list[bool], Meta(max_length=REPLAYED_CHORDS)] = []
    key: Label | None = None
    heard: Label | None = None
    hand: Notes = []
    style: Count | None = None
    strength: Label = "normal"
    guitar: bool = False
    resumed: bool = False


class PlayChord(SocketRequest, tag="play"):
    """Typed text, a chosen chord, or notes to be named. With `replace`, the notes take the last chord's place."""

    text: str | None = None
    chord: Label | None = None
    notes: Notes = []
    replace: bool = False


class ReadName(SocketRequest, tag="name"):
    text: Label


class OpenSource(SocketRequest, tag="open"):
    """A visitor's `stints` are kept by the page, which hands them back here."""

    source: dict[str, str | int | None]
    utc_offset: Annotated[int, Meta(ge=-24 * 60, le=24 * 60)] = 0
    resumed: bool = False
    stints: Annotated[list[Stint], Meta(max_length=STINTS_KEPT)] = []


class KeptTally(Struct):
    tonic: Tonic
    change: Count
    tries: Count
    right: Count
    seconds: Seconds
    fluency: Annotated[float, Meta(ge=0, le=1)]
    hint: Hint
    today: bool = False


class RecallTallies(SocketRequest, tag="recall"):
    """A visitor's results are kept by the page, which hands the latest back after connecting."""

    tallies: Annotated[list[KeptTally], Meta(max_length=100)] = []


class DealRound(SocketRequest, tag="round"):
    """A weak change if `review` is set and there is one; otherwise the whole exercise in the turn's key.

    `lap` is the order of keys that the page was given, which holds until the lap ends.
    """

    order: Literal["fifths", "chromatic", "random", "weak"]
    seed: Count
    turn: Count
    lap: Annotated[list[Tonic], Meta(max_length=KEY_COUNT)] = []
    review: bool = False
    lead_in: bool = False
    last_tonic: Tonic | None = None


class JudgeAnswer(SocketRequest, tag="answer"):
    """Notes, or else `gave_up`. `under` is notes that came just before and were only short of the chord."""

    chord: Label
    tonic: Tonic
    notes: Notes = []
    under: Notes = []
    before: Label | None = None
    after: Label | None = None
    growing: bool = False
    only_if_right: bool = False
    gave_up: Literal["skipped", "shown"] | None = None
    change: Count | None = None
    seconds: Seconds = 0
    token: Token = ""


class MarkChange(SocketRequest, tag="mark"):
    """`presses` is [start, end, pitch], in seconds from the change."""

    chord: Label
    key: Label
    length: Seconds
    beat: Annotated[float, Meta(ge=0.001, le=1e9)]
    presses: Annotated[list[tuple[Moment, Moment, Pitch]], Meta(max_length=MOST_PRESSES)]
    bar: Seconds = 0
    before: Label | None = None
    after: Label | None = None
    tune: Notes = []


class EndChorus(SocketRequest, tag="chorus"):
    """Bars `first` to `last` were played through or, with `preview`, nearly: then nothing is kept."""

    first: Count
    last: Count
    tonic: Tonic
    tempo: Tempo
    marks: Annotated[list[Mark], Meta(min_length=1, max_length=MAX_CHANGES)]
    token: Token
    preview: bool = False
