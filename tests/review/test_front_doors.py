"""The commands, and the page in Chromium, with real checks of the bundled example."""

import json
import queue
import threading
from pathlib import Path

import pytest
from browsing import CHROMIUM, OFFLINE
from playwright.sync_api import expect, sync_playwright

from secondsource.cli import main
from secondsource.cli.demo import EXAMPLE
from secondsource.review.server import ReviewServer

pytestmark = pytest.mark.slow

SCRIPT = "<script>document.title='taken'</script>"
TEXT = f"""# Briefing

Tobias Renquist founded Brindlecask.

Marit Solvane keeps bees.

Anselm Drayle wrote `{SCRIPT}` on the whiteboard.
"""
EVIDENCE = ["--brain", str(EXAMPLE / "brain"), "--engine", "local"]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("doc.md").write_text(TEXT)

    def run(*arguments):
        with pytest.raises(SystemExit) as exited:
            main(arguments)
        return exited.value.code, "".join(capsys.readouterr())

    return run


def test_commands_take_a_text_from_blocked_to_shipped(run):
    def decide(action, *more, evidence=EVIDENCE):
        return run("decide", action, "doc.md", *more, *evidence, "--who", "Ada")

    assert "Name the evidence" in decide("list", evidence=[])[1]
    assert run("check", "doc.md", *EVIDENCE)[0] == 1
    assert decide("confirm", "1", "--why", "Trust me", evidence=[])[0] == 2
    assert "[approved] claim 2" in decide("confirm", "2", "--why", "I saw\x1b[2J them", evidence=[])[1]
    assert "“Tobias Renquist” → “Odile Varenne”" in decide("edit", "1")[1]
    assert decide("cut", "3")[0] == 0

    assert decide("save", "-o", "./doc.md", evidence=[])[0] == 2
    assert decide("save", "-o", "mended.md", evidence=[])[0] == 0
    assert Path("doc.md").read_text() == TEXT
    status, report = run("check", "mended.md", *EVIDENCE, "--format", "json")
    claims = json.JSONDecoder().raw_decode(report)[0]["claims"]
    assert (status, [claim["approval"] and claim["approval"]["who"] for claim in claims]) == (
        0,
        [None, "Ada"],
    )

    assert decide("undo", "1", evidence=[])[0] == 1
    Path("call.txt").write_text("Marit Solvane keeps bees.")
    assert decide("add-source", "call.txt")[0] == 0
    log = [json.loads(line) for line in run("decide", "log", "--json")[1].splitlines()]
    assert [each["action"] for each in log] == ["confirm", "edit", "cut", "undo", "source"]
    assert "I saw\\x1b[2J them" in run("decide", "log")[1]


def test_a_stored_run_can_be_reviewed_without_its_file(run):
    run("check", "doc.md", *EVIDENCE)
    Path("doc.md").unlink()
    [stored] = Path(".secondsource/runs").iterdir()
    status, said = run("decide", "confirm", stored.stem, "2", "--why", "I saw them")
    assert (status, said.count("[approved]"), said.count("[open]")) == (1, 1, 2)


@pytest.mark.parametrize(("old", "new"), [('"version": 2', '"version": 3'), ('"report": {', '"report": ')])
def test_a_newer_or_damaged_run_is_named_and_a_new_check_gets_past_it(run, old, new):
    run("check", "doc.md", *EVIDENCE)
    [stored] = Path(".secondsource/runs").iterdir()
    stored.write_text(stored.read_text().replace(old, new))
    status, said = run("decide", "list", "doc.md")
    assert (status, stored.name in said) == (2, True)
    run("check", "doc.md", *EVIDENCE)
    assert run("decide", "list", "doc.md")[0] == 1


@pytest.fixture
def server(run, monkeypatch):
    """That of `secondsource review`, which runs in a thread."""
    started, serve = queue.Queue(), ReviewServer.run
    monkeypatch.setattr(ReviewServer, "run", lambda server: (started.put(server), serve(server)))
    thread = threading.Thread(
        target=lambda: started.put(run("review", "doc.md", *EVIDENCE, "--who", "Ada", "--no-browser"))
    )
    thread.start()
    server = started.get()
    assert isinstance(server, ReviewServer), server
    yield server
    server.stop()
    thread.join()


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on PATH. On Debian: apt-get install chromium")
def test_in_a_browser_from_blocked_to_shipped(server):
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE) as browser,
    ):
        page, complaints, requests = browser.new_page(), [], []
        page.set_default_timeout(120_000)
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", complaints.append)
        page.on("request", lambda request: requests.append(request))

        def drawn():
            # Autofocus comes with the first frame, and Chromium complains if a key was quicker.
            page.evaluate("new Promise(requestAnimationFrame)")

        def decide(keys):
            page.keyboard.type(keys)
            with page.expect_navigation():
                page.keyboard.press("Enter")
            drawn()

        page.goto(server.address)
        drawn()
        expect(page.locator("#decision")).to_have_text("BLOCK")
        expect(page.locator(".question[open] svg")).to_contain_text("Odile Varenne")
        expect(page.locator(".question[open]")).to_contain_text("It cannot be confirmed. It is a hard fail")
        expect(page.locator("code .claim")).to_have_text(SCRIPT)
        expect(page.locator(".ask", has_text=SCRIPT)).to_have_count(1)
        assert (page.locator("script").count(), page.title()) == (1, "BLOCK · doc.md · secondsource")

        page.keyboard.press("e")
        page.keyboard.press("ControlOrMeta+a")
        decide("Odile Varenne founded Brindlecask.")
        page.locator(".claim").last.click()
        decide("x")
        decide("cI have seen the hives")
        expect(page.locator("#decision")).to_have_text("SHIP")
        expect(page.locator("#approved")).to_contain_text("I have seen the hives")
        page.keyboard.press("d")
        expect(page.locator("#changes ins")).to_have_text(["Odile", "Varenne"])
        with page.expect_download() as download:
            page.keyboard.press("d")
        mended = "# Briefing\n\nOdile Varenne founded Brindlecask.\n\nMarit Solvane keeps bees.\n"
        assert download.value.path().read_text() == mended
        page.keyboard.press("Escape")
        decide("u")
        expect(page.locator("#decision")).to_have_text("BLOCK")
        assert complaints == []
        assert not [each for each in requests if "token" in each.headers.get("referer", "")]

        plain = browser.new_page(java_script_enabled=False, viewport={"width": 360, "height": 700})
        plain.goto(server.address)
        plain.locator(".claim").first.click()
        expect(plain.locator("#q-1")).to_be_visible()
        plain.locator(".claim").last.click()
        plain.locator("#q-2 summary", has_text="Confirm").click()
        plain.get_by_label("How do you know?").fill("I have tasted the honey")
        plain.get_by_role("button", name="Confirm it").click()
        expect(plain.locator("#decision")).to_have_text("SHIP")
        assert plain.evaluate("document.documentElement.scrollWidth") == 360
    assert Path("doc.md").read_text() == TEXT
