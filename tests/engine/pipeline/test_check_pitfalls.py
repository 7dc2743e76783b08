"""Faults that users met in other tools, each with the right result."""

import json

import numpy as np
import pandas as pd
import pytest

import tundish


@pytest.fixture
def run(write, tmp_path):
    """Check a CSV whose lines are separated by " / "."""

    def call(table, rules):
        data = write("data.csv", table.replace(" / ", "\n") + "\n")
        return tundish.check(data, write("r.yaml", f"tundish: 1\n{rules}"), out=tmp_path / "out")

    return call


def found(result):
    return list(zip(result.findings["row"], result.findings["rule"], strict=True))


LO_HI = "columns: {lo: number, hi: number}\nrules: [{name: r, check: '%s'}]"


def test_b01_a_blank_elsewhere_changes_nothing(run):
    assert found(run("lo,hi,note / 9,2, / 1,5,ok", LO_HI % "lo <= hi")) == [(1, "r")]


def test_b02_blanks_are_not_duplicates(run):
    result = run("id,serial / 1,S1 / 2, / 3, / 4,S1", "columns: {serial: {unique: true}}")
    assert found(result) == [(4, "serial.unique")]


@pytest.mark.parametrize("required", [True, False])
def test_b04_a_blank_fails_only_required(run, required):
    rules = f"columns: {{heat: {{required: {required}, pattern: 'H[0-9]{{2}}'}}}}"
    expected = [(2, "heat.required")] * required + [(3, "heat.pattern")]
    assert found(run("id,heat / 1,H12 / 2, / 3,zz", rules)) == expected


@pytest.mark.parametrize("check", ["lo < hi", "not (lo >= hi)"])
def test_b05_a_blank_is_unchecked_either_way_round(run, check):
    result = run("lo,hi / 1,4 / 3, / 8,2", LO_HI % check)
    counts = result.summary.rules["r"]
    assert (found(result), counts.passed, counts.failed, counts.unchecked) == ([(3, "r")], 1, 1, 1)


def test_b07_only_an_empty_cell_is_blank(run, tmp_path):
    rules = "columns: {region: {type: text, required: true}}"
    assert found(run("id,region / 1,NA / 2,None / 3,", rules)) == [(3, "region.required")]
    book = tmp_path / "book.xlsx"
    pd.DataFrame({"id": [1, 2, 3], "region": ["NA", "None", None]}).to_excel(book, index=False)
    assert found(tundish.check(book, tmp_path / "r.yaml")) == [(3, "region.required")]


def test_b08_leading_zeros_stay(run, tmp_path):
    rules = "columns: {lot: {type: text, unique: true, min_length: 4, max_length: 4}}"
    assert found(run("lot / 0042 / 42", rules)) == [(2, "lot.length")]
    assert (tmp_path / "out/passed.csv").read_text() == "lot\n0042\n"


@pytest.mark.parametrize("read", ["", "read: {date_order: day-first}"])
def test_b11_one_date_order_for_the_column(run, read):
    result = run("day / 04/05/2024 / 23/05/2024", f"columns: {{day: date}}\n{read}")
    assert list(result.tidy["day"].dt.month) == [5, 5]


def test_b11_a_date_against_the_stated_order_is_unreadable(run):
    rules = "columns: {day: date}\nread: {date_order: month-first}"
    assert found(run("day / 04/05/2024 / 23/05/2024", rules)) == [(2, "day.type")]


@pytest.mark.parametrize(
    "index", [[7, 7, 7, 8], pd.MultiIndex.from_arrays([[1] * 4, list("aaab")])]
)
def test_b12_rows_are_known_by_position(index):
    table = pd.DataFrame({"t": [5, np.nan, -1, 6]}, index=index)
    before = table.copy()
    result = tundish.check(table, {"tundish": 1, "columns": {"t": {"min": 0}}})
    pd.testing.assert_frame_equal(result.rejected, before.iloc[[2]])
    pd.testing.assert_frame_equal(result.passed, before.iloc[[0, 1, 3]])
    tidy = result.tidy
    tidy.iloc[0, 0] = 99
    pd.testing.assert_frame_equal(table, before)


def test_b13_a_quote_never_swallows_rows_unseen(run):
    rules = "columns: {id: {type: integer, max: 3}}"
    with pytest.raises(tundish.TundishError, match="line 2"):
        run('id,note / 1,"cracked / 2,fine / 3,worn / 4,fine', rules)
    result = run('id,note / 1,"cracked / 2,fine / 3,worn" / 4,fine', rules)
    assert "lines 2-4" in result.findings["message"][0]
    assert (result.summary.rows, list(result.findings["line"])) == (2, [2, 5])


def test_b14_an_unreadable_cell_is_shown_as_written(run, tmp_path):
    result = run("id,kg / 1,12.50 / 2,heavy", "columns: {kg: number}")
    assert list(result.findings.loc[0, ["value", "stage"]]) == ["heavy", "read"]
    assert (tmp_path / "out/passed.csv").read_text() == "id,kg\n1,12.50\n"
    assert (tmp_path / "out/rejected.csv").read_text() == "id,kg\n2,heavy\n"


def test_b16_one_run_finds_everything(run):
    rules = "columns: {qty: {type: integer, required: true, min: 0}}"
    result = run("id,qty / 1,4 / 2,four / 3,-6 / 4,", rules)
    assert found(result) == [(2, "qty.type"), (3, "qty.range"), (4, "qty.required")]


@pytest.mark.parametrize(
    ("rules", "said"),
    [
        (
            "columns:\n  x:\n    type: number\n    maxx: 5",
            'r.yaml:5: column "x" has an unknown option "maxx". Did you mean "max"?',
        ),
        ("columns:\n  x:\n    type: text\n  values: [a, b]", 'r.yaml:5: column "values"'),
    ],
)
def test_b17_a_faulty_ruleset_is_refused_before_the_data_is_read(cli, write, rules, said):
    ran = cli("check", "absent.csv", "--rules", write("r.yaml", f"tundish: 1\n{rules}"))
    assert ran.code == 2
    assert said in ran.err


@pytest.mark.parametrize("text", ["", "# nothing yet\n", "tundish: 1\n"])
def test_b18_no_rules_is_never_a_pass(cli, write, text):
    ran = cli("check", write("d.csv", "a\n1\n"), "--rules", write("r.yaml", text))
    assert (ran.code, "no rules" in ran.err) == (2, True)


def test_b19_two_rules_of_a_kind_stay_apart(run, tmp_path):
    rules = (
        "columns: {code: text}\nrules: [{column: code, pattern: A.*}, {column: code, pattern: .*9}]"
    )
    expected = [(1, "rule-2"), (2, "rule-1")]
    assert found(run("code / A1 / B9 / A9", rules)) == expected
    saved = json.dumps(tundish.load_ruleset(tmp_path / "r.yaml").document)
    assert found(tundish.check(tmp_path / "data.csv", json.loads(saved))) == expected


@pytest.mark.parametrize("bound", ["2024-01-01", "'2024-01-01'"])
def test_b20_a_date_bound_with_or_without_quotes(run, bound):
    rules = f"columns: {{day: {{type: date, min: {bound}}}}}"
    assert found(run("day / 2024-02-10 / 2023-11-30", rules)) == [(2, "day.range")]


@pytest.mark.parametrize(
    "column", ["type: date, min: 5", "type: number, min: 2024-01-01", "type: text, max: 3"]
)
def test_b20_a_bound_must_fit_its_type(run, column):
    with pytest.raises(tundish.RulesetError, match=r'r\.yaml:2: column "day"'):
        run("day / 1", f"columns: {{day: {{{column}}}}}")
