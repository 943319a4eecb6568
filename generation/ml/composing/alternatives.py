"""Other chords for one place in a take."""

from bisect import bisect_right
from collections import Counter

import numpy as np

from generation.music.briefs import Brief
from generation.music.chords import Chord
from generation.music.clashes import fits_melody
from generation.music.draft_bars import DraftBar, bars_of
from generation.music.drafts import Draft
from generation.music.progression import BEAT_TOLERANCE, Progression

from ..adapters import Adapter
from ..encoding import BOUNDARY, CHORD_CLASS, COLUMNS, END, LENGTH, MAX_LENGTH, Ints, encode_chord
from ..harmonising.fitting import melody_fit
from ..operations import Floats
from ..sampling import read_last
from ..transformer import KVCache
from .form import PHRASE_BARS, ROOTS
from .palette import BARRED
from .passages import CHORDS_JUDGED_AFTER
from .rows import chord_of
from .session import Session
from .writer import Writer

OFFERED = 8
_TRIED = 32
_CHROMATIC = -2.0
_ROOT_AGAIN = -2.0
_COLD = 0.05


def alternatives(
    draft: Draft, index: int, brief: Brief, piece: Progression | None = None, style: Adapter | None = None
) -> list[Chord]:
    """Best first, by how well each follows what is before and leads to what is after, and fits any melody."""
    session = Session(brief, draft, piece, style)
    writer, before, current, after, stop = _around(session, index)
    states, kv_cache = read_last(writer.model, before[None], KVCache.empty([writer.conditioning]))
    prediction, own, _ = writer.prediction(states)

    # Whoever asks for other classes also wants the borrowed triads, which low complexity otherwise bars.
    known = writer.palette.basses[:, 0] > BARRED
    biases = np.where(known, np.where(writer.palette.chromatic, _CHROMATIC, writer.palette.classes), 2 * BARRED)
    scores = prediction.classes[0, :BOUNDARY] + np.where(own[0], 0, biases)
    place = (draft.progression, draft.progression.starts[index], draft.progression.starts[index + 1])
    scores += melody_fit(*place, writer.key.tonic.pitch_class)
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
    chords = (chord_of(rows[at], writer.key) for at in np.argsort(-fits))
    return [chord for chord in chords if fits_melody(*place, chord)][:OFFERED]


def _around(session: Session, index: int) -> tuple[Writer, Ints, list[int], Ints, int]:
    """The writer for a span, the rows before it, its class unless it is a rest, the rows after it, and its end."""
    outline = session.outline
    draft, music = outline.draft, outline.draft.progression
    bar = bisect_right(music.bar_lines, music.starts[index] + BEAT_TOLERANCE) - 1
    writer, chord = session.writer(bar), music.spans[index].chord
    places = np.interp(music.starts[index : index + 2], music.bar_lines, np.arange(len(music.bar_lines)))
    start, stop = (outline.time(0) + round(place * outline.bar) for place in places)

    # With the spans on its other side silenced, whole bars give the rows before it and after it.
    def silenced(spans: range) -> list[DraftBar]:
        return bars_of(
            draft.with_slots(s._replace(chord=None) if n in spans else s for n, s in enumerate(draft.slots()))
        )

    before = outline.rows_before(silenced(range(index, len(music.spans))), bar + 1, writer.key)
    before[-1, END] = start
    before[1:, LENGTH] = np.diff(before[:, END]).clip(1, MAX_LENGTH) - 1
    last = min(int(places[1]), len(outline.bars))
    following = [*silenced(range(index + 1))[last:], *(outline.bars if outline.brief.ending == "loop" else ())]
    after = outline.rows(following[:PHRASE_BARS], last, writer.key, moved=False)
    after[0, END] = stop
    after[1:, LENGTH] = np.diff(after[:, END]).clip(1, MAX_LENGTH) - 1
    current = [encode_chord(chord, writer.key.tonic.pitch_class)[CHORD_CLASS]] if chord else []
    return writer, before, current, after[1 : 1 + CHORDS_JUDGED_AFTER], stop


def _onward_fit(writer: Writer, kv_cache: KVCache, rows: Ints, after: Ints) -> Floats:
    """For each of [N, COLUMNS] rows, the log probability of the chords after it. The nearest counts most."""
    read = np.concatenate([rows[:, None], after[None, :-1].repeat(len(rows), 0)], 1)
    classes = writer.prediction(writer.model.read(read, kv_cache)[0])[0].classes.reshape(len(rows), len(after), -1)
    places = np.arange(len(after))
    return np.asarray((classes[:, places, after[:, CHORD_CLASS]] / (1 + places)).sum(1), np.float32)
