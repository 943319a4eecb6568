"""Forms, moods, modes and a style's habits. These hold for any trained weights; the `songs` benchmark has figures."""

import json
import random
from dataclasses import replace
from statistics import mean

import pytest
from django.core.management import call_command

from generation.ml.composing.alternatives import alternatives
from generation.ml.composing.takes import free_bars, rewrite, write_takes
from generation.ml.styles.recipe import Recipe
from generation.ml.styles.training import train_style
from generation.ml.weights import base_model
from generation.music.arrangement import Arrangement, arrange
from generation.music.briefs import Brief
from generation.music.characters import GENRES, MOODS
from generation.music.charts import read_chart
from generation.music.draft_bars import bars_of, blocks_of
from generation.music.drafts import Draft
from generation.music.grooves import GROOVES
from generation.music.keys import MODES, Key
from generation.music.prompts import LEVELS, is_tonic, label_mode
from tests.styles.musician import soul_pieces


def takes(**asked):
    return [take for seed in range(3) for take in write_takes(Brief.filled(seed=seed, takes=8, **asked))]


def sections(draft):
    bars = bars_of(draft)
    return [[bar.harmony for bar in bars[span.start : span.stop]] for _, span, _ in blocks_of(draft.progression)]


@pytest.mark.parametrize("seed", range(24))
def test_any_form_is_written_whole_and_can_be_rewritten(seed):
    rng = random.Random(seed)
    names = rng.choices(("intro", "verse", "chorus", "bridge", "A", "Blues", "riff"), k=rng.randint(1, 6))
    brief = Brief.filled(
        form=" ".join(f"{name}:{rng.choice((1, 2, 3, 4, 8, 8, 12, 21))}" for name in names),
        genre=rng.choice(list(GENRES)),
        mood=rng.choice(("", *MOODS)),
        mode=rng.choice(MODES),
        meter=rng.choice(("4/4", "3/4", "6/8", "7/8")),
        energy=rng.choice(LEVELS),
        ending="resolve",
        seed=seed,
        takes=2,
    )
    first, second = write_takes(brief)
    for take in (first, second, rewrite(first, replace(brief, seed=99))):
        music = take.progression
        assert [(block.name, len(block.bars)) for block in blocks_of(music)] == list(brief.parts)
        assert all(span.chord for span in music.spans) and is_tonic(music.chords[-1], music.key)
    assert alternatives(first, rng.randrange(len(first.progression.spans)), brief)


def test_a_name_used_again_repeats_all_but_its_last_bars_and_other_names_differ():
    for take in write_takes(Brief.filled(form="verse chorus verse chorus bridge chorus")):
        verse, chorus, verse_two, chorus_two, bridge, last = sections(take)
        assert verse_two == verse and chorus_two[:6] == chorus[:6] == last[:6]
        assert verse != chorus != bridge != verse


def test_a_lock_holds_its_repeats_and_a_sections_own_energy_sets_its_pace():
    brief = Brief.filled(form="verse chorus verse", energy="low", takes=1)
    draft = replace(write_takes(brief)[0], locked=frozenset({17}))
    assert set(range(24)) - free_bars(draft) == {1, 17}
    new = rewrite(draft.with_bar_energies([None] * 8 + ["high"] * 8 + [None] * 8), brief)
    verse, chorus, again = sections(new)
    assert verse[1] == again[1] == sections(draft)[0][1] and sum(map(len, chorus)) > sum(map(len, verse))


def test_the_longest_song_is_written():
    (take,) = write_takes(Brief.filled(form="song", measures=256, takes=1))
    assert take.bar_count == 256 and len(take.progression.sections) == 32


def test_dark_has_more_minor_chords_than_joyful_in_the_same_key():
    dark, joyful = (
        mean(bar.slots[0].chord.has_minor_third for take in takes(mood=mood, key="G") for bar in bars_of(take))
        for mood in ("dark", "joyful")
    )
    assert dark - joyful > 0.25


@pytest.mark.parametrize("mode", ["dorian", "mixolydian"])
def test_a_mode_is_heard(mode):
    assert mean(label_mode(t.progression.chords, t.progression.key) == mode for t in takes(mode=mode, tonic="E")) > 0.5


