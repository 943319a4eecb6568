from generation.composer.models import Composition, Take
from generation.music.briefs import Brief
from generation.music.drafts import Draft
from tests.access import EVERYONE, MEMBERS, NOBODY, OWNER, Route, routes
from tests.styles.made import reference_progression

ASKING = {"words": "2 bars, 1 take"}


def at_its_revision(**values):
    return lambda things: {"revision": Take.objects.get(pk=things.take).revision, **values}


ROUTES = [
    Route("composer", EVERYONE),
    Route("composer_history", MEMBERS),
    Route("composer_generate", MEMBERS, body=ASKING),
    Route("composer_try", EVERYONE, body=ASKING),
    Route("composer_words", EVERYONE, body=ASKING),
    *routes(OWNER, ("{composition}",), "composition", "composition_state", "composition_delete"),
    *routes(OWNER, ("{take}",), "take", "take_save"),
    Route("take_edit", OWNER, ("{take}",), body=at_its_revision(action="transpose", semitones=1)),
    Route("take_regenerate", OWNER, ("{take}",), body=at_its_revision()),
    Route("take_alternatives", OWNER, ("{take}",), query="index=1"),
    Route("take_download", OWNER, ("{take}", "mid")),
    # A trial's takes are in its own session alone, and have numbers of their own.
    *routes(NOBODY, ("{take}",), "trial_take", "trial_take_edit", "trial_take_regenerate", "trial_take_alternatives"),
    Route("trial_take_download", NOBODY, ("{take}", "mid")),
]


def add_things(things, alice):
    composition = Composition.objects.create(owner=alice, brief_data=Brief().to_dict())
    draft = Draft(reference_progression(), Brief().arrangement)
    things.composition = composition.pk
    things.take = Take.objects.create(owner=alice, composition=composition, draft_data=draft.to_dict()).pk
