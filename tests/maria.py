"""A throw-away MariaDB server on loopback, started if its programs are installed."""

import os
import shutil
import subprocess
import tempfile
import time
import uuid
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from postgres import PASSWORD, free_port


def run_on(url, *statements):
    """Runs the statements as the database's owner, and gives the last one's rows."""
    import pymysql

    parts = urlsplit(url)
    place = {"host": parts.hostname, "port": parts.port, "database": parts.path[1:] or None}
    with pymysql.connect(
        user="owner", password=PASSWORD, autocommit=True, read_timeout=20, **place
    ) as connection:
        cursor = connection.cursor()
        for statement in statements:
            cursor.execute(statement)
        return list(cursor.fetchall())


@pytest.fixture(scope="session")
def mariadb_server(pytestconfig):
    """The URL of the server, without a database. It is not in UTC, and its text ignores case and accents."""
    import pymysql

    assert pytestconfig.getoption("tier") != "fast", "This test needs MariaDB. Mark it mariadb."
    server = shutil.which("mariadbd", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    if server is None:
        missing = pytest.fail if os.environ.get("SECONDSOURCE_REQUIRE_MARIADB") else pytest.skip
        missing("MariaDB is not installed, so its tests did not run. On Debian: apt install mariadb-server")
    with tempfile.TemporaryDirectory(prefix="secondsource-mariadb-") as folder:
        options = ["--no-defaults", f"--datadir={folder}/data", "--innodb-log-file-size=8M"]
        options += ["--innodb-flush-log-at-trx-commit=0", *["--user=root"] * (os.geteuid() == 0)]
        subprocess.run(["mariadb-install-db", *options, "--skip-test-db"], check=True, capture_output=True)
        start = Path(folder, "start.sql")
        owner = f"owner@'127.0.0.1' IDENTIFIED BY '{PASSWORD}'"
        start.write_text(f"GRANT ALL ON *.* TO {owner} WITH GRANT OPTION;\n")
        port = free_port()
        options += ["--bind-address=127.0.0.1", f"--port={port}", f"--socket={folder}/socket"]
        options += [f"--init-file={start}", "--skip-name-resolve", f"--log-error={folder}/log"]
        options += ["--default-time-zone=+09:00", "--character-set-server=utf8mb4"]
        url = f"mariadb://owner:{PASSWORD}@127.0.0.1:{port}"
        with subprocess.Popen([server, *options], stderr=subprocess.DEVNULL) as process:
            try:
                for _ in range(600):
                    assert process.poll() is None, Path(folder, "log").read_text()
                    try:
                        run_on(url, "SELECT 1")
                        break
                    except pymysql.OperationalError:
                        time.sleep(0.1)
                yield url
            finally:
                process.kill()


@pytest.fixture
def mariadb_url(mariadb_server):
    """The URL of a new, empty database, with a password in it."""
    name = f"test_{uuid.uuid4().hex}"
    run_on(mariadb_server, f"CREATE DATABASE {name}")
    return f"{mariadb_server}/{name}"
