import json
import random
from dataclasses import replace
from itertools import pairwise

import pytest

from generation.music import section_edits as edits
from generation.music.arrangement import Arrangement
from generation.music.charts import read_chart
from generation.music.draft_bars import assembled, bars_of, blocks_of
from generation.music.drafts import Draft
from generation.music.errors import MusicError
from generation.music.keys import Key
from generation.music.progression import MelodyNote
from generation.music.repeats import reaching_repeats
from generation.music.song_forms import parse_form, sections_of
from generation.music.symbols import parse_symbol, to_symbol
from tests.harmony.tunes import notes


def song(chart, form, melody=()):
    music = replace(read_chart(chart, Key.parse("C")), sections=sections_of(parse_form(form), 4), melody=melody)
    return Draft(music, Arrangement("pop", "medium"))


def written(draft):
    bars = [" ".join(to_symbol(slot.chord) for slot in bar.slots) for bar in bars_of(draft)]
    return "; ".join(
        f"{name}: {', '.join(bars[span.start : span.stop])}" for name, span, _ in blocks_of(draft.progression)
    )


def typed(draft, index, text):
    return reaching_repeats(draft, draft.with_chords(index, [parse_symbol(symbol) for symbol in text.split()]))


TUNE = (MelodyNote(0, 4, 64), MelodyNote(7, 2, 67), MelodyNote(12, 4, 69))
SONG = song("| C | G | F | Am | C | E7 |", "Verse:2 Chorus:2 Verse:2", TUNE)


def test_an_edit_reaches_repeats_but_not_an_ending_that_turns_another_way():
    assert written(typed(SONG, 4, "Dm G7")) == "Verse: Dm G7, G; Chorus: F, Am; Verse: Dm G7, E7"
    assert written(typed(SONG, 1, "Bb")) == "Verse: C, Bb; Chorus: F, Am; Verse: C, E7"


def test_an_edit_does_not_reach_a_repeat_that_is_unlinked_or_locked():
    for apart in (edits.unlinked(SONG, 2).draft, replace(SONG, locked=frozenset({4}))):
        assert written(typed(apart, 0, "Em")) == "Verse: Em, G; Chorus: F, Am; Verse: C, E7"


def test_a_section_in_its_own_key_takes_its_melody_along_and_stays_linked():
    lifted = edits.transposed(SONG, 0, 2).draft
    # The second note is the chorus's, sung a beat early.
    assert [note.pitch for note in lifted.progression.melody] == [66, 67, 69]
    assert written(typed(lifted, 4, "Am")) == "Verse: Bm, A; Chorus: F, Am; Verse: Am, E7"
    assert edits.transposed(lifted, 0, -2).draft == SONG


def test_melody_locks_and_energy_move_with_their_section():
    draft = replace(edits.with_energy(SONG, 1, "low").draft, locked=frozenset({3}))
    moved = edits.moved(draft, 1, 0).draft
    assert moved.progression.melody == (MelodyNote(0, 2, 67), MelodyNote(5, 4, 69), MelodyNote(9, 4, 64))
    assert moved.locked == {2}
    louder = moved.with_energy("high")
    assert louder.arrangement.energies(louder.progression)[:3] == ("low", "low", "low")


def test_resizing_reaches_repeats_and_spares_locked_bars():
    draft, blank = edits.resized(SONG, 0, 3)
    assert (written(draft), blank) == ("Verse: C, G, N.C.; Chorus: F, Am; Verse: C, E7, N.C.", {2, 7})
    with pytest.raises(MusicError, match="locked"):
        edits.resized(replace(SONG, locked=frozenset({5})), 0, 1)


def test_removing_the_first_of_linked_sections_leaves_the_others_linked():
    draft = edits.removed(edits.duplicated(SONG, 2).draft, 0).draft
    assert [section.repeats for section in draft.progression.sections] == [None, None, 1]


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ("Verse Chorus Verse Chorus Outro", "Verse Chorus Verse Chorus Bridge Chorus Outro"),
        ("Verse Chorus Verse Chorus Chorus", "Verse Chorus Verse Chorus Bridge Chorus"),
        ("A A A", "A A Bridge A"),
        ("Verse Bridge", "Verse Bridge Bridge 2"),
    ],
)
def test_where_a_bridge_goes(form, expected):
    draft = song("| C " * len(form.split()) + "|", " ".join(f"{name}:1" for name in form.split()))
    assert " ".join(each.name for each in edits.with_bridge(draft, "Bridge", 8).draft.progression.sections) == expected


