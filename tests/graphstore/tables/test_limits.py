"""What is too large is refused in one line that names the file."""

import gzip
import zipfile
from dataclasses import replace

import duckdb
import openpyxl
import pytest

from secondsource.graphstore.tables.files import reading, workbook
from secondsource.schemas.errors import InputError


def edited_workbook(path, old, new):
    book = openpyxl.Workbook()
    for row in (["shop", "n"], ["a", 1], ["b", 2]):
        book.active.append(row)
    book.save(path)
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    assert old in members["xl/worksheets/sheet1.xml"]
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data.replace(old, new))
    return path


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("t.csv", "a," * 2000 + "\n" + "1," * 2000, "1,000 columns"),
        ("t.csv", "a,b\n" + "1\n" * 25_000 + "1," * 900, "20,000,000 cells"),
        ("t.csv", "a,b\n" + "x" * 200_000 + ",1\n", "line 2 is over the limit of 131,072 characters"),
        ("t.csv", "".join(f"a,b{n}\nx,1\n\n" for n in range(101)), "100 tables"),
        ("t.jsonl", "".join(f'{{"k{n}": 1}}\n' for n in range(1001)), "1,000 columns"),
        ("t.jsonl", '{"a":' * 150 + "1" + "}" * 150, "100 levels"),
        ("t.jsonl", "[" * 100_000, "100 levels"),
    ],
    ids=lambda value: value[:12],
)
def test_text_that_is_too_large(tmp_path, opened, name, text, said):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=f"{name}.*{said}"):
        opened(tmp_path)


def test_a_large_file_is_refused_unread(tmp_path, opened):
    with (tmp_path / "t.csv").open("wb") as file:
        file.truncate(reading.TEXT.most + 1)
    with pytest.raises(InputError, match=r"t\.csv is over the limit of 300 MB\. Save it as Parquet"):
        opened(tmp_path)


def test_files_that_expand(tmp_path, opened, monkeypatch):
    monkeypatch.setattr(reading, "UNPACKED_TEXT", replace(reading.UNPACKED_TEXT, most=10**6))
    monkeypatch.setattr(workbook, "WORKBOOK", replace(workbook.WORKBOOK, most=10**6))
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(b"1\n" * 10**6))
    edited_workbook(tmp_path / "t.xlsx", b"</sheetData>", b" " * 10**6 + b"</sheetData>")
    for path in tmp_path.iterdir():
        with pytest.raises(InputError, match="1 MB once unpacked"):
            opened(path)


def test_a_sheet_is_as_large_as_its_cells_and_not_as_it_declares(tmp_path, opened):
    path = edited_workbook(tmp_path / "t.xlsx", b'ref="A1:B3"', b'ref="A1:XFD1048576"')
    assert opened(path).rows("FROM t") == [("a", 1), ("b", 2)]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [(b'r="B3"', b'r="XFD3"', "columns"), (b'<row r="3"', b'<row r="999999999"', "rows")],
)
def test_a_far_cell(tmp_path, opened, monkeypatch, old, new, said):
    monkeypatch.setattr(workbook, "SHEET_ROWS", replace(workbook.SHEET_ROWS, most=1000))
    with pytest.raises(InputError, match=f"t.xlsx.*1,000 {said}"):
        opened(edited_workbook(tmp_path / "t.xlsx", old, new))


def test_a_wide_table_fits_in_memory(tmp_path, opened):
    columns = ", ".join(f"i % {at + 2} AS c{at}" for at in range(300))
    duckdb.connect().execute(f"COPY (SELECT {columns} FROM range(2001) t(i)) TO '{tmp_path}/t.parquet'")
    assert opened(tmp_path).schema.columns["t.c299"].distinct == 301


def test_a_row_of_endless_empty_cells(tmp_path, opened):
    row = b"<row>" + b"<c/>" * 100_000 + b"</row></sheetData>"
    with pytest.raises(InputError, match="16,384 cells in a row"):
        opened(edited_workbook(tmp_path / "t.xlsx", b"</sheetData>", row))
