"""These tests need `python3 tools/run.py web`, Chromium and Playwright."""

import os
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect, sync_playwright

from adapters.web.tests.screens import BUILD

expect.set_options(timeout=30_000)  # for a busy machine

# Otherwise Chromium looks for its maker's servers, and shows colours for whatever monitor it finds.
CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--force-color-profile=srgb",
]


@pytest.fixture(scope="session")
def browser():
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    assert chromium, "install Chromium, or name it in the variable CHROMIUM"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)


@pytest.fixture
def new_page(browser):
    """An exception that a page does not catch fails the test."""
    contexts, errors = [], []

    def make(**options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1000, "height": 700}} | options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error))
        return page

    yield make
    for context in contexts:
        context.close()
    assert not errors


class Site:
    """A folder on a port of this machine, with the build in lib/."""

    def __init__(self, folder):
        folder.mkdir()
        (folder / "lib").symlink_to(BUILD)
        self.folder, self.requests = folder, []
        site = self

        class Handler(SimpleHTTPRequestHandler):
            def end_headers(self):
                site.requests.append(self.path)
                self.send_header("Access-Control-Allow-Origin", "*")
                super().end_headers()

            def log_message(self, *unused):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder))
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=[0.01]).start()

    def add(self, files):
        for name, content in files.items():
            (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


@pytest.fixture
def new_site(tmp_path):
    sites = []

    def make():
        sites.append(Site(tmp_path / f"site{len(sites)}"))
        return sites[-1]

    yield make
    for site in sites:
        site.server.shutdown()
        site.server.server_close()


@pytest.fixture
def site(new_site):
    return new_site()
