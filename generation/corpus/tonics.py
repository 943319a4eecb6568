"""Keys for collections that give only the tonic."""

from collections.abc import Sequence
from dataclasses import replace

from generation.music.charts.bars import WrittenBar
from generation.music.keys import Key


def with_keys_on(tonics: Sequence[str], bars: Sequence[WrittenBar]) -> list[WrittenBar]:
    """Each bar in the key of its tonic."""
    keys = {
        tonic: _key_on(tonic, [bar for bar, its_tonic in zip(bars, tonics, strict=True) if its_tonic == tonic])
        for tonic in set(tonics)
    }
    return [replace(bar, key=keys[tonic]) for bar, tonic in zip(bars, tonics, strict=True)]


def _key_on(tonic: str, bars: list[WrittenBar]) -> Key:
    """The third of the tonic chord decides the mode, and other chords break a tie."""
    major = Key.parse(f"{tonic} major")
    home = major.tonic.pitch_class
    majorness = 0.0
    for chord in (chord for bar in bars for _, chord in bar.changes if chord):
        steps = {(pitch - home) % 12 for pitch in chord.pitch_classes}
        if chord.root.pitch_class == home:
            majorness += 1 if 4 in steps else -(3 in steps)
        else:
            majorness += (len(steps & {4, 9}) - len(steps & {3, 8})) / 10
    return major if majorness >= 0 else Key.parse(f"{tonic} minor")
