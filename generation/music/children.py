"""Runs one of the project's modules in a child process, for work that would hold up every other request."""

import os
import subprocess
import sys
from pathlib import Path
from typing import IO


def run_child(
    module: str, argument: str, order: bytes, output: IO[bytes] | None = None, timeout: float | None = None
) -> bytes:
    """The child reads `order`. What it prints goes to `output`, or without one is returned."""
    finished = subprocess.run(
        [sys.executable, "-P", "-m", module, argument],
        input=order,
        stdout=output or subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[2]), "OPENBLAS_NUM_THREADS": "1"},
        timeout=timeout,
        check=True,
    )
    return finished.stdout or b""
