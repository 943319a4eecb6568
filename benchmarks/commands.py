"""Each command from start to exit, on a small and a large input: seconds, peak memory, and whether torch was loaded."""

import argparse
import os
import re
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from benchmarks import musician
from benchmarks.live_site import CHORDSITE

_REPEATS = 3


def measure(folder: Path, *arguments: str, text: str = "") -> dict[str, Any]:
    """The quickest of a few runs."""
    (folder / "input").write_text(text)

    def once() -> dict[str, Any]:
        with (folder / "input").open() as lines, tempfile.TemporaryFile("w+") as errors:
            started = time.perf_counter()
            environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
            process = subprocess.Popen(
                [*CHORDSITE, *arguments],
                stdin=lines,
                stdout=subprocess.DEVNULL,
                stderr=errors,
                cwd=folder,
                env=environment,
            )
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - started
            errors.seek(0)
            imports = errors.read()
        if status:
            raise RuntimeError(f"{arguments[0]} failed: {imports[-500:]}")
        return {"seconds": seconds, "peak_mb": usage.ru_maxrss / 1024, "torch": bool(re.search(r" torch\n", imports))}

    return min((once() for _ in range(_REPEATS)), key=lambda figures: figures["seconds"])


def run(args: argparse.Namespace) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as name:
        folder, songs = Path(name), [f"{number}.mid" for number in range(50)]
        for seed, song in enumerate(songs):
            (folder / song).write_bytes(musician.song(96, seed))
        (folder / "lesson.txt").write_text(musician.LESSON)
        (folder / "tune.mid").write_bytes(musician.tune(32))
        (folder / "long.mid").write_bytes(musician.tune(500))
        lines = "\n".join(musician.chart(32, seed) for seed in range(1000))
        generate = ("generate", "--key", "Eb major", "--out", "takes", "--measures")
        return {
            "analyze, a song": measure(folder, "analyze", songs[0], "--json"),
            "analyze, 50 songs": measure(folder, "analyze", *songs, "--json"),
            "suggest, 2 chords": measure(folder, "suggest", "Dm7 G7", "--json"),
            "suggest, 1,000 lines of 32 chords": measure(folder, "suggest", "--json", text=lines),
            "suggest --each, the same": measure(folder, "suggest", "--each", "--json", text=lines),
            "generate, 8 bars": measure(folder, *generate, "8"),
            "generate, 50 takes of 64 bars": measure(folder, *generate, "64", "--count", "50"),
            "generate, a song": measure(folder, *generate[:-1], "--form", "song"),
            "harmonize, 32 bars": measure(folder, "harmonize", "tune.mid", "--json"),
            "harmonize, 4 takes of 500 bars": measure(folder, "harmonize", "long.mid", "--count=4", "--out=takes"),
            "finetune, a target": measure(
                folder, "finetune", "lesson.txt", "--target", "F#m7b5 Dm7b5/F", "--out", "style"
            ),
            "finetune, 50 songs": measure(folder, "finetune", *songs, "--out", "style"),
            "practice, 2 chords": measure(folder, "practice", "--style", "style", text="Dm7\nG7"),
            "practice, 2,000 chords": measure(
                folder, "practice", "--style", "style", text=musician.chart(2000).replace(" ", "\n")
            ),
        }
