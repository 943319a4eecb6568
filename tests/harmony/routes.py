from generation.composer.models import Composition, Take
from generation.library.services import save_progression
from generation.music.briefs import Brief
from generation.music.drafts import Draft
from tests.access import OWNER, Route
from tests.harmony.tunes import twinkle_with_chords

_TAKE = ("{sung_take}",)
ROUTES = [
    Route("harmonise", OWNER, ("{sung_piece}",), body={"source": "melody", "distance": 35, "takes": 1}),
    Route("harmony_review", OWNER, _TAKE),
    Route("harmony_offers", OWNER, _TAKE, query="index=0"),
    Route("harmony_preview", OWNER, _TAKE, query="move=simplify&index=5&number=0"),
    Route("harmony_move", OWNER, _TAKE, body={"move": "tensions", "revision": 0}),
    Route("harmony_reharmonise", OWNER, _TAKE, body={"distance": 35}),
    Route("harmony_before", OWNER, _TAKE),
]


def add_things(things, alice):
    piece = save_progression(alice, twinkle_with_chords())
    composition = Composition.objects.create(owner=alice, brief_data=Brief().to_dict(), piece=piece)
    draft = Draft(piece.progression, Brief().arrangement)
    things.sung_piece = piece.pk
    things.sung_take = Take.objects.create(owner=alice, composition=composition, draft_data=draft.to_dict()).pk
