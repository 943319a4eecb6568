"""A round of a drill as the page shows it, with a fresh lead-in from the model."""

from datetime import date
from typing import Any

from msgspec import Struct

from generation.core.score import score
from generation.ml.sampling import sample_lead_ins
from generation.ml.transformer import ChordTransformer
from generation.music.chords import Chord, merge_repeats
from generation.music.numerals import to_numeral
from generation.music.playing.guitar import guitar_shape
from generation.music.progression import Meter, Progression
from generation.music.prompts import Prompt
from generation.music.voicing import voice_progression
from generation.practice.coach import Coach, Hint, Round, Tally
from generation.practice.models import pattern_of
from generation.practice.presenters.replies import Fingering, KeyName, Names, Reply, fingering, key_name, names

LEAD_IN_CHORDS = 2
_OPENING_CHORDS = 4  # The chords that a lead-in is chosen to fit.


class DrillSetup(Struct):
    """`bar` is a score for the metronome, and `tempo` is given where an assignment fixes it."""

    member: int | None
    source: dict[str, str]
    pattern: str
    name: str  # tells this run from others of the same pattern
    bar: dict[str, Any]
    tempo: int | None


class TallyShown(Struct):
    day: date
    tonic: int
    change: int
    tries: int
    right: int
    seconds: float
    fluency: float
    hint: int


class DrillOpened(Reply, tag="opened"):
    pattern: str
    kept: bool
    today: date
    keys: list[KeyName]
    changes: list[tuple[str | None, str]]
    tallies: list[TallyShown]


class TalliesRecalled(Reply, tag="recalled"):
    pass


class RoundStep(Names):
    pitches: tuple[int, ...]
    guitar: Fingering | None
    change: int | None  # None if it only leads in, and is not scored
    hint: int


class RoundDealt(Reply, tag="round"):
    lap: list[int]
    key: str
    tonic: int
    review: bool
    lead_in: int
    steps: list[RoundStep]


class AnswerJudged(Reply, tag="verdict", omit_defaults=True):
    """`again` and `beyond` say that the notes are the chord before this one, or the one after."""

    right: bool
    settled: bool
    again: bool = False
    beyond: bool = False
    extra: tuple[int, ...] | None = None
    missing: list[str] | None = None
    words: str = ""
    tally: TallyShown | None = None
    unsaved: str | None = None


def silent_bar(meter: Meter) -> dict[str, Any]:
    return score(Progression.of_chords([None], meter=meter))


def describe_drill(coach: Coach, tallies: list[Tally], today: date, *, kept: bool) -> DrillOpened:
    key = coach.exercise.key
    changes = [
        (to_numeral(before, key, chord) if before else None, to_numeral(chord, key))
        for before, chord in coach.exercise.changes
    ]
    keys = [key_name(key, tonic) for tonic in coach.keys]
    shown = [TallyShown(*tally) for tally in tallies]
    return DrillOpened(pattern_of(coach.exercise), kept, today, keys, changes, shown)


def lead_in(model: ChordTransformer, round_: Round, seed: int) -> list[Chord]:
    """Chords that arrive at the round's first one. A review of a later change has its own chord before it."""
    chords, key = round_.exercise.chords, round_.exercise.key
    if round_.review and len(round_.places) > 1:
        return []
    (drawn,) = sample_lead_ins(model, chords[:_OPENING_CHORDS], LEAD_IN_CHORDS, 1, seed, Prompt(key=key))
    return merge_repeats([*drawn, chords[0]])[:-1]


def describe_round(coach: Coach, round_: Round, before: list[Chord], lap: list[int]) -> RoundDealt:
    exercise, key = round_.exercise, round_.exercise.key
    tonic = key.tonic.pitch_class
    chords = [*before, *(exercise.chords[place] for place in round_.places)]
    scored = round_.places[-1:] if round_.review else round_.places
    changes = [coach.exercise.changes.index(coach.exercise.path[place]) for place in scored]
    unscored = len(chords) - len(changes)
    steps, shape = [], None
    for at, (chord, voicing) in enumerate(zip(chords, voice_progression(chords), strict=True)):
        change = changes[at - unscored] if at >= unscored else None
        shape = guitar_shape(chord, shape)
        named = names(chord, key, chords[at + 1] if at + 1 < len(chords) else None)
        hint = Hint.KEYS if change is None else coach.hint(tonic, change)
        steps.append(RoundStep(*named, voicing.pitches if voicing else (), fingering(shape), change, hint))
    return RoundDealt(lap, str(key), tonic, round_.review, unscored, steps)
