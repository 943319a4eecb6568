"""What a take was before."""

from generation.composer.models import Take
from generation.music.drafts import Draft, up_to_last_chord
from generation.music.progression import Progression
from generation.music.reharmonising.comparing import changed_spans, laid_beside

_STEPS_SEARCHED = 8


def original_of(take: Take) -> Progression | None:
    """The chords of the piece that a take reworks, if it still has that piece's bars."""
    composition = take.composition
    piece = None if composition.lead_in_data else composition.piece
    if piece is None or not (music := piece.progression).chords:
        return None
    now = take.draft.progression
    return laid_beside(up_to_last_chord(music), now) or laid_beside(music, now)


def before_last_change(take: Take) -> Progression | None:
    """The latest draft with other chords. Steps that only locked, transposed or rearranged it are passed over."""
    now = take.draft.progression
    for stored in take.undo_data[::-1][:_STEPS_SEARCHED]:
        earlier = laid_beside(Draft.from_dict(stored).progression, now)
        if earlier is None or changed_spans(now, earlier):
            return earlier
    return None
