"""Faults in the middle of what members really do: training, practising, uploading and clicking."""

import re
import resource
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from websockets.exceptions import ConnectionClosed

from benchmarks import musician
from benchmarks.live_site import PASSWORD, PATIENCE_SECONDS, wait_for
from tests.system.belongings import archived, links
from tests.system.steps import assert_done_once, hold_worker, jobs_of, status, submit


def files_of(site):
    folder = site.env.get("CHORDSITE_STORAGE")
    return {path for path in (Path(folder) if folder else site.data / "files").glob("[0-9]*/**/*") if path.is_file()}


def start_training(site, member):
    style, job = musician.start_teaching(member, "Held")
    wait_for(lambda: status(member, job)["message"] == "Held", "the training to be about to save")
    (worker,) = site.children("training")
    return style, job, worker


def test_a_style_is_trained_once_though_its_worker_is_killed(site):
    member, before = site.sign_up(), files_of(site)
    style, job, worker = start_training(site, member)
    worker.kill()
    assert member.follow(job)["state"] == "done"
    assert jobs_of(member) == [{"id": job, "kind": "train_style", "state": "done", "attempt": 2}]
    assert len(files_of(site) - before) == 1
    assert member.get(f"{style}audition/").ok


def test_practice_goes_on_after_the_web_process_is_killed(site):
    member = site.sign_up()
    with member.socket("/ws/practice/") as socket:
        before = musician.ask(socket, type="set", chords=["D:min7", "G:7"])
        site.children("web")[0].kill()
        with pytest.raises(ConnectionClosed):
            socket.recv(PATIENCE_SECONDS)
    with member.socket("/ws/practice/") as socket:
        assert musician.ask(socket, type="set", chords=["D:min7", "G:7"]) == before


def test_deleting_a_style_while_it_trains_leaves_nothing(site):
    member, before = site.sign_up(), files_of(site)
    style, job, _ = start_training(site, member)
    member.post(f"{style}delete/")
    assert member.follow(job)["state"] == "gone"
    musician.teach(member)  # The worker takes one job at a time, so the first has ended.
    assert member.get(style).status_code == 404
    assert len(files_of(site) - before) == 1


def test_deleting_a_piece_or_an_account_while_its_job_runs_leaves_nothing(site, gate):
    member, before = site.sign_up(), files_of(site)
    job = hold_worker(member, gate)
    (piece,) = re.findall(r'action="(/library/\d+/)delete/"', member.get("/library/").text)
    member.post(f"{piece}delete/")
    assert member.follow(job)["state"] == "gone"

    hold_worker(member, gate)
    member.post("/library/upload/", files={"files": ("waiting.mid", musician.song(4))})
    assert len(files_of(site) - before) == 1
    with member.socket("/ws/jobs/") as socket:
        member.post("/accounts/delete/", {"password": PASSWORD})
        with pytest.raises(ConnectionClosed, match="4403"):
            socket.recv(PATIENCE_SECONDS)
    gate.touch()
    other = site.sign_up()
    assert_done_once(other, submit(other))
    assert files_of(site) == before


def test_a_double_click_starts_one_job(site):
    member = site.sign_up()
    with ThreadPoolExecutor() as pool:
        clicks = list(pool.map(lambda _: musician.start_composing(member, once="one form"), range(3)))
    assert clicks == clicks[:1] * 3 and len(jobs_of(member)) == 1
    assert musician.start_composing(member, once="the form again") != clicks[0]


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux, to limit another process's files")
def test_an_upload_that_does_not_fit_on_the_disk_is_refused_and_harms_nothing(site):
    member, song = site.sign_up(), musician.song(64)
    musician.upload(member, song)
    before, files, web = archived(member), files_of(site), site.children("web")[0].pid
    unlimited = resource.prlimit(web, resource.RLIMIT_FSIZE)
    resource.prlimit(web, resource.RLIMIT_FSIZE, (len(song) // 2, unlimited[1]))
    try:
        refused = member.post("/library/upload/", files={"files": ("song.mid", song)})
    finally:
        resource.prlimit(web, resource.RLIMIT_FSIZE, unlimited)
    assert (refused.status_code, "disk space" in refused.text) == (507, True)
    assert (archived(member), files_of(site)) == (before, files)
    musician.upload(member, song)
    assert len(links(member, "/library/", r"/library/\d+/")) == 2


def test_unsharing_a_style_reaches_a_visitors_open_socket(site):
    member = site.sign_up()
    style = musician.teach(member)
    face = {"name": "Shared", "signature": "Am F#m7b5 Dm7b5", "key": "A minor"}
    musician.path_of(member.post(f"{style}share/", face | {"visibility": "public"}))
    with site.visitor().socket("/ws/practice/") as socket:
        musician.ask(socket, type="set", chords=[], style=musician.id_of(style))
        member.post(f"{style}share/", face | {"visibility": "private"})
        # Sooner than the socket's own periodic check, so it is the event that arrived.
        assert "withdrawn" in socket.recv(20)
