"""What each chord of a progression is called. Pages, commands and files all ask here."""

from .harte import to_harte
from .numerals import to_numeral
from .progression import Progression
from .symbols import to_symbol


def chord_names(progression: Progression) -> list[dict[str, str]]:
    """Each span's symbol, numeral and Harte label. The numeral is empty where there is no key."""
    chords = [span.chord for span in progression.spans]
    names = []
    for chord, following, start in zip(chords, [*chords[1:], None], progression.starts, strict=False):
        key = progression.key_at(start)
        goal = None if following and following.sounds_like(chord) else following
        numeral = to_numeral(chord, key, goal) if key else ""
        names.append({"symbol": to_symbol(chord), "numeral": numeral, "harte": to_harte(chord)})
    return names
