"""What is particular to warehouses, on a real MariaDB."""

import sys
import traceback
from datetime import date
from pathlib import Path
from urllib.parse import quote

import pytest
import sqlalchemy
from maria import run_on
from postgres import PASSWORD

from secondsource import Checker
from secondsource.cli import main
from secondsource.graphstore.tables.catalog import MOST_READ_WHOLE
from secondsource.graphstore.tables.schema import Join
from secondsource.graphstore.tables.servers.warehouses import alchemy_connection
from secondsource.graphstore.tables.store import run_untrusted
from secondsource.schemas.errors import InputError, QueryRefused, StoreError
from secondsource.schemas.verdict import Level
from secondsource.tools.files import cache_folder

HIVES = (
    "CREATE TABLE hives (id INT PRIMARY KEY, site VARCHAR(20), kilos DOUBLE)",
    "INSERT INTO hives VALUES (1, 'Lea', 2.5), (2, 'Lea', 4), (3, 'Moor', 0.1)",
)


@pytest.fixture
def url(mariadb_url):
    run_on(mariadb_url, *HIVES)
    return mariadb_url


def test_both_derivations_run_in_the_engine(url):
    with Checker(db=url, engine="local") as checker:
        report = checker.check("There are 2 hives in Lea.")
    [claim] = report.claims

    assert claim.level is Level.VERIFIED
    assert [receipt.path for receipt in claim.receipts] == ["sql", "fold"]
    assert all("COUNT(" in receipt.query for receipt in claim.receipts)
    assert PASSWORD not in report.model_dump_json() and not report.warnings


def test_nothing_is_written_and_only_listed_functions_run(url, opened):
    store = opened(url)
    refused = [
        "SELECT sleep(1)",
        "SELECT load_file('none')",
        "SELECT user()",
        "SELECT * FROM mysql.user",
        "SELECT * FROM hives FOR UPDATE",
        "SELECT 1; DROP TABLE hives",
    ]
    assert all(isinstance(each, QueryRefused) for each in store.untrusted_results(refused))
    with pytest.raises(StoreError, match="READ ONLY"):
        list(store._connection.run("DELETE FROM hives"))


@pytest.mark.parametrize("text", ["a\\", "\\' OR 1 = 1 -- ", "100% :x %s {0}", "/*! 1 */ `"])
def test_text_stays_text(url, opened, text):
    quoted = "'" + text.replace("'", "''") + "'"
    sql = f'SELECT {quoted} AS "{text}", contains({quoted}, {quoted}) /*!, 2 */'
    assert run_untrusted(opened(url), sql) == [(text, True)]


def test_what_mariadb_would_guess_at_fails(url, opened):
    guesses = [
        "SELECT site, sum(kilos) FROM hives",
        "SELECT sum(site) FROM hives",
        "SELECT count(*) FROM hives WHERE site = 0",
        "SELECT CAST(site AS INT) FROM hives",
    ]
    assert all(isinstance(each, StoreError) for each in opened(url).untrusted_results(guesses))


def test_time_and_rows_are_limited(mariadb_url, opened):
    run_on(mariadb_url, "CREATE TABLE bees AS SELECT seq AS id FROM seq_1_to_3000")
    store = opened(mariadb_url, timeout=1)
    many, slow, after = store.untrusted_results(
        [
            "SELECT a.id FROM bees a, bees b",
            "SELECT sum(a.id + b.id + c.id) FROM bees a, bees b, bees c",
            "SELECT id FROM bees ORDER BY id DESC LIMIT 2",
        ]
    )
    assert "over 10,000 rows" in str(many) and "took over 1 s" in str(slow)
    assert after == [(3000,), (2999,)]


def test_a_median_is_never_cut_short(mariadb_url, opened):
    run_on(mariadb_url, "CREATE TABLE bees AS SELECT seq * 7919 % 30011 AS mass FROM seq_1_to_30010")
    queries = ["SELECT median(mass) FROM bees", "SELECT quantile_disc(mass, 0.1) FROM bees"]
    assert opened(mariadb_url).untrusted_results(queries) == [[(15005.5,)], [(3001,)]]

    # Such a server keeps no warning, which is the only sign of a cut.
    run_on(mariadb_url, "SET GLOBAL max_allowed_packet = 65536, max_error_count = 0")
    try:
        results = opened(mariadb_url).untrusted_results(queries)
    finally:
        run_on(mariadb_url, "SET GLOBAL max_allowed_packet = DEFAULT, max_error_count = DEFAULT")
    assert all("max_allowed_packet" in str(each) for each in results)


