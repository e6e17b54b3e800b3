"""Every endpoint is one server on loopback, and no other name resolves."""

import json
from typing import get_args

import pytest
from loopback import Handler, Server

from secondsource.schemas.freshness import Endpoint, FreshnessSettings
from secondsource.schemas.settings import WebSettings
from secondsource.tools.files import cache_folder
from secondsource.tools.web.fetching import Fetcher


class Outside(Server):
    """`serves` maps a path to JSON, to HTML, or to a status."""

    def __init__(self):
        super().__init__(_Handler)
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.host}"
        self.serves, self.asked, self.fault = {}, [], ""
        self.settings = FreshnessSettings(endpoints=dict.fromkeys(get_args(Endpoint), self.url))

    def fetcher(self, use_cache=True, **settings):
        return Fetcher(
            WebSettings(private_hosts=[self.host], pace=0, **settings), use_cache, resolve=_no_such_name
        )

    def page(self, path, body, title="About", head=""):
        self.serves[path] = (
            f"<html><head><title>{title}</title>{head}</head><body><article><p>{body}</p></article></body></html>"
        )
        return self.url + path


def _no_such_name(host):
    raise OSError(host)


class _Handler(Handler):
    def serve(self):
        self.server.asked.append(self.path)
        served = self.server.serves.get(self.path, 404)
        body = (served if isinstance(served, str) else json.dumps(served)).encode()
        headers = {"Content-Type": "text/html" if isinstance(served, str) else "application/json"}
        self.respond(served if isinstance(served, int) else 200, headers, body, self.server.fault)


@pytest.fixture
def outside():
    with Outside() as server:
        yield server


@pytest.fixture(autouse=True)
def _no_renewals():
    for file in cache_folder().glob("freshness/*"):
        file.unlink()
