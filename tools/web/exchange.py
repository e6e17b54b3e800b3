"""One request to an address that the guard has checked, within limits of time and size."""

import gzip
import socket
import ssl
import threading
import time
import zlib
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from functools import cache
from http.client import HTTPException
from io import BytesIO
from typing import NamedTuple

import certifi
from urllib3 import BaseHTTPResponse
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.exceptions import HTTPError, NewConnectionError, ProtocolError

from secondsource.schemas.settings import WebSettings
from secondsource.tools.web.errors import FetchError
from secondsource.tools.web.guard import Target


class Answer(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes


def exchange(
    target: Target,
    addresses: Sequence[str],
    headers: Mapping[str, str],
    settings: WebSettings,
    sent: bytes | None = None,
) -> Answer:
    """A bare connection reads no proxy, cookie or .netrc from the environment."""
    deadline = time.monotonic() + settings.timeout
    too_slow = FetchError(f"{target.host} took over {settings.timeout:g} seconds (web.timeout).")
    try:
        with closing(_connected(target, addresses, settings.timeout)) as connection:
            # A socket's timeout is for each read, so a host that drips bytes would never meet it.
            watchdog = threading.Timer(deadline - time.monotonic(), _cut, [connection.sock])
            watchdog.daemon = True
            watchdog.start()
            try:
                connection.request(
                    "GET" if sent is None else "POST",
                    target.path,
                    sent,
                    {**headers, "Host": target.authority},
                    preload_content=False,
                )
                with closing(connection.getresponse()) as response:
                    body = _body_of(response, settings.max_bytes)
            finally:
                watchdog.cancel()
    except (OSError, HTTPError, HTTPException, ValueError, EOFError, zlib.error) as error:
        if time.monotonic() >= deadline:
            raise too_slow from error
        raise FetchError(f"The connection to {target.host} failed: {_cause(error)}.") from error
    if time.monotonic() >= deadline:
        raise too_slow
    if len(body) > settings.max_bytes:
        raise FetchError(f"{target.host} sent over {settings.max_bytes:,} bytes (web.max_bytes).")
    return Answer(response.status, response.headers, body)


def _body_of(response: BaseHTTPResponse, most: int) -> bytes:
    """Unpacked. It is longer than `most` if there was too much."""
    # urllib3 would take a gzip stream that breaks off for the whole.
    is_gzip = response.headers.get("content-encoding", "").strip().lower() == "gzip"
    body = response.read(most + 1, decode_content=not is_gzip)
    # Only a further read notices that the body was cut short.
    body += response.read(1, decode_content=not is_gzip)
    return gzip.GzipFile(fileobj=BytesIO(body)).read(most + 1) if is_gzip and len(body) <= most else body


def _connected(target: Target, addresses: Sequence[str], timeout: float) -> HTTPConnection:
    for address in addresses[:-1]:
        with suppress(OSError, HTTPError):
            return _connect(target, address, timeout / len(addresses), timeout)
    return _connect(target, addresses[-1], timeout / len(addresses), timeout)


def _connect(target: Target, address: str, patience: float, timeout: float) -> HTTPConnection:
    connection = (
        HTTPSConnection(
            address, target.port, timeout=patience, server_hostname=target.host, ssl_context=tls()
        )
        if target.scheme == "https"
        else HTTPConnection(address, target.port, timeout=patience)
    )
    try:
        connection.connect()
    except BaseException:
        connection.close()
        raise
    connection.timeout = timeout
    return connection


@cache
def tls() -> ssl.SSLContext:
    """The system's authorities, and certifi's for a Python that ships with none."""
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())
    return context


def _cause(error: Exception) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        return "its certificate is not valid"
    if isinstance(error, NewConnectionError):
        return "it could not be reached. Check the network"
    if isinstance(error, ConnectionError | ProtocolError | EOFError):
        return "its answer broke off"
    return type(error).__name__


def _cut(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
