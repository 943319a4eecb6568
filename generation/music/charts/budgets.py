"""How much music one request may bring, counted as it is played out, since repeats multiply what is written."""

from typing import NamedTuple

from generation.music.charts.limits import MAX_FILE_BYTES
from generation.music.errors import MusicError


class OverBudgetError(MusicError):
    """The music may be sound, but it is more than this place takes."""


class Budget(NamedTuple):
    characters: int
    bars: int
    chords: int
    advice: str

    def check_text(self, characters: int) -> None:
        if characters > self.characters:
            raise OverBudgetError(f"That is over the limit of {self.characters:,} characters. {self.advice}")

    def check_music(self, bars: int, chords: int) -> None:
        for count, limit, what in ((bars, self.bars, "bars"), (chords, self.chords, "chords")):
            if count > limit:
                raise OverBudgetError(
                    f"With its repeats played out, that is over the limit of {limit:,} {what}. {self.advice}"
                )


# What the web process reads while somebody waits: a box for chords, and a chart pasted to be kept.
TYPED = Budget(20_000, 256, 1_024, "Add a longer chart to your library.")
PASTE = Budget(40_000, 1_500, 3_000, "Save it as a file, and upload that.")
# What a worker or a command reads. Each song is also held to the limits of one chart.
UPLOAD = Budget(MAX_FILE_BYTES, 200_000, 300_000, "Divide it into shorter playlists.")
