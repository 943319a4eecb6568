"""Traditional tunes, written as note names with their lengths in beats."""

from dataclasses import replace

from generation.music.charts import interpret_chart
from generation.music.keys import Key
from generation.music.notes import Note
from generation.music.progression import MelodyNote, Meter, Progression, Span

TWINKLE_A = "C4 C4 G4 G4 A4 A4 G4:2 F4 F4 E4 E4 D4 D4 C4:2"
TWINKLE = f"{TWINKLE_A} {'G4 G4 F4 F4 E4 E4 D4:2 ' * 2} {TWINKLE_A}"
AMAZING_GRACE = (
    "D4 G4:2 B4:.5 G4:.5 B4:2 A4 G4:2 E4 D4:2 D4 G4:2 B4:.5 G4:.5 B4:2 A4 D5:5 B4 "
    "D5:1.5 B4:.5 D5:.5 B4:.5 G4:2 D4 E4:1.5 G4:.5 G4:.5 E4:.5 D4:2 D4 G4:2 B4:.5 G4:.5 B4:2 A4 G4:5"
)
SAINTS = (
    "C4 E4 F4 G4:5 C4 E4 F4 G4:5 C4 E4 F4 G4:2 E4:2 C4:2 E4:2 D4:5 E4 E4 D4 C4:3 C4 E4:2 G4:2 G4 F4:5 E4 F4 "
    "G4:2 E4:2 C4:2 D4:2 C4:5"
)


def notes(text):
    melody, start = [], 0.0
    for word in text.split():
        name, _, length = word.partition(":")
        beats = float(length or 1)
        if name != "-":
            melody.append(MelodyNote(start, beats, Note.parse(name[:-1]).pitch_class + 12 * int(name[-1]) + 12))
        start += beats
    return tuple(melody)


def tune(text, key="C major", meter="4/4", pickup=0):
    melody = notes(text)
    bare = Progression((Span(None, melody[-1].end),), Key.parse(key), Meter.parse(meter), melody=melody)
    bare = replace(bare, bar_lengths=(pickup,) if pickup else ())
    return replace(bare, spans=(Span(None, bare.bar_lines[-1]),))


def chart(text, melody="", key="C major"):
    return replace(interpret_chart(text, Key.parse(key))[0], key=Key.parse(key), melody=notes(melody))


def twinkle_with_chords():
    return chart("| C | F C | F C | G7 C | C F | C G | C F | C G | C | F C | F C | G7 C |", TWINKLE)