def test_a_check_sees_one_snapshot_and_the_profile_is_kept_until_a_row_changes(url, opened):
    store = opened(url)
    schema = store.schema
    assert not store.refresh() and store.schema is schema

    run_on(url, "UPDATE hives SET site = 'LEA' WHERE id = 2")

    assert store.rows("SELECT count(DISTINCT site) FROM hives") == [(2,)]
    assert store.refresh() and store.schema.columns["hives.site"].values == ("LEA", "Lea", "Moor")


def test_the_next_process_has_the_profile_until_a_row_changes(url, opened):
    def selects(**options):
        [(_, before)] = run_on(url, "SHOW GLOBAL STATUS LIKE 'Com_select'")
        Checker(db=url, engine="local", **options).close()
        [(_, after)] = run_on(url, "SHOW GLOBAL STATUS LIKE 'Com_select'")
        return int(after) - int(before)

    first = opened(url).schema
    assert selects() < selects(use_cache=False) and opened(url).schema == first
    assert not any(PASSWORD in each.read_text() for each in (cache_folder() / "tables").glob("*/*.json"))

    run_on(url, "UPDATE hives SET site = 'LEA' WHERE id = 2")
    assert opened(url).schema.columns["hives.site"].values == ("LEA", "Lea", "Moor")


@pytest.mark.slow
def test_a_sample_proves_no_key(mariadb_url, opened):
    rows = "SELECT IF(seq = 100500, 7, seq) AS id, IF(seq = 100400, 'rare', 'usual') AS kind"
    run_on(mariadb_url, f"CREATE TABLE bees AS {rows} FROM seq_1_to_100500")
    [table] = opened(mariadb_url).schema.tables
    assert "id" not in table.key and table.columns[1].values == ("rare", "usual")


def test_its_own_types(mariadb_url, opened):
    run_on(
        mariadb_url,
        "SET sql_mode = ''",
        "CREATE TABLE `odd %s` (id INT UNSIGNED, stars TINYINT(1), shut BIT(1), seen DATE, "
        "size ENUM('s', 'l'), weight FLOAT, town VARCHAR(9) CHARACTER SET latin1, photo BLOB, built YEAR)",
        "INSERT INTO `odd %s` VALUES (1, 5, 1, '0000-00-00', 's', 0.1, 'Sète', 'x', 1999), "
        "(2, 1, 0, '2024-05-06', 'l', 0.2, ' ', 'y', 2001)",
    )
    store = opened(mariadb_url)
    [table] = store.schema.tables
    sql = "SELECT sum(stars), count_if(shut), min(seen), min(size), sum(weight) * 10, min(town), min(id - 2)"

    assert store.rows(f"{sql} FROM {table.name}") == [(6, 1, date(2024, 5, 6), "l", 3, "Sète", -1)]
    assert store.schema.warnings == ("odd %s: skipped the column 'photo', of type blob.",)


def test_a_view_that_fails_does_not_stop_the_rest(url, opened):
    run_on(url, "CREATE VIEW coded AS SELECT CAST(site AS INT) AS code FROM hives")
    schema = opened(url).schema
    assert list(schema.by_name) == ["hives"] and "coded: skipped" in schema.warnings[0]


def test_a_foreign_key_holds_under_its_own_collation(mariadb_url, opened):
    run_on(
        mariadb_url,
        "CREATE TABLE sites (code VARCHAR(5) PRIMARY KEY, region TEXT)",
        "CREATE TABLE hives (id INT, place VARCHAR(5), FOREIGN KEY (place) REFERENCES sites (code))",
        "INSERT INTO sites VALUES ('LEA', 'north')",
        "INSERT INTO hives VALUES (1, 'LEA'), (2, 'lea'), (3, NULL)",
    )
    store = opened(mariadb_url)
    assert store.schema.joins == (Join("hives", "place", "sites", "code"),)
    assert store.rows("SELECT count(*) FROM hives JOIN sites ON place = code") == [(2,)]


