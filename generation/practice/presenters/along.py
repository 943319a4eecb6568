"""Playing along, as the page gets it."""

from dataclasses import replace
from typing import Any

from msgspec import Struct

from generation.core.score import score
from generation.music.arrangement import Arrangement, default_band
from generation.music.playing.timing import Mark
from generation.music.usual_groove import usual_groove
from generation.practice.presenters.replies import Reply
from generation.practice.records import Stint
from generation.practice.services.passages import Excerpt, Opened


class AlongOpened(Reply, tag="opened"):
    pattern: str
    stints: list[Stint]


class ChangeMarked(Reply, tag="marked"):
    mark: Mark
    offset: float | None
    words: str


class ChorusEnded(Reply, tag="ended"):
    clean: bool
    stints: list[Stint]
    handed_in: bool = False
    unsaved: str | None = None


class AlongSetup(Struct):
    """Bars have their numbers in the whole piece: the chart begins at `first_bar`, and `bars` are looped."""

    member: int | None
    source: dict[str, str]
    pattern: str
    score_url: str
    first_bar: int
    bars: tuple[int, int]
    tonics: list[int]
    tempo: int
    fixed: bool


def band_score(opened: Opened, chosen: Excerpt, tonic: int, groove: str) -> dict[str, Any]:
    """One chorus in a key. `changes` are the cells at which a new chord arrives. A take's ending is left out."""
    band: Arrangement | None = opened.source.arrangement
    if band is None or groove:
        band = default_band(groove=groove or usual_groove(chosen.progression))
    if chosen.first > 1:
        band = replace(band, bar_energies=band.bar_energies[chosen.first - 1 :])
    moved = chosen.progression.transposed(tonic - chosen.exercise.key.tonic.pitch_class)
    more = {"tonic": tonic, "changes": moved.changes()[0]}
    return score(moved, replace(band, bass=True, drums=True, final_hold=False, tops=())) | more
