"""Child processes that are restarted when they end, and that end when their parent does."""

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

STEADY_AFTER_SECONDS = 20
MAX_PAUSE_SECONDS = 30


def exit_with_parent() -> None:
    """For a child: its standard input is a pipe that closes when the supervisor dies, even by SIGKILL."""

    def wait() -> None:
        os.read(0, 1)
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()


@dataclass
class Child:
    role: str
    arguments: list[str]
    inherited: tuple[int, ...] = ()
    process: subprocess.Popen[bytes] | None = None
    started: float = 0
    start_after: float = 0
    early_exits: int = 0

    def start(self) -> None:
        self.started = time.monotonic()
        self.process = subprocess.Popen(
            [sys.executable, "-m", *self.arguments],
            cwd=Path(__file__).parents[1],  # `-m` imports from here, whatever lies where the user started us.
            stdin=subprocess.PIPE,
            pass_fds=self.inherited,
            # Each process has one core's worth of work; thread pools would only fight one another.
            env={"OMP_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2", "PYTHONUNBUFFERED": "1", **os.environ},
            # Ctrl-C reaches the supervisor alone, which stops things in order. In a session of its own, a worker's
            # niceness would count for nothing, since Linux shares the processor between sessions first.
            process_group=0,
        )

    def stop(self, patience: float = 0) -> None:
        """End the process if it still runs, and hold back the next start if it keeps ending early."""
        assert self.process
        with self.process:
            self.process.terminate()
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(patience)
            self.process.kill()
        self.process = None
        self.early_exits = self.early_exits + 1 if time.monotonic() - self.started < STEADY_AFTER_SECONDS else 0
        self.start_after = time.monotonic() + min(max(self.early_exits - 3, 0) * 2, MAX_PAUSE_SECONDS)
