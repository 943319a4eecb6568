"""
Fixtures for all tests.

In this process: the members `alice`, `bob` and `charlie`, `client_for(member)`, `run_jobs()` and `socket_for`.
Against a real `serve`: `live_site`, and in Chromium `page`, `member_page` and `new_page`.
"""

import os
import shutil
from contextlib import ExitStack

import pytest
from channels.testing import WebsocketCommunicator
from django.core.cache import cache
from django.test import Client

from benchmarks.live_site import PASSWORD, LiveSite

CHROMIUM_NAMES = ("chromium", "chromium-browser", "google-chrome")
CHROMIUM_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--mute-audio"]


def find_chromium():
    return os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, CHROMIUM_NAMES)), None)


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail the run if any test is skipped")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.getoption("--no-skips") and reporter.stats.get("skipped"):
        reporter.write_line("\nSome tests were skipped, which --no-skips forbids.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture
def make_member(db, django_user_model):
    cache.clear()  # Ids repeat from test to test, and rate limits are counted by id.
    return lambda name: django_user_model.objects.create_user(name, f"{name}@example.org", PASSWORD)


@pytest.fixture
def alice(make_member):
    """The owner."""
    return make_member("alice")


@pytest.fixture
def bob(make_member):
    """A stranger."""
    return make_member("bob")


@pytest.fixture
def charlie(make_member):
    return make_member("charlie")


@pytest.fixture
def client_for(db):
    """A test client signed in as a member, or a visitor's for None."""

    def make(member):
        client = Client()
        if member:
            client.force_login(member)
        return client

    return make


@pytest.fixture
def run_jobs(db):
    """Run every waiting job here and now, through the workers' own code."""
    from generation.core.jobs import handlers, worker
    from generation.core.models import Queue

    def run():
        handlers.discover()
        while any(worker.run_next(queue) for queue in Queue.values):
            pass

    return run


@pytest.fixture
def socket_for(transactional_db):
    """An unconnected WebsocketCommunicator with a test client's session. Make it inside the test's event loop."""
    from chordsite.asgi import application

    def make(client, path, origin="http://testserver"):
        cookie = "; ".join(f"{name}={morsel.value}" for name, morsel in client.cookies.items())
        return WebsocketCommunicator(application, path, [(b"origin", origin.encode()), (b"cookie", cookie.encode())])

    return make


@pytest.fixture(scope="session")
def live_site(tmp_path_factory):
    """One real site for the whole run. Each test signs up members of its own."""
    with LiveSite(tmp_path_factory.mktemp("site") / "data") as site:
        yield site


# Playwright keeps an event loop running on this thread, which Django's ORM refuses, so it must not outlive a module.
@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright

    if not (path := find_chromium()):
        pytest.skip("Chromium is not on PATH, and CHROMIUM does not name it")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)
        yield chromium
        chromium.close()


@pytest.fixture
def new_page(browser, live_site):
    """
    Open a page in a browser profile of its own, signed in as `live_site.sign_up()`'s client if one is given.

    Console errors and uncaught exceptions gather in `page.errors`, and fail the test unless it clears them.
    """
    errors = []
    with ExitStack() as contexts:

        def make(member=None, **options):
            context = contexts.enter_context(browser.new_context(base_url=live_site.url, **options))
            context.set_default_timeout(60_000)
            if member:
                context.add_cookies([{"name": "sessionid", "value": member.cookies["sessionid"], "url": member.url}])
            context.on("console", lambda message: message.type == "error" and errors.append(message.text))
            context.on("weberror", lambda error: errors.append(str(error.error)))
            page = context.new_page()
            page.errors = errors
            return page

        yield make
    assert not errors


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture
def member_page(new_page, live_site):
    return new_page(live_site.sign_up())
