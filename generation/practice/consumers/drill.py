"""The socket for drilling: rounds out, notes in, verdicts out."""

from collections.abc import Awaitable, Callable
from datetime import date, timedelta
from random import Random
from typing import Any, NamedTuple

from channels.db import database_sync_to_async
from django.http import Http404
from django.utils import timezone

from generation.core.limits import LimitExceeded
from generation.core.sources import find_source
from generation.ml.weights import base_model
from generation.music.errors import MusicError
from generation.music.numerals import to_numeral
from generation.music.playing.judging import explain, judge
from generation.practice import services
from generation.practice.coach import KEY_COUNT, ORDERS, Coach, Exercise, Hint, Tally, tallied
from generation.practice.consumers.base import GONE, PracticeConsumer, Reply
from generation.practice.consumers.messages import Message
from generation.practice.models import pattern_of
from generation.practice.presenters.rounds import describe_round, lead_in
from generation.styles.access import count_practice

TALLIES_A_MESSAGE = 100
_STEPS_TO_OPEN, _STEPS_A_ROUND = 10, 4
_DAY_MINUTES = 24 * 60


class Opened(NamedTuple):
    coach: Coach
    title: str
    asked: dict[str, str]
    topic: str
    utc_offset: timedelta  # the player's, whose midnight ends a day's practice


def _plain(tally: Tally) -> dict[str, Any]:
    return tally._asdict() | {"day": tally.day.isoformat()}


class DrillConsumer(PracticeConsumer):
    opened: Opened | None = None

    def handlers(self) -> dict[str, Callable[[Message], Awaitable[Reply]]]:
        return {"open": self.open, "recall": self.recall, "round": self.round, "answer": self.answer}

    @property
    def drill(self) -> Opened:
        if self.opened is None:
            raise MusicError("Send “open” first.")
        return self.opened

    async def open(self, message: Message) -> Reply:
        named = message.part("source")
        asked = {
            name: str(named.whole(name)) if type(named.content[name]) is int else named.text(name)
            for name in services.PARAMETERS
            if named.has(name)
        }
        minutes = message.whole("utc_offset", _DAY_MINUTES, -_DAY_MINUTES) if message.has("utc_offset") else 0
        self.spend(_STEPS_TO_OPEN)
        self.shut()
        source, title, exercise, tallies = await self.load(asked, message.flag("resumed"))
        self.opened = Opened(Coach(exercise, tallies), title, asked, source.topic, timedelta(minutes=minutes))
        if source.topic:
            self.watch(source.topic, self.recheck)
        key = exercise.key
        return {
            "type": "opened",
            "pattern": pattern_of(exercise),
            "kept": self.scope["user"].is_authenticated,
            "today": self.today().isoformat(),
            "keys": [
                {"tonic": tonic, "name": f"{key.transposed(tonic - key.tonic.pitch_class).tonic}{'m' * key.minor}"}
                for tonic in self.opened.coach.tonics("fifths", 0)
            ],
            "changes": [
                [before and to_numeral(before, key, chord), to_numeral(chord, key)]
                for before, chord in exercise.changes
            ],
            "tallies": [_plain(tally) for tally in tallies],
        }

    @database_sync_to_async
    def load(self, asked: dict[str, str], resumed: bool) -> tuple[services.Source, str, Exercise, list[Tally]]:
        source = find_source(self.scope["user"], self.scope["session"], asked)
        chosen = services.chosen_passage(source, asked)
        exercise = Exercise.of(chosen)
        if source.style and not resumed:
            count_practice(source.style)
        return source, chosen.title, exercise, services.stored_tallies(self.scope["user"], exercise)

    def shut(self) -> None:
        if self.opened:
            self.unwatch(self.opened.topic)
        self.opened = None

    async def recheck(self) -> None:
        try:
            await database_sync_to_async(find_source)(self.scope["user"], self.scope["session"], self.drill.asked)
        except Http404:
            topic, self.opened = self.drill.topic, None
            await self.withdraw(GONE)
            self.unwatch(topic)

    def today(self) -> date:
        return (timezone.now() + self.drill.utc_offset).date()

    async def recall(self, message: Message) -> Reply:
        """A visitor's results are kept by the page, which hands the latest back after connecting."""
        coach = self.drill.coach
        for item in message.items("tallies", TALLIES_A_MESSAGE):
            tally = item.part("tallies")
            coach.note(
                Tally(
                    self.today() - timedelta(days=not tally.flag("today")),
                    tally.whole("tonic", KEY_COUNT - 1),
                    tally.whole("change", len(coach.exercise.changes) - 1),
                    tally.whole("tries"),
                    tally.whole("right"),
                    tally.number("seconds", 1e9),
                    tally.number("fluency", 1),
                    tally.whole("hint", Hint.NOTHING),
                )
            )
        return {"type": "recalled"}

    async def round(self, message: Message) -> Reply:
        """A weak change if `review` is set and there is one; otherwise the whole exercise in the turn's key."""
        coach, rng = self.drill.coach, Random()
        lap, turn = divmod(message.whole("turn"), KEY_COUNT)
        tonics = coach.tonics(message.choice("order", ORDERS), message.whole("seed") + lap)
        last = message.whole("last_tonic", KEY_COUNT - 1) if message.has("last_tonic") else None
        chosen = (coach.review(rng, last) if message.flag("review") else None) or coach.whole(tonics[turn])
        self.spend(_STEPS_A_ROUND + len(chosen.places) / 2)

        def prepare() -> Reply:
            before = lead_in(base_model(), chosen, rng.getrandbits(32)) if message.flag("lead_in") else []
            return {"type": "round", "lap": tonics} | describe_round(coach, chosen, before)

        return await self.think(prepare)

    async def answer(self, message: Message) -> Reply:
        """Notes that are only short of the chord do not count against a player who may still be adding to them."""
        drill, pitches, tonic = self.drill, message.pitches("notes"), message.whole("tonic", KEY_COUNT - 1)
        if not pitches:
            raise MusicError("An answer needs at least one note.")
        key = drill.coach.exercise.key
        verdict = judge(message.chord("chord"), pitches)
        finished = bool(verdict.extra) or not message.flag("growing")
        settled = verdict.right or (finished and not message.flag("only_if_right"))
        reply: Reply = {
            "type": "verdict",
            "right": verdict.right,
            "settled": settled,
            "extra": verdict.extra,
            "missing": [str(note) for note in verdict.missing],
            "words": explain(verdict, key.transposed(tonic - key.tonic.pitch_class)),
        }
        if settled and message.has("change"):
            change = message.whole("change", len(drill.coach.exercise.changes) - 1)
            seconds, token = message.number("seconds", 1e9), message.text("token", 32)
            try:
                reply["tally"] = _plain(
                    await self.count(services.Answer(token, self.today(), tonic, change, verdict.right, seconds))
                )
            except LimitExceeded as error:
                reply["unsaved"] = str(error)
        return reply

    async def count(self, answer: services.Answer) -> Tally:
        coach, title = self.drill.coach, self.drill.title
        if member := self.scope["user"].pk:
            tally = await database_sync_to_async(services.store_answer)(member, coach.exercise, title, answer)
        else:
            before = coach.latest.get((answer.tonic, answer.change), Tally(answer.day, answer.tonic, answer.change))
            tally = tallied(before, answer.day, answer.right, answer.seconds)
        coach.note(tally)
        return tally
