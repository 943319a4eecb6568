"""
The terms that a style is found by.

A chord change is indexed twice: by its degrees in the signature's key, which is what numerals ask for (iv to bVII7
is not ii to V7), and by the step between its roots, which is what chord symbols in any key ask for. Each chord is
indexed as its triad and as its seventh, so `iv` finds iv7 but `iv7` does not find iv6.
"""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise, product

from django.dispatch import receiver

from generation.gallery.models import TERM_LENGTH, SearchTerm
from generation.music.chords import Chord
from generation.music.keys import Key
from generation.music.progression import Progression
from generation.styles.models import Style
from generation.styles.services import style_saved

SHORTEST_PREFIX = 3
# Thai, kana and Chinese characters.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff"
_WORD = re.compile(rf"[^\W_{_UNSPACED}]+|\S")
TRIADS = {
    **dict.fromkeys(("maj6", "7", "maj7"), "maj"),
    **dict.fromkeys(("min6", "min7", "minmaj7"), "min"),
    **dict.fromkeys(("dim7", "hdim7"), "dim"),
    "7sus4": "sus4",
}


def words(text: str) -> list[str]:
    """Without case or accents. A symbol such as an emoji is a word by itself.

    So is each character of the scripts that put no spaces between words, so that any part of a name finds it.
    """
    plain = "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    return [word for word in _WORD.findall(plain) if word.isalnum() or unicodedata.category(word) == "So"]


def word_term(word: str) -> str:
    return f"w:{word}"[:TERM_LENGTH]


def tag_term(tag: str) -> str:
    return f"t:{tag.casefold()}"[:TERM_LENGTH]


def _triad(chord: Chord) -> str:
    return TRIADS.get(chord.family, chord.family)


def _degree(chord: Chord, key: Key) -> int:
    return (chord.root.pitch_class - key.tonic.pitch_class) % 12


def _step(first: Chord, second: Chord) -> int:
    return (second.root.pitch_class - first.root.pitch_class) % 12


def chord_terms(chords: Sequence[Chord], key: Key | None, broadly: bool = False) -> list[str]:
    """A term for each change, or for a lone chord: by degree given a key, else by step."""
    terms = []
    for group in pairwise(chords) if len(chords) > 1 else [chords]:
        place = f"d:{_degree(group[0], key)}" if key else "s:"
        step = _step(group[0], group[-1])
        names = [{chord.family, _triad(chord)} if broadly else {chord.family} for chord in group]
        terms += [f"{place}:{step}:{':'.join(choice)}" for choice in product(*names)]
    return terms


def pattern_of(signature: Progression) -> str:
    """The signature as text for `pattern_regex`, which tells whether changes follow one another."""
    chords, key = signature.chords, signature.key
    assert key
    return "".join(
        f"<{_degree(chord, key)} {_step(before, chord)} ,{_triad(chord)},{chord.family},>"
        for before, chord in pairwise([chords[0], *chords])
    )


def pattern_regex(chords: Sequence[Chord], key: Key | None) -> str:
    first = f"{_degree(chords[0], key)} [0-9]+" if key else "[0-9]+ [0-9]+"
    places = [first, *(f"[0-9]+ {_step(*change)}" for change in pairwise(chords))]
    return "".join(f"<{place} [^>]*,{chord.family},[^>]*>" for place, chord in zip(places, chords, strict=True))


def terms_of(style: Style) -> set[str]:
    headings = words(" ".join([style.name, *style.tags, style.author_name]))
    prefixes = (word[:length] for word in headings for length in range(SHORTEST_PREFIX, len(word)))
    changes = (
        term
        for music in music_of(style)
        for group in (music.chords, *([chord] for chord in music.chords))
        for key in (music.key, None)
        for term in chord_terms(group, key, broadly=True)
    )
    return {*map(word_term, [*headings, *prefixes, *words(style.description)]), *map(tag_term, style.tags), *changes}


def music_of(style: Style) -> list[Progression]:
    return [style.signature, *(passage.progression for passage in style.passages)]


@receiver(style_saved)
def reindex(style: Style, **_: object) -> None:
    Style.objects.filter(pk=style.pk).update(signature_pattern=" ".join(map(pattern_of, music_of(style))))
    style.terms.all().delete()
    if style.listed:
        SearchTerm.objects.bulk_create(SearchTerm(term=term, style=style) for term in terms_of(style))
