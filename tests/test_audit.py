import json
import logging
import multiprocessing
import threading

import pytest
from endpoint import Endpoint
from full_disk import files_limited_to

from secondsource.audit import AuditLog
from secondsource.schemas.audit import AuditLine, AuditSettings
from secondsource.schemas.errors import InputError
from secondsource.schemas.report import Finding, Report
from secondsource.schemas.verdict import CheckedClaim

TEXT = json.dumps({"body": "Café " * 60})
REPORT = Report(
    decision="block",
    confidence="LOW",
    hard_fails=0,
    text_sha256="",
    engine="local",
    claims=(CheckedClaim(start=10, end=len(TEXT) - 2, text="Café", number=1),),
    findings=(
        Finding(id="FC1", severity="P0", claim=1, location="body", problem="p\n" * 300, fix="f" * 300),
        Finding(
            id="FC2", severity="P2", claim=None, location="Whole document", problem="Short.", fix="Mend."
        ),
    ),
)
# Each child would otherwise import the package afresh.
FORK = multiprocessing.get_context("fork")
pytestmark = pytest.mark.filterwarnings("ignore:This process .* is multi-threaded:DeprecationWarning")


def written(log):
    return [json.loads(line) for line in log.path.read_text().splitlines()]


def received(requests):
    return [line for request in requests for line in json.loads(request.body)]


def test_a_line_for_each_finding(tmp_path):
    log = AuditLog(tmp_path / "state", AuditSettings())
    log.record(REPORT, TEXT, "cafés", "guide", 2, "Ida")
    long, short = (AuditLine(**line) for line in written(log))
    assert (long.page, long.profile, long.round, long.writer, long.check_id) == (
        "cafés",
        "guide",
        2,
        "Ida",
        "FC1",
    )
    assert (len(long.problem), len(long.fix), len(long.snippet)) == (200, 200, 150)
    assert long.snippet.startswith("Café Café")
    assert (short.problem, short.snippet, short.severity, short.version) == ("Short.", "", "P2", 1)
    assert log.flush() == 0


@pytest.mark.parametrize("failure", [None, 503, 401, 307])
def test_lines_wait_while_the_endpoint_is_down_and_then_go_once(tmp_path, monkeypatch, caplog, failure):
    monkeypatch.setenv("SECONDSOURCE_AUDIT_TOKEN", "dummy-token")
    caplog.set_level(logging.DEBUG)
    with Endpoint(lambda _: (failure, "dummy-token")) as endpoint:
        log = AuditLog(tmp_path, AuditSettings(url=f"{endpoint.url}/log"))
        log.record(REPORT, TEXT)
        assert log.flush() == 0
        log.record(REPORT, TEXT, round=2)
        endpoint.script = lambda _: (201, None)
        assert [log.flush(), log.flush()] == [4, 0]
    refused, *accepted = endpoint.requests
    assert received(accepted) == written(log)
    assert {request.path for request in endpoint.requests} == {"/log"}
    assert refused.headers["Idempotency-Key"] == accepted[0].headers["Idempotency-Key"]
    assert refused.headers["Authorization"] == "Bearer dummy-token"
    assert "go later" in caplog.text
    assert "dummy-token" not in caplog.text + "".join(path.read_text() for path in tmp_path.iterdir())


def test_a_token_that_no_header_can_carry_is_not_shown(tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("SECONDSOURCE_AUDIT_TOKEN", "dummy\nsecret")
    with Endpoint(lambda _: (200, None)) as endpoint:
        log = AuditLog(tmp_path, AuditSettings(url=endpoint.url))
        log.record(REPORT, TEXT)
        assert log.flush() == 0
    assert "SECONDSOURCE_AUDIT_TOKEN" in caplog.text
    assert "secret" not in caplog.text.replace(str(tmp_path), "")


def test_processes_share_a_log(tmp_path):
    def work():
        for _ in range(5):
            log.record(REPORT, TEXT)
            log.flush()

    with Endpoint(lambda _: (200, None)) as endpoint:
        log = AuditLog(tmp_path, AuditSettings(url=endpoint.url, timeout=60))
        work()
        workers = [FORK.Process(target=work) for _ in range(3)]
        for worker in workers:
            worker.start()
        for worker in workers:
            worker.join()
    assert len(written(log)) == 40
    assert received(endpoint.requests) == written(log)


def test_a_sender_that_is_killed_leaves_its_batch_to_be_offered_under_the_same_key(tmp_path):
    arrived, killed = threading.Event(), threading.Event()

    def script(_):
        arrived.set()
        killed.wait(60)
        return 200, None

    with Endpoint(script) as endpoint:
        log = AuditLog(tmp_path, AuditSettings(url=endpoint.url, timeout=60))
        log.record(REPORT, TEXT)
        sender = FORK.Process(target=log.flush)
        sender.start()
        assert arrived.wait(60)
        sender.kill()
        sender.join()
        killed.set()
        log.record(REPORT, TEXT)
        log.flush()
    by_key = {request.headers["Idempotency-Key"]: request for request in endpoint.requests}
    assert received(by_key.values()) == written(log)


def test_half_a_line_spoils_no_other_and_a_new_log_is_sent_from_its_start(tmp_path):
    with Endpoint(lambda _: (200, None)) as endpoint:
        log = AuditLog(tmp_path, AuditSettings(url=endpoint.url))
        log.path.write_text('{"version": 1, "id": "cut sh')
        log.record(REPORT, TEXT)
        assert log.flush() == 2
        log.path.unlink()
        log.record(REPORT, TEXT)
        assert log.flush() == 2


def test_a_state_folder_that_cannot_be_made(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="--state"):
        AuditLog(tmp_path / "file" / "state", AuditSettings()).record(REPORT, TEXT)


def test_a_full_disk_is_an_error_that_spoils_no_other_line(tmp_path):
    with Endpoint(lambda _: (200, None)) as endpoint:
        log = AuditLog(tmp_path, AuditSettings(url=endpoint.url))
        log.record(REPORT, TEXT)
        with pytest.raises(InputError, match="Cannot write"), files_limited_to(log.path.stat().st_size + 50):
            log.record(REPORT, TEXT, round=2)
        log.record(REPORT, TEXT, round=3)
        log.flush()
    assert [line["round"] for line in received(endpoint.requests)] == [1, 1, 3, 3]
