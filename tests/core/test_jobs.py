"""The job state machine and its socket, in this process. tests/system does the same to real workers."""

import errno
from datetime import timedelta

import pytest
from asgiref.sync import async_to_sync, sync_to_async
from django.db import connection
from django.utils import timezone

from generation.core import jobs
from generation.core.consumers import FORBIDDEN
from generation.core.disk import DISK_FULL
from generation.core.jobs import queueing
from generation.core.jobs.running import UNEXPECTED, Run
from generation.core.limits import LimitExceeded
from generation.core.models import Job, Queue
from generation.library.models import Piece
from generation.music.errors import MusicError

WAIT = 30


@jobs.handler("rename")
def rename(run):
    with run.commit() as piece:
        piece.title += "!"
        piece.save()
        run.result = {"title": piece.title}


def submit_for(member, **params):
    return rename.submit(Piece.objects.create(owner=member, title="Tune"), params)


def claim():
    return Run(queueing.claim(Queue.QUICK, "a worker"), deadline=60)


def fresh(job):
    return Job.objects.get(pk=job.pk)


def make_stale():
    Job.objects.update(heartbeat=timezone.now() - timedelta(minutes=5))


def test_a_job_saves_its_work_and_result_together(alice, run_jobs):
    job = submit_for(alice)
    run_jobs()
    assert (fresh(job).state, fresh(job).result, fresh(job).subject.title) == ("done", {"title": "Tune!"}, "Tune!")


def test_the_same_submission_twice_is_one_job(alice):
    job = submit_for(alice, seed=1)
    assert rename.submit(job.subject, {"seed": 1}) == job
    assert rename.submit(job.subject, {"seed": 2}) != job


def test_members_take_turns(alice, bob, charlie):
    for member in [alice] * 3 + [bob] * 2 + [charlie]:
        submit_for(member)
    assert [claim().job.owner for _ in range(6)] == [alice, bob, charlie, alice, bob, alice]


def test_the_sites_own_jobs_wait_for_members(alice):
    Job.objects.create(kind="rename", queue=Queue.QUICK)
    submit_for(alice), submit_for(alice)
    assert [claim().job.owner for _ in range(3)] == [alice, alice, None]


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (MusicError("There are no chords here."), "There are no chords here."),
        (KeyError("a secret"), UNEXPECTED),
        (OSError(errno.ENOSPC, "No space left on device"), DISK_FULL),
    ],
)
def test_a_failure_while_saving_saves_nothing_and_says_why(alice, error, message):
    def fail(run):
        with run.commit() as piece:
            piece.title = "Half done"
            piece.save()
            raise error

    job = submit_for(alice)
    claim().perform(fail)
    assert (fresh(job).state, fresh(job).message, fresh(job).subject.title) == ("failed", message, "Tune")


def test_a_full_database_is_reported_as_a_full_disk(transactional_db, alice):
    def overfill(run):
        with run.commit() as piece:
            piece.text = "C " * 2_000_000
            piece.save()

    job, run = submit_for(alice), claim()
    connection.cursor().execute("PRAGMA max_page_count = 1")  # SQLite rounds this up to the present size.
    try:
        run.perform(overfill)
    finally:
        connection.close()
    assert fresh(job).message == DISK_FULL


def test_a_job_stops_at_its_first_step_past_the_deadline(alice):
    job, run = submit_for(alice), claim()
    run.deadline = 0
    run.perform(lambda run: run.progress(0.1))
    assert (fresh(job).state, "took longer" in fresh(job).message) == ("failed", True)


def test_a_cancelled_job_saves_nothing_even_if_it_is_retried_meanwhile(alice):
    job, first = submit_for(alice), claim()
    jobs.cancel(job)
    jobs.retry(fresh(job))
    second = claim()
    first.perform(rename.work)
    assert fresh(job).subject.title == "Tune"
    second.perform(rename.work)
    assert fresh(job).subject.title == "Tune!"


def test_a_job_does_not_bring_back_its_deleted_subject(alice):
    submit_for(alice)
    run = claim()
    Piece.objects.get(pk=run.subject.pk).delete()
    run.perform(rename.work)
    assert not Piece.objects.exists() and not Job.objects.exists()


