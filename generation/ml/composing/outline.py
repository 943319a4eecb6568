"""A take's shape as the model is told it: when each bar falls, and under which prompt."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from generation.music.briefs import Brief
from generation.music.characters import GENRES, PLAIN
from generation.music.draft_bars import Block, DraftBar, bars_of, blocks_of
from generation.music.drafts import Draft
from generation.music.habits import Habits
from generation.music.keys import Key
from generation.music.progression import Progression
from generation.music.prompts import SONG_END, Prompt, role_of

from ..encoding import Conditioning, Ints, PlannedSection, bar_eighths
from .form import PHRASE_BARS, is_blues
from .rows import last_rows, rows_of

_LEAD_IN_BARS = 16
_CONTEXT_BARS = 32
_CONTEXT_CHORDS = 40


class Outline:
    """The take may follow a `piece`. Times are eighth notes."""

    def __init__(self, brief: Brief, draft: Draft, piece: Progression | None, habits: Habits | None) -> None:
        self.brief, self.draft, self.habits = brief, draft, habits
        self.bars, self.blocks = bars_of(draft), blocks_of(draft.progression)
        self.bar = bar_eighths(draft.progression.meter)
        self.character = GENRES.get(brief.genre, PLAIN)
        self.lead_in = bars_of(Draft(piece, draft.arrangement))[-_LEAD_IN_BARS:] if piece else []
        # The take starts a phrase, wherever the piece stopped.
        self.first_time = -(-len(self.lead_in) // PHRASE_BARS) * PHRASE_BARS * self.bar
        self.openings = {self.time(block.bars.start) for block in self.blocks}
        self.block_of = {bar: block for block in self.blocks for bar in block.bars}

    def time(self, bar: int) -> int:
        return self.first_time + bar * self.bar

    def conditioning(self, bar: int, repeating: Sequence[bool] = ()) -> Conditioning:
        """`repeating` says for each block whether it is to repeat within itself."""
        key, block = self.bars[bar].key, self.block_of[bar]
        prompts = [
            replace(prompt, repetition="repeating") if repeats and self.lag(each) == len(each.bars) // 2 else prompt
            for each, prompt, repeats in zip(
                self.blocks, self._prompts, [*repeating, *[False] * len(self.blocks)], strict=False
            )
        ]
        prompt = replace(prompts[self.blocks.index(block)], key=key, mode=key.mode if key.modal else None)
        excerpt = bool(self.lead_in) or bar > _CONTEXT_BARS
        if len(self.blocks) == 1 and not block.name and not self.lead_in:
            return Conditioning(prompt, timed=True, excerpt=excerpt)
        plan = tuple(
            PlannedSection(self.time(each.bars.start), self.time(each.bars.stop), told)
            for each, told in zip(self.blocks, prompts, strict=True)
        )
        return Conditioning(prompt, timed=True, excerpt=excerpt, plan=plan)

    def rows(self, bars: Sequence[DraftBar], first: int, key: Key, moved: bool = True) -> Ints:
        """For bars that begin at bar number `first`."""
        return rows_of(bars, key, self.time(first), self.bar, self.openings, moved)

    def rows_before(self, take: Sequence[DraftBar], bar: int, key: Key) -> Ints:
        heard = [*self.lead_in, *take[:bar]][-_CONTEXT_BARS:]
        rows = self.rows(heard, bar - len(heard), key)
        return last_rows(rows, min(len(rows) - 1, _CONTEXT_CHORDS))

    @cached_property
    def _prompts(self) -> list[Prompt]:
        prompts = []
        for block in self.blocks:
            asked = self.brief.prompt_for(self.draft.arrangement, self.bars[block.bars.start].key)
            last, role, energy = block is self.blocks[-1], role_of(block.name), self.energy(block.bars.start)
            prompts.append(
                replace(
                    asked,
                    measures=len(block.bars),
                    section=role,
                    next_section=SONG_END if last and role and asked.ending == "resolve" else None,
                    ending=asked.ending if last else None,
                    # Medium means as the genre usually has it, which is most often not the middle of the scale.
                    energy=energy if energy != "medium" or self.own_pace(energy) else None,
                    complexity=asked.complexity if asked.complexity != "medium" or self.habits else None,
                )
            )
        return prompts

    def energy(self, bar: int) -> str:
        """What sets the pace of the chords. A chorus that the band lifts by its role keeps the song's pace."""
        return self.bars[bar].energy or self.draft.arrangement.energy

    def own_pace(self, energy: str) -> float | None:
        return self.habits.chords_a_bar if self.habits and self.habits.leads and energy == self.habits.energy else None

    def lag(self, block: Block) -> int:
        """The bars after which the block would repeat itself."""
        bars = len(block.bars)
        if bars < 2 * PHRASE_BARS or bars % PHRASE_BARS or is_blues(self.brief.genre, block):
            return 0
        return self.character.loop_bars or (2 * PHRASE_BARS if bars >= 4 * PHRASE_BARS else PHRASE_BARS)
