"""Writing and rewriting takes, in the quick worker."""

from django.db import transaction
from msgspec import Struct

from accounts.models import User
from generation.composer import services
from generation.composer.models import Composition, Take
from generation.core import jobs
from generation.core.limits import check_storage
from generation.core.models import Job, Queue
from generation.library.models import Piece
from generation.ml.composing.takes import free_bars, write_bridges, write_takes
from generation.music.briefs import Brief
from generation.music.drafts import Draft, up_to_last_chord
from generation.music.errors import MusicError
from generation.music.stored import Document, Format


class Writing(Struct):
    style: int | None
    # When a take is regenerated: its revision, and the place of the section if it is only one.
    revision: int = 0
    section: int | None = None
    song: Document | None = None  # the draft that a bridge is for


WRITING = Format("job", Writing, version=2)


def start(owner: User, brief: Brief, words: str, piece: Piece | None, style_id: int | None) -> tuple[Composition, Job]:
    check_storage(owner.pk)
    song = services.editable_copy(brief, piece).to_dict() if piece and brief.is_bridge else None
    with transaction.atomic():
        composition = Composition.objects.create(
            owner=owner,
            brief_data=brief.to_dict(),
            words=words,
            style_id=style_id,
            piece=piece,
            lead_in_data=up_to_last_chord(piece.progression).to_dict() if piece and not song else {},
        )
        return composition, compose.submit(composition, WRITING.dump(Writing(style_id, song=song)))


@jobs.on_start(Queue.QUICK, jobs.WEB)
def warm_up() -> None:
    write_takes(Brief(measures=2, takes=1))


@jobs.handler("compose", Queue.QUICK)
def compose(run: jobs.Run) -> None:
    composition: Composition = run.subject
    asked = WRITING.load(run.params)
    style = services.usable_adapter(asked.style, composition.owner)
    if asked.song:
        drafts = write_bridges(composition.brief, Draft.from_dict(asked.song), style)
    else:
        drafts = services.new_takes(composition, style)
    with run.commit() as composition:
        services.add_takes(composition, drafts)


@jobs.handler("regenerate", Queue.QUICK)
def regenerate(run: jobs.Run) -> None:
    take: Take = run.subject
    asked = WRITING.load(run.params)
    _check_unedited(take, asked)
    style = services.usable_adapter(asked.style, take.owner)
    draft = services.rewritten(take, take.draft, free_bars(take.draft, asked.section), style)
    with run.commit() as fresh:
        _check_unedited(fresh, asked)
        fresh.change(draft)


def _check_unedited(take: Take, asked: Writing) -> None:
    if take.revision != asked.revision:
        raise MusicError("The take was edited while it was being regenerated, so it was left as it is.")
