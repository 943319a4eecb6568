"""Reading the fields of a message, each with an error that names it."""

from collections.abc import Collection
from typing import Any

from generation.music.chords import Chord
from generation.music.errors import MusicError
from generation.music.harte import parse_harte
from generation.music.keys import Key

_MOST_PITCHES = 32
_LONGEST_LABEL = 80


class Message:
    def __init__(self, content: dict[str, Any]) -> None:
        self.content = content

    def has(self, name: str) -> bool:
        return self.content.get(name) is not None

    def flag(self, name: str) -> bool:
        return self.content.get(name) is True

    def text(self, name: str, longest: int | None = None) -> str:
        value = self.content.get(name)
        if not isinstance(value, str) or (longest and len(value) > longest):
            raise MusicError(f"“{name}” must be text{f' of at most {longest} characters' if longest else ''}.")
        # JSON can carry half a surrogate pair, which no database takes.
        return value.encode(errors="replace").decode()

    def choice(self, name: str, choices: Collection[str], default: str | None = None) -> str:
        value = self.content.get(name, default)
        if not isinstance(value, str) or value not in choices:
            raise MusicError(f"“{name}” must be one of {', '.join(choices)}.")
        return value

    def whole(self, name: str, highest: int = 2**53, lowest: int = 0) -> int:
        value = self.content.get(name)
        if type(value) is not int or not lowest <= value <= highest:
            raise MusicError(f"“{name}” must be a whole number from {lowest} to {highest}.")
        return value

    def number(self, name: str, highest: float) -> float:
        value = self.content.get(name)
        if not isinstance(value, int | float) or not 0 <= value <= highest:
            raise MusicError(f"“{name}” must be a number from 0 to {highest:g}.")
        return float(value)

    def items(self, name: str, most: int) -> list["Message"]:
        """Each item of a list, under the list's name."""
        values = self.content.get(name, [])
        if not isinstance(values, list) or len(values) > most:
            raise MusicError(f"“{name}” must be a list of at most {most} items.")
        return [Message({name: value}) for value in values]

    def part(self, name: str) -> "Message":
        if not isinstance(self.content.get(name), dict):
            raise MusicError(f"“{name}” must be an object.")
        return Message(self.content[name])

    def pitches(self, name: str) -> list[int]:
        return sorted({item.whole(name, 127) for item in self.items(name, _MOST_PITCHES)})

    def chord(self, name: str) -> Chord:
        chord = parse_harte(self.text(name, _LONGEST_LABEL))
        if chord is None:
            raise MusicError(f"“{name}” must be a chord.")
        return chord

    def key(self, name: str) -> Key | None:
        return Key.parse(self.text(name, _LONGEST_LABEL)) if self.has(name) else None
