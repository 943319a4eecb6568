"""The composer's jobs, and its takes as the editor is sent them."""

from dataclasses import replace
from typing import Any

from django.db import transaction
from django.urls import reverse

from accounts.models import User
from generation import jobs
from generation.limits import check_storage
from generation.ml.adapters import Adapter
from generation.ml.composing.alternatives import alternatives as find_alternatives
from generation.ml.composing.takes import rewrite, write_takes
from generation.models import Job, Queue
from generation.models.composer import Composition, Take
from generation.models.library import TITLE_LENGTH, Piece
from generation.music.briefs import Brief
from generation.music.drafts import Draft, up_to_last_chord
from generation.music.errors import MusicError
from generation.music.progression import Progression
from generation.music.prompts import MAX_MEASURES, label_complexity, label_ending
from generation.music.score import chord_names, score
from generation.services.styles import access

MAX_REWORKED_BARS = 512


def start(owner: User, brief: Brief, words: str, piece: Piece | None, style_id: int | None) -> tuple[Composition, Job]:
    check_storage(owner.pk)
    lead_in = up_to_last_chord(piece.progression) if piece else None
    with transaction.atomic():
        composition = Composition.objects.create(
            owner=owner,
            brief_data=(brief.continuing(lead_in) if lead_in else brief).to_dict(),
            words=words,
            style_id=style_id,
            piece=piece,
            lead_in_data=lead_in.to_dict() if lead_in else {},
        )
        return composition, compose.submit(composition, {"style": style_id})


def rework(owner: User, brief: Brief, words: str, piece: Piece, style_id: int | None) -> Composition:
    """A composition whose one take is a copy of the piece's own chords."""
    check_storage(owner.pk)
    music = up_to_last_chord(piece.progression)
    if piece.bars > MAX_REWORKED_BARS:
        raise MusicError(f"A piece of more than {MAX_REWORKED_BARS} bars can be continued, but not reworked.")
    assert music.key
    brief = replace(
        brief.continuing(music),
        key=str(music.key),
        measures=min(piece.bars, MAX_MEASURES),
        complexity=label_complexity(music.chords, music.key),
        ending=label_ending(music.chords, music.chords[0], music.key),
    )
    draft = Draft(replace(music, tempo=brief.played_tempo), brief.arrangement)
    with transaction.atomic():
        composition = Composition.objects.create(
            owner=owner, brief_data=brief.to_dict(), words=words, style_id=style_id, piece=piece
        )
        Take.objects.create(owner=owner, composition=composition, draft_data=draft.to_dict())
    return composition


@jobs.on_start(Queue.QUICK, jobs.WEB)
def warm_up() -> None:
    write_takes(Brief(measures=2, takes=1))


@jobs.handler("compose", Queue.QUICK)
def compose(run: jobs.Run) -> None:
    composition: Composition = run.subject
    drafts = write_takes(composition.brief, composition.lead_in, _style(run.params["style"], composition.owner))
    title = str(composition)[:TITLE_LENGTH]
    with run.commit() as composition:
        for draft in drafts:
            titled = replace(draft, progression=replace(draft.progression, title=title))
            Take.objects.create(owner=composition.owner, composition=composition, draft_data=titled.to_dict())


@jobs.handler("regenerate", Queue.QUICK)
def regenerate(run: jobs.Run) -> None:
    take: Take = run.subject
    brief = take.composition.brief
    # Each revision has a seed of its own, so asking again gives something new.
    brief = replace(brief, seed=brief.seed + 1 + take.revision)
    draft = rewrite(take.draft, brief, lead_in_of(take), _style(run.params["style"], take.owner))
    with run.commit() as fresh:
        if fresh.revision != run.params["revision"]:
            raise MusicError("The take was edited while it was being regenerated, so it was left as it is.")
        fresh.change(draft)


def alternatives(take: Take, index: int, style_id: int | None) -> list[dict[str, Any]]:
    """Chords that fit between this one's neighbours, each with the pitches to audition it by."""
    draft = take.draft
    found = find_alternatives(draft, index, take.composition.brief, lead_in_of(take), _style(style_id, take.owner))
    offered = []
    for chord in found:
        edited = draft.with_chords(index, [chord])
        voicing = edited.arrangement.voicings(edited.progression)[index]
        offered.append({**chord_names(edited.progression)[index], "pitches": voicing and voicing.pitches})
    return offered


def _style(pk: int | None, member: User) -> Adapter | None:
    if pk is None:
        return None
    if (style := access.still_usable(pk, member)) is None:
        raise MusicError("That style is no longer yours to use. Choose another, or none.")
    return access.load_style(style)


def lead_in_of(take: Take) -> Progression | None:
    """The piece that a take continues, transposed as far as the take has been."""
    lead_in, key = take.composition.lead_in, take.draft.progression.key
    asked = take.composition.brief.prompt.key
    if lead_in is None or key is None or asked is None:
        return lead_in
    return lead_in.transposed(key.tonic.pitch_class - asked.tonic.pitch_class)


def chosen_music(take: Take, with_piece: bool) -> Draft:
    lead_in = lead_in_of(take) if with_piece else None
    return take.draft.after(lead_in) if lead_in else take.draft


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
