"""Addresses are judged here without a socket. Only the test's own server is ever connected to."""

import pytest
from testweb import Page, Web

from secondsource.tools.web.errors import Refused
from secondsource.tools.web.fetching import Fetcher
from secondsource.tools.web.guard import checked_addresses, target_of

PUBLIC = "93.184.216.34"
NOT_PUBLIC = """127.0.0.1 127.9.9.9 0.0.0.0 10.0.0.1 172.16.0.1 192.168.1.1 169.254.0.1 100.64.0.1 192.0.0.8
224.0.0.1 255.255.255.255 :: ::1 fe80::1 fd00::1 fec0::1 ff02::1 ::ffff:127.0.0.1 ::ffff:a00:1 ::7f00:1
64:ff9b::a00:1 2002:7f00:1:: 2001::1""".split()  # noqa: SIM905


def checked(url, *addresses, allowed=()):
    return checked_addresses(target_of(url), allowed, lambda host: addresses)


@pytest.mark.parametrize("address", NOT_PUBLIC)
def test_an_address_that_is_not_public_is_refused(address):
    with pytest.raises(Refused, match="private_hosts"):
        checked("http://site.test/", PUBLIC, address)
    with pytest.raises(Refused):
        checked(f"http://[{address}]/" if ":" in address else f"http://{address}/", PUBLIC)


@pytest.mark.parametrize("address", [PUBLIC, "2606:2800:220:1::1", "64:ff9b::5db8:d822"])
def test_a_public_address_is_allowed(address):
    assert checked("https://site.test/", address) == [address]


@pytest.mark.parametrize(
    "url",
    [
        *(f"http://{host}/" for host in ("2130706433", "0x7f000001", "0x7f.1", "0177.0.0.1", "127.1", "0")),
        *("file:///notes.txt", "ftp://site.test/", "//site.test/", "http://", "http://[::1", "http://a b/"),
        "http://name:secret@site.test/",
    ],
)
def test_an_odd_url_is_refused_whatever_it_resolves_to(url):
    with pytest.raises(Refused):
        checked(url, PUBLIC)


def test_a_private_host_is_allowed_by_name_or_by_name_and_port():
    assert checked("http://Wiki.Test:81/", "10.0.0.1", allowed=["wiki.test"]) == ["10.0.0.1"]
    assert checked("http://wiki.test:81/", "10.0.0.1", allowed=["wiki.test:81"]) == ["10.0.0.1"]
    for url in ("http://wiki.test:82/", "http://sub.wiki.test:81/"):
        with pytest.raises(Refused):
            checked(url, "10.0.0.1", allowed=["wiki.test:81"])


def test_a_refused_host_gets_no_request(web):
    with pytest.raises(Refused):
        Fetcher(web.settings(private_hosts=())).get(web.url("courier.test/zoo"))
    assert web.requests == []


@pytest.mark.parametrize("host", ["courier.test", "127.0.0.1"])
def test_a_redirect_is_checked_again(web, host):
    web.pages["post.test/out"] = Page(status=302, headers={"Location": web.url(f"{host}/zoo")})
    with pytest.raises(Refused, match=host):
        Fetcher(web.settings(private_hosts=("post.test",))).get(web.url("post.test/out"))
    assert [request.host for request in web.requests] == ["post.test"]


def test_the_connection_goes_to_the_address_that_was_checked(web):
    """The system cannot resolve this name, so the one lookup here must be the only one."""
    asked = []
    fetcher = Fetcher(web.settings(), resolve=lambda host: asked.append(host) or ["127.0.0.1"])
    assert fetcher.get(web.url("courier.test/zoo")).ok
    assert asked == [web.requests[0].host] == ["courier.test"]


def test_no_proxy_is_taken_from_the_environment(web, monkeypatch):
    with Web({}) as proxy:
        for name in ("http_proxy", "HTTP_PROXY", "all_proxy"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{proxy.server_port}")
        assert Fetcher(web.settings()).get(web.url("courier.test/zoo")).ok
    assert proxy.requests == []
