"""A throw-away PostgreSQL cluster on loopback, started if the server's programs are installed."""

import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from pathlib import Path

import pytest

PASSWORD = "hush-7Qx"


def _programs():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    found = debian[-1] if debian else shutil.which("initdb")
    return Path(found).resolve().parent if found else None


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture(scope="session")
def postgres_server(pytestconfig):
    """The URL of the cluster, without a database."""
    assert pytestconfig.getoption("tier") != "fast", "This test needs PostgreSQL. Mark it postgres."
    programs = _programs()
    if programs is None:
        missing = pytest.fail if os.environ.get("SECONDSOURCE_REQUIRE_POSTGRES") else pytest.skip
        missing("PostgreSQL is not installed, so its tests did not run. On Debian: apt install postgresql")
    # The server refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="secondsource-postgres-") as folder:

        def run(program, *arguments):
            command = [programs / program, "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        if user:
            shutil.chown(folder, user)
        password = Path(folder, "password")
        password.write_text(PASSWORD)
        password.chmod(0o644)
        run(
            "initdb",
            "-U",
            "owner",
            "--pwfile=password",
            "-A",
            "scram-sha-256",
            "-E",
            "UTF8",
            "--no-sync",
            "--locale=C",
            "--lc-ctype=C.UTF-8",
        )
        port = free_port()
        options = f"-h 127.0.0.1 -p {port} -k '' -F -c autovacuum=off"
        run("pg_ctl", "-l", "log", "-o", options, "-w", "start")
        try:
            yield f"postgresql://owner:{PASSWORD}@127.0.0.1:{port}"
        finally:
            run("pg_ctl", "-m", "immediate", "stop")


@pytest.fixture
def postgres_url(postgres_server):
    """The URL of a new, empty database, with a password in it."""
    import psycopg

    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(f"{postgres_server}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{postgres_server}/{name}"
