"""The socket for exploring: a chord in, the next chords out."""

from functools import partial

from channels.db import database_sync_to_async
from django.http import Http404
from django.shortcuts import get_object_or_404

from generation.ml.adapters import Adapter
from generation.ml.styles.files import STRENGTHS
from generation.ml.weights import base_model
from generation.music.errors import MusicError
from generation.music.harte import to_harte
from generation.music.keys import Key
from generation.practice.consumers.base import PracticeConsumer
from generation.practice.consumers.batching import WaitingStep, take_step
from generation.practice.consumers.messages import PlayChord, ReadName, SetRoom, chord_of
from generation.practice.presenters.room import NameRead, RoomState
from generation.practice.room import Room, RoomChange
from generation.styles import access
from generation.styles.models import Style

_CHORDS_READ_IN_A_STEP = 24


def act(room: Room, request: PlayChord, adapter: Adapter | None) -> RoomChange:
    if request.text is not None:
        return room.add_typed(request.text)
    if request.chord is not None:
        return room.add(chord_of(request.chord), request.notes)
    return (room.restrike if request.replace else room.strike)(request.notes, adapter)


def step_for(room: Room, request: PlayChord, adapter: Adapter | None, guitar: bool = False) -> WaitingStep:
    return WaitingStep(room, partial(act, room, request, adapter), adapter, guitar)


class RoomConsumer(PracticeConsumer):
    handlers = {SetRoom: "set", PlayChord: "play", ReadName: "name"}
    _room: Room | None = None
    style: Style | None = None
    adapter: Adapter | None = None
    strength = 1.0
    guitar = False

    @property
    def room(self) -> Room:
        if self._room is None:
            raise MusicError("Send “set” first.")
        return self._room

    async def set(self, request: SetRoom) -> RoomState:
        chords = list(map(chord_of, request.chords))
        fixed, heard = (Key.parse(key) if key else None for key in (request.key, request.heard))
        if request.strength not in STRENGTHS:
            raise MusicError(f"“strength” must be one of {', '.join(STRENGTHS)}.")
        self.strength, self.guitar = STRENGTHS[request.strength], request.guitar
        await self.choose_style(request.style, request.resumed)
        adapter = self.adapter = self.adapter and self.adapter._replace(strength=self.strength)
        self.spend(len(chords) / _CHORDS_READ_IN_A_STEP)
        room = await self.think(Room, base_model(), chords, fixed, heard, request.hand, request.rootless)

        def resume() -> RoomChange:
            moves = [room.strike(notes, adapter, always=True) for notes in request.unsettled]
            return RoomChange(new_key=True, unsettled=moves[-1].unsettled if moves else ())

        state = await take_step(WaitingStep(room, resume, adapter, self.guitar))
        self._room = room
        return state

    async def play(self, request: PlayChord) -> RoomState:
        state = await take_step(step_for(self.room, request, self.adapter, self.guitar))
        self.spend(max(0, len(state.played) - 1) / 2)
        return state

    async def name(self, request: ReadName) -> NameRead:
        chords = (await self.think(self.room.read, request.text)).progression.chords
        if len(chords) > 1:
            raise MusicError("Type one chord’s name.")
        return NameRead(to_harte(chords[0]))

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
