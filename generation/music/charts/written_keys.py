"""Keys as charts write them: with a mode's name, or as a signature that the chords may not bear out."""

import re
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from generation.music.keys import KEYS, Key
from generation.music.notes import Note
from generation.music.progression import Progression

_MODE_NAMES = "dorian|phrygian|locrian|lydian|mixolydian"
KEY_PATTERN = (
    r"[A-Ga-g][b#♭♯]?(?i:[ -]?(?:flat|sharp))?"
    rf"(?:(?i:[ :-]?(?:major|minor|maj|min|ionian|aeolian|{_MODE_NAMES}))|m|M|-)?"
)
_DOUBT = 0.5  # by how much another key must be better supported than the written one
_FAR_BEHIND = 1.2  # by how much a stated key must trail the best one to be plainly not the chords'
_MOST_SIGNATURES = 20
_LEAST_TONIC = 0.15
_LEAST_TONIC_AT_AN_END = 0.03
_LEAST_TONIC_AT_THE_START = 0.08


def parse_written_key(text: str) -> Key:
    """Lydian counts as major, and Phrygian and Locrian as minor."""
    return Key.parse(re.sub(r"(?i)phrygian|locrian", "minor", re.sub(r"(?i)(?<!mixo)lydian", "major", text)))


def with_keys_behind_signatures(progression: Progression, has_mode: bool) -> Progression:
    """Notation programs write "major" beside any signature, and no signature at all, until they are told otherwise."""
    if progression.key is None:
        return progression
    starts = [(0.0, progression.key), *progression.key_changes]
    if len(starts) > _MOST_SIGNATURES:
        return progression
    ends = [beat for beat, _ in progression.key_changes] + [progression.beats]
    keys = [
        (start, _key_behind(key, progression.between(start, end), is_whole=len(starts) == 1))
        for (start, key), end in zip(starts, ends, strict=True)
    ]
    changes = tuple(later for earlier, later in pairwise(keys) if later[1] != earlier[1])
    found = replace(progression, key=keys[0][1], key_changes=changes)
    is_settled = has_mode or found.key != progression.key or progression.melody
    return found if is_settled else with_checked_key(found)


def _key_behind(written: Key, music: Progression, is_whole: bool) -> Key:
    if written.minor or written.modal:
        return written
    rivals = [Key(Note(written.tonic.fifths + 3), minor=True)]
    if is_whole and not written.sharps:
        rivals += [key for key in KEYS if key.sharps]
    best = max(rivals, key=lambda key: support(key, music))
    return best if support(best, music) > support(written, music) + _DOUBT else written


def key_of_chords(music: Progression, stated: Key, capo: int, is_sure: bool) -> Key | None:
    """A sheet may name the key that sounds with its capo, or a recording's, while its chords stand in another.

    A key that is not sure is dropped if the chords do not bear it out. A blues, or a song that moves up a step,
    bears it out by starting there.
    """
    rivals = [stated, stated.transposed(-capo)] if capo else [stated]
    best = max(rivals, key=lambda key: support(key, music))
    tonic = _TonicEvidence.of(best, music)
    if is_sure or (tonic.opens and tonic.share >= _LEAST_TONIC_AT_THE_START):
        return best
    fit = max(support(key, music) for key in KEYS if key.pitch_classes == best.pitch_classes)
    return best if fit > max(support(key, music) for key in KEYS) - _FAR_BEHIND else None


def support(key: Key, music: Progression) -> float:
    """How far the music stays inside a key, dwells on its tonic, and opens and closes there."""
    tonic, scale = key.tonic.pitch_class, key.pitch_classes | {(key.tonic.pitch_class - 1) % 12}
    support = 0.0
    if music.chords:
        evidence, last = _TonicEvidence.of(key, music), music.chords[-1]
        inside = sum(beats for chord, beats in music.spans if chord and key.contains(chord)) / music.beats
        support += 2 * inside + 2 * evidence.share + 0.3 * evidence.opens + 0.4 * evidence.closes
        support += 0.4 * (last.root.pitch_class == tonic)
    if music.melody:
        inside = sum(note.beats for note in music.melody if note.pitch % 12 in scale)
        last_step = (music.melody[-1].pitch - tonic) % 12
        support += 4 * inside / sum(note.beats for note in music.melody)
        support += {0: 0.6, 7: 0.15, 3 if key.minor else 4: 0.15}.get(last_step, 0)
    return support


def with_checked_key(progression: Progression) -> Progression:
    """For sources whose key may be a mere signature, or a default: keep it only where the chords bear it out."""
    key = progression.key
    if key is None or progression.key_changes:
        return progression
    written = _TonicEvidence.of(key, progression)
    if not key.minor:
        relative = Key(Note(key.tonic.fifths + 3), minor=True)
        minor = _TonicEvidence.of(relative, progression)
        if minor.closes and minor.share > max(written.share * (3 if written.closes else 1.5), _LEAST_TONIC):
            return replace(progression, key=relative)
    is_borne_out = written.share >= (_LEAST_TONIC_AT_AN_END if written.opens or written.closes else _LEAST_TONIC)
    return progression if is_borne_out else replace(progression, key=None)


class _TonicEvidence(NamedTuple):
    share: float  # of the piece's length, on the tonic chord
    opens: bool
    closes: bool

    @classmethod
    def of(cls, key: Key, progression: Progression) -> "_TonicEvidence":
        spans = [
            (start, beats)
            for (chord, beats), start in zip(progression.spans, progression.starts, strict=False)
            if chord
            and chord.root.pitch_class == key.tonic.pitch_class
            and (chord.has_minor_third == key.minor or not chord.intervals & {3, 4})
        ]
        if not spans:
            return cls(0, False, False)
        bar = progression.meter.quarters
        share = sum(beats for _, beats in spans) / progression.beats
        # A turnaround may follow the last tonic.
        return cls(share, spans[0][0] < 1.5 * bar, sum(spans[-1]) > progression.beats - 2 * bar)
