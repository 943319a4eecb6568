"""What styles make of a progression, ready for a page. An adapter of None is the base model."""

import random
from collections.abc import Sequence
from typing import Any, NamedTuple

from django.core.paginator import Page, Paginator

from generation.core.score import score
from generation.ml.adapters import Adapter, is_styles_own
from generation.ml.composing.takes import write_takes
from generation.ml.listening import Listener
from generation.ml.styles.novelty import novelty, surprising_passages
from generation.ml.styles.recipe import is_short
from generation.ml.weights import base_model
from generation.music.briefs import RANDOM_SEEDS, Brief
from generation.music.chords import Chord, merge_repeats
from generation.music.habits import Habits
from generation.music.keys import Key
from generation.music.numerals import to_numeral
from generation.music.progression import Progression
from generation.music.prompts import Prompt
from generation.music.symbols import to_symbol
from generation.music.taught import TaughtPassage
from generation.styles.models import Style
from generation.styles.teaching import Mark

IDEAS = 5
# The divergence, in nats, that is drawn in full colour, and the least that is worth a figure.
FULL_NOVELTY, FAINT_NOVELTY = 2.0, 0.05
CHORDS_RECALLED = 4
BARS_TO_MARK, BARS_TO_SURPRISE = 500, 128
COMPLEXITIES = {"low": "Mostly triads, in the key", "medium": "Triads and sevenths", "high": "Rich, with added colours"}


class ShownIdea(NamedTuple):
    symbol: str
    percent: int
    marked: bool


class ChartToMark(NamedTuple):
    score: dict[str, Any]
    surprising: list[Mark]
    notes: list[str]
    marks: list[Mark] | None  # for typed chords, where the marks now stand
    short: bool  # if so, alone and unmarked it is learned whole


def bars_of(progression: Progression, number: object, size: int) -> tuple[Progression, Page]:
    """One page of a long piece, so that no request works on all of it."""
    lines = progression.bar_lines
    page = Paginator(range(len(lines) - 1), size).get_page(number)  # type: ignore[arg-type]
    if page.has_other_pages():
        progression = progression.between(lines[page.start_index() - 1], lines[page.end_index()])
    return progression, page


def chart_to_mark(progression: Progression, remarks: Sequence[str], marks: list[Mark] | None) -> ChartToMark:
    shown, page = bars_of(progression.without_melody(), 1, BARS_TO_MARK)
    notes = [*remarks, *([f"Passages can be marked in the first {BARS_TO_MARK} bars."] if page.has_next() else ())]
    opening = bars_of(shown, 1, BARS_TO_SURPRISE)[0]
    surprising = surprising_passages(base_model(), opening) if opening.chords else []
    return ChartToMark(
        score(shown), [(first, last) for first, last, _ in surprising], notes, marks, is_short(progression)
    )


def habit_facts(habits: Habits) -> list[tuple[str, str]]:
    """What a style brings to the composer, in words."""
    pace = habits.chords_a_bar
    return [
        ("Chords", COMPLEXITIES[habits.complexity]),
        ("Chord changes", f"About {round(2 * pace) / 2:g} a bar" if pace > 0.7 else f"Every {round(1 / pace)} bars"),
        ("Tempo", f"{habits.tempo} bpm, in {habits.meter}"),
        ("Mostly in", f"{habits.key.mode.capitalize()} keys"),
    ]


def usual_ways(habits: Habits) -> list[tuple[str, str]]:
    """The commonest ways to open and close, in numerals, if they are common at all."""
    home, found = Key.from_pitch_class(0, habits.key.minor), []
    for label, ways in (("Often opens on", habits.openings), ("Often closes", habits.closings)):
        if way := next((way for way in ways if way.minor == home.minor and way.share > 0.15), None):
            found.append((label, " ".join(to_numeral(chord, home) for chord in way.chords)))
    return found


def _ideas(chords: Sequence[Chord], key: Key | None, *adapters: Adapter | None) -> list[list[ShownIdea]]:
    listener = Listener(base_model(), chords, Prompt(key=key))
    return [
        [
            ShownIdea(to_symbol(chord), round(100 * probability), bool(is_styles_own(probability, base_probability)))
            for chord, probability, base_probability, *_ in listener.ideas(IDEAS, adapter).ranked
        ]
        for adapter in adapters
    ]


def _written(chords: Sequence[Chord]) -> str:
    return " ".join(map(to_symbol, merge_repeats(chords)[-CHORDS_RECALLED:]))


def written_passages(style: Style) -> list[tuple[TaughtPassage, list[str]]]:
    """Each with the symbols of its cue and its chords."""
    return [(passage, list(map(to_symbol, passage.progression.chords))) for passage in style.passages]


def audition(style: Style, adapter: Adapter, strength: str, threshold: float | None) -> dict[str, Any]:
    """A fresh take with the style's chords marked, and what it suggests where its signature reaches a passage."""
    signature, habits = style.signature, adapter.habits
    assert habits
    # A passage is heard best over held chords, and a manner as the composer would write it.
    given = {} if habits.leads else {"key": str(signature.key), "groove": "sustained", "tempo": 112}
    seed = random.randrange(RANDOM_SEEDS)
    brief = Brief.filled(None, habits, **given, takes=1, seed=seed, strength=strength, threshold=threshold)
    (take,) = write_takes(brief, style=adapter)
    marks = {index: {"tint": 0.5} for index in take.styled}
    lead_in, key = signature.chords[: min(style.marked_spans, default=2)], signature.key
    if style.passages and not (style.marked_spans and lead_in):
        lead_in, key = [style.passages[0].cue], style.passages[0].key
    styled, plain = _ideas(lead_in, key, adapter, None)
    return {
        "score": score(take.progression, take.arrangement) | {"marks": marks},
        "lead_in": _written(lead_in),
        "styled": styled,
        "plain": plain,
        "facts": habit_facts(habits) if habits.leads else [],
        "ways": usual_ways(habits),
    }


def novelty_score(progression: Progression, one: Adapter | None, other: Adapter | None) -> tuple[dict[str, Any], int]:
    """The score, coloured by novelty, and the span after which the two disagree most."""
    values = novelty(base_model(), progression, one, other)
    marks = {
        index: {"tint": min(1, value / FULL_NOVELTY), "badge": f"{value:.1f}", "title": f"They differ by {value:.2f}"}
        for index, value in enumerate(values)
        if value >= FAINT_NOVELTY
    }
    return score(progression) | {"marks": marks}, max(0, values.index(max(values)) - 1)


def next_chords(
    progression: Progression, after: int, one: Adapter | None, other: Adapter | None, names: Sequence[str]
) -> dict[str, Any]:
    heard = [span.chord for span in progression.spans[: after + 1] if span.chord]
    sides = zip(names, _ideas(heard, progression.key, one, other), strict=True)
    return {"heard": _written(heard), "sides": list(sides)}
