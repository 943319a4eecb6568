"""Which music the recogniser learns from, and how much of each kind."""

from collections.abc import Sequence
from pathlib import Path
from random import Random

from tqdm import tqdm

from generation.corpus import Tune
from generation.corpus.tune import FOUND_BY_PROGRAM, Split
from generation.ml.recognition.examples import ARRANGED, Frames, joined, random_frames, song_frames
from generation.ml.recognition.labelled import LabelledSong, labelled_songs
from generation.music.errors import MusicError

SONGS = "pop909-cl"

_POPULAR = ("pop", "pop", "rock", "soul", "country", "blues", "folk")
_JAZZ = ("jazz", "jazz", "latin")
# Each texture's share of the rendered passages, and the genres that it plays.
_TEXTURES = {
    "plain": (2.5, (*_POPULAR, *_JAZZ, *_JAZZ, "classical")),
    ARRANGED: (1.5, (*_POPULAR, *_JAZZ, *_JAZZ, "classical")),
    "piano": (2, (*_POPULAR, *_JAZZ, *_JAZZ)),
    "band": (7, (*_POPULAR, "pop", "pop", "soul", *_JAZZ)),
    "classical": (5, ("classical",)),
}
_SONG_CROPS, _RENDERED_CROPS = 2, 6  # in each step


def songs_in(folder: Path, tunes: Sequence[Tune], split: Split) -> list[LabelledSong]:
    """The POP909-CL songs on one side of the corpus's split."""
    names = {Path(tune.name).name for tune in tunes if tune.source == SONGS and tune.split == split}
    return [song for song in labelled_songs(folder, SONGS) if song.name in names]


def is_for_evaluation(tune: Tune) -> bool:
    """Other collections transcribe the RWC songs and the Mozart sonatas too."""
    return "rwc" in tune.source or "mozart" in f"{tune.source} {tune.name}".lower()


def training_pools(folder: Path, tunes: Sequence[Tune], passages: int, seed: int) -> list[tuple[Frames, int]]:
    songs = songs_in(folder, tunes, "train")
    usable = [tune for tune in tunes if tune.split == "train" and tune.timed and tune.source not in FOUND_BY_PROGRAM]
    usable = [tune for tune in usable if not is_for_evaluation(tune)]
    if not songs or not usable:
        raise MusicError(f"Training needs {SONGS} and some chord collections in {folder}.")
    everything = [tune.progression for tune in usable]
    by_genre = {
        genre: [tune.progression for tune in usable if tune.genre == genre] or everything
        for genre in {*_POPULAR, *_JAZZ, "classical"}
    }
    rng = Random(seed)
    textures = rng.choices(list(_TEXTURES), [share for share, _ in _TEXTURES.values()], k=passages)
    played = joined(map(song_frames, tqdm(songs, "Reading songs", mininterval=2)))
    rendered = joined(
        random_frames(by_genre[rng.choice(_TEXTURES[texture][1])], texture, rng)
        for texture in tqdm(textures, "Rendering", mininterval=2)
    )
    return [(played, _SONG_CROPS), (rendered, _RENDERED_CROPS)]
