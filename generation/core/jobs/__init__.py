"""
Background jobs: `handlers` declares them, `queueing` moves their rows from state to state, and `running` runs one.

    @jobs.handler("analyze", Queue.QUICK, deadline=60)
    def analyze(run: jobs.Run) -> None:
        chords = recognise(run.subject.file)
        with run.commit() as piece:
            piece.chords = chords
            piece.save()

    job = analyze.submit(piece)
"""

from generation.core.jobs.handlers import WEB, every, handler, on_start
from generation.core.jobs.queueing import cancel, retry
from generation.core.jobs.running import Run

__all__ = ["WEB", "Run", "cancel", "every", "handler", "on_start", "retry"]