def test_a_job_does_not_undo_an_edit_made_while_it_ran(alice):
    job, run = submit_for(alice), claim()
    Piece.objects.filter(pk=run.subject.pk).update(title="Renamed")
    run.perform(rename.work)
    assert fresh(job).subject.title == "Renamed!"


def test_the_sweep_requeues_a_stale_job_twice_and_then_fails_it(alice):
    job, states = submit_for(alice), []
    for _ in range(3):
        claim()
        queueing.sweep()
        assert fresh(job).state == "running"
        make_stale()
        queueing.sweep()
        states.append(fresh(job).state)
    assert states == ["queued", "queued", "failed"]


def test_stopping_the_site_does_not_count_against_a_job(alice):
    job = submit_for(alice)
    for _ in range(5):
        claim()
        queueing.release("a worker", crashed=False)
    assert fresh(job).state == "queued"


def test_a_member_may_have_only_so_many_jobs_waiting(alice, bob, settings, run_jobs):
    settings.JOBS_AT_ONCE = {"quick": 2}
    submit_for(alice), submit_for(alice), submit_for(bob)
    with pytest.raises(LimitExceeded, match="2 quick jobs"):
        submit_for(alice)
    run_jobs()
    assert submit_for(alice).active


def test_only_its_owner_sees_or_cancels_a_job(alice, bob, client_for):
    job = submit_for(alice)
    assert client_for(bob).get(f"/jobs/{job.pk}/").status_code == 404
    assert client_for(bob).post(f"/jobs/{job.pk}/cancel/").status_code == 404
    assert fresh(job).active
    response = client_for(alice).post(f"/jobs/{job.pk}/cancel/", {"next": "https://elsewhere.example/"})
    assert (response.url, fresh(job).state) == (f"/jobs/{job.pk}/", "cancelled")


def test_the_socket_reports_my_jobs_and_nobody_elses(socket_for, alice, bob, client_for, run_jobs):
    mine, theirs, client = submit_for(alice), submit_for(bob), client_for(alice)

    @async_to_sync
    async def talk():
        socket = socket_for(client, "/ws/jobs/")
        await socket.connect(WAIT)
        for nonsense in ["[", "[]", '{"follow": ["1"]}', '{"follow": [99999999999999999999]}', "[" * 5000]:
            await socket.send_to(nonsense)
            assert (await socket.receive_json_from(WAIT))["type"] == "error"
        await socket.send_json_to({"follow": [mine.pk, theirs.pk]})
        assert (await socket.receive_json_from(WAIT))["state"] == "queued"
        assert await socket.receive_json_from(WAIT) == {"type": "job", "id": theirs.pk, "state": "gone"}
        await sync_to_async(run_jobs)()
        assert (await socket.receive_json_from(WAIT))["result"] == {"title": "Tune!"}
        await socket.disconnect()

    talk()


def test_the_socket_closes_when_its_member_signs_out(socket_for, alice, client_for):
    client = client_for(alice)

    @async_to_sync
    async def talk():
        socket = socket_for(client, "/ws/jobs/")
        await socket.connect(WAIT)
        assert await socket.receive_nothing(0.2)
        await sync_to_async(client.post)("/accounts/logout/")
        assert await socket.receive_output(WAIT) == {"type": "websocket.close", "code": FORBIDDEN}
        await socket.disconnect()

    talk()


@pytest.mark.parametrize(
    ("signed_in", "origin", "path"),
    [
        (False, "http://testserver", "/ws/jobs/"),
        (True, "http://127.0.0.1:1", "/ws/jobs/"),
        (True, "http://elsewhere.example", "/ws/jobs/"),
        (True, "http://testserver", "/ws/nothing/"),
    ],
)
def test_sockets_refuse_visitors_other_origins_and_unknown_paths(
    socket_for, alice, client_for, signed_in, origin, path
):
    client = client_for(alice if signed_in else None)

    @async_to_sync
    async def connected():
        return (await socket_for(client, path, origin).connect(WAIT))[0]

    assert not connected()
