"""Keep a data folder as this release writes it: `python -m tests.system.make_release_folder NAME`."""

import sqlite3
import sys
import tarfile
import tempfile
from contextlib import closing
from pathlib import Path

from benchmarks import musician
from benchmarks.live_site import LiveSite
from chordsite import data_folder
from tests.system.songwriting import SONGWRITER, write_songs

RELEASES = Path(__file__).parents[1] / "data" / "releases"
USERNAME = "member"
# The built-in styles would be most of the folder's size, and a site makes them again.
TIDY = """
from django.contrib.sessions.models import Session
from generation.core.models import Job, Worker
from generation.styles.models import Style
for rows in (Style.objects.filter(owner=None), Session.objects, Worker.objects):
    rows.all().delete()
Job.objects.update(worker="")
"""


def anonymous(entry):
    return entry.replace(uid=0, gid=0, uname="", gname="", deep=False)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        with LiveSite(Path(folder) / "data") as site:
            member = site.sign_up(USERNAME)
            musician.make_one_of_each(member)
            member.post("/library/2/share/", {"title": "Shared"}).raise_for_status()
            write_songs(site.sign_up(SONGWRITER), member)
            site.wait_until_training_rests()
        site.command("shell", "--command", TIDY).check_returncode()
        with closing(sqlite3.connect(site.data / data_folder.DATABASE)) as database:
            database.execute("VACUUM")
        RELEASES.mkdir(exist_ok=True)
        with tarfile.open(RELEASES / f"{sys.argv[1]}.tar.xz", "w:xz") as archive:
            for name in (data_folder.DATABASE, data_folder.FILES):
                archive.add(site.data / name, name, filter=anonymous)
