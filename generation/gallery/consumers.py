"""Tells an open page at once when the style or chart that it shows is no longer shared."""

from contextlib import suppress
from typing import Any

from channels.db import database_sync_to_async
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.urls import path
from msgspec import Struct, ValidationError, convert, to_builtins

from generation.core.consumers import SiteConsumer
from generation.core.sources import row_id
from generation.gallery.services import open_links
from generation.styles.access import visible_styles


class Shown(Struct):
    """What the page shows: a style's id or a link's token, and whether with its melody."""

    style: str = ""
    shared: str = ""
    melody: bool = False


class Standing(Struct):
    type: str  # "shared" or "withdrawn"


class SharingConsumer(SiteConsumer):
    shown: Shown | None = None

    async def receive_json(self, content: dict[str, Any], **kwargs: Any) -> None:
        try:
            shown = convert(content, Shown)
        except ValidationError as error:
            await self.send_error(f"{error}.")
            return
        if self.shown is None:
            self.shown, topic = shown, await self.topic_if_shared(shown)
            await self.send_json(to_builtins(Standing("shared" if topic else "withdrawn")))
            if topic:
                self.watch(topic, self.recheck)

    async def recheck(self) -> None:
        if not await self.topic_if_shared(self.shown):
            await self.send_json(to_builtins(Standing("withdrawn")))

    @database_sync_to_async
    def topic_if_shared(self, shown: Shown) -> str | None:
        with suppress(Http404):
            if shown.style:
                styles = visible_styles(self.scope["user"], self.scope["session"])
                return get_object_or_404(styles, pk=row_id(shown.style)).topic
            link = open_links().filter(token=shown.shared.replace("\0", " ")).first()
            return link.topic if link and link.with_melody >= shown.melody else None
        return None


websocket_urlpatterns = [path("ws/sharing/", SharingConsumer.as_asgi(), name="sharing_socket")]
