"""A socket that serves one piece, for as long as its player may use it."""

from collections.abc import Callable, Mapping
from datetime import date, timedelta
from typing import NamedTuple

from channels.db import database_sync_to_async
from django.http import Http404
from django.utils import timezone

from generation.music.errors import MusicError
from generation.practice.consumers.base import GONE, PracticeConsumer
from generation.practice.consumers.messages import OpenSource
from generation.practice.services.passages import Excerpt, Opened, asked_in, open_source
from generation.styles.access import count_practice

_STEPS_TO_OPEN = 10
_BARS_A_STEP = 8


class Served(NamedTuple):
    opened: Opened
    excerpt: Excerpt
    asked: dict[str, str]
    utc_offset: timedelta  # the player's, whose midnight ends a day's practice


class SourcedConsumer(PracticeConsumer):
    _served: Served | None = None

    @property
    def served(self) -> Served:
        if self._served is None:
            raise MusicError("Send “open” first.")
        return self._served

    def today(self) -> date:
        return (timezone.now() + self.served.utc_offset).date()

    async def serve(self, request: OpenSource, cut: Callable[[Opened, Mapping[str, str]], Excerpt]) -> Served:
        asked = asked_in({name: str(value) for name, value in request.source.items() if value is not None})
        self.spend(_STEPS_TO_OPEN)
        self.shut()

        def load() -> Served:
            opened = open_source(self.scope["user"], self.scope["session"], asked)
            if opened.source.style and not request.resumed:
                count_practice(opened.source.style)
            return Served(opened, cut(opened, asked), asked, timedelta(minutes=request.utc_offset))

        self._served = await database_sync_to_async(load)()
        source = self.served.opened.source
        self.spend(min(source.bar_count, 1000) / _BARS_A_STEP)
        if source.topic:
            self.watch(source.topic, self.recheck)
        return self.served

    def shut(self) -> None:
        if self._served:
            self.unwatch(self._served.opened.source.topic)
        self._served = None

    async def recheck(self) -> None:
        served = self.served
        try:
            await database_sync_to_async(open_source)(self.scope["user"], self.scope["session"], served.asked)
        except (Http404, MusicError):
            self._served = None
            await self.withdraw(GONE)
            self.unwatch(served.opened.source.topic)
