import os
import signal
import time
from pathlib import Path

from generation.core import jobs
from generation.core.models import Queue
from generation.styles import tasks


@jobs.handler("tally", Queue.QUICK, deadline=300)
def tally(run):
    """Wait until the file `gate` exists, then add a mark to the piece's title: two marks mean it was done twice."""
    while "gate" in run.params and not Path(run.params["gate"]).exists():
        run.progress(0.5, "At the gate")
        time.sleep(0.02)
    with run.commit() as piece:
        piece.title += "|"
        piece.save()
        run.result = {"marks": len(piece.title), "at": time.time(), "attempt": run.job.attempt, "pid": os.getpid()}


@jobs.handler("die")
def die(run):
    os.kill(os.getpid(), signal.SIGKILL)


@jobs.handler("hang", deadline=0.1)
def hang(run):
    time.sleep(600)


def hold_before_saving(training):
    """Training is too quick to be caught in the act, so a style named "Held" stops short of saving, the first time."""

    def work(run):
        commit = run.commit

        def held():
            while run.subject.name == "Held" and run.job.attempt == 1:
                run.progress(0.99, "Held")
                time.sleep(0.02)
            return commit()

        run.commit = held
        training.work(run)

    jobs.handler(training.kind, training.queue, training.deadline)(work)


hold_before_saving(tasks.train)
