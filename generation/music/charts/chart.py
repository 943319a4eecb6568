"""What a reader hands back."""

from typing import NamedTuple

from generation.music.progression import Progression


class Chart(NamedTuple):
    """A progression, and a sentence for each place where the reader had to choose, to show to the user."""

    progression: Progression
    notes: tuple[str, ...] = ()
