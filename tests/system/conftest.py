from pathlib import Path

import pytest

from benchmarks.live_site import LiveSite, wait_for
from tests.system.services import Redis, postgres

FAULTY = {"DJANGO_SETTINGS_MODULE": "tests.system.faulty.settings", "PYTHONPATH": str(Path(__file__).parents[2])}


@pytest.fixture(scope="package")
def create_database():
    with postgres() as create:
        yield create


@pytest.fixture(scope="package")
def redis():
    server = Redis()
    server.start()
    yield server
    server.stop()


@pytest.fixture(scope="package")
def embedded(tmp_path_factory):
    with LiveSite(tmp_path_factory.mktemp("embedded") / "data", env=FAULTY) as site:
        yield site


@pytest.fixture(scope="package")
def scaled(tmp_path_factory, create_database, redis):
    folder = tmp_path_factory.mktemp("scaled")
    shared = {
        "DATABASE_URL": create_database(),
        "REDIS_URL": redis.url,
        "CHORDSITE_STORAGE": str(folder / "files"),
        "CHORDSITE_SECRET_KEY": "the same on every host",
    }
    with LiveSite(folder / "data", env=FAULTY | shared) as site:
        yield site


@pytest.fixture(params=["embedded", "scaled"])
def site(request):
    """A real site in each mode. Tests may harm it, as long as it recovers."""
    site = request.getfixturevalue(request.param)
    wait_for(site.healthy, "the site to recover from the last test")
    return site


@pytest.fixture
def gate(tmp_path):
    """A `tally` job given this path waits until it is touched."""
    path = tmp_path / "gate"
    yield path
    path.touch()
