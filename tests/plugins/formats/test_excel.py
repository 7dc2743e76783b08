import datetime as dt
import re
import zipfile

import openpyxl
import pandas as pd
import pytest

from tundish import TundishError
from tundish.plugins.formats.excel import Excel, package

DAY = dt.datetime(2024, 3, 1)
TABLE = [["id", "kg"], ["a", 1], ["b", 2]]


@pytest.fixture
def workbook(tmp_path):
    def call(sheets, merges=(), formats=None):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        for merge in merges:
            sheet.merge_cells(merge)
        for cell, code in (formats or {}).items():
            sheet[cell].number_format = code
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return call


@pytest.fixture
def castings(workbook):
    rows = [
        ["三月铸件"],
        [],
        ["炉号", "牌号", "化学成分/wt%", None, "伸长率", "日期"],
        [None, None, "Si", "Mg"],
        [42, "A356", 7.1, 0.3, 0.07, DAY],
        [],
        [43, None, "#DIV/0!", "<0.01", 0.125, DAY],
    ]
    merges = ["A1:F1", "A3:A4", "B3:B4", "C3:D3", "E3:E4", "F3:F4", "B5:B7"]
    formats = {"A5": "0000", "A7": '"H"0-00', "E5": "0%", "E7": "0.00%", "F5": "dd.mm.yyyy"}
    return workbook({"记录": rows}, merges, formats)


@pytest.mark.parametrize("block_rows", [None, 1])
def test_a_sheet_is_read_as_the_user_sees_it(read, castings, block_rows):
    table = read(castings, ["text", None, None, None, "number", "date"], block_rows=block_rows)
    assert table.headers == [
        "炉号",
        "牌号",
        "化学成分/wt%\nSi",
        "化学成分/wt%\nMg",
        "伸长率",
        "日期",
    ]
    assert table.rows == [
        ["0042", "A356", "7.1", "0.3", "7%", "2024-03-01"],
        ["H0-43", "A356", "#DIV/0!", "<0.01", "12.50%", "2024-03-01"],
    ]
    assert (table.column(4), table.column(5)) == (["7%", "12.50%"], [DAY, DAY])
    assert (table.lines, table.source.layout.sheet) == ([5, 7], "记录")


def test_a_copy_keeps_values_formats_and_headers(read, castings, tmp_path):
    table = read(castings)
    copy = table.copy(tmp_path / "copy.xlsx")
    sheet = openpyxl.load_workbook(copy)["记录"]
    assert [cell.value for cell in sheet[3]] == [42, "A356", 7.1, 0.3, 0.07, DAY]
    assert [sheet[at].number_format for at in ("A3", "E3", "F3")] == ["0000", "0%", "dd.mm.yyyy"]
    assert (sheet["C4"].data_type, "C1:D1" in sheet.merged_cells) == ("e", True)
    assert (read(copy).headers, read(copy).rows) == (table.headers, table.rows)


def test_written_text_stays_text(read, tmp_path):
    texts = ["=1+1", "#N/A", "007", " <a> & b\r\n", "bell\a", "_x0041_"]
    Excel().write(pd.DataFrame({"t": texts, "n": [1.5, None, 3, 4, 5, 6]}), tmp_path / "t.xlsx")
    assert read(tmp_path / "t.xlsx", ["text", "number"]).column(0) == texts
    sheet = openpyxl.load_workbook(tmp_path / "t.xlsx").active
    assert {cell.data_type for cell in sheet["A"]} == {"s"}
    assert [cell.value for cell in sheet["B"]][:3] == ["n", 1.5, None]


def test_times_booleans_and_bare_formulas(read, workbook):
    row = [dt.time(8, 30), dt.timedelta(hours=30), True, "=1+2", DAY.replace(hour=9)]
    table = read(workbook({"S": [list("abcde"), row]}))
    assert table.rows == [["08:30:00", "30:00:00", "TRUE", "=1+2", "2024-03-01 09:00:00"]]


def test_a_table_away_from_the_corner(read, workbook):
    table = read(workbook({"S": [["Title"], [], *([None, None, *row] for row in TABLE)]}))
    assert (table.headers, table.lines) == (["id", "kg"], [4, 5])


def test_notes_and_empty_sheets_are_passed_over_and_the_run_says_so(read, workbook):
    table = read(workbook({"Read me": [["Exported"], ["by Li"]], "Empty": [], "Data": TABLE}))
    assert table.source.notes == ['Read the sheet "Data", and not "Read me".']


def test_two_tables_need_a_choice(read, workbook):
    path = workbook({"March": TABLE, "April": TABLE[:2]})
    with pytest.raises(TundishError, match=r'"March" and "April".*--sheet'):
        read(path)
    with pytest.raises(TundishError, match='Did you mean "April"'):
        read(path, sheet="Aprl")
    assert len(read(path, sheet="april").rows) == len(read(path, sheet="2").rows) == 1


def test_an_empty_workbook_has_no_rows(read, workbook, tmp_path):
    table = read(workbook({"S": []}))
    assert (table.headers, read(table.copy(tmp_path / "copy.xlsx")).rows) == ([], [])


def test_formats_are_found_without_cell_addresses(read, workbook, tmp_path):
    path = workbook({"S": TABLE}, formats={"B3": "0%"})
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(tmp_path / "bare.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(rb' r="\w+"', b"", old.read(name)))
    assert read(tmp_path / "bare.xlsx").rows == [["a", "1"], ["b", "200%"]]


def test_a_far_stray_cell_is_refused_before_it_fills_memory(read, tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "id", 1
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(TundishError, match="stray cells"):
        read(tmp_path / "far.xlsx")


def test_a_workbook_that_unpacks_too_large_is_refused(read, castings, monkeypatch):
    monkeypatch.setattr(package, "MOST_UNPACKED_BYTES", 1000)
    with pytest.raises(TundishError, match="unpacks to"):
        read(castings)


def test_a_file_that_is_no_workbook_is_refused(read, write):
    with pytest.raises(TundishError, match=r"t\.xlsx cannot be read as a workbook"):
        read(write("t.xlsx", "a,b\n1,2\n"))


def test_a_real_workbook_matches_openpyxl(read, shared, tmp_path):
    path = shared / "data/al_wrought/dataset.xlsx"
    copy = read(path).copy(tmp_path / "copy.xlsx")
    assert pd.read_excel(copy, engine="openpyxl").equals(pd.read_excel(path, engine="calamine"))
