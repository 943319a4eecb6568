"""
Tell open sockets, in whichever process they are, that something they depend on has changed.

An event is only a topic such as `job.12`. Whoever hears it reads the database again, and does so now and then
without being told, so a lost event costs a delay and nothing else. Events travel through the Redis channel layer,
or on an embedded site through a named pipe in the data folder.
"""

import asyncio
import logging
import os
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from asgiref.sync import async_to_sync
from channels.layers import get_channel_layer
from django.conf import settings
from django.db import transaction

logger = logging.getLogger(__name__)

BROKER_ERRORS: tuple[type[Exception], ...] = ()
if settings.REDIS_URL:
    import redis

    BROKER_ERRORS = (redis.ConnectionError, redis.TimeoutError)

GROUP = "events"
REJOIN_SECONDS = 5

_watchers: defaultdict[str, set[asyncio.Event]] = defaultdict(set)
_listener: asyncio.Task[None] | None = None


def publish(topic: str) -> None:
    """Wake the topic's watchers once the current transaction commits."""
    transaction.on_commit(partial(_send_to_redis if settings.REDIS_URL else _send_to_pipe, topic))


async def watch(topic: str, check: Callable[[], Awaitable[None]], every: float) -> None:
    """Call `check` now, after each event on the topic, and at least every so many seconds, until cancelled."""
    global _listener
    if _listener is None or _listener.done():
        _listener = asyncio.create_task(_listen_to_redis() if settings.REDIS_URL else _listen_to_pipe())
    changed = asyncio.Event()
    _watchers[topic].add(changed)
    try:
        while True:
            changed.clear()
            await check()
            with suppress(TimeoutError):
                async with asyncio.timeout(every):
                    await changed.wait()
    finally:
        _watchers[topic].discard(changed)
        if not _watchers[topic]:
            del _watchers[topic]


def _wake(*topics: str) -> None:
    for topic in topics:
        for changed in _watchers.get(topic, ()):
            changed.set()


def _pipe() -> Path:
    return settings.DATA_DIR / "events"


def _send_to_pipe(topic: str) -> None:
    # The pipe refuses to open when no web process reads it, and then nobody is waiting.
    with suppress(OSError), open(os.open(_pipe(), os.O_WRONLY | os.O_NONBLOCK), "wb", buffering=0) as pipe:
        pipe.write(f"{topic}\n".encode())


async def _listen_to_pipe() -> None:
    with suppress(FileExistsError):
        os.mkfifo(_pipe(), 0o600)
    # Opened for writing too, so that it does not reach its end whenever a writer closes it.
    pipe = os.open(_pipe(), os.O_RDWR | os.O_NONBLOCK)
    loop = asyncio.get_running_loop()
    loop.add_reader(pipe, lambda: _wake(*os.read(pipe, 1 << 16).decode().split()))
    try:
        await asyncio.Future()
    finally:
        loop.remove_reader(pipe)
        os.close(pipe)


def _send_to_redis(topic: str) -> None:
    try:
        async_to_sync(get_channel_layer().group_send)(GROUP, {"type": "changed", "topic": topic})
    except BROKER_ERRORS as error:
        logger.warning("Could not publish %s: %s", topic, error)


async def _listen_to_redis() -> None:
    layer = get_channel_layer()

    async def stay_joined(channel: str) -> None:
        # Membership expires, and a restarted Redis has forgotten it.
        while True:
            await asyncio.sleep(REJOIN_SECONDS)
            await layer.group_add(GROUP, channel)

    while True:
        try:
            channel = await layer.new_channel()
            await layer.group_add(GROUP, channel)
            _wake(*_watchers)  # Anything may have happened while we were not listening.
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(stay_joined(channel))
                while True:
                    _wake((await layer.receive(channel))["topic"])
        except* BROKER_ERRORS:
            logger.warning("Lost the connection to Redis; trying again")
            await asyncio.sleep(1)
