"""What models make of a progression, ready for a page. An adapter of None is the base model."""

import random
from collections.abc import Sequence
from typing import Any

from generation.core.score import score
from generation.ml.adapters import Adapter, is_styles_own
from generation.ml.composing.takes import write_takes
from generation.ml.styles.novelty import novelty, surprising_passages
from generation.ml.suggesting import Listener
from generation.ml.weights import base_model
from generation.music.briefs import RANDOM_SEEDS, Brief
from generation.music.chords import Chord, merge_repeats
from generation.music.keys import Key
from generation.music.progression import Progression
from generation.music.prompts import Prompt, label_complexity
from generation.music.symbols import to_symbol
from generation.styles.models import Style

IDEAS = 5
# The divergence, in nats, that is drawn in full colour.
FULL_NOVELTY = 2.0
CHORDS_RECALLED = 4


def surprising(progression: Progression) -> list[tuple[int, int]]:
    """The first and last span of each passage."""
    if not progression.chords:
        return []
    return [(first, last) for first, last, _ in surprising_passages(base_model(), progression)]


def _ideas(chords: Sequence[Chord], key: Key | None, *adapters: Adapter | None) -> list[list[dict[str, Any]]]:
    listener = Listener(base_model(), chords, Prompt(key=key))
    return [
        [
            {
                "symbol": to_symbol(idea.chord),
                "percent": round(100 * idea.probability),
                "marked": bool(is_styles_own(idea.probability, idea.base_probability)),
            }
            for idea in listener.ideas(IDEAS, adapter).ranked
        ]
        for adapter in adapters
    ]


def _written(chords: Sequence[Chord]) -> str:
    return " ".join(map(to_symbol, merge_repeats(chords)[-CHORDS_RECALLED:]))


def audition(style: Style, adapter: Adapter, threshold: float | None) -> dict[str, Any]:
    """A fresh take with the style's chords marked, and what it suggests where its signature reaches the target."""
    signature = style.marked_signature
    chords, key = signature.progression.chords, signature.progression.key
    brief = Brief(
        key=str(key),
        groove="sustained",
        complexity="high" if label_complexity(chords, key) == "high" else "medium",
        tempo=112,
        takes=1,
        seed=random.randrange(RANDOM_SEEDS),
        threshold=threshold,
    )
    (take,) = write_takes(brief, style=adapter)
    marks = {index: {"tint": 0.5} for index in take.styled}
    styled, plain = _ideas(signature.lead_in, key, adapter, None)
    return {
        "score": score(take.progression, take.arrangement) | {"marks": marks},
        "lead_in": _written(signature.lead_in),
        "styled": styled,
        "plain": plain,
    }


def novelty_score(progression: Progression, one: Adapter | None, other: Adapter | None) -> tuple[dict[str, Any], int]:
    """The score, coloured by novelty, and the span after which the two disagree most."""
    values = novelty(base_model(), progression, one, other)
    marks = {
        index: {"tint": min(1, value / FULL_NOVELTY), "badge": f"{value:.1f}", "title": f"Novelty {value:.2f}"}
        for index, value in enumerate(values)
        if value
    }
    return score(progression) | {"marks": marks}, max(0, values.index(max(values)) - 1)


def next_chords(
    progression: Progression, after: int, one: Adapter | None, other: Adapter | None, names: Sequence[str]
) -> dict[str, Any]:
    heard = [span.chord for span in progression.spans[: after + 1] if span.chord]
    sides = zip(names, _ideas(heard, progression.key, one, other), strict=True)
    return {"heard": _written(heard), "sides": list(sides)}
