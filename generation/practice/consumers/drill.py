"""The socket for drilling: rounds out, notes in, verdicts out."""

from datetime import timedelta
from random import Random

from channels.db import database_sync_to_async

from generation.core.limits import LimitExceeded
from generation.ml.weights import base_model
from generation.music.errors import MusicError
from generation.music.playing.judging import explain, judge
from generation.practice.coach import Coach, Tally, tallied
from generation.practice.consumers.messages import DealRound, JudgeAnswer, OpenSource, RecallTallies, chord_of
from generation.practice.consumers.sourced import SourcedConsumer
from generation.practice.models import Mode
from generation.practice.presenters.rounds import (
    AnswerJudged,
    DrillOpened,
    RoundDealt,
    TalliesRecalled,
    TallyShown,
    describe_drill,
    describe_round,
    lead_in,
)
from generation.practice.records import Outcome
from generation.practice.services import results
from generation.practice.services.assignments import hand_in
from generation.practice.services.passages import to_drill

_STEPS_A_ROUND = 4


class DrillConsumer(SourcedConsumer):
    handlers = {OpenSource: "open", RecallTallies: "recall", DealRound: "round", JudgeAnswer: "answer"}
    _coach: Coach

    @property
    def coach(self) -> Coach:
        return self.served and self._coach

    async def open(self, request: OpenSource) -> DrillOpened:
        opened, excerpt, *_ = await self.serve(request, to_drill)
        tallies = await database_sync_to_async(results.stored_tallies)(self.scope["user"], excerpt.exercise)
        self._coach = Coach(excerpt.exercise, tallies, opened.assignment.tonics if opened.assignment else None)
        return describe_drill(self._coach, tallies, self.today(), kept=self.scope["user"].is_authenticated)

    def check_change(self, change: int) -> int:
        if change >= (count := len(self.coach.exercise.changes)):
            raise MusicError(f"“change” must be under {count}.")
        return change

    async def recall(self, request: RecallTallies) -> TalliesRecalled:
        for kept in request.tallies:
            day, change = self.today() - timedelta(days=not kept.today), self.check_change(kept.change)
            self.coach.note(
                Tally(day, kept.tonic, change, kept.tries, kept.right, kept.seconds, kept.fluency, kept.hint)
            )
        return TalliesRecalled()

    async def round(self, request: DealRound) -> RoundDealt:
        coach, rng = self.coach, Random()
        laps, turn = divmod(request.turn, len(coach.keys))
        goes_on = turn and sorted(request.lap) == sorted(coach.keys)
        lap = request.lap if goes_on else coach.tonics(request.order, request.seed + laps)
        chosen = (coach.review(rng, request.last_tonic) if request.review else None) or coach.whole(lap[turn])
        self.spend(_STEPS_A_ROUND + len(chosen.places) / 2)

        def prepare() -> RoundDealt:
            before = lead_in(base_model(), chosen, rng.getrandbits(32)) if request.lead_in else []
            return describe_round(coach, chosen, before, lap)

        return await self.think(prepare)

    async def answer(self, request: JudgeAnswer) -> AnswerJudged:
        reply = AnswerJudged(right=False, settled=True) if request.gave_up else self.judged(request)
        if reply.settled and request.change is not None:
            outcome: Outcome = request.gave_up or ("right" if reply.right else "wrong")
            change = self.check_change(request.change)
            answer = results.Answer(request.token, self.today(), request.tonic, change, reply.right, request.seconds)
            await self.hand_in(answer, outcome)
            try:
                reply.tally = TallyShown(*await self.count(answer))
            except LimitExceeded as error:
                reply.unsaved = str(error)
        return reply

    def judged(self, request: JudgeAnswer) -> AnswerJudged:
        """Neither the chord before, struck again, nor notes that may only be the start of this one are a mistake."""
        if not (notes := request.notes):
            raise MusicError("An answer needs at least one note.")
        chord, key = chord_of(request.chord), self.coach.exercise.key
        verdict = judge(chord, notes)
        if not verdict.right and (together := judge(chord, notes + request.under)).right:
            verdict = together
        again, beyond = (
            not verdict.right and label is not None and judge(chord_of(label), notes).right
            for label in (request.before, request.after)
        )
        finished = bool(verdict.extra) or (not request.growing and len({note % 12 for note in notes}) > 2)
        return AnswerJudged(
            right=verdict.right,
            settled=verdict.right or (finished and not again and not request.only_if_right),
            again=again,
            beyond=beyond,
            extra=verdict.extra,
            missing=[str(note) for note in verdict.missing],
            words=explain(verdict, key.transposed(request.tonic - key.tonic.pitch_class)),
        )

    async def hand_in(self, answer: results.Answer, outcome: Outcome) -> None:
        _, assignment, enrolment = self.served.opened
        if assignment and enrolment and assignment.mode == Mode.DRILL and answer.tonic in assignment.tonics:
            outcomes = [(answer.change, outcome)]
            await database_sync_to_async(hand_in)(enrolment.pk, answer.token, answer.day, answer.tonic, outcomes)

    async def count(self, answer: results.Answer) -> Tally:
        coach, title = self.coach, self.served.excerpt.progression.title
        if member := self.scope["user"].pk:
            tally = await database_sync_to_async(results.store_answer)(member, coach.exercise, title, answer)
        else:
            before = coach.latest.get((answer.tonic, answer.change), Tally(answer.day, answer.tonic, answer.change))
            tally = tallied(before, answer.day, answer.right, answer.seconds)
        coach.note(tally)
        return tally
