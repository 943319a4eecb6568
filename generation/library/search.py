"""Finding a member's pieces."""

from contextlib import suppress

from django.db.models import Q

from generation.library.models import PieceQuerySet
from generation.music.errors import MusicError
from generation.music.keys import Key
from generation.music.symbols import parse_symbol, to_symbol


def search(pieces: PieceQuerySet, query: str) -> PieceQuerySet:
    """Pieces with every word in their title, or in that key, or with those chords in a row."""
    if not query:
        return pieces
    match = Q(*(Q(title__icontains=word) for word in query.split()))
    with suppress(MusicError):
        if " " in query:
            match |= Q(key=str(Key.parse(query)))
    with suppress(MusicError):
        match |= Q(symbols__contains=f" {' '.join(to_symbol(parse_symbol(word)) for word in query.split())} ")
    return pieces.filter(match)
