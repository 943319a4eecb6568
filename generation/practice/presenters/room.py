"""The room as the page shows it. The browser is sent names and notes, and works out no theory."""

from collections.abc import Sequence
from typing import Any

from generation.ml.adapters import Adapter
from generation.music.playing.guitar import guitar_shape
from generation.music.playing.naming import Reading
from generation.practice.presenters.rounds import fingering, names
from generation.practice.room import Room

# The chords that the page's chart shows, which are named again when the key changes.
CHARTED_CHORDS = 64


def describe_room(room: Room, adapter: Adapter | None, *, renamed: int, guitar: bool) -> dict[str, Any]:
    """The next chords, and the names of the last few in the key as it now stands."""
    key, recent = room.key, room.recent(renamed)
    voiced_ideas, novelty = room.voiced_ideas(adapter)
    held = guitar_shape(room.chords[-1]) if guitar and room.chords else None
    return {
        "key": str(key),
        "fixed": room.fixed_key is not None,
        "recent": [names(chord, key, after) for chord, after in zip(recent, [*recent[1:], None], strict=False)],
        "guitar": fingering(held),
        "novelty": round(novelty, 3),
        "ideas": [
            names(voiced.idea.chord, key)
            | {
                "probability": round(voiced.idea.probability, 4),
                "base_probability": round(voiced.idea.base_probability, 4),
                "confidence": voiced.confidence,
                "novel": voiced.novel,
                "reason": voiced.reason,
                "twins": [names(twin.chord, key)["symbol"] for twin in voiced.idea.variants[1:]],
                "pitches": voiced.pitches,
                "guitar": fingering(guitar_shape(voiced.idea.chord, held)) if guitar else None,
            }
            for voiced in voiced_ideas
        ],
    }


def describe_readings(room: Room, readings: Sequence[Reading]) -> list[dict[str, Any]]:
    return [names(reading.chord, room.key) | {"rootless": reading.rootless} for reading in readings]
