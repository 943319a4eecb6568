"""A member's drills and play-along results, day by day, and the assignments that they set or take."""

import hashlib
from functools import cached_property
from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models.signals import post_delete
from django.urls import reverse

from generation.core.models.owned import Owned
from generation.core.signals import announce_deletion
from generation.music.progression import Progression
from generation.practice.coach import KEY_COUNT, Exercise, Hint, Tally
from generation.practice.records import FASTEST, LOG, SLOWEST, WORK, Log, Work
from generation.styles.models import new_token

TITLE_LENGTH = 200


def pattern_of(exercise: Exercise) -> str:
    """The same for the same chords in any key, so that their results are kept together."""
    tonic = exercise.key.tonic.pitch_class
    chords = [((chord.root.pitch_class - tonic) % 12, sorted(chord.intervals), chord.bass) for chord in exercise.chords]
    return hashlib.sha256(repr((exercise.key.minor, chords)).encode()).hexdigest()


class Drill(Owned):
    title = models.CharField(max_length=TITLE_LENGTH)
    progression_data = models.JSONField()
    pattern = models.CharField(max_length=64, editable=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "pattern"], name="one_drill_a_pattern")]

    def __str__(self) -> str:
        return self.title

    def save(self, **options: Any) -> None:
        self.pattern = pattern_of(self.exercise)
        super().save(**options)

    def get_absolute_url(self) -> str:
        return f"{reverse('drill')}?drill={self.pk}"

    @property
    def progression(self) -> Progression:
        return Progression.from_dict(self.progression_data)

    @property
    def exercise(self) -> Exercise:
        return Exercise.of(self.progression)


class Result(models.Model):
    """A `Tally`, stored."""

    drill = models.ForeignKey(Drill, models.CASCADE, related_name="results")
    day = models.DateField()
    tonic = models.PositiveSmallIntegerField(validators=[MaxValueValidator(KEY_COUNT - 1)])
    change = models.PositiveSmallIntegerField()
    tries = models.PositiveIntegerField()
    right = models.PositiveIntegerField()
    seconds = models.FloatField(validators=[MinValueValidator(0)])
    fluency = models.FloatField(validators=[MinValueValidator(0), MaxValueValidator(1)])
    hint = models.PositiveSmallIntegerField(validators=[MaxValueValidator(int(Hint.NOTHING))])
    # A page sends an answer again if its connection dropped before the reply, and it must count once.
    last_answer = models.CharField(max_length=32, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["drill", "tonic", "change", "day"], name="one_result_a_day")]

    def __str__(self) -> str:
        return f"{self.right} of {self.tries} on {self.day}"

    @property
    def tally(self) -> Tally:
        return Tally(*(getattr(self, name) for name in Tally._fields))


class PlayLog(Owned):
    """How playing along with some chords has gone. `address` is the query that last opened them."""

    title = models.CharField(max_length=TITLE_LENGTH, blank=True)
    pattern = models.CharField(max_length=64)
    address = models.TextField(blank=True)
    log_data = models.JSONField()
    played = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "pattern"], name="one_log_a_pattern")]

    def __str__(self) -> str:
        return self.title

    @property
    def log(self) -> Log:
        return LOG.load(self.log_data)

    @property
    def best_tempo(self) -> int:
        return max((stint.tempo for stint in self.log.stints), default=0)


class Mode(models.TextChoices):
    """Each value is the name of its page's address."""

    ALONG = "along", "Play along"
    DRILL = "drill", "Drill"


class Assignment(Owned):
    """It holds a copy of its bars, so that results keep their meaning when the piece is changed."""

    token = models.CharField(max_length=22, unique=True, default=new_token, editable=False)
    title = models.CharField(max_length=TITLE_LENGTH)
    note = models.TextField(max_length=2000, blank=True)
    mode = models.CharField(max_length=5, choices=Mode)
    progression_data = models.JSONField()
    first_bar = models.PositiveIntegerField()
    tonics = models.JSONField()
    tempo = models.PositiveSmallIntegerField(validators=[MinValueValidator(SLOWEST), MaxValueValidator(FASTEST)])
    groove = models.CharField(max_length=20, blank=True)

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("assignment_results", args=[self.pk])

    @property
    def link(self) -> str:
        return reverse("assignment", args=[self.token])

    @property
    def practice_url(self) -> str:
        return f"{reverse(self.mode)}?assignment={self.token}"

    @property
    def topic(self) -> str:
        return f"assignment.{self.token}"

    @cached_property
    def progression(self) -> Progression:
        return Progression.from_dict(self.progression_data)

    @cached_property
    def exercise(self) -> Exercise:
        return Exercise.of(self.progression, len(self.progression.spans))

    @property
    def last_bar(self) -> int:
        return self.first_bar + len(self.progression.bar_lines) - 2


class Enrolment(Owned):
    """A student's agreement that a teacher may see this work. One that came in an archive has no assignment."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="enrolments", null=True)
    title = models.CharField(max_length=TITLE_LENGTH)
    name = models.CharField(max_length=150)
    work_data = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["assignment", "owner"], name="one_enrolment_a_student")]

    def __str__(self) -> str:
        return self.title

    @property
    def work(self) -> Work:
        return WORK.load(self.work_data)

    @property
    def summary(self) -> str:
        work = self.work
        return f"{work.total('right')} of {work.total()} changes right" if work.total() else "nothing played yet"


post_delete.connect(announce_deletion, Assignment)
