"""Adding, moving and changing a take's sections. `place` counts its blocks, the unnamed ones included."""

from collections.abc import Sequence
from typing import NamedTuple

from .draft_bars import Block, DraftBar, assembled, bars_of, blocks_of
from .drafts import Draft, Slot
from .errors import MusicError
from .lead_ins import handed_back, handed_on, opens_with_pickup, pickup_for
from .prompts import role_of
from .song_forms import MAX_BARS, check_size, usual_bars


class Reshaped(NamedTuple):
    draft: Draft
    blank: frozenset[int] = frozenset()  # new bars, whose chords are still to be written


class _Part(NamedTuple):
    name: str
    family: int
    bars: list[DraftBar]
    kept: int | None = None  # the bars after so many are blank
    pickup: DraftBar | None = None  # the short bar before them, which is played only at the start of the song


def added(draft: Draft, place: int, name: str, bars: int | None = None) -> Reshaped:
    """A new section before this place. A name that the take already has repeats that section."""
    parts = _parts(draft)
    namesake = next((part for part in parts if part.name.casefold() == name.casefold()), None)
    bars = bars or (len(namesake.bars) if namesake else usual_bars(name))
    if namesake:
        new = namesake._replace(bars=[bar._replace(locked=False) for bar in (namesake.bars * bars)[:bars]])
    else:
        neighbour = parts[place - 1].bars[-1] if place else parts[0].bars[0]
        new = _Part(name, _new_family(parts), [_blank(draft, neighbour)] * bars, kept=0)
    return _joined(draft, [*parts[:place], new, *parts[place:]])


def duplicated(draft: Draft, place: int) -> Reshaped:
    parts = _named(_parts(draft), place)
    return _joined(draft, [*parts[: place + 1], *parts[place:]])


def moved(draft: Draft, place: int, to: int) -> Reshaped:
    parts = _parts(draft)
    parts.insert(to, parts.pop(place))
    return _joined(draft, parts)


def removed(draft: Draft, place: int) -> Reshaped:
    parts = _parts(draft)
    if len(parts) == 1:
        raise MusicError("This is the only section. Add another before you remove it.")
    return _joined(draft, [*parts[:place], *parts[place + 1 :]])


def resized(draft: Draft, place: int, bars: int) -> Reshaped:
    """Bars go from the end, or are added there. Linked repeats that were as long change with it."""
    parts = _parts(draft)
    family, length = parts[place].family, len(parts[place].bars)
    bars = max(1, bars - bool(parts[place].pickup))
    for at, part in enumerate(parts):
        if (part.family, len(part.bars)) == (family, length):
            if any(bar.locked for bar in part.bars[bars:]):
                raise MusicError("That would cut off a locked bar. Free it first.")
            more = [_blank(draft, part.bars[-1])._replace(energy=part.bars[-1].energy)] * (bars - length)
            parts[at] = part._replace(bars=[*part.bars[:bars], *more], kept=length)
    return _joined(draft, parts)


def renamed(draft: Draft, place: int, name: str) -> Reshaped:
    """Its linked repeats take the name too."""
    parts = _parts(draft)
    family = parts[place].family
    return _joined(draft, [part._replace(name=name) if part.family == family else part for part in parts])


def unlinked(draft: Draft, place: int) -> Reshaped:
    parts = _parts(draft)
    parts[place] = parts[place]._replace(family=_new_family(parts))
    return _joined(draft, parts)


def with_energy(draft: Draft, place: int, energy: str | None) -> Reshaped:
    """This section alone. None leaves it to the section's role."""
    parts = _parts(draft)
    parts[place] = parts[place]._replace(bars=[bar._replace(energy=energy) for bar in parts[place].bars])
    return _joined(draft, parts)


