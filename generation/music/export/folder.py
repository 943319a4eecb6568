"""Takes as numbered files in a folder."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..analysis import Analysis
from ..drafts import Draft
from .midi import to_midi


def write_folder(drafts: Sequence[Draft], folder: Path) -> list[dict[str, Any]]:
    """Write 1.mid, 1.json, 2.mid and so on, and return what the JSON files hold: the shape that `analyze` prints."""
    folder.mkdir(parents=True, exist_ok=True)
    reports = []
    for number, draft in enumerate(drafts, 1):
        path = folder / f"{number}.mid"
        path.write_bytes(to_midi(draft.progression, draft.arrangement))
        reports.append({"file": str(path), **Analysis.of_progression(draft.progression).report()})
        path.with_suffix(".json").write_text(json.dumps(reports[-1]) + "\n", "utf-8")
    return reports
