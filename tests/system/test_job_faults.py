"""What may happen to a job's processes and messages. No accepted job is lost, and none is done twice."""

import json
import signal

import psutil

from benchmarks.live_site import PATIENCE_SECONDS, LiveSite, wait_for
from tests.system.steps import assert_done_once, hold_worker, status, submit


def test_a_job_whose_worker_is_killed_is_done_once_by_the_next(site, gate):
    member = site.sign_up()
    job = hold_worker(member, gate)
    site.children("quick")[0].kill()
    gate.touch()
    assert assert_done_once(member, job)["attempt"] == 2


def test_jobs_survive_a_stop_and_start_of_the_whole_site(site, gate):
    member = site.sign_up()
    jobs = [hold_worker(member, gate), submit(member), submit(member)]
    children = psutil.Process(site.process.pid).children()
    site.process.send_signal(signal.SIGINT)
    assert site.process.wait(PATIENCE_SECONDS) == 0
    assert not any(child.is_running() for child in children)

    for message in (site.data / "queue").glob("*.msg"):
        message.unlink()
    gate.touch()
    site.start()
    for job in jobs:
        assert_done_once(member, job)


def test_killing_the_supervisor_leaves_no_process_behind_and_loses_no_job(embedded, gate):
    member = embedded.sign_up()
    job = hold_worker(member, gate)
    children = psutil.Process(embedded.process.pid).children()
    embedded.process.kill()
    embedded.process.wait()

    def ended(child):
        try:
            return child.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_for(lambda: all(map(ended, children)), "the orphans to end")
    gate.touch()
    embedded.start()
    assert_done_once(member, job)


def test_a_repeated_message_does_not_repeat_the_job(site):
    member = site.sign_up()
    job = submit(member)
    for _ in range(3):
        member.post(f"/faulty/{job}/send-again/")
    first = assert_done_once(member, job)
    member.post(f"/faulty/{job}/send-again/")
    assert_done_once(member, submit(member))
    assert status(member, job)["result"] == first


def test_empty_and_garbled_message_files_do_not_stop_the_worker(embedded):
    member = embedded.sign_up()
    before = assert_done_once(member, submit(member))
    for number, content in enumerate([b"", b'{"body": "trunc', b"\xff\x00", b"{}", b"null"]):
        (embedded.data / "queue" / f"0_{number}.quick.msg").write_bytes(content)
    assert assert_done_once(member, submit(member))["pid"] == before["pid"]
    assert not list((embedded.data / "queue").glob("0_*"))


def test_a_job_that_kills_its_worker_every_time_fails_for_good_with_a_message(site):
    member = site.sign_up()
    poison, innocent = submit(member, "die"), submit(member)
    finished = member.follow(poison)
    assert finished["state"] == "failed"
    assert "3 times" in finished["message"]
    assert_done_once(member, innocent)


def test_a_job_that_hangs_fails_alone(embedded):
    member = embedded.sign_up()
    stuck, innocent = submit(member, "hang"), submit(member)
    assert "took longer" in member.follow(stuck)["message"]
    assert_done_once(member, innocent)


def test_one_members_long_queue_does_not_starve_another(site, gate):
    hog, newcomer = site.sign_up(), site.sign_up()
    hold_worker(hog, gate)
    backlog = [submit(hog) for _ in range(10)]
    single = submit(newcomer)
    gate.touch()
    assert assert_done_once(newcomer, single)["at"] < min(assert_done_once(hog, job)["at"] for job in backlog)


def test_a_running_job_can_be_cancelled_and_retried(site, gate):
    member = site.sign_up()
    job = hold_worker(member, gate)
    assert member.post(f"/jobs/{job}/cancel/").json()["state"] == "cancelled"
    assert_done_once(member, submit(member))  # The worker is free again, with the gate still shut.
    gate.touch()
    member.post(f"/jobs/{job}/retry/")
    assert_done_once(member, job)


def test_a_redis_restart_loses_no_job_and_closes_no_socket(scaled, redis, gate):
    member = scaled.sign_up()
    jobs = [hold_worker(member, gate), submit(member)]
    with member.socket("/ws/jobs/") as socket:
        redis.stop()
        try:
            jobs.append(submit(member))
        finally:
            redis.start()
        gate.touch()
        assert [member.follow(job, socket)["result"]["marks"] for job in jobs] == [1, 1, 1]
        assert member.follow(submit(member), socket)["state"] == "done"


def test_a_job_started_through_one_host_is_followed_through_another(scaled, gate, tmp_path):
    with LiveSite(
        tmp_path / "data", "--training=0", env=scaled.env | {"CHORDSITE_DATA": str(tmp_path / "data")}
    ) as far:
        member = scaled.sign_up()
        elsewhere = far.sign_in(member.username)
        jobs = [hold_worker(member, gate), hold_worker(member, gate)]
        with elsewhere.socket("/ws/jobs/") as socket:
            socket.send(json.dumps({"follow": jobs[:1]}))
            assert json.loads(socket.recv(PATIENCE_SECONDS))["state"] == "running"
            gate.touch()
            workers = {elsewhere.follow(job, socket)["result"]["pid"] for job in jobs}
        assert workers == {scaled.children("quick")[0].pid, far.children("quick")[0].pid}


def test_a_worker_that_was_given_up_for_dead_cannot_save_a_second_result(scaled, gate):
    member = scaled.sign_up()
    job = hold_worker(member, gate)
    frozen = scaled.children("quick")[0]
    frozen.suspend()
    member.post(f"/faulty/{job}/age/")
    wait_for(lambda: status(member, job)["state"] == "queued", "the other worker's sweep to requeue the job")
    gate.touch()
    frozen.resume()
    assert assert_done_once(member, job)["attempt"] == 2
