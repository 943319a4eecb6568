"""The collections with melodies, sections and bodies of work."""

from dataclasses import replace

import pytest

from generation.corpus import Tune
from generation.corpus.abc import read_abc
from generation.corpus.bodies import artist_named
from generation.corpus.cleaning import without_silent_ends
from generation.corpus.grouping import group_tunes, split_of
from generation.corpus.humdrum import read_humdrum
from generation.corpus.mpb import mpb_songs, read_mpb
from generation.corpus.pop909_structure import read_pop909_structure
from generation.corpus.salami import read_salami
from generation.music.charts import read_chart
from generation.music.errors import MusicError
from tests.corpus.test_corpus_loading import random_chords
from tests.corpus.test_corpus_readers import SALAMI
from tests.music.chart_samples import bars_of
from tests.music.mutation import check_reads_or_refuses

MEASURED = """**harm **harte **kern **kern
*M4/4 *M4/4 * *
* * *Nstimme *Hstimme
*E-: *E-: * *
1r; N r; r;
=1 =1 =1 =1
*>Letter>A *>Letter>A * *
*>Label>Verse *>Label>Verse * *
2.i E-:min 1c 4.B-
. . . 8ccq
. . . 8r
. . . 4ee-
4V B-:7/3 . [4f#
=2 =2 =2 =2
*>Label>Prechorus *>Label>Prechorus * *
1i E-:min 1c 2f#]
. . . 2r
!!!OTL:_Low_Tide""".replace(" ", "\t").replace("_", " ")
GRID = """**harm **harte **harm **harte **kern
=1 =1 =1 =1 =1
*>Chorus *>Chorus *>Chorus *>Chorus *>Chorus
*tb4 *tb4 *tb4 *tb4 *tb4
*M3/4 *M3/4 *M3/4 *M3/4 *M3/4
*G: *G: *G: *G: *G:
I G:maj IV C:maj g
. . . . .
-VII F:maj . . a
=2 =2 =2 =2 =2
*tb2. *tb2. *tb2. *tb2. *tb2.
r . r . .""".replace(" ", "\t")
MPB = """corpus_id,composition_id,composition_name,root,bass,chord_symbol,key,mode,position
GIL,1,Maré,10,10,*6.9,10,major,1.0
GIL,1,Maré,5,5,*4.7.9,10,major,2.0
GIL,1,Maré,5,9,*7(b9),10,major,2.5
GIL,1,Maré,7,7,*mM7,7,minor,3.0
GIL,2,Valsa,2,2,*Ø,0,minor,1.0
GIL,2,Valsa,11,11,*°7,0,minor,1.67
"""


def sections_of(progression):
    return [section[:3] for section in progression.sections]


def test_humdrum_with_lengths_gives_the_lead_voice_with_its_ties():
    song = without_silent_ends(read_humdrum(MEASURED).merged())
    assert (bars_of(song), str(song.key), song.title) == ("Ebm:3 Bb7/D:1 | Ebm", "Eb minor", "Low Tide")
    assert song.melody == ((0, 1.5, 58), (2, 1, 75), (3, 3, 66))
    assert sections_of(song) == [("Verse", 0, 4), ("Prechorus", 4, 8)]


def test_humdrum_on_a_grid_gives_the_first_analyst_and_notes_that_last_until_the_next():
    song = read_humdrum(GRID)
    assert (bars_of(song), str(song.key), sections_of(song)) == ("G:2 F:1 | N.C.", "G major", [("Chorus", 0, 6)])
    assert song.melody == ((0, 2, 67), (2, 2, 69))


def test_mpb_songs_have_their_tensions_keys_and_meters():
    samba, waltz = map(read_mpb, mpb_songs(MPB))
    assert bars_of(samba) == "Bb6/9 | F9sus4:2 F7b9/A:2 | Gm(maj7)"
    assert [str(samba.key_at(beat)) for beat in (0, 8)] == ["Bb major", "G minor"]
    assert (bars_of(waltz), str(waltz.meter)) == ("Dm7b5:2 Bdim7:1", "3/4")
    with pytest.raises(MusicError, match="not a chord type"):
        read_mpb(next(mpb_songs(MPB.replace("*6.9", "*6.8"))))


def test_pop909_structure_lines_up_chords_melody_and_phrases():
    chords = "C:maj [0, 4, 7] 0 6 \nG:sus4(b7 [0, 2, 5, 7] 7 2 \nA:min\x00 [0, 4, 9] 9 4 \n"
    song = read_pop909_structure(chords, "0 16\n64 6\n0 2\n62 1\n", "i1A1b1\n", "C:maj\n")
    assert (bars_of(song), str(song.key)) == ("C | ~:2 G7sus4:2 | Am", "C major")
    assert song.melody == ((4, 1.5, 64), (6, 0.25, 62))
    assert sections_of(song) == [("Intro", 0, 4), ("A", 4, 8), ("Interlude", 8, 12)]
    assert read_pop909_structure(chords, "", "", "C:maj\nD:maj\n").key is None


def test_billboard_keeps_its_sections():
    assert sections_of(read_salami(SALAMI)) == [("Verse", 0, 16), ("Section", 16, 26)]


def test_abc_gives_pitches_by_the_signature_and_the_bars_accidentals():
    tune = read_abc('X:1\nM:4/4\nL:1/4\nK:D\nP:A\n"D"F=F F>c|"G"F_B, [Ge]d\'-|\nK:F\nP:B\n"F"d\'B z2|')
    assert [note.pitch for note in tune.melody] == [66, 65, 65, 73, 66, 58, 76, 86, 70]
    assert [note.beats for note in tune.melody] == [1, 1, 1.5, 0.5, 1, 1, 1, 2, 1]
    assert sections_of(tune) == [("A", 0, 8), ("B", 8, 12)]


@pytest.mark.parametrize("sample", [MEASURED, GRID], ids=["measured", "grid"])
def test_a_damaged_humdrum_file_is_read_or_refused(sample):
    check_reads_or_refuses(lambda data: read_humdrum(data.decode(errors="replace")), sample.encode())


@pytest.mark.parametrize("credit", ["Beatles", "The Beatles", "Lennon-McCartney", "John Lennon, Paul McCartney"])
def test_a_reserved_artist_has_one_name(credit):
    assert artist_named(credit) == "The Beatles" != artist_named("John Lennon")


def test_no_version_of_a_reserved_artists_tune_is_trained_on():
    assert split_of("harbour") == split_of("meadow") == "train"
    original = Tune(read_chart(" ".join(random_chords(1))), artist="Stevie Wonder", group="harbour")
    cover = replace(original, progression=original.progression.transposed(2), artist="", group="misfiled")
    other = Tune(read_chart(" ".join(random_chords(2))), group="meadow")
    assert [tune.split for tune in group_tunes([original, cover, other])] == ["reserved", "reserved", "train"]


def test_a_later_collection_does_not_rename_a_group():
    first = Tune(read_chart(" ".join(random_chords(1))), source="ireal", group="zebra")
    later = replace(first, source="openewld", group="aardvark")
    assert {tune.group for tune in group_tunes([first, later])} == {"zebra"}
