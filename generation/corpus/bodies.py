"""Whose music a tune is, and the bodies of work that the base model never sees, so that styles can be tried on them."""

import re

# Styles are tuned on the one list and reported on the other.
TUNING_ARTISTS = ("João Bosco", "Louise Reichardt")
REPORTED_ARTISTS = (
    *("Caetano Veloso", "Edu Lobo", "Ivan Lins"),
    *("The Beatles", "Stevie Wonder"),
    *("Claudio Monteverdi", "Franz Schubert"),
)
RESERVED_ARTISTS = (*TUNING_ARTISTS, *REPORTED_ARTISTS)

# Collections put the surname first or last, and credit the Beatles' songs to their writers.
_CREDITS = {
    r"jo[aã]o bosco|bosco jo[aã]o": "João Bosco",
    r"caetano": "Caetano Veloso",
    r"edu lobo|lobo edu": "Edu Lobo",
    r"ivan lins|lins ivan": "Ivan Lins",
    r"beatles|lennon\W+(?:\w+\W+)?mc ?cartney|mc ?cartney\W+(?:\w+\W+)?lennon": "The Beatles",
    r"stevie wonder|wonder stevie": "Stevie Wonder",
}


def artist_named(credit: str) -> str:
    """A credit as a name, which for a reserved artist is the same in every collection.

    >>> artist_named("Schubert,_Franz"), artist_named("Wonder Stevie")
    ('Franz Schubert', 'Stevie Wonder')
    """
    name = " ".join(" ".join(reversed(credit.split(",_"))).replace("_", " ").split())
    return next((artist for pattern, artist in _CREDITS.items() if re.search(pattern, name, re.I)), name)
