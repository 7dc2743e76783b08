"""What must hold on any table."""

import tempfile
import warnings
from pathlib import Path

import pandas as pd
import pandera.errors
from hypothesis import given
from hypothesis import strategies as st

import tundish

RULES = tundish.load_ruleset(
    {
        "tundish": 1,
        "key": "heat",
        "columns": {
            "heat": {"pattern": r"H\d+", "required": True},
            "shot": {"type": "integer", "min": 0},
            "mode": {"values": ["liquid", "semi-solid"]},
            "Al": {"min": 0, "warn_above": 95},
            "Si": {"min": 0.01, "max": 25},
            "day": {"type": "date", "min": "2024-01-01"},
        },
        "derived": {"rest": "100 - Al"},
        "rules": [
            {"sum": ["Al", "Si"], "equals": 100, "tolerance": 0.5},
            {"when": 'mode == "liquid"', "check": "rest <= Si + 0.3"},
            {"unique": ["heat", "shot"]},
            {"not_rare": "mode", "share": 0.3, "severity": "warning"},
        ],
        "accept": [{"key": "H2", "rule": "Si.range", "value": "30", "reason": "a master alloy"}],
    }
)
SOUND = {
    "heat": ["H1", "H2", "H3", "H4", "H5"],
    "shot": ["1", "2", "3", "4", "5.0", ""],
    "mode": ["liquid", "Semi-Solid", ""],
    "Al": ["93", "92.7", "Bal.", "≥90", ""],
    "Si": ["7", "7.30", "6.5-7.5", ""],
    "day": ["2024-03-01", "23/05/2024", ""],
}
FAULTY = {
    "heat": ["", "x"],
    "shot": ["-1", "1.5"],
    "mode": ["sand", "#N/A"],
    "Al": ["930", "inf", "99.9"],
    "Si": ["30", "n.d.", "Bal.", "heavy", "<0.001"],
    "day": ["2023-01-01", "31/02/2024"],
}


@st.composite
def tables(draw, most_rows, most_faults):
    row = st.fixed_dictionaries({name: st.sampled_from(cells) for name, cells in SOUND.items()})
    rows = draw(st.lists(row, min_size=1, max_size=most_rows))
    for name in draw(st.lists(st.sampled_from(list(FAULTY)), max_size=most_faults)):
        draw(st.sampled_from(rows))[name] = draw(st.sampled_from(FAULTY[name]))
    return pd.DataFrame(rows)


@given(tables(most_rows=3, most_faults=1) | tables(most_rows=12, most_faults=6))
def test_the_schema_fails_the_same_rules_as_check(table):
    findings = tundish.check(table, RULES).findings
    expected = set(findings["rule"][findings["severity"] == "error"])
    try:
        with warnings.catch_warnings(action="ignore"):
            RULES.schema.validate(RULES.prepare(table), lazy=True)
        failed = set()
    except pandera.errors.SchemaErrors as errors:
        assert {error.reason_code.name for error in errors.schema_errors} == {"DATAFRAME_CHECK"}
        failed = {error.check.name for error in errors.schema_errors}
    assert failed == expected


@given(tables(most_rows=20, most_faults=10), st.integers(1, 7))
def test_block_size_changes_nothing_and_no_row_is_lost(table, block_rows):
    with tempfile.TemporaryDirectory() as scratch:
        data, whole, cut = (Path(scratch, name) for name in ("data.csv", "whole", "cut"))
        table.to_csv(data, index=False)
        result = tundish.check(data, RULES, out=whole, tidy=True)
        tundish.check(data, RULES, out=cut, tidy=True, block_rows=block_rows)
        for name in ("passed.csv", "rejected.csv", "findings.csv", "tidy.csv", "summary.json"):
            assert (whole / name).read_text() == (cut / name).read_text()
        lines = data.read_text().splitlines()[1:]
        errors = set(result.findings["row"][result.findings["severity"] == "error"])
        for name, is_error in (("passed.csv", False), ("rejected.csv", True)):
            expected = [line for row, line in enumerate(lines, 1) if (row in errors) == is_error]
            assert (whole / name).read_text().splitlines()[1:] == expected
    for counts in result.summary.rules.values():
        assert counts.passed + counts.failed + counts.skipped + counts.unchecked == len(table)


@given(
    st.lists(st.tuples(st.text("ab é", max_size=20), st.integers(-3, 40)), min_size=1, max_size=80),
    st.sampled_from([["name"], ["number"], ["name", "number"]]),
    st.integers(1, 30),
)
def test_unique_agrees_with_pandas(rows, key, block_rows):
    table = pd.DataFrame(
        [(f"<{name}>", number) for name, number in rows], columns=["name", "number"]
    )
    rules = {
        "tundish": 1,
        "columns": {"name": "text", "number": "integer"},
        "rules": [{"unique": key}],
    }
    result = tundish.check(table, rules, block_rows=block_rows)
    repeats = table.duplicated(key)
    firsts = table.reset_index().groupby(key)["index"].transform("min")[repeats] + 1
    assert list(result.rejected.index) == list(table.index[repeats])
    assert [
        int(text.split("but row ")[1].split()[0]) for text in result.findings["message"]
    ] == list(firsts)


def test_a_counter_that_starts_again_names_the_first_rows():
    table = pd.DataFrame({"shot": [*range(5, 15), *range(20, 25), 7, 24, 16, *range(13, 16)]})
    rules = {"tundish": 1, "columns": {"shot": {"type": "integer", "unique": True}}}
    findings = tundish.check(table, rules, block_rows=5).findings
    firsts = findings["message"].str.extract(r"row (\d+)")[0].astype(int)
    assert dict(zip(findings["row"], firsts, strict=True)) == {16: 3, 17: 15, 19: 9, 20: 10}


def test_block_size_changes_no_score():
    data = Path(__file__).parents[3] / "docs/examples/castings.csv"
    whole, cut = (tundish.check(data, "squeeze-casting", block_rows=rows) for rows in (None, 17))
    pd.testing.assert_frame_equal(whole.scores, cut.scores)
    pd.testing.assert_frame_equal(whole.findings, cut.findings)
