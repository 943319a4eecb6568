"""Takes as the editor is sent them."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from django.urls import reverse
from msgspec import Struct, to_builtins

from generation.composer.models import Composition, Take
from generation.composer.services import lead_in_of
from generation.core.band_form import BandForm
from generation.core.models.jobs import JobStatus
from generation.core.score import score
from generation.ml.adapters import Adapter
from generation.ml.composing.alternatives import alternatives as find_alternatives
from generation.ml.composing.takes import free_bars
from generation.music.draft_bars import bars_of, blocks_of
from generation.music.drafts import Draft
from generation.music.names import chord_names
from generation.music.numerals import in_words
from generation.music.progression import Progression

BARS_BEFORE_A_BRIDGE = 2
# What other features add to a take's state, under `extras`.
EXTRAS: dict[str, Callable[[Draft], object]] = {}


class SpanState(Struct):
    beats: float
    pitches: Sequence[int]
    tones: list[tuple[int, str]]  # interval and name
    top: int | None
    styled: bool
    meaning: str


class SectionState(Struct):
    """With no name, a run of bars outside the sections."""

    name: str
    first: int
    last: int
    family: int
    times: int  # that it is played, with its linked repeats
    energy: str  # its own, or empty
    usual: str
    key: str
    free: int  # bars that regenerating it would write


class TakeState(Struct, rename="camel"):
    id: int | None
    url: str
    revision: int
    can_undo: bool
    can_redo: bool
    settings: dict[str, str | float]
    pulse: float
    locked: list[int]
    held: list[int]  # bars that are kept because they repeat a locked one
    free: int
    first_to_hear: int  # the bar that playing starts from
    spans: list[SpanState]
    sections: list[SectionState]
    opening: list[str]
    score: dict[str, Any]
    extras: dict[str, object]


class TakeSummary(Struct):
    id: int | None
    url: str
    opening: list[str]


class CompositionState(Struct):
    url: str
    seed: int
    continues: str | None
    job: JobStatus | None
    takes: list[TakeSummary]
    take: dict[str, Any] | None


def alternatives(take: Take, index: int, style: Adapter | None) -> list[dict[str, Any]]:
    """Chords that fit between this one's neighbours, each with the pitches to audition it by."""
    draft = take.draft
    # Voicing a long song once for each chord would be slow, and only the neighbours matter.
    starts = draft.progression.starts
    first = max(0, index - 2)
    near = Draft(draft.progression.between(starts[first], starts[min(index + 4, len(starts) - 1)]), draft.arrangement)
    offered = []
    for chord in find_alternatives(draft, index, take.composition.brief, lead_in_of(take), style):
        edited = near.with_slots(draft.slots()[first : index + 4]).with_chords(index - first, [chord])
        voicing = edited.arrangement.voicings(edited.progression)[index - first]
        offered.append({**chord_names(edited.progression)[index - first], "pitches": voicing and voicing.pitches})
    return offered


def composition_state(composition: Composition, selected: str = "", takes: Sequence[Take] = ()) -> dict[str, Any]:
    """Every take in brief, and in full the `selected` one, or else the most edited. A visitor's `takes` are given."""
    rows = list(takes or composition.takes.all())
    current = next((take for take in rows if str(_id(take)) == selected), composition.most_edited(rows))
    job = None if rows else composition.job
    state = CompositionState(
        url=composition.get_absolute_url() if composition.pk else reverse("composer"),
        seed=composition.brief.seed,
        continues=composition.lead_in_data.get("title"),
        job=job.status() if job else None,
        takes=[TakeSummary(_id(take), take.url, take.opening) for take in rows],
        take=take_state(current) if current else None,
    )
    return dict(to_builtins(state))


def take_state(take: Take) -> dict[str, Any]:
    draft = take.draft
    music, band, free = draft.progression, draft.arrangement, free_bars(draft)
    settings = {name: getattr(band, name) for name in ("groove", "energy", "complexity")}
    state = TakeState(
        id=_id(take),
        url=take.url,
        revision=take.revision,
        can_undo=bool(take.undo_data),
        can_redo=bool(take.redo_data),
        settings={**settings, **BandForm.initial_of(band), "title": music.title, "tempo": music.tempo},
        pulse=music.meter.pulse,
        locked=sorted(draft.locked),
        held=sorted(set(range(draft.bar_count)) - free - draft.locked),
        free=len(free),
        first_to_hear=max(0, min(free, default=0) - BARS_BEFORE_A_BRIDGE) if take.composition.brief.is_bridge else 0,
        spans=_spans(draft),
        sections=_sections(draft, free),
        opening=take.opening,
        score=score(music, band),
        extras={name: extra(draft) for name, extra in EXTRAS.items()},
    )
    return dict(to_builtins(state))


def _id(take: Take) -> int | None:
    return take.pk or take.trial_number


def _spans(draft: Draft) -> list[SpanState]:
    music = draft.progression
    return [
        SpanState(
            beats=beats,
            pitches=voicing.pitches if voicing else [],
            tones=[
                (degree.semitones, str(note.plain())) for degree, note in zip(chord.degrees, chord.notes, strict=True)
            ]
            if chord
            else [],
            top=top,
            styled=styled,
            meaning=_meaning(music, index),
        )
        for index, ((chord, beats, top, styled), voicing) in enumerate(
            zip(draft.slots(), draft.arrangement.voicings(music), strict=True)
        )
    ]


def _meaning(music: Progression, index: int) -> str:
    chord, key = music.spans[index].chord, music.key_at(music.starts[index])
    others = (span.chord for span in music.spans[index + 1 :] if not (chord and chord.sounds_like(span.chord)))
    return in_words(chord, key, next(others, None)) if key else ""


def _sections(draft: Draft, free: frozenset[int]) -> list[SectionState]:
    bars, blocks, usual = bars_of(draft), blocks_of(draft.progression), draft.usual_energies()
    times = Counter(block.family for block in blocks)
    free_in = Counter(block.family for block in blocks for bar in block.bars if bar in free)
    return [
        SectionState(
            name=name,
            first=span[0],
            last=span[-1],
            family=family,
            times=times[family],
            energy=bars[span[0]].energy or "",
            usual=usual[span[0]],
            key=str(bars[span[0]].key),
            free=free_in[family],
        )
        for name, span, family in blocks
    ]
