"""Reworking a piece, and the music and style that belong to a take."""

from dataclasses import replace

from django.db import transaction

from accounts.models import User
from generation.composer.models import Composition, Take
from generation.core.limits import check_storage
from generation.library.models import Piece
from generation.ml.adapters import Adapter
from generation.music.briefs import Brief
from generation.music.drafts import Draft, up_to_last_chord
from generation.music.errors import MusicError
from generation.music.progression import Progression
from generation.music.prompts import MAX_MEASURES, label_complexity, label_ending
from generation.styles import access

MAX_REWORKED_BARS = 512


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


def usable_adapter(pk: int | None, member: User) -> Adapter | None:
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
