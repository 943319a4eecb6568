"""Engraves a sheet with Verovio. The web process has this done by a child, and never imports it."""

import re
from collections.abc import Sequence
from itertools import pairwise
from xml.etree.ElementTree import Element, fromstring

import msgspec
import verovio

from generation.music.export.notation import staff_bars
from generation.music.progression import Progression
from generation.music.symbols import to_symbol
from generation.sheets.folding import PrintedBar, fold
from generation.sheets.lines import WIDTHS, line_starts
from generation.sheets.mei import to_mei
from generation.sheets.orders import Drawn, Sheet, SheetOptions
from generation.sheets.parts import part_for

_SHORTEST_REST = 0.3  # beats
_SETTINGS = {
    "breaks": "encoded",
    "header": "none",
    "footer": "none",
    "adjustPageHeight": True,
    "svgViewBox": True,
    "svgRemoveXlink": True,
    "smuflTextFont": "none",
    "xmlIdSeed": 1,
    "minLastJustification": 0,
    "pageMarginLeft": 24,
    "pageMarginRight": 8,
    "pageMarginTop": 22,
    "pageMarginBottom": 18,
    "spacingStaff": 6,
    "spacingLinear": 0.3,
    "spacingNonLinear": 0.5,
    "lyricSize": 5.6,
    "harmDist": 2,
}
# Verovio leaves room for Times, and the site's typeface is wider. The music font's accidentals are too small to read.
_TEXT_SCALE, _SIGN_SCALE = 0.86, 1.2


def sheet_json(progression: Progression, options: SheetOptions) -> bytes:
    return msgspec.json.encode(engrave(progression, options))


def engrave(progression: Progression, options: SheetOptions) -> Sheet:
    part = part_for(progression, options)
    bars, order = fold(staff_bars(part.music, _SHORTEST_REST), with_signs=options.repeats == "signs")
    width = WIDTHS[options.width]
    verovio.enableLog(verovio.LOG_OFF)
    toolkit = verovio.toolkit()
    toolkit.setOptions(_SETTINGS | {"pageWidth": width})
    starts = line_starts(bars, width)
    toolkit.loadData(to_mei(part, bars, starts))
    # Each line is a page of its own, so that the browser can break the paper between any two.
    pages = [fromstring(toolkit.renderToSVG(number)) for number in range(1, toolkit.getPageCount() + 1)]
    glyphs = {glyph.get("id"): glyph for page in pages for glyph in page.iterfind("{*}defs/*")}
    return Sheet(
        title=progression.title,
        part=part.name,
        tempo=_tempo(progression),
        glyphs=list(map(_drawn, glyphs.values())),
        lines=[_drawn(page.findall("{*}svg")[0]) for page in pages],
        order=order,
        readings=[_in_words(bars[start:end]) for start, end in pairwise([*starts, len(bars)])],
    )


def _in_words(bars: Sequence[PrintedBar]) -> str:
    def bar_in_words(bar: PrintedBar) -> str:
        before = [bar.section, "repeat from here" * bar.opens_repeat, f"ending {bar.ending}" * bool(bar.ending)]
        chords = " ".join(to_symbol(cell.chord) for cell in bar.music.bar.cells)
        return ", ".join(filter(None, [*before, chords, f"play {bar.times} times" * bool(bar.times)]))

    return " | ".join(map(bar_in_words, bars))


def _tempo(progression: Progression) -> str:
    """With the note of the felt beat, in the music font."""
    pulse = progression.meter.pulse if progression.meter.pulse in (1.5, 2) else 1
    note = {1: "\ueca5", 1.5: "\ueca5 \uecb7", 2: "\ueca3"}[pulse]
    return f"{note} = {round(progression.tempo / pulse)}"


def _drawn(element: Element) -> Drawn:
    """Without the ids that nothing refers to, the typefaces and colours that the page sets, or empty groups."""
    tag = element.tag.rpartition("}")[2]
    attributes = {name: value for name, value in element.items() if name not in ("font-family", "color", "style")}
    if not re.match(r"E[0-9A-F]{3}-", attributes.get("id", "")):
        attributes.pop("id", None)
    if size := re.fullmatch(r"(\d+)px", attributes.get("font-size", "")):
        scale = _SIGN_SCALE if element.get("font-family") == "Leipzig" else _TEXT_SCALE
        attributes["font-size"] = f"{round(int(size[1]) * scale)}px"
    shown = (child for child in element if "placeholder" not in child.get("class", ""))
    children: list[Drawn | str] = [child for child in map(_drawn, shown) if child.children or child.tag != "g"]
    if tag == "tspan" and not len(element):
        children = [element.text or ""]
    return Drawn(tag, attributes, children)
