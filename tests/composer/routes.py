from generation.composer.models import Composition, Take
from generation.music.briefs import Brief
from generation.music.drafts import Draft
from tests.access import MEMBERS, OWNER, Route, routes
from tests.styles.made import reference_progression

ROUTES = [
    *routes(MEMBERS, (), "composer", "composer_generate", "composer_words", "composer_history"),
    *routes(OWNER, ("{composition}",), "composition", "composition_state", "composition_delete"),
    *routes(OWNER, ("{take}",), "take", "take_edit", "take_regenerate", "take_alternatives", "take_save"),
    Route("take_download", OWNER, ("{take}", "mid")),
]


def add_things(things, alice):
    composition = Composition.objects.create(owner=alice, brief_data=Brief().to_dict())
    draft = Draft(reference_progression(), Brief().arrangement)
    things.composition = composition.pk
    things.take = Take.objects.create(owner=alice, composition=composition, draft_data=draft.to_dict()).pk
