"""Making compositions, and the music and style that belong to a take."""

from collections.abc import Iterable
from dataclasses import replace

from django.db import transaction

from accounts.models import User
from generation.composer.models import Composition, Take
from generation.core.limits import check_storage
from generation.core.views import Person
from generation.library.models import TITLE_LENGTH, Piece
from generation.ml.adapters import Adapter
from generation.ml.composing.takes import rewrite, write_takes
from generation.ml.harmonising.takes import refit, under_melody
from generation.music.briefs import Brief
from generation.music.drafts import Draft, up_to_last_chord
from generation.music.errors import MusicError
from generation.music.keys import Key
from generation.music.progression import Progression
from generation.music.prompts import label_ending
from generation.music.repeats import relinked
from generation.music.song_forms import MAX_BARS
from generation.styles import access

MAX_REWORKED_BARS = 512


def create(
    owner: User,
    brief: Brief,
    drafts: Iterable[Draft],
    *,
    words: str = "",
    piece: Piece | None = None,
    style_id: int | None = None,
) -> Composition:
    check_storage(owner.pk)
    with transaction.atomic():
        composition = Composition.objects.create(
            owner=owner, brief_data=brief.to_dict(), words=words, style_id=style_id, piece=piece
        )
        add_takes(composition, drafts)
    return composition


def add_takes(composition: Composition, drafts: Iterable[Draft]) -> None:
    for draft in drafts:
        Take.objects.create(owner=composition.owner, composition=composition, draft_data=draft.to_dict())


def new_takes(composition: Composition, style: Adapter | None) -> list[Draft]:
    title = str(composition)[:TITLE_LENGTH]
    drafts = write_takes(composition.brief, composition.lead_in, style)
    return [replace(draft, progression=replace(draft.progression, title=title)) for draft in drafts]


def editable_copy(brief: Brief, piece: Piece) -> Draft:
    if piece.bars > MAX_REWORKED_BARS:
        raise MusicError(f"A piece of more than {MAX_REWORKED_BARS} bars can be continued, but is too long to edit.")
    return brief.copy_of(up_to_last_chord(piece.progression))


def rework(owner: User, brief: Brief, words: str, piece: Piece, style_id: int | None) -> Composition:
    """A composition whose one take is a copy of the piece's own chords."""
    draft = editable_copy(brief, piece)
    chords = draft.progression.chords
    ending = label_ending(chords, chords[0], Key.parse(brief.key))
    brief = replace(brief, form="", measures=min(draft.bar_count, MAX_BARS), ending=ending)
    return create(owner, brief, [draft], words=words, piece=piece, style_id=style_id)


def rewritten(take: Take, draft: Draft, bars: frozenset[int], style: Adapter | None) -> Draft:
    """A draft of this take, with new chords in these bars."""
    # Each revision has a seed of its own, so asking again gives something new.
    brief = replace(take.composition.brief, seed=take.composition.brief.seed + 1 + take.revision)
    if sung := under_melody(draft, bars):
        draft = relinked(draft, refit(draft, brief, style, sung))
    # The harmoniser knows nothing of a section's role, so one with no tune is the composer's.
    return rewrite(draft, brief, lead_in_of(take), style, bars - sung) if bars - sung else draft


def usable_adapter(pk: int | None, person: Person) -> Adapter | None:
    if pk is None:
        return None
    if (style := access.still_usable(pk, person)) is None:
        raise MusicError("That style is no longer yours to use. Choose another, or none.")
    return access.load_style(style)


def lead_in_of(take: Take) -> Progression | None:
    """The piece that a take continues, transposed as far as the take has been."""
    lead_in, key = take.composition.lead_in, take.draft.progression.key
    if lead_in is None or key is None:
        return lead_in
    return lead_in.transposed(key.tonic.pitch_class - Key.parse(take.composition.brief.key).tonic.pitch_class)


def chosen_music(take: Take, with_piece: bool) -> Draft:
    lead_in = lead_in_of(take) if with_piece else None
    return take.draft.after(lead_in) if lead_in else take.draft
