"""`secondsource fix`, on the bundled example."""

import json
import shutil
from pathlib import Path

import pytest

from secondsource.cli import main
from secondsource.cli.demo import EXAMPLE
from secondsource.document_files import DocumentFile
from secondsource.rewriting import rewrite
from secondsource.schemas.errors import InputError


@pytest.fixture
def fix(tmp_path, monkeypatch, capsys):
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "200")

    def fix(arguments):
        with pytest.raises(SystemExit) as exited:
            main(["fix", *arguments.split(), "--brain", "brain"])
        return exited.value.code, *capsys.readouterr()

    return fix


def test_it_writes_the_mended_text_and_shows_the_diff_and_corrections(fix):
    status, out, _ = fix("report.md -o out.md")
    assert (status, Path("out.md").read_bytes()) == (0, Path("mended.md").read_bytes())
    assert Path("report.md").read_bytes() == (EXAMPLE / "report.md").read_bytes()
    assert all(
        part in out for part in ["+ - Odile Varenne founded", "Was ", "people/odile-varenne.md", "SHIP"]
    )


def test_in_place_keeps_the_mark_the_line_ends_the_permissions_and_a_link(fix):
    real, faulty = Path("real.md"), "\ufeff# Café\r\n\r\nBrindlecask has **31** employees.\r\n"
    real.write_bytes(faulty.encode())
    real.chmod(0o640)
    Path("link.md").symlink_to(real)
    status, out, _ = fix("link.md --in-place --format json")
    assert (status, len(json.loads(out)["corrections"])) == (0, 1)
    assert real.read_bytes() == faulty.replace("31", "24").encode()
    assert (real.stat().st_mode & 0o777, Path("link.md").is_symlink()) == (0o640, True)


def test_a_text_that_ships_is_not_touched(fix):
    before = Path("mended.md").stat()
    assert fix("mended.md --in-place")[0] == 0
    assert Path("mended.md").stat().st_ino == before.st_ino


def test_the_original_is_not_gutted_in_place(fix):
    text = "Brindlecask has 24 employees. Wrenfold Capital did not invest in Tinderloom. "
    text += "Wrenfold Capital did not invest in Kelpwright."
    Path("doc.md").write_text(text)
    status, _, err = fix("doc.md --in-place")
    assert (status, Path("doc.md").read_text(), "left as it was" in err) == (1, text, True)


def test_what_cannot_be_mended_still_blocks(fix):
    Path("doc.md").write_text("Wrenfold Capital did not invest in Tinderloom. It has 31 employees.")
    status, out, _ = fix("doc.md -o out.md --format md")
    assert (status, "did not invest" in Path("out.md").read_text()) == (1, True)
    assert "Decision: BLOCK" in out


@pytest.mark.parametrize(
    ("arguments", "cure"),
    [
        ("report.md", "-o OUT, or --in-place"),
        ("report.md -o ./report.md", "Use --in-place"),
        ("report.md -o out.md --in-place", "Drop one"),
        ("report.md -o nowhere/out.md", "a folder that exists"),
        ("absent.md -o out.md", "Check the path"),
    ],
)
def test_bad_input_exits_2_and_writes_nothing(fix, arguments, cure):
    status, out, err = fix(arguments)
    assert (status, out, cure in err, Path("out.md").exists()) == (2, "", True, False)


@pytest.mark.parametrize(
    ("mark", "encoding"), [("", "cp1252"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be")]
)
def test_a_file_keeps_its_encoding(tmp_path, mark, encoding):
    path, text = tmp_path / "doc.txt", "The café’s takings were €31 on the day.\r\n"
    path.write_bytes((mark + text).encode(encoding))
    document = DocumentFile.read(path)
    rewrite(document, document.text.replace("31", "24"), path)
    assert path.read_bytes() == (mark + text.replace("31", "24")).encode(encoding)


def test_nothing_is_written_that_would_lose_a_letter_or_someones_change(tmp_path):
    path = tmp_path / "doc.txt"
    path.write_bytes("The café’s owner is Ines.".encode("cp1252"))
    document = DocumentFile.read(path)
    with pytest.raises(InputError, match="has no “Ł”"):
        rewrite(document, "The owner is Łucja.", path)
    path.write_text("Newer.")
    with pytest.raises(InputError, match="changed while"):
        rewrite(document, "The owner is Pia.", path)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["Newer."]
