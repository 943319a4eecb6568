"""Sends each file of a collection to its reader, and adds what the collection knows: name, genre and title."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

from generation.corpus.abc import read_abc, split_tunes
from generation.corpus.bodies import artist_named
from generation.corpus.cleaning import without_sharp_root_basses, without_silent_ends
from generation.corpus.downbeats import with_true_downbeats
from generation.corpus.files import Collection
from generation.corpus.grouping import normalise_title
from generation.corpus.humdrum import read_humdrum, reference
from generation.corpus.mood_progressions import read_mood_progressions
from generation.corpus.mpb import COMPOSERS, Row, mpb_songs, read_mpb
from generation.corpus.pop909_structure import read_pop909_structure
from generation.corpus.romantext import read_romantext
from generation.corpus.salami import read_salami
from generation.corpus.tune import Tune
from generation.corpus.xlab import read_xlab
from generation.music.charts import read_chart_file
from generation.music.charts.ireal import LINK, IrealSong, ireal_songs
from generation.music.charts.jams import read_jams
from generation.music.charts.lab import read_lab, timed_rows
from generation.music.charts.seconds import Beat
from generation.music.charts.written_keys import with_checked_key
from generation.music.errors import MusicError
from generation.music.keys import Key

Piece = tuple[str, Callable[[], Tune]]  # a name, and how to read what it names

_CHOCO_GENRES = {
    "biab": "jazz",
    "billboard": "pop",
    "ireal": "jazz",
    "isophonics": "rock",
    "jazz-corpus": "jazz",
    "nottingham": "folk",
    "real-book": "jazz",
    "robbie-williams": "pop",
    "rock-corpus": "rock",
    "rwc-pop": "pop",
    "schubert": "classical",
    "uspop": "pop",
    "weimar": "jazz",
    "when-in-rome": "classical",
}
_NON_COMMERCIAL_CHOCO = ("chordify", "mozart-piano-sonatas", "jaah")
_PLAYLIST_GENRES = {"jazz": "jazz", "dixieland": "jazz", "blues": "blues", "country": "country"}
_LATIN_STYLES = r"bossa|samba|latin|afro|calypso|tango|bolero|salsa"
_STYLE_GENRES = {
    _LATIN_STYLES: "latin",
    r"country|bluegrass": "country",
    r"soul|funk|r'?n'?b|disco|motown": "soul",
    r"blues": "blues",
    r"jazz|^(?!.*pop).*swing": "jazz",
    r"pop": "pop",
    r"rock|punk|indie": "rock",
}
_MOVEMENT_FOLDERS = ("Quartets", "Piano_Sonatas", "Orchestral")


def read_collection(collection: Collection) -> tuple[list[Tune], list[str]]:
    """Its tunes, and a line for each piece that could not be read."""
    tunes, problems = [], []
    seen: Counter[str] = Counter()
    files = collection.files()
    texts = {path: data.decode(errors="replace") for path, data in files.items()}
    for name, read in (piece for path in files for piece in _pieces(path, files[path], texts)):
        seen[name] += 1
        name += f" #{seen[name]}" if seen[name] > 1 else ""
        try:
            tune = read()
            if not tune.progression.chords:
                raise MusicError("There are no chords in it.")
        except MusicError as error:
            problems.append(f"{collection.name}: {name}: {error}")
            continue
        source = tune.source or collection.name
        group = tune.group or normalise_title(tune.progression.title) or f"{source}/{name}"
        progression = without_silent_ends(tune.progression.merged())
        artist = artist_named(tune.artist)
        tunes.append(replace(tune, progression=progression, source=source, name=name, artist=artist, group=group))
    return tunes, problems


def _pieces(path: PurePosixPath, data: bytes, texts: Mapping[PurePosixPath, str]) -> Iterator[Piece]:
    text, name, suffix = texts[path], str(path.with_suffix("")), path.suffix.lower()
    if suffix == ".xlab":
        title = re.sub(r"(?i)\.mgu$", "", path.stem)
        yield (
            title,
            lambda: Tune(with_checked_key(read_xlab(text, title)), artist=title.partition(" - ")[2], genre="jazz"),
        )
    elif suffix == ".jams" and not path.name.startswith(_NON_COMMERCIAL_CHOCO):
        yield path.stem, lambda: _jams_tune(path, text)
    elif suffix == ".lab":
        yield name, lambda: _lab_tune(path, texts)
    elif suffix == ".abc":
        for number, tune in enumerate(split_tunes(text), start=1):
            yield f"{path.stem}/{number}", partial(_abc_tune, tune)
    elif path.name == "salami_chords.txt":
        yield path.parent.name, lambda: _salami_tune(text)
    elif path.name == "analysis.txt":
        yield str(path.parent).removeprefix("Corpus/"), lambda: _analysis_tune(path, text)
    elif suffix == ".hum":
        yield name.removesuffix(".varms"), lambda: _humdrum_tune(path, text)
    elif suffix == ".mxl":
        yield name, lambda: _lead_sheet_tune(path, data)
    elif path.name == "finalized_chord.txt":
        yield path.parent.name, lambda: _structure_tune(path, texts)
    elif path.name == "harmony.csv":
        for rows in mpb_songs(text):
            yield f"{rows[0]['corpus_id']}/{rows[0]['composition_name']}", partial(_mpb_tune, rows)
    elif path.name == "progressions.json":
        yield from ((tune.name, partial(replace, tune)) for tune in read_mood_progressions(text))
    elif suffix == ".txt" and LINK.match(text):
        yield from ((f"{name}/{song.title}", partial(_ireal_tune, song, path.stem)) for song in ireal_songs(text))


def _salami_tune(text: str) -> Tune:
    artist = re.search(r"^# *artist:(.*)", text, re.M)
    return Tune(read_salami(text), artist=artist[1] if artist else "", genre="pop")


def _humdrum_tune(path: PurePosixPath, text: str) -> Tune:
    genre = "rock" if "RollingStone" in path.parts else "pop"
    return Tune(read_humdrum(text), artist=reference(text, "COC"), genre=genre)


def _lead_sheet_tune(path: PurePosixPath, data: bytes) -> Tune:
    """OpenEWLD files each score as `composers/title/title.mxl`. Most are standards."""
    progression = replace(read_chart_file(path.name, data).progression, title=path.stem.replace("_", " "))
    return Tune(with_checked_key(progression), artist=path.parents[1].name if path.parts[2:] else "", genre="jazz")


def _structure_tune(path: PurePosixPath, texts: Mapping[PurePosixPath, str]) -> Tune:
    """It shares a group with the song of the same number in POP909-CL."""
    names = (path.name, "melody.txt", "human_label1.txt", "analyzed_key.txt")
    progression = read_pop909_structure(*(texts.get(path.with_name(name), "") for name in names))
    return Tune(progression, genre="pop", group=f"pop909-cl/{path.parent.name}")


def _mpb_tune(rows: list[Row]) -> Tune:
    composer = rows[0]["corpus_id"]
    return Tune(read_mpb(rows), artist=COMPOSERS.get(composer, composer.title()), genre="latin")


def _abc_tune(text: str) -> Tune:
    rhythm = re.search(r"^R:(.*)", text, re.M)
    return Tune(with_checked_key(read_abc(text)), genre="folk", feel=rhythm[1].strip() if rhythm else "")


def _ireal_tune(song: IrealSong, playlist: str) -> Tune:
    genre = _PLAYLIST_GENRES.get(playlist.rstrip("0123456789"))
    if genre is None or re.search(_LATIN_STYLES, song.style, re.I):
        genre = next((named for words, named in _STYLE_GENRES.items() if re.search(words, song.style, re.I)), "pop")
    # A gig list's styles also give the tempo and, in capitals, who starts: "105BPM Rock Ballad KEYS".
    feel = " ".join(re.sub(r"\S*\dB?PM|\b[A-Z]{2,}\b[A-Z-]*", "", song.style).split())
    return Tune(with_checked_key(song.progression()), artist=song.composer, genre=genre, feel=feel)


def _jams_tune(path: PurePosixPath, text: str) -> Tune:
    progression, has_beats = read_jams(text)
    if path.name.startswith("biab"):
        # Its keys are always major, and its conversion gave every sharp root a stray bass note.
        progression = replace(without_sharp_root_basses(progression), key=None, key_changes=())
    genre = next((genre for partition, genre in _CHOCO_GENRES.items() if path.name.startswith(partition)), None)
    credited = json.loads(text).get("sandbox", {})
    artist = ", ".join(credited.get("performers") or credited.get("composers") or ())
    return Tune(progression, artist=artist, genre=genre, timed=has_beats)


def _lab_tune(path: PurePosixPath, texts: Mapping[PurePosixPath, str]) -> Tune:
    """Labels with the `.beats` and `.key` files beside them, where there are any."""
    beat_rows = map(str.split, texts.get(path.with_suffix(".beats"), "").splitlines())
    beats = [Beat(float(time), int(place)) for time, place in beat_rows]
    keys = [(start, Key.parse(key)) for _, start, _, key in timed_rows(texts.get(path.with_suffix(".key"), ""))]
    is_rwc = "RWC_Pop_Chords" in path.parts
    title = "" if is_rwc else re.sub(r"^[\d_ -]+", "", path.stem).replace("_", " ")
    progression = read_lab(texts[path], title, beats, keys).merged()
    if beats:
        progression = with_true_downbeats(progression)
    artist = path.parts[-3].title() if "uspopLabels" in path.parts[:-3] else ""
    return Tune(progression, source="marl-rwc-pop" if is_rwc else "", artist=artist, genre="pop", timed=bool(beats))


def _analysis_tune(path: PurePosixPath, text: str) -> Tune:
    """Settings of one chorale melody share a title, and so a group. So do the movements of one work."""
    progression = read_romantext(text)
    work = path.parents[1] if any(part in _MOVEMENT_FOLDERS for part in path.parts) else path.parent
    composer = next((part for part in path.parts if ",_" in part), "")
    return Tune(progression, artist=composer, genre="classical", group="" if "Chorales" in path.parts else str(work))
