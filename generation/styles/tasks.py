"""Training styles in the background. A run changes its style only when it succeeds."""

import time
from collections.abc import Callable
from dataclasses import replace

from django.core.files.base import ContentFile
from django.db import transaction
from msgspec import Struct

from accounts.models import User
from generation.core import jobs
from generation.core.jobs import queueing
from generation.core.jobs.running import REPORT_SECONDS, Superseded
from generation.core.limits import LimitExceeded, check_storage
from generation.core.models import Job, Queue
from generation.ml.styles import training
from generation.ml.styles.files import TrainedStyle, foundation
from generation.ml.styles.recipe import Recipe
from generation.ml.weights import base_model
from generation.music.stored import Document, Format
from generation.styles.access import load_style
from generation.styles.models import TRAIN, Style, StyleQuerySet, Visibility
from generation.styles.reports import REPORT, StyleReport, make_findings
from generation.styles.services import save_style
from generation.styles.signatures import discreet_signature, quoted_signature

DEADLINE_SECONDS = 600


class Training(Struct):
    recipe: Document
    base: str  # the foundation that was current when it was asked for


TRAINING = Format("job", Training)


def new_style(owner: User | None, name: str, recipe: Recipe) -> Style:
    """Untrained, private and not yet saved."""
    return Style(owner=owner, name=name, recipe=recipe.to_dict(), signature_data=quoted_signature(recipe).to_dict())


def install(style: Style, trained: TrainedStyle) -> None:
    """Make an adapter the version in use. The stored file has no recipe, so it can never leak one."""
    style.adapter.save("", ContentFile(trained.without_recipe().to_bytes()), save=False)
    style.version += 1
    style.base_hash = trained.base
    style.passages_data = [passage.to_dict() for passage in trained.passages]
    style.report = REPORT.dump(StyleReport([round(loss, 4) for loss in trained.losses]))


@transaction.atomic
def teach(owner: User, name: str, recipe: Recipe) -> Style:
    check_storage(owner.pk)
    style = new_style(owner, name, recipe)
    save_style(style)
    start(style, recipe)
    return style


@transaction.atomic
def start(style: Style, recipe: Recipe) -> Job:
    """Train from this recipe, in place of any run that is under way."""
    for earlier in style.jobs.all():
        jobs.cancel(earlier)
    job = train.submit(style, TRAINING.dump(Training(recipe.to_dict(), foundation(base_model()))))
    # Each holds a copy of its recipe, and only the latest can be retried.
    style.jobs.exclude(pk=job.pk).delete()
    return job


def latest_recipe(style: Style) -> Recipe:
    """What was last asked for, even if that run failed."""
    job = style.training
    return Recipe.from_dict(TRAINING.load(job.params).recipe if job else style.recipe)


@jobs.handler(TRAIN, Queue.TRAINING, deadline=DEADLINE_SECONDS)
def train(run: jobs.Run) -> None:
    recipe = Recipe.from_dict(TRAINING.load(run.params).recipe)
    trained = training.train_style(base_model(), recipe, progress_of(run))
    discreet = discreet_signature(trained, recipe)
    with run.commit() as style:
        private = style.visibility == Visibility.PRIVATE
        # A card that others have seen changes only along with what it stands for.
        if not style.signature_by_hand and (private or _teaches_otherwise(recipe, Recipe.from_dict(style.recipe))):
            style.signature_data = (quoted_signature(recipe) if private and recipe.taught else discreet).to_dict()
        if style.example:
            style.visibility = Visibility.PUBLIC
        style.recipe = recipe.to_dict()
        install(style, trained)
        save_style(style)
    # A member with more outdated styles than may wait at once gets the next one queued as each finishes.
    tried = Job.objects.filter(kind=TRAIN, owner=style.owner, params__base=trained.base).values("object_id")
    retrain_outdated(Style.objects.filter(owner=style.owner).exclude(pk__in=tried))


def _teaches_otherwise(recipe: Recipe, earlier: Recipe) -> bool:
    """Whether what the signature stands for has changed."""
    return quoted_signature(recipe) != quoted_signature(earlier)


@jobs.handler("report_style", Queue.TRAINING, deadline=120)
def measure(run: jobs.Run) -> None:
    style: Style = run.subject
    recipe = Recipe.from_dict(style.recipe)
    findings = make_findings(load_style(style), recipe, lambda share: run.progress(share, "Measuring"))
    with run.commit() as fresh:
        if fresh.version == style.version:
            fresh.report = REPORT.dump(StyleReport(REPORT.load(fresh.report).losses, findings))
            fresh.save(update_fields=["report"])


def measuring(style: Style) -> Job:
    """The job that makes this version's report."""
    params = {"style_version": style.version}
    return style.jobs.filter(kind=measure.kind, params=params).first() or measure.submit(style, params)


def progress_of(run: jobs.Run) -> Callable[[float, str], None]:
    """The site's own runs go back into the queue as soon as a member is waiting."""
    if run.job.owner_id:
        return run.progress
    waiting = Job.objects.filter(queue=Queue.TRAINING, state=Job.State.QUEUED, owner__isnull=False)
    next_look = 0.0

    def progress(share: float, stage: str) -> None:
        nonlocal next_look
        run.progress(share, stage)
        if time.monotonic() >= next_look:
            next_look = time.monotonic() + REPORT_SECONDS
            if waiting.exists():
                queueing.change(run.job, Job.State.RUNNING, state=Job.State.QUEUED)
                raise Superseded

    return progress


def _as_shared(style: Style) -> Recipe:
    """Others can read a style's passages, so retraining that nobody asked for must not turn a piece into one."""
    recipe = Recipe.from_dict(style.recipe)
    unseen = style.visibility != Visibility.PRIVATE and not style.passages_data
    return replace(recipe, never_whole=True) if unseen and not recipe.targets else recipe


def retrain_outdated(styles: StyleQuerySet) -> None:
    """Queue each style that was trained on other base weights, from its recipe."""
    busy = Job.objects.filter(kind=TRAIN, state__in=Job.ACTIVE).values("object_id")
    due = styles.exclude(base_hash=foundation(base_model())).exclude(pk__in=busy).exclude(version=0, example=None)
    full = set()
    for pk, owner in list(due.order_by("pk").values_list("pk", "owner")):
        if owner not in full and (style := Style.objects.filter(pk=pk).first()):
            try:
                start(style, _as_shared(style))
            except LimitExceeded:
                full.add(owner)
