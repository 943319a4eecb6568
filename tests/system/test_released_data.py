import re
import tarfile

import pytest

from benchmarks import musician
from benchmarks.live_site import LiveSite
from tests.system.belongings import assert_one_of_each_works
from tests.system.make_release_folder import RELEASES, USERNAME


@pytest.mark.parametrize("release", sorted(RELEASES.iterdir()), ids=lambda path: path.name)
def test_a_released_data_folder_opens_whole(release, tmp_path):
    with tarfile.open(release) as archive:
        archive.extractall(tmp_path / "data", filter="data")
    with LiveSite(tmp_path / "data") as site:
        member = site.sign_in(USERNAME)
        assert_one_of_each_works(member)
        link = re.search(r"/p/[\w-]+/", member.get("/library/2/share/").text)[0]
        assert "G7b9" in site.visitor().get(link).text
        assert musician.compose(member, piece=1, style=musician.id_of(musician.teach(member)))["takes"]
    assert "Traceback" not in site.log
