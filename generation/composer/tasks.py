"""Writing and rewriting takes, in the quick worker."""

from dataclasses import replace

from django.db import transaction
from msgspec import Struct

from accounts.models import User
from generation.composer.models import Composition, Take
from generation.composer.services import lead_in_of, usable_adapter
from generation.core import jobs
from generation.core.limits import check_storage
from generation.core.models import Job, Queue
from generation.library.models import TITLE_LENGTH, Piece
from generation.ml.composing.takes import rewrite, write_takes
from generation.music.briefs import Brief
from generation.music.drafts import up_to_last_chord
from generation.music.errors import MusicError
from generation.music.stored import Format


class Writing(Struct):
    style: int | None
    revision: int = 0  # of the take, when it is regenerated


WRITING = Format("job", Writing)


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
        return composition, compose.submit(composition, WRITING.dump(Writing(style_id)))


@jobs.on_start(Queue.QUICK, jobs.WEB)
def warm_up() -> None:
    write_takes(Brief(measures=2, takes=1))


@jobs.handler("compose", Queue.QUICK)
def compose(run: jobs.Run) -> None:
    composition: Composition = run.subject
    asked = WRITING.load(run.params)
    drafts = write_takes(composition.brief, composition.lead_in, usable_adapter(asked.style, composition.owner))
    title = str(composition)[:TITLE_LENGTH]
    with run.commit() as composition:
        for draft in drafts:
            titled = replace(draft, progression=replace(draft.progression, title=title))
            Take.objects.create(owner=composition.owner, composition=composition, draft_data=titled.to_dict())


@jobs.handler("regenerate", Queue.QUICK)
def regenerate(run: jobs.Run) -> None:
    take: Take = run.subject
    asked, brief = WRITING.load(run.params), take.composition.brief
    # Each revision has a seed of its own, so asking again gives something new.
    brief = replace(brief, seed=brief.seed + 1 + take.revision)
    draft = rewrite(take.draft, brief, lead_in_of(take), usable_adapter(asked.style, take.owner))
    with run.commit() as fresh:
        if fresh.revision != asked.revision:
            raise MusicError("The take was edited while it was being regenerated, so it was left as it is.")
        fresh.change(draft)
