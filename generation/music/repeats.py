"""Linked repeats: which bars of a take are one bar played again, so that a change to one reaches the others."""

from collections import defaultdict
from collections.abc import Sequence

from .draft_bars import Block, DraftBar, bars_of, blocks_of, with_chords
from .drafts import Draft
from .lead_ins import opens_with_pickup


def turn_of(block: Block) -> range:
    """The last bars of a section, which are free to turn toward whatever comes next."""
    return block.bars[len(block.bars) - (2 if len(block.bars) >= 8 else 1) :]


def originals(bars: Sequence[DraftBar], blocks: Sequence[Block]) -> dict[int, int]:
    """For each bar, the bar in its family's first section that it plays again. That section's own are themselves."""
    firsts: dict[int, range] = {}
    found = {0: 0}
    for block in blocks:
        # A pickup is not played again.
        own = block.bars[block.bars.start == 0 and len(block.bars) > 1 and opens_with_pickup(bars) :]
        first = firsts.setdefault(block.family, own)
        found |= {bar: first[offset % len(first)] for offset, bar in enumerate(own)}
    return found


def linked_bars(bars: Sequence[DraftBar], blocks: Sequence[Block], turns_apart: bool = False) -> list[list[int]]:
    """Every bar, in groups that have one place in linked sections and the same chords.

    With `turns_apart`, the last bars of a section are linked only where the same section follows them.
    """
    groups: defaultdict[object, list[int]] = defaultdict(list)
    original = originals(bars, blocks)
    for block, following in zip(blocks, [*(block.family for block in blocks[1:]), "end"], strict=True):
        turn = turn_of(block) if turns_apart else range(0)
        for bar in block.bars:
            groups[original[bar], bars[bar].harmony, following if bar in turn else None].append(bar)
    return list(groups.values())


def reaching_repeats(old: Draft, new: Draft) -> Draft:
    """`new`, with each bar that changed copied to the bars that were linked to it. Locked bars stay as they are."""
    if all(section.repeats is None for section in old.progression.sections):
        return new
    before, after = bars_of(old), bars_of(new)
    bars = list(after)
    for group in linked_bars(before, blocks_of(old.progression)):
        changed = [bar for bar in group if (after[bar].slots, after[bar].held) != (before[bar].slots, before[bar].held)]
        for bar in group if changed else ():
            if bar not in changed and not bars[bar].locked:
                bars[bar] = bars[bar].with_chords_of(after[changed[0]])
    return new if bars == after else with_chords(new, bars)


def relinked(old: Draft, new: Draft) -> Draft:
    """`new`, whose bars were written one by one under a melody, with linked bars alike again where their tune is."""
    bars = bars_of(new)
    for first, *others in linked_bars(bars_of(old), blocks_of(old.progression), turns_apart=True):
        tune = [note.pitch % 12 for note in bars[first].melody]
        for bar in others:
            if not bars[bar].locked and [note.pitch % 12 for note in bars[bar].in_key(bars[first].key).melody] == tune:
                bars[bar] = bars[bar].with_chords_of(bars[first])
    return with_chords(new, bars)
