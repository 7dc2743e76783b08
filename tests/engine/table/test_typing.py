"""Headers, lab notation and conventions."""

import math
from contextlib import suppress

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tundish
from tundish.contracts.values import Note
from tundish.table.headers import Wanted, match_headers
from tundish.table.notation import read_notation
from tundish.table.units import conversion

WANTED = {
    "pour_temp": Wanted(["浇注温度"], "degC", optional=True),
    "Si": Wanted(["w(Si)"], "wt%", optional=True),
    "C": Wanted(["w(C)"], "wt%", optional=True),
    "hold": Wanted([], "s", optional=True),
}


@pytest.mark.parametrize(
    ("header", "name", "unit"),
    [
        (" POUR  TEMP ", "pour_temp", ""),
        ("Pour-Temp [°F]", "pour_temp", "°F"),
        ("pour temp (degrees F)", "pour_temp", "degrees F"),
        ("pour_temp_k", "pour_temp", "k"),
        ("Pour temp, °C", "pour_temp", "°C"),
        ("浇注温度/℃", "pour_temp", "°C"),
        ("浇注温度（℃）", "pour_temp", "°C"),
        ("pour temp\nK", "pour_temp", "K"),
        ("化学成分/wt%\nSi", "Si", "wt%"),
        ("Composition (%)\nC", "C", "%"),
        ("w(Si)/%", "Si", "%"),
        ("w(C)", "C", ""),
        ("Si%", "Si", "%"),
        ("Si (ppm)", "Si", "ppm"),
        ("Si (min.)", "Si", ""),
        ("hold (min)", "hold", "min"),
        ("Si (MPa)", None, None),
        ("Die\npour rate", None, None),
    ],
)
def test_headers(header, name, unit):
    matches, _ = match_headers(["Heat", header], WANTED, "t")
    assert {found: match.unit for found, match in matches.items()} == ({name: unit} if name else {})


def test_an_exact_header_wins_and_a_tie_stops_the_run():
    assert match_headers(["SI", "Si"], WANTED, "t")[0]["Si"].position == 1
    with pytest.raises(tundish.TundishError, match=r'"Si \(%\)" \(column 1\) and "Si \[%\]"'):
        match_headers(["Si (%)", "Si [%]"], WANTED, "t")


@pytest.mark.parametrize(
    ("source", "target", "value", "expected"),
    [
        ("°F", "degC", 1292, 700),
        ("ksi", "MPa", 10, 68.94757),
        ("kg/m3", "g/cm3", 2700, 2.7),
        ("N/mm²", "MPa", 5, 5),
        ("Hz", "rpm", 10, 600),
        ("°F", "delta_degC", 90, 50),
    ],
)
def test_conversions(source, target, value, expected):
    assert conversion(source, target)(value) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("cell", "low", "high"),
    [
        ("<0.01", 0, 0.01),
        ("＜0.01", 0, 0.01),
        ("≤ 0.05", 0, 0.05),
        ("0.05 max", 0, 0.05),
        ("0.25 min.", 0.25, math.inf),
        ("≥99.5", 99.5, math.inf),
        ("0.2–0.4", 0.2, 0.4),
        ("0.2～0.4％", 0.2, 0.4),
        ("7.0±0.1", 6.9, 7.1),
        ("150 ppm", 0.015, 0.015),
        ("<50ppm", 0, 0.005),
        ("痕量", 0, 0.01),
        ("N.D.", 0, 0),
        ("−5", -5, -5),
        ("1,234.5", 1234.5, 1234.5),
    ],
)
def test_lab_notation(cell, low, high):
    assert read_notation(cell, ".", "wt%")[:2] == (low, high)
    continental = (
        cell.translate(str.maketrans(".,", ",.")) if cell[-1] != "." else cell.replace("0.", "0,")
    )
    assert read_notation(continental, ",", "wt%")[:2] == (low, high)


@pytest.mark.parametrize(
    "cell", ["1,5", "0.4-0.2", "2024-05", "5 kg", "7..1", "1 2", "<", ".", "<1-2", "10³"]
)
def test_what_is_not_notation(cell):
    assert read_notation(cell, ".", "wt%").note == Note.UNREADABLE


@settings(max_examples=300)
@given(st.text("019.,-+~<±%e ()[]/\nmaxin°C*^", max_size=12), st.sampled_from(".,"))
def test_any_text_is_read_or_refused(text, mark):
    low, high, _ = read_notation(text, mark, "wt%")
    assert low <= high or (math.isnan(low) and math.isnan(high))
    with suppress(tundish.TundishError):
        assert len(match_headers([f"pour temp {text}", f"hold ({text})"], WANTED, "t")[0]) <= 2


