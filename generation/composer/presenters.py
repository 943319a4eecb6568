"""Takes as the editor is sent them."""

from typing import Any

from django.urls import reverse

from generation.composer.models import Composition, Take
from generation.composer.services import lead_in_of, usable_adapter
from generation.core.score import score
from generation.ml.composing.alternatives import alternatives as find_alternatives
from generation.music.names import chord_names


def alternatives(take: Take, index: int, style_id: int | None) -> list[dict[str, Any]]:
    """Chords that fit between this one's neighbours, each with the pitches to audition it by."""
    draft = take.draft
    found = find_alternatives(
        draft, index, take.composition.brief, lead_in_of(take), usable_adapter(style_id, take.owner)
    )
    offered = []
    for chord in found:
        edited = draft.with_chords(index, [chord])
        voicing = edited.arrangement.voicings(edited.progression)[index]
        offered.append({**chord_names(edited.progression)[index], "pitches": voicing and voicing.pitches})
    return offered


def composition_state(composition: Composition, selected: str = "") -> dict[str, Any]:
    """Every take in brief, and in full the one with the `selected` id, or else the first."""
    rows = list(composition.takes.all())
    current = next((take for take in rows if str(take.pk) == selected), rows[0] if rows else None)
    job = None if rows else composition.job
    return {
        "url": composition.get_absolute_url(),
        "seed": composition.brief.seed,
        "continues": composition.lead_in_data.get("title"),
        "job": job and job.status(),
        "takes": [{"id": take.pk, "url": reverse("take", args=[take.pk]), "opening": take.opening} for take in rows],
        "take": current and take_state(current),
    }


def take_state(take: Take) -> dict[str, Any]:
    draft = take.draft
    progression, arrangement = draft.progression, draft.arrangement
    tops = dict(arrangement.tops)
    spans = [
        {
            "beats": beats,
            "pitches": voicing.pitches if voicing else [],
            "tones": [
                [degree.semitones, str(note.plain())] for degree, note in zip(chord.degrees, chord.notes, strict=True)
            ]
            if chord
            else [],
            "top": tops.get(index),
            "styled": index in draft.styled,
        }
        for index, ((chord, beats), voicing) in enumerate(
            zip(progression.spans, arrangement.voicings(progression), strict=True)
        )
    ]
    settings = {name: getattr(arrangement, name) for name in ("groove", "energy", "complexity", "bass", "drums")}
    return {
        "id": take.pk,
        "url": reverse("take", args=[take.pk]),
        "revision": take.revision,
        "canUndo": bool(take.undo_data),
        "canRedo": bool(take.redo_data),
        "settings": settings | {"title": progression.title, "tempo": progression.tempo},
        "pulse": progression.meter.pulse,
        "locked": sorted(draft.locked),
        "spans": spans,
        "opening": take.opening,
        "score": score(progression, arrangement),
    }
