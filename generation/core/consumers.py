"""What every websocket of the site has in common."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from asgiref.sync import sync_to_async
from channels.auth import get_user
from channels.consumer import get_handler_name
from channels.exceptions import StopConsumer
from channels.generic.websocket import AsyncJsonWebsocketConsumer

from generation.core import events, limits

logger = logging.getLogger(__name__)

# Close codes. A page reconnects after any but FORBIDDEN.
FORBIDDEN = 4403
TRY_AGAIN = 4503


class SiteConsumer(AsyncJsonWebsocketConsumer):
    """A JSON socket that limits how often one client connects, and closes when its member signs out or is deleted."""

    # Events arrive through `watch`, on one channel for the whole process instead of one for each socket.
    channel_layer_alias = "none"

    async def __call__(self, scope: dict[str, Any], receive: Callable, send: Callable) -> None:
        self.watching: dict[str, asyncio.Task[None]] = {}
        self.scope, self.base_send = scope, send
        try:
            # Channels' own loop makes a task for each message, to wait on a channel layer too.
            with suppress(StopConsumer):
                while True:
                    await self.dispatch(await receive())
        finally:
            for task in self.watching.values():
                task.cancel()

    async def dispatch(self, message: dict[str, Any]) -> None:
        # Channels would first hop to the one database thread, where every message waits behind any slow query.
        await getattr(self, get_handler_name(message))(message)

    async def websocket_connect(self, message: dict[str, Any]) -> None:
        member = self.scope["user"].pk
        try:
            await sync_to_async(limits.spend)("socket", member or (self.scope.get("client") or [""])[0])
        except limits.LimitExceeded:
            await self.close()
            return
        await super().websocket_connect(message)
        if member and "session" in self.scope:
            self.watch(f"member.{member}", self.check_signed_in, every=300)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None, **kwargs: Any) -> None:
        try:
            content = await self.decode_json(text_data or "")
        except (ValueError, RecursionError):
            content = None
        if isinstance(content, dict):
            await self.receive_json(content)
        else:
            await self.send_error("A message must be a JSON object.")

    async def send_error(self, message: str) -> None:
        await self.send_json({"type": "error", "message": message})

    def watch(self, topic: str, check: Callable[[], Awaitable[None]], every: float = 30) -> None:
        """Call `check` now, whenever `events.publish(topic)` is called anywhere, and every so many seconds."""

        async def keep_watching() -> None:
            try:
                await events.watch(topic, check, every)
            except Exception:
                # A socket that can no longer check what it may serve must not stay open.
                logger.exception("Watching %s failed", topic)
                await self.close(TRY_AGAIN)

        self.unwatch(topic)
        self.watching[topic] = asyncio.create_task(keep_watching())

    def unwatch(self, topic: str) -> None:
        if task := self.watching.pop(topic, None):
            task.cancel()

    async def check_signed_in(self) -> None:
        session = self.scope["session"]
        user = await get_user({"session": session.__class__(session.session_key)})
        if not user.is_authenticated:
            await self.close(FORBIDDEN)


class NoSuchSocket(AsyncJsonWebsocketConsumer):
    channel_layer_alias = "none"

    async def connect(self) -> None:
        await self.close()
