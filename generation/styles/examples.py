"""The built-in styles: moves of common practice, trained like anyone's own."""

from typing import NamedTuple


class BuiltInStyle(NamedTuple):
    slug: str
    name: str
    description: str
    tags: tuple[str, ...]
    key: str
    chords: str
    target: str
    signature: str


EXAMPLES = (
    BuiltInStyle(
        "half-diminished-pair",
        "The half-diminished pair",
        "From a minor chord, slip down a minor third to a half-diminished chord, then down a major third to another.",
        ("half-diminished", "minor", "chromatic"),
        "A minor",
        "Fmaj7 Em7 Dm7 C Bb9#11 Fmaj7 Em7 Am F#m7b5 Dm7b5/F Em7 Am F Em7 A7 Dm7 C#m7",
        "F#m7b5 Dm7b5/F",
        "Em7 Am F#m7b5 Dm7b5/F Em7",
    ),
    BuiltInStyle(
        "backdoor",
        "Backdoor ii-V",
        "Come home from the minor side: the minor four chord, then the dominant on the flat seventh.",
        ("jazz", "cadence", "borrowed"),
        "C major",
        "Cmaj7 Am7 Dm7 G7 Cmaj7 Fmaj7 Fm7 Bb7 Cmaj7 Am7 Dm7 G7 Cmaj7",
        "Fm7 Bb7 Cmaj7",
        "Cmaj7 Fmaj7 Fm7 Bb7 Cmaj7",
    ),
    BuiltInStyle(
        "gospel-passing",
        "Gospel passing chords",
        "Walk the bass up from the four chord through a diminished seventh, and land on the tonic over its fifth.",
        ("gospel", "diminished", "bass line"),
        "Ab major",
        "Ab Ab7/C Db Ddim7 Ab/Eb F7 Bbm7 Eb7 Ab",
        "Ddim7 Ab/Eb F7",
        "Ab7/C Db Ddim7 Ab/Eb F7 Bbm7",
    ),
    BuiltInStyle(
        "descending-fifths",
        "Descending fifths",
        "A chain of dominants, each falling a fifth to the next, all the way home.",
        ("jazz", "ragtime", "dominants"),
        "C major",
        "C F C E7 A7 D7 G7 C Am Dm G7 C",
        "E7 A7 D7 G7",
        "F C E7 A7 D7 G7 C",
    ),
    BuiltInStyle(
        "coltrane-changes",
        "Coltrane changes",
        "Three keys a major third apart, each reached through its own dominant.",
        ("jazz", "dominants", "chromatic"),
        "C major",
        "Dm7 G7 Cmaj7 Eb7 Abmaj7 B7 Emaj7 G7 Cmaj7",
        "Eb7 Abmaj7 B7 Emaj7",
        "Cmaj7 Eb7 Abmaj7 B7 Emaj7 G7 Cmaj7",
    ),
    BuiltInStyle(
        "tritone-substitute",
        "Tritone substitute",
        "A ii-V whose dominant is swapped for the one a tritone away, so that the bass slides down by half steps.",
        ("jazz", "cadence", "bass line"),
        "F major",
        "Fmaj7 Bbmaj7 Am7 D7 Gm7 Gb7 Fmaj7 Dm7 Gm7 C7 Fmaj7",
        "Gb7 Fmaj7",
        "Am7 D7 Gm7 Gb7 Fmaj7",
    ),
    BuiltInStyle(
        "line-cliche",
        "Minor line cliché",
        "Stay on one minor chord while a single voice sinks by half steps.",
        ("minor", "ballad", "voice leading"),
        "D minor",
        "Gm A7 Dm Dm(maj7) Dm7 Dm6 Gm7 A7 Dm",
        "Dm(maj7) Dm7 Dm6",
        "Dm Dm(maj7) Dm7 Dm6 Gm7 A7 Dm",
    ),
    BuiltInStyle(
        "chromatic-mediants",
        "Chromatic mediants",
        "Major chords a major third apart that share one note: the sound of a wide shot in a film.",
        ("cinematic", "chromatic", "triads"),
        "D major",
        "D G A D Bb F# D G A D",
        "Bb F# D",
        "A D Bb F# D",
    ),
)