def transposed(draft: Draft, place: int, semitones: int) -> Reshaped:
    """This section alone, with its melody. It stays linked, so edits reach it in its own key."""
    parts = _parts(draft)
    bars = parts[place].bars
    # Back in a key that the song already has, it is spelled as it is there.
    spellings = {bar.key.transposed(1): bar.key for part in parts for bar in part.bars}
    keys = (spellings.get(bar.key.transposed(semitones).transposed(1), bar.key.transposed(semitones)) for bar in bars)
    parts[place] = parts[place]._replace(bars=[bar.in_key(key) for bar, key in zip(bars, keys, strict=True)])
    return _joined(draft, parts)


def with_bridge(draft: Draft, name: str, bars: int) -> Reshaped:
    """A blank bridge before the last chorus, or else before the last repeat, or else at the end."""
    parts = _parts(draft)
    choruses = [at for at, part in enumerate(parts) if role_of(part.name) == "chorus"]
    repeats = [at for at, part in enumerate(parts) if any(part.family == each.family for each in parts[:at])]
    place = len(parts)
    if len(choruses) > 1:
        place = choruses[-1]
        # A bridge follows a chorus, and leads to the run of choruses that ends the song.
        while place - 1 in choruses[1:] and place - 2 in choruses:
            place -= 1
        if len(choruses) == 2 and place - 1 not in choruses:
            parts.insert(place, parts[place])
            place += 1
    elif repeats:
        place = repeats[-1]
    taken = sum(role_of(part.name) == "bridge" for part in parts)
    blank = [_blank(draft, parts[place - 1].bars[-1])] * bars
    parts.insert(place, _Part(f"{name} {taken + 1}" if taken else name, _new_family(parts), blank, kept=0))
    return _joined(draft, parts, most_bars=sum(len(part.bars) for part in parts))


def _parts(draft: Draft) -> list[_Part]:
    """Each part's first bar holds the notes that lead into it."""
    bars, blocks = bars_of(draft), blocks_of(draft.progression)
    pickup = opens_with_pickup(bars)
    for bar in sorted({block.bars.start for block in blocks[1:]} | ({1} if pickup else set()), reverse=True):
        bars[bar - 1 : bar + 1] = handed_on(bars[bar - 1], bars[bar], pickup and bar == 1)
    first, *later = (_Part(name, family, bars[span.start : span.stop]) for name, span, family in blocks)
    if pickup and len(first.bars) > 1:
        first = first._replace(bars=first.bars[1:], pickup=first.bars[0])
    return [first, *later]


def _named(parts: list[_Part], place: int) -> list[_Part]:
    """Only a section with a name can be repeated, so one without takes the first free letter."""
    if not parts[place].name:
        names = {part.name for part in parts}
        letter = next((letter for letter in "ABCDEFGH" if letter not in names), "Part")
        parts[place] = parts[place]._replace(name=letter)
    return parts


def _new_family(parts: Sequence[_Part]) -> int:
    return max(0, *(part.family for part in parts)) + 1


def _blank(draft: Draft, neighbour: DraftBar) -> DraftBar:
    return DraftBar((Slot(None, draft.progression.meter.quarters),), neighbour.key)


def _joined(draft: Draft, parts: Sequence[_Part], most_bars: int = MAX_BARS) -> Reshaped:
    opening = parts[0].bars[0]
    pickup = parts[0].pickup or pickup_for(opening)
    bars = [pickup.in_key(opening.key)._replace(energy=opening.energy)] if pickup else []
    blocks: list[Block] = []
    blank = set[int]()
    for name, family, (first, *rest), kept, own_pickup in parts:
        span = range(len(bars), len(bars) + 1 + len(rest))
        blank.update(() if kept is None else span[kept:])
        bars += [first._replace(held=first.held and bool(own_pickup) and not blocks), *rest]
        blocks.append(Block(name, span if blocks else range(span.stop), family))
    for bar in range(1, len(bars)):
        bars[bar - 1 : bar + 1] = handed_back(bars[bar - 1], bars[bar])
    if len(bars) > draft.bar_count:
        check_size(len(parts), len(bars), most_bars)
    return Reshaped(assembled(draft, bars, blocks), frozenset(blank))
