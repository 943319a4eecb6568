"""Loads every collection of a data folder, and caches the result."""

import hashlib
import json
import logging
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from platformdirs import user_cache_path

from generation.corpus.files import Collection, find_collections
from generation.corpus.grouping import group_tunes
from generation.corpus.sources import read_collection
from generation.corpus.tune import Tune
from generation.music.errors import MusicError
from generation.music.progression import Progression

READER_VERSION = 5  # raise it when a reader or the grouping gives other results, so that caches are rebuilt

logger = logging.getLogger(__name__)


class Corpus(NamedTuple):
    tunes: list[Tune]
    problems: list[str]  # a line for each piece that could not be read


def load_corpus(folder: Path) -> list[Tune]:
    """Every tune under `folder`, grouped and split. Each unreadable piece is logged as a warning."""
    collections = find_collections(folder)
    if not collections:
        raise MusicError(f"There is no chord collection in {folder}.")
    digest = hashlib.sha256(b"".join(collection.digest() for collection in collections)).hexdigest()
    cache = user_cache_path("chordsite") / f"corpus-{READER_VERSION}-{digest[:24]}.json"
    if not cache.exists():
        _write_cache(cache, read_corpus(collections))
    stored = json.loads(cache.read_bytes())
    for problem in stored["problems"]:
        logger.warning("Left out %s", problem)
    return [_tune_from_dict(tune) for tune in stored["tunes"]]


def read_corpus(collections: Sequence[Collection]) -> Corpus:
    results = [read_collection(collection) for collection in collections]
    tunes = group_tunes([tune for tunes, _ in results for tune in tunes])
    return Corpus(tunes, [problem for _, problems in results for problem in problems])


def _write_cache(cache: Path, corpus: Corpus) -> None:
    tunes = [vars(tune) | {"progression": tune.progression.to_dict()} for tune in corpus.tunes]
    cache.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=cache.parent, delete=False) as partial:
        partial.write(json.dumps({"tunes": tunes, "problems": corpus.problems}))
    Path(partial.name).replace(cache)


def _tune_from_dict(data: dict[str, Any]) -> Tune:
    data.update(progression=Progression.from_dict(data["progression"]), moods=tuple(data["moods"]))
    return Tune(**data)
