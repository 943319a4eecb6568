import json
import secrets
from collections.abc import Iterable
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from generation.management.arguments import between
from generation.management.base import ChordsiteCommand
from generation.ml.composing.takes import write_bridges, write_takes
from generation.ml.styles.files import STRENGTHS
from generation.ml.styles.opening import open_style
from generation.music.briefs import MAX_SEED, RANDOM_SEEDS, TEMPOS, Brief
from generation.music.characters import GENRES, MOODS
from generation.music.drafts import Draft, up_to_last_chord
from generation.music.export.folder import write_folder
from generation.music.export.text import chart_lines
from generation.music.grooves import GROOVES
from generation.music.progression import Meter
from generation.music.prompts import ENDINGS, LEVELS
from generation.music.song_forms import MAX_BARS, WHOLE_SONG

MAX_COUNT = 1000


class Command(ChordsiteCommand):
    help = "Write new progressions as MIDI files, each with a JSON file of its chords."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("--key", help='such as "Eb major" or "D dorian"; with --from, the key that the piece ends in by default')
        add("--measures", type=between(1, MAX_BARS), metavar="N")
        add("--form", help='in place of --measures: "intro:4 verse:8 chorus:8 verse:8", AABA, twelve-bar or song')
        add("--out", type=Path, required=True, metavar="DIR", help="gets 1.mid, 1.json, 2.mid and so on")
        add("--meter", help="4/4 by default, or 3/4 for a waltz")
        named: dict[str, Iterable[str]] = {
            "genre": GENRES,
            "mood": MOODS,
            "groove": GROOVES,
            "energy": LEVELS,
            "complexity": LEVELS,
        }
        for name, choices in (named | {"ending": ENDINGS}).items():
            add(f"--{name}", type=str.lower, choices=list(choices))
        add("--tempo", type=between(*TEMPOS, float), help="quarter notes a minute; the groove's usual by default")
        add("--bass", action="store_true", help="add a bass track")
        add("--drums", action="store_true", help="add a drum track")
        add("--adventure", type=between(0, 100), metavar="0..100", help="how far to stray from the likeliest chords")
        add(
            "--style",
            type=Path,
            metavar="FILE",
            help="a style, as finetune writes it, which also gives the settings left out",
        )
        add("--strength", choices=STRENGTHS, help="of the style")
        add("--threshold", type=between(0, 20, float), help="the KL divergence above which the style chooses")
        add("--from", dest="source", type=Path, metavar="FILE", help="a MIDI file or chart to continue")
        add("--with-piece", action="store_true", help="write the piece's chords before each continuation")
        add("--seed", type=between(0, MAX_SEED), default=secrets.randbelow(RANDOM_SEEDS), metavar="S")
        add("--count", dest="takes", type=between(1, MAX_COUNT), default=1, metavar="N")
        add("--json", action="store_true", help="print each take's JSON on a line")

    def handle(self, *args: Any, **options: Any) -> None:
        given = {field.name: options[field.name] for field in fields(Brief) if options[field.name] is not None}
        if "meter" in given:
            given["meter"] = str(Meter.parse(given["meter"]))
        if "form" in given and "measures" in given and given["form"] != WHOLE_SONG:
            raise CommandError("Give --measures or --form, not both: a form has its own length.")
        if not given.keys() & {"measures", "form"} and not options["style"]:
            raise CommandError("Give a length with --measures, or a form with --form.")
        piece = None
        if options["source"]:
            from generation.ml.recognition.files import analyze_path

            piece = up_to_last_chord(analyze_path(options["source"]).progression)
        elif options["with_piece"]:
            raise CommandError("--with-piece needs a piece: give one with --from.")
        elif not (given.keys() & {"key", "mood"} or options["style"]):
            raise CommandError("Give a key with --key, or a piece to continue with --from.")
        model, style = open_style(options["style"])
        brief = Brief.filled(piece, style and style.habits, **given)

        if piece and brief.is_bridge:
            written = write_bridges(brief, brief.copy_of(piece), style, model)
            if not options["with_piece"]:
                written = list(map(_free_part, written))
            takes = written
        else:
            takes = write_takes(brief, piece, style, model)
            written = [take.after(piece) for take in takes] if piece and options["with_piece"] else takes
        reports = write_folder(written, options["out"])
        if not options["json"]:
            self.stdout.write(f"{brief.title}, {brief.meter}, seed {brief.seed}")
        for take, report in zip(takes, reports, strict=True):
            chart = "\n".join(["", report["file"], *chart_lines(take.progression)])
            self.stdout.write(json.dumps(report) if options["json"] else chart)


def _free_part(song: Draft) -> Draft:
    """The one run of bars that is not locked."""
    free, lines = sorted(set(range(song.bar_count)) - song.locked), song.progression.bar_lines
    music = song.progression.between(lines[free[0]], lines[free[-1] + 1])
    return Draft(music, replace(song.arrangement, final_hold=False))
