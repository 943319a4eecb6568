"""
The gallery's pages with 100 styles and with 10,000: queries, cards shown, and CPU time in the server.

The styles are rows without adapters. Their signatures are sampled from the base model, so chord changes are as
common or rare as in real music.
"""

import argparse
import os
import random
import tempfile
import time
from statistics import median
from typing import Any

from generation.ml.sampling import sample_progressions
from generation.ml.weights import base_model
from generation.music.keyfinding import find_key
from generation.music.progression import Progression
from generation.music.signature import signature

SIZES = (100, 10_000)
REPEATS = 21
SIGNATURES = 1000
WORDS = "blue slow dark bright late minor gospel modal turn drift night rain".split()  # noqa: SIM905
TAGS = ("jazz", "pop", "soul", "film", "latin")
PAGES = {
    "newest": "/gallery/",
    "most liked": "/gallery/?sort=liked",
    "most practised, page 3": "/gallery/?sort=practised&page=3",
    "a common word": "/gallery/?q=blue",
    "a rare word": "/gallery/?q=7",
    "two common words that never meet": "/gallery/?q=jazz+pop",
    "a tag, most liked": "/gallery/?tag=jazz&sort=liked",
    "an author": "/gallery/?q=member1",
    "numerals": "/gallery/?chords=V+I",
    "symbols in any key": "/gallery/?chords=Fm+Bb",
    "three chords": "/gallery/?chords=Dm+G+C",
    "an author's page": "/gallery/by/member1/",
    "a style with its similar ones": "/styles/1/",
}


def add_styles(numbers: range, signatures: list[Progression]) -> None:
    from django.db import connection, transaction
    from django.utils import timezone

    from accounts.models import User
    from generation.gallery import index
    from generation.gallery.models import SearchTerm
    from generation.styles.models import Style

    rng = random.Random(numbers.start)
    members = [User.objects.get_or_create(username=f"member{number}")[0] for number in range(5)]
    styles = Style.objects.bulk_create(
        Style(
            owner=rng.choice(members),
            name=f"{' '.join(rng.sample(WORDS, 2))} {number}",
            description=" ".join(rng.choices(WORDS, k=3)),
            tags=[rng.choice(TAGS)],
            signature_data=(shown := rng.choice(signatures)).to_dict(),
            signature_pattern=index.pattern_of(shown),
            visibility="public",
            published=timezone.now(),
            version=1,
            like_count=rng.randrange(100),
            practice_count=rng.randrange(1000),
        )
        for number in numbers
    )
    rows = sorted((term, style.pk) for style in styles for term in index.terms_of(style))
    # Making a model instance for each of a million rows would take longer than all the rest.
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.executemany(f"INSERT INTO {SearchTerm._meta.db_table} (term, style_id) VALUES (%s, %s)", rows)


def measure(url: str) -> dict[str, float]:
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    client = Client(headers={"host": "localhost"})
    with CaptureQueriesContext(connection) as queries:
        response = client.get(url)
    assert response.status_code == 200, url
    figures: dict[str, float] = {"queries": len(queries), "cards": response.text.count("<article")}
    times = []
    for _ in range(REPEATS):
        start = time.process_time()
        client.get(url)
        times.append(1000 * (time.process_time() - start))
    return figures | {"ms": median(times)}


def run(args: argparse.Namespace) -> dict[str, Any]:
    import django
    from django.core.management import call_command

    from benchmarks.live_site import SITE_VARIABLES
    from chordsite import data_folder

    sampled = sample_progressions(base_model(), SIGNATURES, 6, 0, None)
    signatures = [signature(chords, find_key(chords)) for chords in sampled]
    with tempfile.TemporaryDirectory(prefix="chordsite-") as folder:
        for name in list(filter(SITE_VARIABLES.match, os.environ)):
            del os.environ[name]
        os.environ.update(CHORDSITE_DATA=folder, DJANGO_SETTINGS_MODULE="chordsite.settings")
        data_folder.prepare()
        django.setup()
        call_command("migrate", verbosity=0)
        measured = []
        for start, size in zip((0, *SIZES), SIZES, strict=False):
            add_styles(range(start, size), signatures)
            measured.append({name: measure(url) for name, url in PAGES.items()})
    few, many = measured
    pages = {
        name: {figure: [round(few[name][figure], 1), round(many[name][figure], 1)] for figure in few[name]}
        | {"ratio": many[name]["ms"] / few[name]["ms"]}
        for name in PAGES
    }
    return {"styles": list(SIZES), "pages": pages}
