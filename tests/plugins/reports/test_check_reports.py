import json
import re
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pandas as pd
import pytest
from openpyxl.comments import Comment

import tundish
from tundish.plugins.reports.check import distributions, workbook

RULES = """tundish: 1
name: shots
columns:
  温度: {type: number, min: 600, max: 800}
  alloy: {type: text, values: [A356, A380]}
"""
SCRIPT = "</script><script>document.title='run'</script>"
TABLE = f"id,温度,alloy\n007,700,A356\nb,90,A356\nc,1000,=1+1\nd,700,{SCRIPT}\n"


@pytest.fixture
def check(write, tmp_path):
    def call(data=TABLE, *reports):
        data = write("shots.csv", data) if isinstance(data, str) else data
        tundish.check(data, write("rules.yaml", RULES), out=tmp_path / "out", report=reports)
        return tmp_path / "out"

    return call


def test_findings_can_be_filtered_searched_and_sorted(check, browser):
    def texts(selector):
        return [one.text for one in browser.find_elements("css selector", selector)]

    def click(selector):
        browser.find_element("css selector", selector).click()

    browser.get((check() / "report.html").as_uri())
    assert texts(".verdict strong") == ["Failed: 3 of 4 rows rejected"]
    assert sorted(texts("#list td > mark")) == sorted(["90", "1000", "=1+1", SCRIPT])
    assert browser.title.startswith("Check of shots.csv")
    click("#column option[value=温度]")
    click("[data-sort=value]")
    assert texts("#list td > mark") == ["90", "1000"]
    click("[data-sort=value]")
    assert texts("#list td > mark") == ["1000", "90"]
    click("a[data-rule^=alloy]")
    assert texts("#list td > mark") == ["=1+1", SCRIPT]
    browser.find_element("id", "search").send_keys("1+1")
    click("#list summary")
    browser.execute_async_script("setTimeout(arguments[0], 50)")
    assert texts(".cells dd") == ["c", "1000", "=1+1"]
    assert texts(".cells mark") == ["=1+1"]


def test_a_cut_page_keeps_every_rule_and_says_what_it_left_out(check):
    table = pd.DataFrame({"温度": [700] * 30_000 + [5], "alloy": ["<" * 500] * 30_000 + ["A356"]})
    page = (check(table) / "report.html").read_text("utf-8")
    data = json.loads(re.search(r'application/json">(.*?)</script>', page)[1])
    assert len(page.encode()) < 5_000_000
    assert data["rows"]["30001"] == ["5", "A356"]
    assert f"It leaves out {30_001 - len(data['findings']):,}." in page


def test_notes_with_line_breaks_do_not_bury_the_findings(check):
    table = "note,温度,alloy\n" + '"cracked\nat gate",700,A356\n' * 300 + "fine,90,A356\n"
    page = (check(table) / "report.html").read_text("utf-8")
    assert "This page holds 6 of 301 findings" in page


def test_a_new_workbook_keeps_text_as_text(check):
    book = openpyxl.load_workbook(check(TABLE, "workbook") / "marked.xlsx")
    table = book["Table"]
    assert [cell.value for cell in table[2]] == ["007", 700, "A356"]
    assert (table["C4"].value, table["C4"].data_type) == ("=1+1", "s")
    assert [c.coordinate for row in table for c in row if c.comment] == ["B3", "B4", "C4", "C5"]
    assert [cell.value for cell in book["Findings"]["A"]] == ["cell", "B3", "B4", "C4", "C5"]
    assert all(cell.data_type != "f" for row in book["Findings"] for cell in row)


def test_the_users_workbook_is_copied_and_marked_in_place(check, tmp_path):
    book = openpyxl.Workbook()
    sheet = book.active
    cells = {"A1": "Shots", "C3": "alloy", "E3": "温度", "C4": "A999", "E4": 700, "E5": 90}
    for address, value in (cells | {"C7": "A356", "E7": 710}).items():
        sheet[address] = value
    sheet.merge_cells("C4:C5")
    sheet["E5"].comment = Comment("Probe replaced", "Lab")
    book.create_sheet("Findings")["A1"] = "=Sheet!E4*2"
    book.save(tmp_path / "shots.xlsx")
    marked = openpyxl.load_workbook(check(tmp_path / "shots.xlsx", "workbook") / "marked.xlsx")
    sheet = marked["Sheet"]
    assert [c.coordinate for row in sheet for c in row if c.comment] == ["C4", "E5"]
    assert re.match(r"Probe replaced\s+error: 温度 is 90", sheet["E5"].comment.text)
    assert sheet["E5"].fill.fill_type == "solid"
    assert str(sheet.merged_cells) == "C4:C5"
    assert marked["Findings"]["A1"].value == "=Sheet!E4*2"
    assert {cell.value for cell in marked["Findings1"]["A"]} == {"cell", "C4", "E5"}


def test_a_corrected_workbook_can_be_checked_again(check, tmp_path):
    book = openpyxl.load_workbook(check(TABLE, "workbook") / "marked.xlsx")
    book["Table"]["B3"] = 690
    book.save(tmp_path / "corrected.xlsx")
    again = openpyxl.load_workbook(check(tmp_path / "corrected.xlsx", "workbook") / "marked.xlsx")
    table = again["Table"]
    assert again.sheetnames == ["Table", "Findings"]
    assert [c.coordinate for row in table for c in row if c.comment] == ["B4", "C4", "C5"]
    assert (table["B3"].fill.fill_type, table["B4"].comment.text.count("error:")) == (None, 1)


def test_rounded_readings_fill_the_bars_evenly():
    readings = np.arange(28, 58) / 100
    bars, _ = np.histogram(readings, distributions._edges(readings, 0.28, 0.57))
    assert bars.tolist() == [2] * 15


def test_a_table_too_long_for_excel_is_refused(check, monkeypatch):
    monkeypatch.setattr(workbook, "MOST_ROWS", 3)
    with pytest.raises(tundish.TundishError, match="more than 3 rows"):
        check(TABLE, "workbook")


def test_junit_fails_the_broken_rules(check):
    suite = ElementTree.parse(check(TABLE + "e,700,a\x01b\n", "junit") / "junit.xml").getroot()[0]
    failed = {case.get("name"): case[0].text for case in suite.findall("testcase[failure]")}
    assert failed.keys() == {"温度.range", "alloy.values", "verdict"}
    assert suite.get("failures") == "3"
    assert SCRIPT in failed["alloy.values"]


def test_a_clean_table_passes_in_every_report(check):
    out = check("温度,alloy\n700,A356\n", "junit", "workbook")
    assert ElementTree.parse(out / "junit.xml").getroot().get("failures") == "0"
    assert "Passed: 0 of 1 row rejected" in (out / "report.html").read_text("utf-8")
    assert openpyxl.load_workbook(out / "marked.xlsx")["Findings"].max_row == 1
