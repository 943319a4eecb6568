"""The progressions that styles are measured on, and unseen music to try them after."""

import random
from collections.abc import Sequence
from pathlib import Path

from generation.corpus import Tune, load_corpus
from generation.ml.styles.recipe import Recipe, find_target
from generation.music.charts import read_chart
from generation.music.chords import Chord, merge_repeats
from generation.music.taught import TaughtPassage

# The piece, then its targets.
CASES = {
    "reference": (
        "F:maj7 E:min7 D:min7 C:maj Bb:9(#11) F:maj7 E:min7 A:min F#:hdim7 D:hdim7/b3 E:min7 A:min F:maj E:min7 A:7 "
        "D:min7 C#:min7",
        "F#:hdim7 D:hdim7/b3",
    ),
    "tritone substitute": ("Cmaj7 Fmaj7 Em7 A7 Dm7 Db7 Cmaj7 Am7 Dm7 G7 C6", "Db7 Cmaj7"),
    "chromatic mediant": ("C G Am F C Ab E C F G C", "Ab E C"),
    "line cliché": ("Dm E7 Am Am(maj7) Am7 Am6 Fmaj7 E7 Am", "Am(maj7) Am7 Am6"),
    "descending fifths": ("F G C F#7 B7 E7 A7 D7 G7 C", "F#7 B7 E7 A7"),
    "an inverted passage": ("C G Am F C Fm/Ab G7 C", "Fm/Ab G7"),
    "two targets": ("Cmaj7 Em7 Fmaj7 Fm6 Bb9 Cmaj7 Dm7 G7 Abmaj7 Dbmaj7 Cmaj7", "Fm6 Bb9", "Abmaj7 Dbmaj7"),
}


def recipe_for(case: str, strategy: str = "generated") -> Recipe:
    piece, *targets = map(read_chart, CASES[case])
    return Recipe((piece,), tuple(find_target([piece], target.chords) for target in targets), strategy)


def held_out_tunes(data: Path) -> list[Tune]:
    return [tune for tune in load_corpus(data) if tune.split == "test"]


def passages_into(passage: TaughtPassage, tunes: Sequence[Tune], count: int = 400) -> list[list[Chord]]:
    """Tunes' openings, of up to 32 chords, that end on the passage's kind of cue; each followed by the passage."""
    openings = [merge_repeats(tune.progression.chords)[:32] for tune in tunes if not tune.moods]
    lead_ins = [chords[:end] for chords in openings for end, last in enumerate(chords, 1) if passage.is_cue(last)]
    return [chords + passage.after(chords[-1]) for chords in random.Random(0).sample(lead_ins, count)]