def test_a_wide_database_is_read_as_claims_need_it(url):
    run_on(url, *(f"CREATE VIEW other_{n} AS SELECT {n} AS n" for n in range(MOST_READ_WHOLE)))
    with Checker(db=url, engine="local") as checker:
        assert checker.check("There are 3 hives.").claims[0].level is Level.VERIFIED
        run_on(url, "DELETE FROM hives WHERE id = 3")
        assert checker.check("There are 2 hives.").claims[0].level is Level.VERIFIED


def test_an_engine_is_left_as_it_was(url):
    engine = sqlalchemy.create_engine(url.replace("mariadb", "mysql+pymysql"), pool_size=1)
    with engine.connect() as connection:
        for given in (engine, connection):
            with Checker(db=given, engine="local") as checker:
                report = checker.check("There are 3 hives.")
            assert report.decision == "ship" and PASSWORD not in report.model_dump_json()
    with engine.begin() as connection:
        assert connection.exec_driver_sql("SELECT @@time_zone, @@tx_read_only").all() == [("+09:00", 0)]
    engine.dispose()


def test_an_untried_warehouse_says_so_or_is_refused(url, monkeypatch):
    begin = alchemy_connection.AlchemyConnection.begin

    def as_another(connection):
        tables = begin(connection)
        connection.untried = "otherbase"
        return tables

    monkeypatch.setattr(alchemy_connection.AlchemyConnection, "begin", as_another)
    with Checker(db=url, engine="local") as checker:
        assert "untried on otherbase" in checker.check("There are 3 hives.").warnings[0]

    monkeypatch.setitem(alchemy_connection._SESSIONS, "mariadb", ("SET div_precision_increment = 9",))
    with pytest.raises(InputError, match="treats case otherwise"):
        Checker(db=url, engine="local")


def test_a_password_is_never_shown(url, opened):
    bare = url.replace(f":{PASSWORD}", "")
    bad = [
        url + "_missing",
        url.rpartition("/")[0],
        *(url.replace(PASSWORD, each) for each in (PASSWORD + "x", f"a@{PASSWORD}", f"1/{PASSWORD}")),
        url.replace(PASSWORD, f"1#{PASSWORD}"),
        f"{bare}?{PASSWORD}",
        f"{url}?init_command=SELECT 1",
        url.replace("mariadb", "mariadb+nothing"),
        url.replace("mariadb", "otherbase"),
    ]
    for each in bad:
        with pytest.raises(InputError) as raised:
            opened(each)
        assert PASSWORD not in "".join(traceback.format_exception(raised.value))
    assert opened(url).name == opened(f"{bare}?password={PASSWORD}").name == bare


@pytest.mark.parametrize("option", ["--dbt", "--source"])
def test_nor_is_it_shown_for_a_url_under_the_wrong_option(url, option, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("report.md").write_text("There are 3 hives.")
    with pytest.raises(SystemExit, match="2"):
        main(["check", "report.md", "--engine", "local", "--db", url, option, url])
    assert PASSWORD not in "".join(capsys.readouterr())


def test_any_password_works_in_the_url_or_the_environment(url, opened, monkeypatch):
    odd, place = "é@/:#%?&+ ключ", url.partition("@")[2]
    run_on(url, f"GRANT SELECT ON *.* TO odd@'127.0.0.1' IDENTIFIED BY '{odd}'")
    assert opened(f"mariadb://odd:{quote(odd, safe='')}@{place}").schema.tables

    monkeypatch.setenv("MYSQL_PWD", odd)
    assert opened(f"mariadb://odd@{place}").schema.tables


def test_a_found_url_needs_leave(url, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("secondsource.toml").write_text(f'db = "{url}"\n')
    with pytest.raises(InputError, match="SECONDSOURCE_ALLOW"):
        Checker(engine="local")

    monkeypatch.setenv("SECONDSOURCE_ALLOW", url.partition("@")[2].partition("/")[0])
    with Checker(engine="local") as checker:
        assert checker.check("There are 9 hives.").decision == "block"


def test_a_missing_driver_prints_its_install_command(url, opened, monkeypatch):
    monkeypatch.setitem(sys.modules, "pymysql", None)
    with pytest.raises(InputError, match=r'pip install "secondsource\[mariadb\]"'):
        opened(url)
