"""`serve` itself: what it refuses, and what it says."""

import http.client
import socket

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from benchmarks.live_site import PATIENCE_SECONDS, LiveSite

MEGABYTE = 2**20


def peak_memory(process):
    with open(f"/proc/{process.pid}/status") as status:
        return next(int(line.split()[1]) * 1024 for line in status if line.startswith("VmHWM"))


@pytest.mark.parametrize("declared", [True, False], ids=["with a length", "chunked"])
def test_a_100_mb_request_is_refused_and_costs_little_memory(embedded, declared):
    member = embedded.sign_up()
    web = embedded.children("web")[0]
    before = peak_memory(web)
    headers = {"Content-Type": "multipart/form-data; boundary=x"}
    chunks = (b"x" * MEGABYTE for _ in range(100))
    response = member.post("/library/", data=b"".join(chunks) if declared else chunks, headers=headers)
    assert (response.status_code, "32 MB" in response.text) == (413, True)
    assert peak_memory(web) - before < 50 * MEGABYTE
    assert embedded.children("web") == [web]


def test_a_long_download_is_made_no_faster_than_it_is_taken(embedded):
    web = embedded.children("web")[0]
    before = web.memory_info().rss
    with embedded.visitor().get("/faulty/flood/", stream=True) as response:
        assert all(embedded.healthy() for _ in range(20))
        assert web.memory_info().rss - before < 50 * MEGABYTE
        assert sum(map(len, response.iter_content(MEGABYTE))) == 200 * MEGABYTE


def test_an_oversized_request_is_refused_before_its_body_is_sent(embedded):
    connection = http.client.HTTPConnection("127.0.0.1", embedded.port, timeout=PATIENCE_SECONDS)
    connection.request("POST", "/library/", headers={"Content-Length": str(100 * MEGABYTE)})
    assert connection.getresponse().status == 413
    connection.close()


def test_an_oversized_socket_message_closes_that_socket_alone(embedded):
    member = embedded.sign_up()
    with member.socket("/ws/jobs/") as greedy, member.socket("/ws/jobs/") as polite:
        greedy.send("x" * 20_000)
        with pytest.raises(ConnectionClosed):
            greedy.recv(PATIENCE_SECONDS)
        assert member.follow(10**9, polite)["state"] == "gone"


def test_a_page_on_another_port_of_this_host_cannot_open_a_socket(embedded):
    options = embedded.sign_up().socket_options("/ws/jobs/")
    with pytest.raises(InvalidStatus, match="403"):
        connect(**options | {"origin": f"http://127.0.0.1:{embedded.port + 1}"})


def test_pages_come_with_static_files_a_strict_policy_and_no_debug_output(embedded):
    visitor = embedded.visitor()
    assert "unsafe" not in visitor.get("/").headers["Content-Security-Policy"]
    assert visitor.get("/static/js/jobs.js").ok
    missing = visitor.get("/no-such-page/")
    assert (missing.status_code, "URLconf" in missing.text) == (404, False)


def test_the_data_folder_is_closed_to_other_users(embedded):
    for path in (embedded.data, embedded.data / "secret-key", embedded.data / "db.sqlite3"):
        assert path.stat().st_mode & 0o077 == 0


def assert_one_line(finished, words):
    assert finished.returncode == 1
    assert finished.stderr.count("\n") == 1 and words in finished.stderr


def test_a_second_serve_on_the_same_folder_is_refused(embedded):
    assert_one_line(embedded.command("serve", "--port=0"), "already running")


def test_a_port_in_use_is_reported_in_one_line(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert_one_line(LiveSite(tmp_path / "data").command("serve", f"--port={taken.getsockname()[1]}"), "--port")


def test_djangos_deployment_check_is_clean_behind_a_tls_proxy(tmp_path):
    site = LiveSite(tmp_path / "data", env={"CHORDSITE_URL": "https://chords.example.org"})
    finished = site.command("check", "--deploy", "--fail-level=WARNING")
    assert finished.returncode == 0, finished.stderr


def test_the_music_commands_need_no_data_folder(tmp_path):
    site = LiveSite(tmp_path / "data")
    assert_one_line(site.command("suggest", "--top", "many"), "--top")
    assert not site.data.exists()
