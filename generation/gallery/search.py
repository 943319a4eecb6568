"""Searching the gallery, in a number of queries and a time that do not grow with it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from django.db.models import Count, Exists, OuterRef

from generation.gallery import index
from generation.gallery.models import SearchTerm
from generation.music.charts import TYPED, read_chart
from generation.music.chords import Chord, merge_repeats
from generation.music.errors import MusicError
from generation.music.keys import Key
from generation.music.numerals import is_numeral
from generation.music.signature import MAX_CHORDS
from generation.styles.models import Style, StyleQuerySet

PAGE_SIZE = 12
ORDERS = {"new": "-published", "liked": "-like_count", "practised": "-practice_count"}
# Up to this many matches are fetched and sorted. With more, walking the gallery in order finds a page sooner.
FEW = 200
MAX_WORDS = 12
_FILLER = re.compile(r"\b(?:who uses|followed by|and then|then|into|to)\b|-+>|[→?]", re.IGNORECASE)


@dataclass(frozen=True)
class Changes:
    """Chords to look for: on these degrees of `key` or, without one, in any key."""

    chords: list[Chord]
    key: Key | None

    @classmethod
    def read(cls, text: str) -> "Changes":
        text = _FILLER.sub(" ", text).strip(" |")
        key = Key.parse("C minor" if re.search(r"(?<![\w/#])i(?![iv])", text) else "C major")
        chords = merge_repeats(read_chart(text, key, TYPED).chords)
        if len(chords) > MAX_CHORDS:
            raise MusicError(f"Search for {MAX_CHORDS} chords at most.")
        return cls(chords, key if is_numeral(text) else None)


@dataclass(frozen=True)
class Page:
    """As much of Django's Page as the pagination template needs. It knows no total, since counting is what grows."""

    styles: list[Style]
    number: int
    has_next: bool

    @classmethod
    def of(cls, styles: StyleQuerySet, number: int) -> "Page":
        found = list(styles.summaries()[(number - 1) * PAGE_SIZE : number * PAGE_SIZE + 1])
        return cls(found[:PAGE_SIZE], number, len(found) > PAGE_SIZE)

    def has_previous(self) -> bool:
        return self.number > 1

    def has_other_pages(self) -> bool:
        return self.has_next or self.has_previous()

    def next_page_number(self) -> int:
        return self.number + 1

    def previous_page_number(self) -> int:
        return self.number - 1


def search(words: str = "", tag: str = "", changes: Changes | None = None, order: str = "new") -> StyleQuerySet:
    """Words that read as chords, such as "ii-V", also find the styles that play them."""
    styles = _matching(words, tag, changes)
    with suppress(MusicError):
        if words and not changes and len((played := Changes.read(words)).chords) > 1:
            styles |= _matching("", tag, played)
    return styles.order_by(ORDERS[order], "-pk")


def _matching(words: str, tag: str, changes: Changes | None) -> StyleQuerySet:
    terms = [index.word_term(word) for word in index.words(words)[:MAX_WORDS]]
    if tag:
        terms.append(index.tag_term(tag))
    if changes:
        terms += index.chord_terms(changes.chords, changes.key)
    styles = _holding(list(dict.fromkeys(terms)))
    if changes and len(changes.chords) > 2:
        styles = styles.filter(signature_pattern__regex=index.pattern_regex(changes.chords, changes.key))
    return styles


def _holding(terms: Sequence[str]) -> StyleQuerySet:
    if not terms:
        return Style.objects.listed()
    matches = SearchTerm.objects.filter(*_has(terms[1:], "style"), term=terms[0])
    few = list(matches.values_list("style", flat=True)[: FEW + 1])
    if len(few) <= FEW:
        # Only listed styles have terms. Asking for their visibility again would make SQLite walk that index instead.
        return Style.objects.unblocked().filter(pk__in=few)
    return Style.objects.listed().filter(*_has(terms, "pk"))


def _has(terms: Sequence[str], column: str) -> list[Exists]:
    return [Exists(SearchTerm.objects.filter(term=term, style=OuterRef(column))) for term in terms]


def similar(style: Style, count: int = 3) -> list[Style]:
    """The listed styles that share the most chord changes, in any key, and tags with this one."""
    terms = [*index.chord_terms(style.signature.chords, None, broadly=True), *map(index.tag_term, style.tags)]
    shared = SearchTerm.objects.filter(term__in=terms).exclude(style=style).values("style").annotate(terms=Count("*"))
    nearest = [row["style"] for row in shared.order_by("-terms", "-style")[:count]]
    found = Style.objects.unblocked().summaries().in_bulk(nearest)
    return [found[pk] for pk in nearest if pk in found and found[pk].listed]
