"""The installed package, in a new environment outside the checkout."""

import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
from importlib.metadata import distribution
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from benchmarks import musician
from benchmarks.live_site import LiveSite

ROOT = Path(__file__).parents[2]
GIT = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]


def run(*command, cwd=None):
    finished = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stdout + finished.stderr


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as it would be committed."""
    copy = tmp_path_factory.mktemp("repository") / "chordsite"
    shutil.copytree(
        ROOT, copy, ignore=shutil.ignore_patterns(".git", ".venv", "node_modules", ".*_cache", "__pycache__")
    )
    for command in (["init"], ["add", "."], ["commit", "--message=All"]):
        run(*GIT, *command, cwd=copy)
    return copy


def needed_packages():
    """The top-level files of what pyproject.toml depends on, directly or not."""
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    waiting, seen, names = [Requirement(text) for text in declared], set(), set()
    while waiting:
        requirement = waiting.pop()
        installed = distribution(requirement.name)
        for extra in {"", *requirement.extras} - {extra for name, extra in seen if name == installed.name}:
            seen.add((installed.name, extra))
            names |= {file.parts[0] for file in installed.files} - {"..", "__pycache__"}
            further = map(Requirement, installed.requires or [])
            waiting += [each for each in further if not each.marker or each.marker.evaluate({"extra": extra})]
    return names


def install(source, folder):
    """The dependencies are linked in rather than downloaded again, but only the declared ones."""
    venv.create(folder, symlinks=True)
    here, there = Path(sysconfig.get_path("purelib")), Path(sysconfig.get_path("purelib", vars={"base": str(folder)}))
    for name in needed_packages():
        (there / name).symlink_to(here / name)
    run(sys.executable, "-m", "pip", "--python", folder / "bin/python", "install", "--no-deps", source)
    return [str(folder / "bin/chordsite")]


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_the_installed_package_runs_the_main_job(repository, route, tmp_path):
    source = f"git+file://{repository}"
    if route == "wheel":
        run(sys.executable, "-m", "build", "--outdir", tmp_path, repository)
        (source,) = tmp_path.glob("*.whl")
    with LiveSite(tmp_path / "data", program=install(source, tmp_path / "environment")) as site:
        member = site.sign_up()
        sound = re.findall('"(/sound/.*?)"', member.get("/").text)[0]
        for path in ("/static/css/site.css", "/static/js/player.js", "/fonts/latin/sans.woff2", sound):
            assert member.get(path).status_code == 200, path
        piece = musician.upload(member, musician.song(8))
        take = musician.compose(member, piece=musician.id_of(piece))["take"]
        for extension in ("mid", "wav", "musicxml", "txt"):
            assert member.get(f"{take['url']}download.{extension}").status_code == 200, extension
        if route == "wheel":
            musician.teach(member)
        assert "Traceback" not in site.log
