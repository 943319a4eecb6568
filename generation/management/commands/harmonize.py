import json
import secrets
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from generation.management.arguments import between
from generation.management.base import ChordsiteCommand, describe
from generation.ml.harmonising.files import hear_file
from generation.ml.harmonising.takes import brief_for, harmonise, likeliest
from generation.ml.styles.opening import open_style
from generation.music.briefs import MAX_SEED, RANDOM_SEEDS
from generation.music.characters import GENRES
from generation.music.errors import MusicError
from generation.music.export.folder import write_folder
from generation.music.export.text import chart_lines
from generation.music.keys import Key
from generation.music.prompts import LEVELS

MAX_COUNT = 100


class Command(ChordsiteCommand):
    help = "Put chords under the melodies of MIDI and MusicXML files. A bad file does not stop the others."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("files", nargs="+", metavar="FILE")
        add("--key", help='such as "Eb major"; heard from the tune by default')
        add("--genre", type=str.lower, choices=GENRES, help="by default, whatever the tune suggests")
        add("--complexity", type=str.lower, choices=LEVELS)
        add("--energy", type=str.lower, choices=LEVELS, help="how often the takes' chords change")
        add("--style", type=Path, metavar="FILE", help="a style, as finetune writes it")
        add("--count", dest="takes", type=between(1, MAX_COUNT), default=1, metavar="N", help="of takes for --out")
        add("--seed", type=between(0, MAX_SEED), default=secrets.randbelow(RANDOM_SEEDS), metavar="S")
        add("--out", type=Path, metavar="DIR", help="gets 1.mid, 1.json and so on: in a folder each, for several files")
        add("--json", action="store_true", dest="as_json", help="print a line of JSON for each file")

    def handle(self, *, files: list[str], out: Path | None, as_json: bool, **options: Any) -> None:
        told = Key.parse(options["key"]) if options["key"] else None
        given = {name: options[name] for name in ("genre", "complexity", "energy", "takes", "seed")}
        model, style = open_style(options["style"])
        failures = []
        for file, folder in zip(files, _folders(files, out), strict=True):
            try:
                analysis, heard = hear_file(Path(file), told)
                brief = brief_for(heard.piece, style, **given)
                music = likeliest(heard, brief, style, model)
                takes = write_folder(harmonise(heard, brief, style, model), folder, analysis.clock) if folder else []
            except (MusicError, OSError) as error:
                cause = describe(error).removeprefix(f"{Path(file)}: ")
                failures.append(f"{file}: {cause}")
                if as_json or len(files) > 1:
                    self.stdout.write(json.dumps({"file": file, "error": cause}) if as_json else f"{failures[-1]}\n\n")
                continue
            written = [take["file"] for take in takes]
            if as_json:
                report = replace(analysis, progression=music).report()
                self.stdout.write(json.dumps({"file": file, **report, **({"takes": written} if written else {})}))
            else:
                heading = f"{file}: {music.key}, {music.meter}, {music.tempo:.0f} bpm"
                wrote = [f"Wrote {path}" for path in written]
                self.stdout.write("\n".join([heading, *analysis.notices, *chart_lines(music), *wrote, "\n"]))
        if failures:
            more = f" ({len(failures) - 1} more could not be harmonised either)" if len(failures) > 1 else ""
            raise CommandError(failures[0] + more)


def _folders(files: list[str], out: Path | None) -> Iterator[Path | None]:
    """Two files of one name get `song` and `song-2`."""
    taken: set[str] = set()
    for file in files:
        name, count = Path(file).stem, 1
        while name.casefold() in taken:
            name, count = f"{Path(file).stem}-{count + 1}", count + 1
        taken.add(name.casefold())
        yield out / name if out and len(files) > 1 else out
