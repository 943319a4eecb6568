"""Who may use which style. Every page, socket and job asks here."""

from functools import lru_cache

from django.contrib.sessions.backends.base import SessionBase
from django.core.files.storage import default_storage
from django.db.models import F, Q
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from generation.core.views import Person
from generation.ml.adapters import Adapter
from generation.ml.styles.files import TrainedStyle, foundation
from generation.ml.weights import base_model
from generation.music.errors import MusicError, quoted
from generation.styles.models import Like, Style, StyleQuerySet, Visibility

SESSION_LINKS = "style_links"
MAX_REMEMBERED_LINKS = 50
LOADED_STYLES = 64


def remember_link(user: Person, session: SessionBase, style: Style) -> None:
    """Let this browser, and a member who likes it, use a style for as long as the link that it came by stays valid."""
    tokens = session.get(SESSION_LINKS, [])
    if style.token not in tokens:
        session[SESSION_LINKS] = [style.token, *tokens][:MAX_REMEMBERED_LINKS]
    style.likes.filter(member=user.pk or 0).exclude(token=style.token).update(token=style.token)


def held_link(session: SessionBase, style: Style) -> str:
    return style.token if style.token in session.get(SESSION_LINKS, []) else ""


def linked_styles() -> StyleQuerySet:
    """The styles that their links open."""
    return Style.objects.unblocked().exclude(visibility=Visibility.PRIVATE)


def _held_links(user: Person, session: SessionBase | None) -> Q:
    liked = Like.objects.filter(member=user.pk or 0).values("token")
    return Q(token__in=session.get(SESSION_LINKS, []) if session else []) | Q(token__in=liked)


def _own(user: Person) -> Q:
    # A visitor's pk is None, and so is the owner of a built-in style.
    return Q(owner=user.pk) if user.is_authenticated else Q(pk__in=[])


def owns(user: Person, style: Style) -> bool:
    return user.is_authenticated and style.owner_id == user.pk


def visible_styles(user: Person, session: SessionBase | None) -> StyleQuerySet:
    """The usable styles, and a member's own that are not trained yet."""
    shared = Q(visibility=Visibility.PUBLIC) | Q(_held_links(user, session), visibility=Visibility.LINK)
    return Style.objects.summaries().filter(_own(user) | Q(shared, ~Q(owner__is_active=False), hidden=False))


def usable_styles(user: Person, session: SessionBase | None) -> StyleQuerySet:
    return visible_styles(user, session).filter(version__gt=0)


def still_usable(pk: int, user: Person) -> Style | None:
    """For a job, which has no session: the style that its view checked, unless it has been withdrawn since."""
    reachable = _own(user) | Q(pk__in=linked_styles().filter(pk=pk))
    return Style.objects.summaries().filter(reachable, pk=pk, version__gt=0).first()


def style_choices(user: Person, session: SessionBase | None, including: int | None = None) -> list[Style]:
    """For a menu: the styles owned, liked, opened by link or built in, and the one asked for."""
    liked = Q(pk__in=Like.objects.filter(member=user.pk or 0).values("style"))
    near = _own(user) | liked | _held_links(user, session) | Q(owner=None) | Q(pk=including or 0)
    # The subquery keeps the database from walking the whole gallery.
    styles = usable_styles(user, session).filter(pk__in=Style.objects.filter(near).values("pk"))
    return sorted(styles, key=lambda style: (not owns(user, style), not style.owner_id, style.name))


def count_practice(pk: int) -> None:
    Style.objects.filter(pk=pk).update(practice_count=F("practice_count") + 1)


def load_style(style: Style) -> Adapter:
    """At its normal strength."""
    return load_trained(style).adapter()


def load_trained(style: Style) -> TrainedStyle:
    if style.base_hash != foundation(base_model()):
        raise MusicError(f"{quoted(style.name)} is being retrained for a newer model. Try again in a moment.")
    try:
        return _read(style.adapter.name)
    except FileNotFoundError:
        # Since this row was read, a new version has replaced its file, or the style has gone.
        fresh = Style.objects.summaries().filter(pk=style.pk, version__gt=style.version).first()
        if fresh is None:
            raise MusicError("That style is no longer there.") from None
        return load_trained(fresh)


@lru_cache(maxsize=LOADED_STYLES)
def _read(file_name: str) -> TrainedStyle:
    """Each version has a file name of its own. Nothing about access is cached: callers check that every time."""
    with default_storage.open(file_name) as file:
        return TrainedStyle.from_bytes(file.read(), base_model())


def usable(request: HttpRequest, pk: int) -> Style:
    return get_object_or_404(usable_styles(request.user, request.session), pk=pk)
