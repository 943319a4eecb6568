"""The socket for playing along: timed notes in, marks out. The page keeps the time, so no delay changes a mark."""

from urllib.parse import urlencode

from channels.db import database_sync_to_async

from generation.core.limits import LimitExceeded
from generation.music.keys import Key
from generation.music.playing.judging import explain
from generation.music.playing.timing import KeyPress, TimedChange, is_clean, mark_change
from generation.practice.consumers.messages import EndChorus, MarkChange, OpenSource, chord_of, chord_or_none
from generation.practice.consumers.sourced import SourcedConsumer
from generation.practice.models import Mode, pattern_of
from generation.practice.presenters.along import AlongOpened, ChangeMarked, ChorusEnded
from generation.practice.records import Log, Stint, outcome_of
from generation.practice.services import results
from generation.practice.services.assignments import hand_in
from generation.practice.services.passages import to_play_along

_PRESSES_A_STEP = 40


class AlongConsumer(SourcedConsumer):
    handlers = {OpenSource: "open", MarkChange: "mark", EndChorus: "chorus"}

    async def open(self, request: OpenSource) -> AlongOpened:
        exercise = (await self.serve(request, to_play_along)).excerpt.exercise
        member = self.scope["user"].pk
        self.log = await database_sync_to_async(results.stored_log)(member, exercise) if member else Log(request.stints)
        return AlongOpened(pattern_of(exercise), self.log.stints)

    async def mark(self, request: MarkChange) -> ChangeMarked:
        self.spend(len(request.presses) / _PRESSES_A_STEP)
        before, after = chord_or_none(request.before), chord_or_none(request.after)
        change = TimedChange(before, chord_of(request.chord), after, request.length, request.beat, request.bar)
        mark, offset, fault = mark_change(change, list(map(KeyPress._make, request.presses)), request.tune)
        return ChangeMarked(mark, offset, explain(fault, Key.parse(request.key)) if fault else "")

    async def chorus(self, request: EndChorus) -> ChorusEnded:
        excerpt, clean = self.served.excerpt, is_clean(request.marks)
        if request.preview:
            return ChorusEnded(clean, [])
        chorus = Stint(self.today(), request.first, request.last, 1, int(clean), request.tempo * clean)
        reply = ChorusEnded(clean, self.log.stints, await self.hand_in(request, clean))
        if member := self.scope["user"].pk:
            try:
                keep = database_sync_to_async(results.store_chorus)
                title, address = excerpt.progression.title, urlencode(self.served.asked, errors="replace")
                self.log = await keep(member, excerpt.exercise, title, address, chorus, request.token)
            except LimitExceeded as error:
                reply.unsaved = str(error)
        else:
            self.log.add(chorus, request.token)
        reply.stints = self.log.stints
        return reply

    async def hand_in(self, request: EndChorus, clean: bool) -> bool:
        """Only a chorus of the whole assignment, as it was set."""
        (_, assignment, enrolment), exercise = self.served.opened, self.served.excerpt.exercise
        if not (assignment and enrolment and assignment.mode == Mode.ALONG):
            return False
        as_set = (assignment.first_bar, assignment.last_bar, assignment.tempo, len(exercise.path))
        if (request.first, request.last, request.tempo, len(request.marks)) != as_set:
            return False
        if request.tonic not in assignment.tonics:
            return False
        outcomes = zip(map(exercise.changes.index, exercise.path), map(outcome_of, request.marks), strict=True)
        return await database_sync_to_async(hand_in)(
            enrolment.pk, request.token, self.today(), request.tonic, outcomes, clean
        )
