"""The largest charts that are read. Each limit is several times what a long real chart needs."""

from generation.music.errors import MusicError

MAX_CHARACTERS = 100_000
MAX_LAB_CHARACTERS = 500_000
MAX_FILE_BYTES = 10_000_000
MAX_UNPACKED_BYTES = 20_000_000
MAX_BARS = 5_000
MAX_CHORDS = 10_000
MAX_NOTES = 20_000
MAX_REPEATS = 100
MAX_NESTING = 50
MAX_SONGS = 3_000
MAX_TITLE_CHARACTERS = 200
MIN_TEMPO, MAX_TEMPO = 20, 400


def check_limit(count: float, limit: int, what: str) -> None:
    if count > limit:
        raise MusicError(f"The chart is over the limit of {limit:,} {what}.")
