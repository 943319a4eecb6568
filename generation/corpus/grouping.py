"""Finds the versions of one tune, by title and by chords, and keeps them on one side of the split."""

import hashlib
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import chain, combinations, groupby, pairwise, product

from generation.corpus.bodies import RESERVED_ARTISTS
from generation.corpus.files import LATER_COLLECTIONS
from generation.corpus.tune import Split, Tune

_PASSAGE_CHANGES = 5
_COMMON_PASSAGE_TITLES = 6  # a passage under more titles than this is common property, as a blues or a turnaround is
_LEAST_RARE_PASSAGES = 4
_LEAST_OVERLAP = 0.4
_LEAST_CHANGES_OF_A_COPY = 24
_MISSPELT_TITLE = 0.9
_SIMILAR_TITLE = 0.7
_WEAK_OVERLAP = 0.15  # enough where the titles are similar too

_ASIDES = re.compile(r"\(.*?(?:\)|$)|\[.*?(?:\]|$)| - .*|\b\d+ ?bpm\b.*")
_ARTICLE = re.compile(r"^(?:the|an?) |\s*, *(?:the|an?)$")
_VERSION = re.compile(r"(?<=[a-z]) +[1-3]$")
# The Real Book collection writes numbers as digits: "Take 5", "Tea For 2".
_NUMBER_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NUMBERS = {word: str(number) for number, word in enumerate(_NUMBER_WORDS, start=1)}

Change = tuple[int, bool]  # semitones from the root before, and whether the new chord has a minor third


def normalise_title(title: str) -> str:
    """Reduce "Theme, The", "The Theme 1" and "The Theme - Miles Davis" alike to "theme"."""
    plain = unicodedata.normalize("NFKD", title.lower()).encode("ascii", "ignore").decode().strip()
    plain = _ASIDES.sub("", plain).strip() or plain
    plain = _ARTICLE.sub("", _VERSION.sub("", plain))
    words = re.findall(r"[a-z0-9]+", re.sub(r"in'(?!\w)", "ing", plain).replace("&", " and ").replace("'", ""))
    return _VERSION.sub("", " ".join(_NUMBERS.get(word, word) for word in words)).replace(" ", "")


def split_of(group: str) -> Split:
    tenth = int.from_bytes(hashlib.sha256(group.encode()).digest()[:8], "big") % 10
    return "test" if tenth == 0 else "validation" if tenth == 1 else "train"


def group_tunes(tunes: Sequence[Tune]) -> list[Tune]:
    """Merge the groups that readers gave from titles wherever their chords show one tune, and assign the splits."""
    leaders = {tune.group: tune.group for tune in tunes}

    def leader(group: str) -> str:
        while leaders[group] != group:
            group = leaders[group]
        return group

    earlier = [tune for tune in tunes if tune.source not in LATER_COLLECTIONS]
    established = {tune.group for tune in earlier}
    # More titles make a passage less rare, so the earlier collections are also compared among themselves.
    for compared in (earlier, tunes):
        for pair in _alike(compared):
            joined = [leader(compared[index].group) for index in pair]
            first, second = sorted(joined, key=lambda group: (group not in established, group))
            leaders[second] = first
    splits = {group: split_of(group) for group in map(leader, leaders)}
    for group in (leader(tune.group) for tune in tunes if tune.artist in RESERVED_ARTISTS):
        splits[group] = "reserved" if splits[group] == "train" else splits[group]
    return [replace(tune, group=leader(tune.group), split=splits[leader(tune.group)]) for tune in tunes]


def _changes(tune: Tune) -> tuple[Change, ...]:
    """The harmony without key, extensions and bass, which is what transcriptions of one tune agree on."""
    outline = ((chord.root.pitch_class, chord.has_minor_third) for chord in tune.progression.chords)
    merged = [chord for chord, _ in groupby(outline)]
    return tuple(((root - before) % 12, minor) for (before, _), (root, minor) in pairwise(merged))


def _alike(tunes: Sequence[Tune]) -> Iterator[tuple[int, int]]:
    changes = [_changes(tune) for tune in tunes]
    passages = [set(zip(*(piece[skip:] for skip in range(_PASSAGE_CHANGES)), strict=False)) for piece in changes]

    def overlap(one: int, other: int) -> float:
        return 2 * len(passages[one] & passages[other]) / (len(passages[one]) + len(passages[other]) or 1)

    first_copy: dict[tuple[Change, ...], int] = {}
    for index, piece in enumerate(changes):
        if len(piece) >= _LEAST_CHANGES_OF_A_COPY and len(passages[index]) >= 2 * _PASSAGE_CHANGES:
            yield first_copy.setdefault(piece, index), index
    yield from (pair for pair in _sharing_rare_passages(tunes, passages) if overlap(*pair) >= _LEAST_OVERLAP)
    for likeness, ones, others in _similar_titles(tunes):
        if likeness >= _MISSPELT_TITLE or any(overlap(*pair) >= _WEAK_OVERLAP for pair in product(ones, others)):
            yield ones[0], others[0]


def _sharing_rare_passages(tunes: Sequence[Tune], passages: list[set[tuple[Change, ...]]]) -> list[tuple[int, int]]:
    holders = defaultdict(list)
    for index, its_passages in enumerate(passages):
        for passage in its_passages:
            holders[passage].append(index)
    shared: Counter[tuple[int, int]] = Counter()
    for indexes in holders.values():
        if len({tunes[index].group for index in indexes}) <= _COMMON_PASSAGE_TITLES:
            shared.update(combinations(indexes, 2))
    return [pair for pair, count in shared.items() if count >= _LEAST_RARE_PASSAGES]


def _similar_titles(tunes: Sequence[Tune]) -> Iterator[tuple[float, list[int], list[int]]]:
    """Titles that start or end alike, found as neighbours in sorted order, each with the tunes that bear it."""
    bearers = defaultdict(list)
    for index, tune in enumerate(tunes):
        if tune.group.isalnum():
            bearers[tune.group].append(index)
    for titles in (sorted(bearers), sorted(bearers, key=lambda title: title[::-1])):
        for one, other in chain(pairwise(titles), pairwise(titles[::2]), pairwise(titles[1::2])):
            likeness = SequenceMatcher(None, one, other).ratio()
            if likeness >= _SIMILAR_TITLE:
                yield likeness, bearers[one], bearers[other]
