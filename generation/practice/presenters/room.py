"""The room as the page shows it."""

from collections.abc import Sequence

from msgspec import Struct

from generation.ml.listening import REPLAYED_CHORDS, Ideas
from generation.music.playing.guitar import guitar_shape
from generation.music.playing.hearing import REVISED
from generation.music.playing.naming import Reading
from generation.practice.coach import MAX_CHORDS
from generation.practice.presenters.replies import Fingering, Names, Reply, fingering, names
from generation.practice.room import Room, RoomChange
from generation.practice.spelling import written

# The chords that the page's chart shows, which are named again when the key changes.
CHARTED_CHORDS = 64


class RoomSetup(Struct):
    member: int | None
    style: int | None
    strengths: list[str]
    tempo: float
    most: int
    sent: int = REPLAYED_CHORDS
    charted: int = CHARTED_CHORDS
    drilled: int = MAX_CHORDS
    revised: int = REVISED


class IdeaShown(Names):
    probability: float
    base_probability: float
    confidence: str
    novel: bool
    reason: str
    twins: list[str]
    pitches: tuple[int, ...]
    guitar: Fingering | None


class ReadingShown(Names):
    rootless: bool


class RoomState(Reply, tag="state"):
    """`recent` names the last few chords in the key as it now stands, and `rootless` tells of the last of those."""

    key: str
    fixed: bool
    recent: list[Names]
    rootless: list[bool]
    guitar: Fingering | None
    novelty: float
    ideas: list[IdeaShown]
    played: list[tuple[int, ...]]
    readings: list[ReadingShown]
    remarks: Sequence[str]
    replaced: bool


class NameRead(Reply, tag="named"):
    harte: str


def describe_room(room: Room, ideas: Ideas, move: RoomChange, *, guitar: bool) -> RoomState:
    # A numeral depends on the chord after it, so the one before those that changed is named again too.
    key, recent = room.key, room.recent(CHARTED_CHORDS if move.new_key else move.renamed + 1)
    held = guitar_shape(room.chords[-1]) if guitar and room.chords else None
    shown = [
        IdeaShown(
            *names(voiced.chord, key),
            round(voiced.idea.probability, 4),
            round(voiced.idea.base_probability, 4),
            voiced.confidence,
            voiced.novel,
            voiced.reason,
            [written(twin.chord, key).symbol for twin in voiced.idea.variants[1:]],
            voiced.pitches,
            fingering(guitar_shape(voiced.chord, held)) if guitar else None,
        )
        for voiced in room.voiced(ideas)
    ]
    return RoomState(
        str(key),
        room.fixed_key is not None,
        [Names(*names(chord, key, after)) for chord, after in zip(recent, [*recent[1:], None], strict=False)],
        [reading.rootless for reading in move.unsettled],
        fingering(held),
        round(ideas.novelty, 3),
        shown,
        [played.pitches for played in move.played],
        [_reading(reading, room) for reading in move.readings],
        move.remarks,
        move.replaced,
    )


def _reading(reading: Reading, room: Room) -> ReadingShown:
    return ReadingShown(*names(reading.chord, room.key), reading.rootless)
