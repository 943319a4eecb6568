"""Other chords for one place in a take."""

from collections import Counter
from dataclasses import replace

import numpy as np

from generation.music.briefs import Brief
from generation.music.chords import Chord
from generation.music.drafts import Draft
from generation.music.progression import Progression

from ..adapters import Adapter
from ..encoding import BOUNDARY, CHORD_CLASS, COLUMNS, END, LENGTH, MAX_LENGTH, Ints
from ..operations import Floats
from ..sampling import read_last
from ..transformer import KVCache
from .form import ROOTS
from .palette import BARRED
from .passages import CHORDS_JUDGED_AFTER
from .session import Session, as_edited, evened
from .writer import Writer

OFFERED = 8
_TRIED = 32
_CHROMATIC = -2.0
_ROOT_AGAIN = -2.0
_COLD = 0.05


def alternatives(
    draft: Draft, index: int, brief: Brief, piece: Progression | None = None, style: Adapter | None = None
) -> list[Chord]:
    """Best first, by how well each follows what is before and leads to what is after."""
    brief = as_edited(brief, draft, draft.progression.starts[index])
    spans = evened(draft.progression, draft.progression.meter).spans
    if brief.ending == "loop" and index == len(spans) - 1:
        brief, spans = replace(brief, measures=2 * brief.measures), spans * 2
    session = Session(brief, piece, style)
    writer, stop = session.writer, session.time(spans[: index + 1])
    before, current = (
        session.rows_before(spans[:index]),
        session.rows_from(spans[index : index + 1], 0)[1:, CHORD_CLASS],
    )
    after = session.rows_from(spans[index + 1 :], stop)[1 : 1 + CHORDS_JUDGED_AFTER]
    states, kv_cache = read_last(writer.model, before[None], KVCache.empty([writer.conditioning]))
    prediction, own, _ = writer.prediction(states)

    # Whoever asks for other classes also wants the borrowed triads, which low complexity otherwise bars.
    known = writer.palette.basses[:, 0] > BARRED
    biases = np.where(known, np.where(writer.palette.chromatic, _CHROMATIC, writer.palette.classes), 2 * BARRED)
    scores = prediction.classes[0, :BOUNDARY] + np.where(own[0], 0, biases)
    scores[[*before[1:][-1:, CHORD_CLASS], *after[:1, CHORD_CLASS], *current]] += 2 * BARRED
    classes = np.argsort(-scores)[:_TRIED]
    classes = classes[scores[classes] > BARRED]

    copies = np.zeros(len(classes), np.int64)
    rows = np.zeros((len(classes), COLUMNS), np.int64)
    rows[:, :LENGTH] = writer.chords(prediction.select(copies), classes, own[0, classes], before[-1:][copies], _COLD)
    rows[:, LENGTH], rows[:, END] = np.clip(stop - before[-1, END], 1, MAX_LENGTH) - 1, stop
    fits = scores[classes] + (_onward_fit(writer, kv_cache.select(copies), rows, after) if len(after) else 0)

    # A second chord on a root is less of a chord class than a first on another.
    used = Counter(ROOTS[current].tolist())
    for at in np.argsort(-fits):
        fits[at] += _ROOT_AGAIN * used[ROOTS[classes[at]]]
        used[ROOTS[classes[at]]] += 1
    return [session.chord(rows[at]) for at in np.argsort(-fits)[:OFFERED]]


def _onward_fit(writer: Writer, kv_cache: KVCache, rows: Ints, after: Ints) -> Floats:
    """For each of [N, COLUMNS] rows, the log probability of the chords after it. The nearest counts most."""
    read = np.concatenate([rows[:, None], after[None, :-1].repeat(len(rows), 0)], 1)
    classes = writer.prediction(writer.model.read(read, kv_cache)[0])[0].classes.reshape(len(rows), len(after), -1)
    places = np.arange(len(after))
    return np.asarray((classes[:, places, after[:, CHORD_CLASS]] / (1 + places)).sum(1), np.float32)
