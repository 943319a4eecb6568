"""A service that the site depends on is down. Requests are answered, and the site recovers by itself."""

import socketserver
import threading

from benchmarks import musician
from benchmarks.live_site import LiveSite, free_port, wait_for
from tests.system.steps import assert_done_once, hold_worker, status, submit

PAGE = {"Accept": "text/html"}


def test_a_worker_whose_job_ends_while_redis_is_down_takes_jobs_again(scaled, redis, gate):
    member = scaled.sign_up()
    job = hold_worker(member, gate)
    redis.stop()
    try:
        gate.touch()
        wait_for(lambda: status(member, job)["state"] == "done", "the job to end")
        waiting = submit(member)
    finally:
        redis.start()
    pids = {assert_done_once(member, each)["pid"] for each in (job, waiting, submit(member))}
    assert len(pids) == 1


def test_without_postgresql_pages_say_so_and_afterwards_work_again(scaled, create_database):
    member = scaled.sign_up()
    with create_database.outage():
        page = member.get("/library/", headers=PAGE)
        assert (page.status_code, "briefly unavailable" in page.text) == (503, True)
        assert not scaled.healthy()
    wait_for(scaled.healthy, "the site to recover")
    assert_done_once(member, submit(member))


class Postbox(socketserver.StreamRequestHandler):
    """Just enough of a mail server."""

    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            if line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                self.server.letters.append(b"".join(iter(self.rfile.readline, b".\r\n")))
            self.wfile.write(b"250 ok\r\n")


def test_without_s3_an_upload_says_so_while_a_worker_still_sends_mail(tmp_path):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Postbox) as postbox:
        postbox.letters = []
        threading.Thread(target=postbox.serve_forever, daemon=True).start()
        env = {
            "EMAIL_URL": f"smtp://127.0.0.1:{postbox.server_address[1]}",
            "CHORDSITE_STORAGE": "s3://chords",
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{free_port()}",
            "AWS_ACCESS_KEY_ID": "none",
            "AWS_SECRET_ACCESS_KEY": "none",
            "AWS_EC2_METADATA_DISABLED": "true",
            "no_proxy": "127.0.0.1",
        }
        with LiveSite(tmp_path / "data", env=env) as site:
            member = site.sign_up("dora")
            refused = member.post("/library/upload/", files={"files": ("song.mid", musician.song(4))})
            assert (refused.status_code, "briefly unavailable" in refused.text) == (503, True)
            assert b"To: dora@example.org" in wait_for(lambda: postbox.letters, "the mail")[0]
        postbox.shutdown()
