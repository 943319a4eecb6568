"""Rewrites the rarer ways of placing and typing chords as the usual ones, before any line is read."""

import re
from collections.abc import Callable

from generation.music.charts.text_chordpro import INLINE
from generation.music.charts.text_dialects import MOST_WEIGHED, SYLLABLE, is_chords_in_any_dialect
from generation.music.charts.text_tokens import Kind, is_chords, tokenize

_ROUND = re.compile(r"[({]([A-G][^(){}]{0,24}(?:\([^\s()]*\))?)[)}]")
_AT_THE_RIGHT = re.compile(r"(?:\t|\s\s)(?=\S)")
_CYRILLIC = str.maketrans("АВСЕНм", "ABCEHm")
_LOOSE_SUFFIX = re.compile(rf"(?<!\S)((?:[A-H]|{SYLLABLE})[b#]?) ([mM]7?|7)(?!\S| [\dx]\b)")
_OVER_A_BASS = re.compile(r"(?<=\S)(?:(?:\\|on)([A-G][b#]?)|\(on ?([A-G][b#]?)\))")


def as_usually_typed(text: str) -> str:
    """Mends `La m`, `G\\B`, `GonB` and Cyrillic look-alikes, but only where that leaves nothing but chords."""
    if INLINE.search(text):
        return INLINE.sub(lambda found: f"[{as_usually_typed(found[1])}]", text)
    mended = _OVER_A_BASS.sub(r"/\1\2", _LOOSE_SUFFIX.sub(r"\1\2", text.translate(_CYRILLIC)))
    return mended if mended != text and is_chords_in_any_dialect(mended) else text


def with_chords_in_square_brackets(texts: list[str]) -> list[str]:
    """Songbooks also put chords in round brackets among the words, or to their right. Most of a sheet must do so."""
    layouts: list[Callable[[str], tuple[str, int]]] = [_from_round_brackets, _from_the_right]
    weighed = texts[:MOST_WEIGHED]
    for layout in layouts:
        evidence = sum(count for _, count in map(layout, weighed))
        if evidence > 1 and evidence > 2 * sum(is_chords(text) and "(" not in text for text in weighed):
            return [text for text, _ in map(layout, texts)]
    return texts


def _from_round_brackets(text: str) -> tuple[str, int]:
    """With the number of chords that stand among words."""

    def squared(found: re.Match[str]) -> str:
        kinds = [token.kind for token in tokenize(found[1])]
        is_chord = kinds[:1] == [Kind.CHORD] or (kinds[:1] == [Kind.CHORD_OR_WORD] and kinds[1:2] != [Kind.WORD])
        return f"[{found[1]}]" if is_chord else found[0]

    rewritten = _ROUND.sub(squared, text)
    chords = rewritten.count("[") - text.count("[")
    return rewritten, chords if chords and _is_words(INLINE.sub(" ", rewritten)) else 0


def _from_the_right(text: str) -> tuple[str, int]:
    gap = _AT_THE_RIGHT.search(text)
    words, chords = (text[: gap.start()], text[gap.end() :]) if gap else ("", "")
    if len(words.split()) > 2 and "[" not in text and is_chords_in_any_dialect(chords) and _is_words(words):
        return f"{words} [{chords}]", 1
    return text, 0


def _is_words(text: str) -> bool:
    kinds = {token.kind for token in tokenize(text)}
    return Kind.WORD in kinds and Kind.CHORD not in kinds
