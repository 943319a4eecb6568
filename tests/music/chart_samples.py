"""Small charts written for the tests, and a compact way to state what was read."""

import io
import json
import zipfile
from urllib.parse import quote

from generation.music.symbols import to_symbol


def bars_of(progression):
    """`C | Am:2 G:2 | ~`: lengths are shown unless a chord fills a regular bar, and ~ is a held chord."""

    def cell(each):
        beats = each.end - each.start
        name = "~" if each.held else to_symbol(each.chord)
        return name if abs(beats - progression.meter.quarters) < 0.01 else f"{name}:{beats:g}"

    return " | ".join(" ".join(map(cell, bar.cells)) for bar in progression.bars())


def sections_of(progression):
    """`A:8, A:8=0`: each section's bars, and the place of the one that it repeats."""
    return ", ".join(
        f"{name}:{(end - start) / progression.meter.quarters:g}" + ("" if repeats is None else f"={repeats}")
        for name, start, end, repeats in progression.sections
    )


BAR_CHART = """Harbour Lights
Key: Eb major   Time: 3/4   Tempo: 96

[Verse]
|: Eb | Cm7 . F7 |1. Bb7 :|2. Eb | % |
Chorus: | Ab | F#° | x2
"""

LYRIC_SHEET = """A Long Way Home
Capo 2
Tuning: E A D G B E
G 320003

Verse 1
G          D/F#
Walking by the café
Em      C   (let ring)
A long way from the sea
e|--3--2--0-----|

Chorus:
C    D7
Go go go
G
Amen

Chorus
"""

CHORDPRO = """# a comment
{title: Low Tide}
{key: G}
{time: 6/8}
[G]Walking by the [D/F#]water [*softly]
{start_of_chorus}
[Em]A long [C]way
{end_of_chorus}
{start_of_tab}
E A D
{end_of_tab}
[D7]Home
{chorus}
"""

LAB = "0.0\t2.0\tC:maj\n2.0\t4.0\tA:min7\n4.0\t5.0\tF:maj\n5.0\t6.0\tG:7(b9,#11)\n6.0\t8.0\tC:maj\n"


def ireal_song(music, title="Low Tide", key="C", style="Medium Swing", tempo=0):
    """A song's fields as the app writes them, with the music scrambled."""
    music = music.replace("   ", "XyQ").replace(" |", "LZ").replace("| x", "Kcl")
    scrambled = ""
    while len(music) > 51:
        block, music = list(music[:50]), music[50:]
        for place in (*range(5), *range(10, 24)):
            block[place], block[49 - place] = block[49 - place], block[place]
        scrambled += "".join(block)
    return f"{title}=Anon=={style}={key}==1r34LbKcu7{scrambled}{music}=={tempo}=0"


def ireal_link(*songs):
    return "irealb://" + quote("===".join([*songs, "My list"]), safe="=")


def jams(chords, kind="audio", title="Low Tide", **others):
    def annotation(namespace, rows):
        data = [{"time": time, "duration": duration, "value": value} for time, duration, value in rows]
        return {"namespace": namespace, "data": data}

    annotations = [annotation(name, rows) for name, rows in {"chord": chords, **others}.items()]
    return json.dumps({"annotations": annotations, "file_metadata": {"title": title}, "sandbox": {"type": kind}})


def harmony(step, kind, alter=0, more="", text=None):
    printed = "" if text is None else f' text="{text}"'
    root = f"<root><root-step>{step}</root-step><root-alter>{alter}</root-alter></root>"
    return f"<harmony>{root}<kind{printed}>{kind}</kind>{more}</harmony>"


def rest(quarters):
    return f"<note><rest/><duration>{2 * quarters}</duration></note>"


def musicxml(*measures, key="<fifths>0</fifths><mode>major</mode>"):
    opening = (
        f"<attributes><divisions>2</divisions><key>{key}</key>"
        "<time><beats>4</beats><beat-type>4</beat-type></time></attributes>"
    )
    body = "".join(
        f'<measure number="{number}">{opening * (number == 1)}{measure}</measure>'
        for number, measure in enumerate(measures, start=1)
    )
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<score-partwise><work><work-title>Low Tide</work-title></work>'
        f'<part id="P1">{body}</part></score-partwise>'
    )


def mxl(score):
    packed = io.BytesIO()
    container = '<container><rootfiles><rootfile full-path="s.xml"/></rootfiles></container>'
    with zipfile.ZipFile(packed, "w") as archive:
        for name, text in (("META-INF/container.xml", container), ("s.xml", score)):
            archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED)
    return packed.getvalue()