def test_a_piece_with_a_pickup_odd_bars_and_keys_comes_apart_and_together_unchanged():
    music = read_chart("Key: C\n| 1/4 G7 | 4/4 C | % | N.C. | 2/4 E7 |\nKey: E major\n| 4/4 E | C#m7 F#m7 |")
    draft = Draft(replace(music, melody=TUNE), Arrangement())
    again = assembled(draft, bars_of(draft), blocks_of(music)).progression
    assert (again.spans, again.bar_lines, again.key_changes) == (music.spans, music.bar_lines, music.key_changes)
    assert again.melody == TUNE


def test_no_run_of_edits_spoils_a_song():
    rng, draft = random.Random(0), SONG
    for _ in range(300):
        count = len(blocks_of(draft.progression))
        edit, *values = rng.choice(
            [
                (edits.added, rng.choice(("Verse", "Solo")), rng.randint(1, 4)),
                (edits.duplicated,),
                (edits.moved, rng.randrange(count)),
                *[(edits.removed,)] * 2,
                (edits.resized, rng.randint(1, 4)),
                (edits.renamed, "Hook"),
                (edits.unlinked,),
                (edits.with_energy, rng.choice((None, "low", "high"))),
                (edits.transposed, rng.randint(-3, 3)),
            ]
        )
        if edit is not edits.removed or count > 1:
            draft = edit(draft, rng.randrange(count), *values).draft
        music, melody = draft.progression, draft.progression.melody
        draft = typed(draft, rng.randrange(len(music.spans)), "Dm7")
        assert draft.progression.melody == melody and all(a.end <= b.start for a, b in pairwise(melody))
        assert [bar for block in blocks_of(music) for bar in block.bars] == list(range(draft.bar_count))
        assert Draft.from_dict(json.loads(json.dumps(draft.to_dict()))) == draft


def sung(draft):
    return [(note.start, note.beats, note.pitch) for note in draft.progression.melody]


def waltz_with_pickup():
    music = read_chart("| 1/4 N.C. | 3/4 G | C | D | G |", Key.parse("G"))
    return Draft(replace(music, melody=notes("D4 G4:3 E4:3 F#4:3 G4:3")), Arrangement())


def test_a_repeat_sings_its_pickup_in_the_bar_before_and_stays_linked():
    twice = edits.duplicated(waltz_with_pickup(), 0).draft
    assert twice.progression.bar_lines == (0, *range(1, 26, 3))
    assert sung(twice)[4:7] == [(10, 2, 67), (12, 1, 62), (13, 3, 67)]
    assert written(typed(twice, 2, "Am")) == "A: N.C., G, Am, D, G; A: G, Am, D, G"
    assert written(edits.resized(twice, 0, 3).draft) == "A: N.C., G, C; A: G, C"
    assert sung(edits.removed(twice, 0).draft)[:2] == [(0, 1, 62), (1, 3, 67)]


def test_an_intro_before_a_pickup_leaves_no_short_bar():
    draft, blank = edits.added(waltz_with_pickup(), 0, "Intro", 2)
    assert (draft.progression.bar_lines, blank) == (tuple(range(0, 19, 3)), {0, 1})
    assert sung(draft)[:2] == [(5, 1, 62), (6, 3, 67)]


def test_the_notes_that_lead_into_a_chorus_wait_for_it_after_a_new_bridge():
    tune = notes("C4:4 D4:2 - G4:.5 B4:.5 C5:4 A4:4")
    draft = song("| C | G | F | Am |", "Verse:2 Chorus:2", tune)
    assert edits.renamed(draft, 0, "Verse").draft.progression.melody == tune
    bridged = edits.added(draft, 1, "Bridge", 2).draft
    assert sung(bridged)[1:5] == [(4, 2, 62), (15, 0.5, 67), (15.5, 0.5, 71), (16, 4, 72)]
    assert [pitch for *_, pitch in sung(edits.transposed(draft, 1, 2).draft)] == [60, 62, 69, 73, 74, 71]
