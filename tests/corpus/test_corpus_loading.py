import random
import shutil
import tarfile
from collections import Counter

import pytest

from generation.corpus import Tune, load_corpus, loading
from generation.corpus.grouping import group_tunes, normalise_title, split_of
from generation.music.charts import read_chart
from generation.music.errors import MusicError
from tests.music.chart_samples import LAB, bars_of, ireal_link, ireal_song, jams

FILES = {
    "corpora/ireal/jazz9.txt": ireal_link(
        ireal_song("[C^7 |x |D-7 G7 |C6 Z", "Tide, The", style="Bossa Nova"), ireal_song("[C77 Z", "Broken")
    ),
    "corpora/real-book/x/The Tide - Anon.Mgu.xlab": "1:1 0 4 2 F:maj F F\n2:1 2 4 4 C:7 C7 F\n",
    "corpora/marl-pop/RWC_Pop_Chords/N001.lab": LAB,
    "midi/pop909-cl/001.lab": "0 2 N\n2 4 A:min\n4 6 E:maj\n",
    "midi/pop909-cl/001.key": "0\t6\tA minor\n",
    "midi/pop909-cl/001.beats": "".join(f"{beat / 2}\t{beat % 4 + 1}\n" for beat in range(12)),
    "midi/rwc-pop/RWC_P001.lab": LAB,
    "midi/dcml-mozart/K279-1.lab": LAB,
    "choco/nottingham_1.jams": jams([(1.1, 4, "D"), (2.1, 4, "A")], "score", "Reel"),
    "choco/chordify_1.jams": jams([(0, 2, "D")]),
}


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.setattr(loading, "user_cache_path", lambda name: tmp_path / "cache")
    for name, text in FILES.items():
        path = tmp_path / "data" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return tmp_path / "data"


def test_a_data_folder_loads_without_its_non_commercial_sets(data):
    tunes = {tune.source: tune for tune in load_corpus(data)}
    assert set(tunes) == {"ireal", "real-book", "marl-rwc-pop", "pop909-cl", "choco"}
    ireal, pop = tunes["ireal"], tunes["pop909-cl"]
    assert (bars_of(ireal.progression), ireal.genre, ireal.feel) == (
        "Cmaj7 | ~ | Dm7:2 G7:2 | C6",
        "latin",
        "Bossa Nova",
    )
    assert ireal.group == tunes["real-book"].group != pop.group
    assert (pop.name, bars_of(pop.progression), str(pop.progression.key), pop.timed) == (
        "001",
        "Am | E",
        "A minor",
        True,
    )
    assert (tunes["choco"].name, tunes["choco"].genre, tunes["marl-rwc-pop"].timed) == ("nottingham_1", "folk", False)


def test_archives_give_what_their_folders_give(data):
    unpacked = load_corpus(data)
    for folder in [*(data / "corpora").iterdir(), *(data / "midi").iterdir()]:
        with tarfile.open(f"{folder}.tar.xz", "w:xz") as archive:
            archive.add(folder, folder.name)
        shutil.rmtree(folder)
    assert load_corpus(data) == unpacked


def test_the_cache_serves_until_a_file_changes(data, monkeypatch, caplog):
    first = load_corpus(data)
    caplog.clear()
    with monkeypatch.context() as patch:
        patch.delattr(loading, "read_collection")
        assert load_corpus(data) == first
    assert "ireal: jazz9/Broken: Cannot read “C77”" in caplog.text
    (data / "midi/pop909-cl/001.key").write_text("0\t6\tC major\n")
    assert load_corpus(data) != first


def test_a_folder_without_collections_is_an_error(tmp_path):
    with pytest.raises(MusicError, match="no chord collection"):
        load_corpus(tmp_path)


@pytest.mark.parametrize(
    "title", ["The Lovin' Café for Two", "Loving Cafe For 2, The", "the lovin' cafe for two 1 (live) - Anon  "]
)
def test_titles_of_one_tune_are_normalised_alike(title):
    assert normalise_title(title) == normalise_title("Loving Cafe for Two") != normalise_title("Loving")


def groups_of(charts):
    tunes = [Tune(chart, group=normalise_title(title)) for title, chart in charts.items()]
    return [tune.group for tune in group_tunes(tunes)]


def random_chords(seed):
    return random.Random(seed).choices(["C", "Dm7", "Eb7", "Em", "F", "F#m7b5", "G7", "Ab", "Am", "Bb7", "B7"], k=40)


def test_a_transposed_and_altered_copy_joins_its_original():
    chords = random_chords(1)
    copy = read_chart(" ".join([*chords[:20], "Db7", *chords[21:]]).replace("G7", "G13")).transposed(3)
    other = read_chart(" ".join(random_chords(2)))
    first, second, third = groups_of({"Harbour": read_chart(" ".join(chords)), "Misfiled": copy, "Other": other})
    assert first == second != third


def test_a_misspelt_title_joins_its_original():
    first, second = groups_of({"Memories of Tomorrow": read_chart("C G"), "Memories of Tommorow": read_chart("D Bm")})
    assert first == second


def test_twelve_bar_blues_stay_apart():
    blues = read_chart("C7 F7 C7 C7 F7 F7 C7 A7 Dm7 G7 C7 G7 x2")
    titles = ["Alley", "Boxcar", "Cinders", "Delta", "Evening", "Freight", "Gravel", "Highway"]
    assert len(set(groups_of(dict.fromkeys(titles, blues)))) == len(titles)


def test_the_split_is_stable_and_near_eighty_ten_ten():
    splits = [split_of(f"tune{number}") for number in range(5000)]
    shares = {split: count / 5000 for split, count in Counter(splits).items()}
    assert shares == pytest.approx({"train": 0.8, "validation": 0.1, "test": 0.1}, abs=0.015)
    assert [splits.index("validation"), splits.index("test")] == [2, 13]
