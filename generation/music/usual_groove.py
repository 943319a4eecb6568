"""A groove for music that names none."""

from generation.music.progression import Progression


def usual_groove(progression: Progression) -> str:
    """By its meter first, and then by how many of its chords are sevenths.

    >>> from generation.music.charts import read_chart
    >>> [usual_groove(read_chart(text)) for text in ("C Am F G", "Dm7 G7 Cmaj7", "C7 F7 C7 G7", "3/4 | C | G7 |")]
    ['pop', 'swing', 'shuffle', 'waltz']
    """
    meter, chords = progression.meter, progression.chords
    pulses = round(meter.quarters / meter.pulse)
    sevenths = sum(len(chord.intervals) > 3 for chord in chords) > 0.6 * len(chords)
    blues = sum(chord.family == "7" for chord in chords) > 0.8 * len(chords)
    if pulses == 3 or meter.beats == 3:
        return "waltz"
    if blues:
        return "shuffle"
    if meter.beats != pulses:
        return "ballad"
    return "swing" if sevenths else "pop"
