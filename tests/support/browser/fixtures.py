import os
import shutil
import threading

import pytest
from django.conf import settings
from django.contrib.sessions.models import Session
from django.core.signals import request_finished, request_started
from django.db import connection
from django.test import Client
from playwright.sync_api import expect, sync_playwright

from annotation.jobs.runner import run_next
from annotation.models import Job
from tests.support.browser import chromium
from tests.support.installation import wait_until
from tests.support.paths import ROOT

# Playwright keeps an event loop in the test's thread, which Django takes for async code.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"
PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)
# Nothing fades: on a slow machine a toast could come and go between two looks, or axe find it half gone.
NO_ANIMATIONS = """
const sheet = new CSSStyleSheet();
sheet.replaceSync("* { animation: none !important }");
document.adoptedStyleSheets = [sheet];
"""
# Describing every element that passed, and carrying that out of the page, would take longer than the checks.
VIOLATIONS = """axe.run({ resultTypes: ["violations"] }).then(({ violations }) =>
  violations.map(({ id, nodes }) => [id, nodes.map(({ html }) => html.slice(0, 200))]))"""


@pytest.fixture(scope="session")
def playwright():
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="session")
def browser(playwright):
    executable = chromium.HEADLESS_SHELL or chromium.EXECUTABLE
    if not executable:
        pytest.skip("Chromium is not installed")
    with chromium.launch(playwright, executable) as browser:
        yield browser


@pytest.fixture
def firefox(playwright):
    """The system's own, driven through WebDriver BiDi."""
    executable = shutil.which("firefox-esr") or shutil.which("firefox")
    if not executable:
        pytest.skip("Firefox is not installed")
    with playwright.firefox.launch(channel="moz-firefox", executable_path=executable) as firefox:
        yield firefox


@pytest.fixture
def server_url(live_server, transactional_db):
    """Pages send requests even as they close. None may still be writing when the tables are emptied."""
    serving = set()

    def started(**_):
        serving.add(threading.current_thread())

    def finished(**_):
        serving.discard(threading.current_thread())

    request_started.connect(started)
    request_finished.connect(finished)
    yield live_server.url
    Session.objects.all().delete()
    serving.discard(threading.current_thread())
    wait_until(lambda: not any(thread.is_alive() for thread in serving.copy()))
    request_started.disconnect(started)
    request_finished.disconnect(finished)


@pytest.fixture
def visit(request, server_url, cast):
    """`visit(name, path)` is a page, signed in as that account. An uncaught error in it fails the test.

    It is in Chromium, unless the test gives `visit` the indirect parameter "firefox".
    """
    browser = request.getfixturevalue(getattr(request, "param", "browser"))
    contexts, errors = [], []

    def open_page(name, path, **context_options):
        size = {"width": 1366, "height": 768}
        context = browser.new_context(**{"base_url": server_url, "viewport": size, **context_options})
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        context.add_init_script(NO_ANIMATIONS)
        context.on("weberror", lambda error: errors.append(error.error))
        context.on(
            "console", lambda line: "Content Security Policy" in line.text and errors.append(line.text)
        )
        if name:
            client = Client()
            client.force_login(cast.user(name))
            cookie = client.cookies[settings.SESSION_COOKIE_NAME]
            context.add_cookies([{"name": cookie.key, "value": cookie.value, "url": server_url}])
        page = context.new_page()
        page.goto(path)
        return page

    yield open_page
    while_open = errors.copy()
    for context in contexts:
        context.close()
    assert not while_open


@pytest.fixture
def worker(transactional_db):
    """Runs jobs in the background, as the embedded worker does."""
    stop = threading.Event()

    def work():
        while not stop.wait(0.05):
            run_next(Job.objects.all())
        connection.close()

    thread = threading.Thread(target=work)
    thread.start()
    yield
    stop.set()
    thread.join()


@pytest.fixture(scope="session")
def axe():
    """`axe(page)` lists the page's accessibility violations."""
    script = ROOT / "node_modules" / "axe-core" / "axe.min.js"
    if not script.exists():
        pytest.skip("axe-core is not installed; run `npm install`")

    def violations(page):
        if not page.evaluate("'axe' in window"):
            page.evaluate(script.read_text())
        return page.evaluate(VIOLATIONS)

    return violations
