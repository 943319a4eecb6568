"""A member's archive, a site's backup, and the move from SQLite to PostgreSQL."""

import io
import random
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks import musician
from benchmarks.live_site import LiveSite, wait_for
from tests.system.belongings import archived, assert_one_of_each_works, import_archive, links
from tests.system.conftest import FAULTY


@pytest.fixture(scope="module")
def member(embedded):
    member = embedded.sign_up()
    musician.make_one_of_each(member)
    return member


@pytest.fixture(scope="module")
def backup(embedded, member, tmp_path_factory):
    """Taken while another member uploads and deletes files as fast as they can."""
    path, busy = tmp_path_factory.mktemp("backup") / "site.zip", embedded.sign_up()
    with ThreadPoolExecutor() as pool:
        running = pool.submit(embedded.command, "backup", str(path))
        while not running.done():
            busy.post(f"{musician.upload(busy, musician.song(4))}delete/")
    assert (running.result().returncode, running.result().stderr) == (0, "")
    return path


def test_an_archive_moves_everything_to_another_site_and_a_second_import_adds_nothing(member, scaled):
    newcomer = scaled.sign_up()
    for _ in range(2):
        import_archive(newcomer, member.post("/accounts/export/").content)
        assert archived(newcomer) == archived(member)
    assert_one_of_each_works(newcomer)


def test_an_archive_may_be_larger_than_other_requests(member, embedded):
    padded = io.BytesIO(member.post("/accounts/export/").content)
    with zipfile.ZipFile(padded, "a") as archive:
        archive.writestr("padding", random.Random(0).randbytes(40 * 2**20))
    newcomer = embedded.sign_up()
    import_archive(newcomer, padded.getvalue())
    assert archived(newcomer) == archived(member)
    assert newcomer.post("/library/upload/", files={"files": ("big.mid", padded.getvalue())}).status_code == 413


def test_a_backup_restores_into_the_live_site(embedded, member, backup):
    before = archived(member)
    for piece in links(member, "/library/", r"/library/\d+/"):
        member.post(f"{piece}delete/")
    latecomer, web = embedded.sign_up(), embedded.children("web")

    assert "--replace" in embedded.command("restore", str(backup)).stderr
    assert latecomer.get("/library/", allow_redirects=False).status_code == 200
    assert embedded.command("restore", str(backup), "--replace").returncode == 0
    wait_for(lambda: embedded.children("web") not in ([], web) and embedded.healthy(), "the site to restart")

    assert archived(member) == before
    assert latecomer.get("/library/", allow_redirects=False).status_code == 302
    assert_one_of_each_works(member)
    assert musician.compose(member)["takes"] and musician.upload(member, musician.song(4))


def test_a_damaged_backup_changes_nothing(embedded, member, backup, tmp_path):
    before, content = archived(member), bytearray(backup.read_bytes())
    content[len(content) // 2 : len(content) // 2 + 64] = bytes(64)
    (tmp_path / "damaged.zip").write_bytes(content)
    finished = embedded.command("restore", str(tmp_path / "damaged.zip"), "--replace")
    assert (finished.returncode, finished.stderr.count("\n"), "damaged" in finished.stderr) == (1, 1, True)
    assert archived(member) == before


def test_a_backup_moves_a_site_to_postgresql(member, backup, create_database, tmp_path):
    site = LiveSite(tmp_path / "data", env=FAULTY | {"DATABASE_URL": create_database()})
    finished = site.command("restore", str(backup))
    assert finished.returncode == 0, finished.stderr
    with site:
        moved = site.sign_in(member.username)
        assert_one_of_each_works(moved)
        assert musician.compose(site.sign_up())["takes"]  # New rows do not clash with the ids that were copied.
