"""A real `serve` on a loopback port, and a client that uses it as a browser would. Tests share these."""

import json
import os
import re
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self, TypeVar

import psutil
import requests
from websockets.sync.client import ClientConnection, connect

T = TypeVar("T")

CHORDSITE = (sys.executable, str(Path(__file__).parents[1] / "manage.py"))
PASSWORD = "a minor seventh, flat five"
PATIENCE_SECONDS = 180
SITE_VARIABLES = re.compile("CHORDSITE_|(DATABASE|REDIS|EMAIL)_URL|DJANGO_SETTINGS_MODULE")


def wait_for(condition: Callable[[], T | None], what: str, pause: float = 0.05) -> T:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting for {what}")
        time.sleep(pause)
    return value


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


class LiveSite:
    """Rate limits are off unless `env` turns them on, since every client comes from one address."""

    def __init__(
        self, data: Path, *arguments: str, env: dict[str, str] | None = None, program: Sequence[str] = CHORDSITE
    ) -> None:
        self.data, self.arguments, self.program = data, arguments, program
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.env = {name: value for name, value in os.environ.items() if not SITE_VARIABLES.match(name)}
        self.env |= {"CHORDSITE_DATA": str(data), "CHORDSITE_RATE_LIMITS": "off", **(env or {})}
        self.log_path = data.with_name(f"{data.name}-{self.port}.log")

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        with self.log_path.open("a") as log:
            command = [*self.program, "serve", "--port", str(self.port), *self.arguments]
            self.process = subprocess.Popen(command, env=self.env, cwd=self.data.parent, stdout=log, stderr=log)
        try:
            wait_for(self.healthy, "the site to be healthy")
        except BaseException:
            self.stop()
            raise

    def stop(self) -> None:
        self.process.terminate()
        self.process.wait(PATIENCE_SECONDS)

    def healthy(self) -> bool:
        if self.process.poll() is not None:
            raise RuntimeError(f"serve ended:\n{self.log}")
        with suppress(requests.ConnectionError):
            return requests.get(f"{self.url}/healthz", timeout=PATIENCE_SECONDS).ok
        return False

    @property
    def log(self) -> str:
        return self.log_path.read_text()

    def command(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        """Run another `chordsite` command with this site's settings."""
        return subprocess.run(
            [*self.program, *arguments], env=self.env, cwd=self.data.parent, capture_output=True, text=True
        )

    def children(self, role: str) -> list[psutil.Process]:
        """The "web", "quick" or "training" processes."""
        word = "chordsite.server" if role == "web" else role
        found = []
        for child in psutil.Process(self.process.pid).children():
            with suppress(psutil.NoSuchProcess):
                found += [child] if word in child.cmdline() else []
        return found

    def memory_mb(self) -> float:
        """The resident memory of all the site's processes, with shared pages counted in each."""
        supervisor = psutil.Process(self.process.pid)
        return sum(process.memory_info().rss for process in [supervisor, *supervisor.children()]) / 2**20

    def wait_until_training_rests(self) -> None:
        """A new site trains its example styles, which would slow whatever is timed."""
        (trainer,) = self.children("training")
        wait_for(lambda: all(trainer.cpu_percent(0.5) < 8 for _ in range(4)), "training to end")

    def visitor(self) -> "Client":
        return Client(self.url)

    def sign_up(self, username: str = "") -> "Client":
        client = Client(self.url, username or f"member{secrets.token_hex(4)}")
        form = {"username": client.username, "email": f"{client.username}@example.org"}
        client.enter("/accounts/signup/", form | {"password1": PASSWORD, "password2": PASSWORD})
        return client

    def sign_in(self, username: str) -> "Client":
        client = Client(self.url, username)
        client.enter("/accounts/login/", {"login": username, "password": PASSWORD})
        return client


@contextmanager
def temporary_site(**env: str) -> Iterator[LiveSite]:
    with tempfile.TemporaryDirectory(prefix="chordsite-") as folder, LiveSite(Path(folder) / "data", env=env) as site:
        yield site


class Client(requests.Session):
    """A requests session that takes paths, sends the CSRF token and opens websockets."""

    def __init__(self, url: str, username: str = "") -> None:
        super().__init__()
        self.url, self.username = url, username
        self.trust_env = False
        self.headers["X-CSRFToken"] = self.cookies["csrftoken"] = secrets.token_hex(16)

    def request(self, method: str, url: str, *args: Any, **options: Any) -> requests.Response:  # type: ignore[override]
        options.setdefault("timeout", PATIENCE_SECONDS)
        return super().request(method, url if "://" in url else self.url + url, *args, **options)

    def enter(self, path: str, form: dict[str, str]) -> None:
        response = self.post(path, form, allow_redirects=False)
        if response.status_code != 302:
            raise RuntimeError(f"{path} answered {response.status_code}:\n{response.text}")
        # Signing in changes the token.
        del self.cookies["csrftoken"]
        self.headers["X-CSRFToken"] = self.cookies["csrftoken"] = str(response.cookies["csrftoken"])

    def socket_options(self, path: str) -> dict[str, Any]:
        """The arguments for websockets' `connect`, sync or async."""
        cookie = "; ".join(f"{cookie.name}={cookie.value}" for cookie in self.cookies)
        address = self.url.replace("http", "ws", 1) + path
        options = {"origin": self.url, "additional_headers": {"Cookie": cookie}, "proxy": None}
        return {"uri": address, "open_timeout": PATIENCE_SECONDS, **options}

    def socket(self, path: str) -> ClientConnection:
        return connect(**self.socket_options(path))

    def follow(self, job_id: int, jobs_socket: ClientConnection | None = None) -> dict[str, Any]:
        """Wait on the jobs websocket for a job to end, and return its last status."""
        if jobs_socket is None:
            with self.socket("/ws/jobs/") as opened:
                return self.follow(job_id, opened)
        jobs_socket.send(json.dumps({"follow": [job_id]}))
        while True:
            status: dict[str, Any] = json.loads(jobs_socket.recv(PATIENCE_SECONDS))
            if status["id"] == job_id and status["state"] not in ("queued", "running"):
                return status
