"""What each chord of a progression is called. Pages, commands and files all ask here."""

from .harte import to_harte
from .numerals import to_numeral
from .progression import Progression
from .symbols import to_symbol


def chord_names(progression: Progression) -> list[dict[str, str]]:
    """Each span's Harte label, symbol and numeral. The numeral is empty where there is no key.

    A numeral depends on the next chord that differs, so in C major `D7 D7 G` reads `V7/V V7/V V`.
    """
    names, later, goal = [], None, None
    for (chord, _), start in reversed(list(zip(progression.spans, progression.starts, strict=False))):
        if not (chord and chord.sounds_like(later)):
            goal = later
        key = progression.key_at(start)
        numeral = to_numeral(chord, key, goal) if key else ""
        names.append({"harte": to_harte(chord), "symbol": to_symbol(chord), "numeral": numeral})
        later = chord
    return names[::-1]
