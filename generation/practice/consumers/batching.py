"""The steps that are waiting share one batch of the model, which costs each of them far less."""

import asyncio
from collections.abc import Callable, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

from generation.ml.adapters import Adapter
from generation.practice.consumers.base import executor
from generation.practice.presenters.room import RoomState, describe_room
from generation.practice.room import Room, RoomChange, next_ideas

# Each further step in a batch puts off the next batch, so a crowd shares large ones and a few players never wait.
GATHERING_SECONDS_A_STEP, MOST_GATHERING_SECONDS = 0.005, 0.055


class WaitingStep(NamedTuple):
    room: Room
    act: Callable[[], RoomChange]
    adapter: Adapter | None
    guitar: bool


def take_steps(steps: Sequence[WaitingStep]) -> list[RoomState | Exception]:
    """All that a step costs but its message. One whose action fails spoils no other."""
    outcomes: dict[int, RoomState | Exception] = {}
    moves: dict[int, RoomChange] = {}
    for at, step in enumerate(steps):
        try:
            moves[at] = step.act()
        except Exception as error:
            outcomes[at] = error
    found = next_ideas([(steps[at].room, steps[at].adapter) for at in moves])
    for (at, move), ideas in zip(moves.items(), found, strict=True):
        outcomes[at] = describe_room(steps[at].room, ideas, move, guitar=steps[at].guitar)
    return [outcomes[at] for at in range(len(steps))]


class Batcher:
    def __init__(self) -> None:
        self._waiting: list[tuple[WaitingStep, asyncio.Future[RoomState | Exception]]] = []
        self._running: asyncio.Task[None] | None = None

    async def take(self, step: WaitingStep) -> RoomState:
        future = asyncio.get_running_loop().create_future()
        self._waiting.append((step, future))
        self._running = self._running or asyncio.create_task(self._run())
        outcome: RoomState | Exception = await future
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    async def _run(self) -> None:
        loop = asyncio.get_running_loop()
        while self._waiting:
            batch, self._waiting, started = self._waiting, [], loop.time()
            steps = [step for step, _ in batch]
            try:
                outcomes = await loop.run_in_executor(executor, take_steps, steps)
            except Exception as error:
                outcomes = [error] * len(batch)
            for (_, future), outcome in zip(batch, outcomes, strict=True):
                if not future.cancelled():
                    future.set_result(outcome)
            gathering = min(GATHERING_SECONDS_A_STEP * (len(batch) - 1), MOST_GATHERING_SECONDS)
            await asyncio.sleep(started + gathering - loop.time())
        self._running = None


_batchers: WeakKeyDictionary[asyncio.AbstractEventLoop, Batcher] = WeakKeyDictionary()


async def take_step(step: WaitingStep) -> RoomState:
    loop = asyncio.get_running_loop()
    if loop not in _batchers:
        _batchers[loop] = Batcher()
    return await _batchers[loop].take(step)