def check_text(write, text, column, **more):
    return tundish.check(write("data.csv", text), {"tundish": 1, "columns": {"x": column}, **more})


def test_a_cell_against_the_tables_decimal_mark_is_a_finding(write):
    result = check_text(write, "x;y\n1,5;a\n1.234,5;a\n2.5;a\n3,25;a\n", "number")
    assert (list(result.tidy["x"]), list(result.findings["value"])) == (
        [1.5, 1234.5, 3.25],
        ["2.5"],
    )
    assert result.summary.conventions["decimal"] == ","


def test_a_convention_is_settled_however_late_the_table_shows_it(write):
    result = check_text(write, "x;y\n" + "1,234;a\n" * 6000 + "1,5;a\n", {"max": 2})
    assert result.ok


@pytest.mark.parametrize(
    ("cell", "harmless", "decisive", "key"),
    [
        ("1,234", {"min": 0}, {"max": 100}, "decimal"),
        (
            "04/05/2024",
            {"type": "date", "min": "2024-01-01"},
            {"type": "date", "min": "2024-05-01"},
            "date_order",
        ),
    ],
)
def test_two_readings_stop_the_run_only_if_they_change_a_verdict(
    write, cell, harmless, decisive, key
):
    text = f"x;y\n{cell};a\n"
    result = check_text(write, text, harmless)
    assert result.ok
    with pytest.raises(tundish.TundishError, match=key):
        _ = result.tidy
    with pytest.raises(tundish.TundishError, match=f'"{cell}" in x .*{key}'):
        check_text(write, text, decisive)


@pytest.mark.parametrize(
    "cell",
    [
        "2024-05-23",
        "2024/5/23",
        "20240523",
        "23.05.2024",
        "5/23/24",
        "23-May-24",
        "May 23, 2024",
        "2024年5月23日",
        "45435",
    ],
)
def test_date_spellings(write, cell):
    assert list(check_text(write, f"x;y\n{cell};a\n", "date").tidy["x"]) == [
        pd.Timestamp("2024-05-23")
    ]


def test_a_late_date_in_another_spelling_is_not_guessed_at(write):
    text = "x;y\n" + "2024-06-01;a\n" * 2500 + "05/04/2024;a\n"
    with pytest.raises(tundish.TundishError, match="date_order"):
        check_text(write, text, {"type": "date", "min": "2024-05-01"})


def test_tidy_keeps_undeclared_cells_that_a_guess_would_spoil(write):
    text = "x,lot,ratio,day\n" + "1,1-2,0.5,04/05/2024\n" * 11 + "1,3-4,x,05/06/2024\n"
    assert list(check_text(write, text, "number").tidy.iloc[-1]) == [1, "3-4", "x", "05/06/2024"]


def test_two_digit_years_may_come_first(write):
    days = check_text(write, "x;y\n24-03-05;a\n24-03-25;a\n", "date").tidy["x"]
    assert list(days) == [pd.Timestamp("2024-03-05"), pd.Timestamp("2024-03-25")]


def test_a_blank_code_is_blank_however_it_is_written(write):
    assert check_text(write, "x,k\n-999.0,1\nn/a,1\n3,1\n", {"min": 0, "blank": [-999, "n/a"]}).ok


def test_a_percent_cell_in_a_workbook_keeps_its_unit(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["x", "y"])
    book.active.append([0.0005, "a"])
    book.active["A2"].number_format = "0.00%"
    book.save(tmp_path / "book.xlsx")
    rules = {"tundish": 1, "columns": {"x": {"unit": "ppm"}}}
    assert list(tundish.check(tmp_path / "book.xlsx", rules).tidy["x"]) == [500]


def test_a_batch_from_another_locale_is_read_its_own_way(write, tmp_path):
    history = "a,b\n" + "".join(f"{1 + n % 7 / 10},{n % 5 + 20}\n" for n in range(60))
    tundish.fit(write("history.csv", history), detector="boxplot", out=tmp_path / "model")
    result = tundish.check(write("batch.csv", "a;b\n1,2;21\n12,5;22\n"), model=tmp_path / "model")
    assert list(result.scores["flagged"]) == [0, 1]


def test_single_precision_meets_a_decimal_limit():
    table = pd.DataFrame({"x": [0.3]}, dtype="float32")
    assert tundish.check(table, {"tundish": 1, "columns": {"x": {"max": 0.3}}}).ok
