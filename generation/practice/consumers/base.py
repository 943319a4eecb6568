"""What the practice sockets share: one reply to each message, limits on the pace, and a thread for the model."""

import asyncio
import logging
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from operator import or_
from time import monotonic
from typing import Any, ClassVar, TypeVar
from weakref import WeakValueDictionary

import msgspec
from django.conf import settings
from django.http import Http404

from generation.core.consumers import SiteConsumer
from generation.core.disk import DISK_FULL, is_disk_full
from generation.music.errors import MusicError
from generation.practice.consumers.messages import SocketRequest
from generation.practice.presenters.replies import Refused, Reply

logger = logging.getLogger(__name__)
T = TypeVar("T")

# Steps a second, and at once, for one socket and for one member or address. A whole class may share an address.
SOCKET_PACE = (20, 80)
PERSON_PACE = (120, 800)
SOCKETS_A_PERSON = 100
GONE = "That is no longer available to you."

# A socket waits for each reply, so the queue never holds more than one step for each and serves them in turn.
executor = ThreadPoolExecutor(1, "practice")


class Allowance:
    """A token bucket, kept in the process: a trip to the shared cache would cost more than a step."""

    def __init__(self, pace: tuple[int, int]) -> None:
        self.rate, self.burst = pace
        self.left, self.counted = float(self.burst), monotonic()
        self.sockets = 0

    def wait(self) -> float:
        """The seconds until one more step is allowed."""
        now = monotonic()
        self.left, self.counted = min(self.burst, self.left + (now - self.counted) * self.rate), now
        return max(0, (1 - self.left) / self.rate)


_people: WeakValueDictionary[int | str, Allowance] = WeakValueDictionary()


class PracticeConsumer(SiteConsumer):
    """The page holds the session and sends it again on connecting, so nothing is lost with a socket or a process."""

    # The name of the method that answers each kind of message.
    handlers: ClassVar[Mapping[type[SocketRequest], str]] = {}
    _requests: ClassVar[Any]

    def __init_subclass__(cls) -> None:
        cls._requests = reduce(or_, cls.handlers) if cls.handlers else None

    async def __call__(self, scope: dict[str, Any], receive: Callable, send: Callable) -> None:
        who = scope["user"].pk or (scope.get("client") or [""])[0]
        self.person = _people.setdefault(who, Allowance(PERSON_PACE))
        self.allowances = (Allowance(SOCKET_PACE), self.person)
        self.person.sockets += 1
        try:
            await super().__call__(scope, receive, send)
        finally:
            self.person.sockets -= 1

    async def connect(self) -> None:
        crowded = settings.RATE_LIMITS_ON and self.person.sockets > SOCKETS_A_PERSON
        await (self.close() if crowded else self.accept())

    def spend(self, steps: float) -> None:
        for allowance in self.allowances:
            allowance.left -= steps

    async def receive_json(self, content: dict[str, Any], **_: Any) -> None:
        number = content.get("id")
        reply = await self._reply(content)
        reply.id = number if type(number) is int and 0 <= number < 2**53 else None
        await self.send(msgspec.json.encode(reply).decode())

    async def _reply(self, content: dict[str, Any]) -> Reply:
        if settings.RATE_LIMITS_ON:
            if wait := max(allowance.wait() for allowance in self.allowances):
                return Refused(f"That is over the limit of {SOCKET_PACE[0]} messages a second.", round(wait, 3))
            self.spend(1)
        try:
            request = msgspec.convert(content, self._requests)
            reply: Reply = await getattr(self, self.handlers[type(request)])(request)
            return reply
        except (msgspec.ValidationError, MusicError, UnicodeError) as error:
            # JSON can carry half a surrogate pair, which a message may quote.
            return Refused(str(error).encode(errors="replace").decode())
        except Http404:
            return Refused(GONE, gone=True)
        except Exception as error:
            # Were the socket to close, the page would reconnect and send the same message for ever.
            logger.exception("A practice step failed")
            return Refused(DISK_FULL if is_disk_full(error) else "That step failed.")

    async def think(self, work: Callable[..., T], *arguments: Any) -> T:
        """Run the model off the event loop, and off the thread that database queries wait for."""
        return await asyncio.get_running_loop().run_in_executor(executor, work, *arguments)

    async def withdraw(self, message: str) -> None:
        await self.send_json({"type": "withdrawn", "message": message})
