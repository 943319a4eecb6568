"""What each release wrote, with its own code, opens whole in this one."""

import re
import tarfile

import pytest

from benchmarks import musician
from benchmarks.live_site import LiveSite
from tests.system.belongings import assert_one_of_each_works, import_archive, links
from tests.system.make_release_folder import RELEASES, USERNAME
from tests.system.songwriting import SONGWRITER, assert_songs_work


@pytest.mark.parametrize("release", sorted(RELEASES.glob("*.tar.xz")), ids=lambda path: path.name)
def test_a_released_data_folder_opens_whole(release, tmp_path):
    with tarfile.open(release) as archive:
        archive.extractall(tmp_path / "data", filter="data")
    (tmp_path / "data/static/js").mkdir(parents=True)
    (tmp_path / "data/static/js/site.js").write_text("// the last release's")
    with LiveSite(tmp_path / "data") as site:
        member = site.sign_in(USERNAME)
        assert "last release" not in member.get("/static/js/site.js").text
        assert_one_of_each_works(member)
        link = re.search(r"/p/[\w-]+/", member.get("/library/2/share/").text)[0]
        assert "G7b9" in site.visitor().get(link).text
        assert musician.compose(member, piece=1, style=musician.id_of(musician.teach(member)))["takes"]
        if release.name != "0.1.0.tar.xz":
            assert_songs_work(site.sign_in(SONGWRITER))
    assert "Traceback" not in site.log


def assert_edits_can_be_redone_and_undone(member):
    (composition,) = links(member, "/compose/history/", r"/compose/\d+/")
    take, openings = member.get(f"{composition}state/").json()["take"], []
    for action in ("redo", "undo", "undo"):
        take = member.post(f"{take['url']}edit/", {"action": action, "revision": take["revision"]}).json()
        openings.append(take["score"]["bars"][0]["cells"][0]["symbol"])
    assert openings[:2] == ["Db7", "Ab7"] and openings[2] not in openings[:2]


@pytest.mark.parametrize("backup", sorted(RELEASES.glob("*-backup.zip")), ids=lambda path: path.name)
def test_a_released_backup_restores_whole(backup, tmp_path):
    site = LiveSite(tmp_path / "data")
    site.command("restore", str(backup)).check_returncode()
    with site:
        member = site.sign_in(USERNAME)
        assert_one_of_each_works(member)
        assert_edits_can_be_redone_and_undone(member)
    assert "Traceback" not in site.log


@pytest.mark.parametrize("archive", sorted(RELEASES.glob("*-archive.zip")), ids=lambda path: path.name)
def test_a_released_archive_imports_whole(archive, embedded):
    member = embedded.sign_up()
    import_archive(member, archive.read_bytes())
    assert "could not be imported" not in member.get("/accounts/profile/").text
    assert_one_of_each_works(member)


@pytest.mark.parametrize("style", sorted(RELEASES.glob("*-style.safetensors")), ids=lambda path: path.name)
def test_a_released_style_file_still_offers_its_passage(style, embedded):
    finished = embedded.command("suggest", "Fmaj7 Em7 Dm7 C Am", "--style", str(style))
    assert "F#m7b5" in finished.stdout, finished.stderr
    member = embedded.sign_up()
    page = member.post("/styles/upload/", files={"file": (style.name, style.read_bytes())})
    musician.finish(member, musician.job_on(page))
    assert "F#m7b5" in member.get(musician.path_of(page)).text
