"""Takes as numbered files in a folder."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..analysis import Analysis
from ..drafts import Draft
from ..midi.clock import Clock
from .midi import to_midi


def write_folder(drafts: Sequence[Draft], folder: Path, clock: Clock | None = None) -> list[dict[str, Any]]:
    """Write 1.mid, 1.json, 2.mid and so on, and return what the JSON files hold: the shape that `analyze` prints.

    With a `clock`, they keep the seconds of the file that the music came from.
    """
    folder.mkdir(parents=True, exist_ok=True)
    reports = []
    for number, draft in enumerate(drafts, 1):
        path = folder / f"{number}.mid"
        path.write_bytes(to_midi(draft.progression, draft.arrangement, clock=clock))
        analysis = Analysis.of_progression(draft.progression)
        reports.append({"file": str(path), **replace(analysis, clock=clock or analysis.clock).report()})
        path.with_suffix(".json").write_text(json.dumps(reports[-1]) + "\n", "utf-8")
    return reports
