"""Harmonising and reharmonising, in the quick worker."""

import secrets
from dataclasses import replace

from django.db import transaction
from msgspec import Struct

from accounts.models import User
from generation.composer.models import Composition, Take
from generation.composer.services import add_takes, create, usable_adapter
from generation.core import jobs
from generation.core.models import Queue
from generation.library.models import Piece
from generation.ml.harmonising.keys import with_heard_keys
from generation.ml.harmonising.listening import check_length, check_melody, listen
from generation.ml.harmonising.reharmonising import reharmonise
from generation.ml.harmonising.takes import brief_for, harmonise, without_chords
from generation.music.briefs import RANDOM_SEEDS
from generation.music.drafts import Draft, up_to_last_chord
from generation.music.errors import MusicError
from generation.music.keys import Key
from generation.music.progression import MelodyNote, Progression, Span
from generation.music.stored import Format

# From here on, chords that keep to the key's triads would leave nowhere to go.
_FAR = 50


class Harmonising(Struct):
    style: int | None
    distance: int | None = None  # None starts from the melody alone
    key: str = ""
    revision: int = 0  # of the take, when one is reharmonised


HARMONISING = Format("job", Harmonising)


def _starting_point(piece: Progression, asked: Harmonising) -> Progression:
    if asked.distance is None:
        check_melody(tune := without_chords(piece))
        return tune
    check_length(music := up_to_last_chord(piece))
    return music


def start(owner: User, piece: Piece, asked: Harmonising, **settings: object) -> Composition:
    """A composition that is waiting for its takes."""
    music = _starting_point(piece.progression, asked)
    style = usable_adapter(asked.style, owner)
    brief = brief_for(music, style, seed=secrets.randbelow(RANDOM_SEEDS), **settings)
    if brief.complexity == "low" and not settings.get("complexity") and (asked.distance or 0) >= _FAR:
        brief = replace(brief, complexity="medium")
    with transaction.atomic():
        composition = create(owner, brief, [], piece=piece, style_id=asked.style)
        write_takes.submit(composition, HARMONISING.dump(asked))
    return composition


@jobs.on_start(Queue.QUICK, jobs.WEB)
def warm_up() -> None:
    tune = with_heard_keys(Progression((Span(None, 8),), melody=(MelodyNote(0, 8, 60),)))
    harmonise(listen(tune), brief_for(tune, takes=1))


@jobs.handler("harmonise", Queue.QUICK)
def write_takes(run: jobs.Run) -> None:
    composition: Composition = run.subject
    asked, brief = HARMONISING.load(run.params), composition.brief
    if composition.piece is None:
        raise MusicError("The piece was deleted before its chords were written.")
    music, style = _starting_point(composition.piece.progression, asked), usable_adapter(asked.style, composition.owner)
    if asked.distance is None:
        music = with_heard_keys(music, Key.parse(asked.key) if asked.key else None)
        drafts = harmonise(listen(music), brief, style)
        brief = replace(brief, key=str(music.key), groove=drafts[0].arrangement.groove)
    else:
        drafts = reharmonise(Draft(music, brief.arrangement), brief, asked.distance / 100, style)
    with run.commit() as composition:
        composition.brief_data = brief.to_dict()
        composition.save()
        add_takes(composition, drafts)


@jobs.handler("reharmonise", Queue.QUICK)
def rewrite_take(run: jobs.Run) -> None:
    take: Take = run.subject
    asked, draft = HARMONISING.load(run.params), take.draft
    # Each revision has a seed of its own, so asking again gives something new.
    brief = replace(take.composition.brief, seed=take.composition.brief.seed + 1 + take.revision, takes=1)
    (draft,) = reharmonise(draft, brief, (asked.distance or 0) / 100, usable_adapter(asked.style, take.owner))
    with run.commit() as fresh:
        if fresh.revision != asked.revision:
            raise MusicError("The take was edited while it was being reharmonised, so it was left as it is.")
        fresh.change(draft)
