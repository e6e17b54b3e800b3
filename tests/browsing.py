"""A Chromium that can reach only this machine, and a review's server for it to visit."""

import shutil
import threading
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

from secondsource.review.server import ReviewServer

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
]


@contextmanager
def chromium():
    if not CHROMIUM:
        pytest.skip("Chromium is not on PATH. On Debian: apt-get install chromium")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE) as browser,
    ):
        yield browser


@contextmanager
def served(source):
    server = ReviewServer(source)
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        yield server
    finally:
        server.stop()
        thread.join()
