"""A member's drills, and how each change in each key went, day by day."""

import hashlib
from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse

from generation.core.models.owned import Owned
from generation.music.progression import Progression
from generation.practice.coach import KEY_COUNT, Exercise, Hint, Tally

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