@pytest.mark.parametrize("measures", [1, 2, 3])
@pytest.mark.parametrize("ending", ["resolve", "loop"])
def test_very_short_takes_all_differ(measures, ending):
    for seed in range(4):
        brief = Brief.filled(measures=measures, ending=ending, complexity="low", energy="low", seed=seed)
        assert len({take.progression for take in write_takes(brief)}) == 4


def test_bars_after_a_change_of_key_are_rewritten_in_the_new_key():
    chart = "Key: G\n" + "| G | D | Em | C " * 8 + "|\nKey: Ab\n" + "| Ab | Eb | Fm | Db " * 2 + "|"
    draft = Draft(read_chart(chart), Arrangement("pop", "medium"), frozenset(range(32)))
    new = [rewrite(draft, Brief(seed=seed)).progression.between(128, 160) for seed in range(8)]
    assert mean(Key.parse("Ab").contains(chord) for music in new for chord in music.chords) > 0.8


def test_a_style_brings_its_settings_and_its_way_to_open_unless_they_are_set():
    style = train_style(base_model(), Recipe(soul_pieces())).adapter()
    brief = Brief.filled(None, style.habits, takes=24)
    assert (brief.complexity, brief.tempo, brief.key) == (
        style.habits.complexity,
        style.habits.tempo,
        str(style.habits.key),
    )
    tonic = style.habits.key.tonic.pitch_class
    openings = [(take.progression.chords[0].root.pitch_class - tonic) % 12 for take in write_takes(brief, style=style)]
    assert openings.count(5) >= 12
    plain = write_takes(Brief.filled(None, style.habits, complexity="low"), style=style)
    assert all(len(chord.intervals) == 3 for take in plain for chord in take.progression.chords)


def test_the_command_writes_a_form_and_a_bridge_for_it(tmp_path):
    form = "intro:4 verse:8 chorus:8 verse:8 chorus:8"
    call_command("generate", "--key=D", f"--form={form}", "--tempo=120", f"--out={tmp_path}")
    report = json.loads((tmp_path / "1.json").read_text())
    assert [(each["name"], each["start"], each["end"]) for each in report["sections"]] == [
        ("intro", 0, 8), ("verse", 8, 24), ("chorus", 24, 40), ("verse", 40, 56), ("chorus", 56, 72)
    ]  # fmt: skip
    verse, chorus = "[verse]\n| D | Bm | G | A |\n", "[chorus]\n| G | A | D | D |\n"
    (tmp_path / "song.txt").write_text("[intro]\n| D | A |\n" + (verse + chorus) * 2)
    for options, names in (([], "bridge"), (["--with-piece"], "intro verse chorus verse chorus bridge chorus")):
        call_command("generate", f"--from={tmp_path}/song.txt", "--form=bridge", *options, f"--out={tmp_path}/more")
        report = json.loads((tmp_path / "more/1.json").read_text())
        assert [each["name"] for each in report["sections"]] == names.split()


@pytest.mark.parametrize("asked", [{"genre": "blues"}, {"genre": "blues", "adventure": 0}, {"complexity": "low"}])
def test_the_takes_of_one_request_differ_where_the_form_leaves_little_room(asked):
    for seed in (1, 3, 103, 726):
        written = write_takes(Brief.filled(seed=seed, **asked))
        assert len({take.progression.merged().spans for take in written}) == 4


@pytest.mark.parametrize("energy", LEVELS)
def test_the_whole_band_is_plainly_louder_in_a_chorus_than_in_either_verse(energy):
    (song,) = write_takes(Brief.filled(form="verse chorus verse", takes=1))
    for asked in [*({"genre": genre} for genre in GENRES), *({"groove": groove} for groove in GROOVES)]:
        notes = arrange(song.progression, Brief.filled(energy=energy, **asked).arrangement)
        first, chorus, second = (
            mean(note.velocity for note in notes if start <= note.start < end)
            for _, start, end, _ in song.progression.sections
        )
        assert chorus > max(first, second) + 5, asked
