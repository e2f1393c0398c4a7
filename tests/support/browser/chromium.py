"""The system's Chromium, for benchmarks and browser tests."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, BrowserContext, Playwright, sync_playwright

from tests.support.installation import Installation

EXECUTABLE = (
    os.environ.get("PLATEMARK_TEST_CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
)
# The same engine without windows, which opens a page for half the work. Benchmarks use what people use.
HEADLESS_SHELL = None if "PLATEMARK_TEST_CHROMIUM" in os.environ else shutil.which("chromium-headless-shell")


def launch(playwright: Playwright, executable: str | None = EXECUTABLE) -> Browser:
    return playwright.chromium.launch(executable_path=executable, args=["--disable-gpu", "--disable-quic"])


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright, launch(playwright) as browser:
        yield browser


def session_cookie(site: Installation, username: str) -> str:
    """As NAME=VALUE."""
    return site.call("tests.support.seeds.rows:session_cookie", username)


def signed_in(browser: Browser, site: Installation, cookie: str) -> BrowserContext:
    """A laptop's window, with an empty cache."""
    name, value = cookie.split("=")
    context = browser.new_context(base_url=site.url, viewport={"width": 1366, "height": 768})
    context.set_default_timeout(120_000)
    context.add_cookies([{"name": name, "value": value, "url": site.url}])
    return context
