"""The socket for exploring: a chord in, the next chords out."""

from collections.abc import Awaitable, Callable

from channels.db import database_sync_to_async
from django.http import Http404
from django.shortcuts import get_object_or_404

from generation.ml.adapters import Adapter
from generation.ml.styles.files import STRENGTHS
from generation.ml.suggesting import REPLAYED_CHORDS
from generation.ml.weights import base_model
from generation.music.errors import MusicError
from generation.practice.consumers.base import PracticeConsumer, Reply
from generation.practice.consumers.messages import Message
from generation.practice.presenters.room import CHARTED_CHORDS, describe_readings, describe_room
from generation.practice.room import Played, Room
from generation.styles import access
from generation.styles.models import Style

_CHORDS_READ_IN_A_STEP = 24


class RoomConsumer(PracticeConsumer):
    room: Room | None = None
    style: Style | None = None
    adapter: Adapter | None = None
    strength = 1.0
    guitar = False

    def handlers(self) -> dict[str, Callable[[Message], Awaitable[Reply]]]:
        return {"set": self.set, "play": self.play}

    async def set(self, message: Message) -> Reply:
        """The whole session: sent on connecting, and after an undo or a change of key, style or instrument."""
        chords = [item.chord("chords") for item in message.items("chords", REPLAYED_CHORDS)]
        fixed, heard, hand = message.key("key"), message.key("heard"), message.pitches("hand")
        self.strength = STRENGTHS[message.choice("strength", STRENGTHS, "normal")]
        self.guitar = message.flag("guitar")
        await self.choose_style(message.whole("style") if message.has("style") else None, message.flag("resumed"))
        self.adapter = self.adapter and self.adapter._replace(strength=self.strength)
        self.spend(len(chords) / _CHORDS_READ_IN_A_STEP)

        def begin() -> Reply:
            self.room = Room(base_model(), chords, fixed, heard, hand)
            return {"type": "state"} | describe_room(
                self.room, self.adapter, renamed=CHARTED_CHORDS, guitar=self.guitar
            )

        return await self.think(begin)

    async def play(self, message: Message) -> Reply:
        if self.room is None:
            raise MusicError("Send “set” first.")
        reply = await self.think(self.step, self.room, message)
        self.spend(max(0, len(reply["played"]) - 1) / 2)
        return reply

    def step(self, room: Room, message: Message) -> Reply:
        key, pitches = room.key, message.pitches("notes")
        played: list[Played] = []
        readings, remarks = [], list[str]()
        if message.has("text"):
            played, remarks = room.add_typed(message.text("text"))
        elif message.has("chord"):
            played = [room.add(message.chord("chord"), pitches)]
        else:
            readings = room.readings(pitches, self.adapter, after_rootless=message.flag("after_rootless"))
            # Striking a chord again, as in comping, adds nothing.
            if room.chords and readings[0].chord.sounds_like(room.chords[-1]):
                room.hand = tuple(pitches)
            else:
                played = [room.add(readings[0].chord, pitches)]
        # A numeral depends on the chord after it, so the one before these is named again too.
        renamed = len(played) + 1 if room.key == key else CHARTED_CHORDS
        return describe_room(room, self.adapter, renamed=renamed, guitar=self.guitar) | {
            "type": "state",
            "played": [chord.pitches for chord in played],
            "readings": describe_readings(room, readings),
            "remarks": remarks,
        }

    async def choose_style(self, pk: int | None, resumed: bool) -> None:
        if pk == (self.style and self.style.pk):
            return
        if self.style:
            self.unwatch(self.style.topic)
        self.style = self.adapter = None
        if pk is None:
            return
        self.style, self.adapter = await self.load(pk)
        self.watch(self.style.topic, self.recheck)
        if not resumed:
            await database_sync_to_async(access.count_practice)(pk)

    @database_sync_to_async
    def load(self, pk: int) -> tuple[Style, Adapter]:
        style = get_object_or_404(access.usable_styles(self.scope["user"], self.scope["session"]), pk=pk)
        return style, access.load_style(style)

    async def recheck(self) -> None:
        """Take up a retrained style, and stop serving one that is no longer this player's to use."""
        if self.style is None:
            return
        try:
            self.style, adapter = await self.load(self.style.pk)
            self.adapter = adapter._replace(strength=self.strength)
        except (Http404, MusicError) as error:
            topic, self.style, self.adapter = self.style.topic, None, None
            await self.withdraw(str(error) if isinstance(error, MusicError) else "That style is no longer available.")
            self.unwatch(topic)
