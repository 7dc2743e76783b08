import json

import numpy as np
import pandas as pd
import pytest

import tundish

PRESSURE = {"tundish": 1, "columns": {"pressure": {"unit": "MPa", "min": 0, "warn_above": 250}}}


def rules(**changes):
    return {**PRESSURE, **changes}


def pressures(*values):
    return pd.DataFrame({"pressure": values})


@pytest.fixture
def ruleset(write):
    return write("rules.yaml", json.dumps(PRESSURE))


@pytest.mark.parametrize(
    ("table", "options", "code"),
    [
        ("pressure\n80\n", [], 0),
        ("pressure\n300\n", [], 0),
        ("pressure\n300\n", ["--strict"], 1),
        ("pressure\n-1\n", [], 1),
        ("pressure\n", [], 1),
        ("force\n80\n", [], 2),
        ("pressure (kN)\n80\n", [], 2),
        ("pressure\n80\n", ["--ignore", "presure"], 2),
        ("pressure\n80\n", ["--no-such-option"], 2),
    ],
)
def test_exit_codes(cli, write, ruleset, table, options, code):
    assert cli("check", write("data.csv", table), "--rules", ruleset, *options).code == code


def test_a_crash_of_ours_exits_2_without_a_traceback(cli, monkeypatch):
    monkeypatch.setattr("tundish.pipeline.check.check", lambda *_, **__: 1 / 0)
    ran = cli("check", "data.csv")
    assert (ran.code, "ZeroDivisionError" in ran.err, "Traceback" in ran.err) == (2, True, False)


def test_checking_nothing_lists_the_headers_found_and_expected():
    with pytest.raises(tundish.TundishError, match=r"(?s)found: force.*Expected: pressure"):
        tundish.check(pd.DataFrame({"force": [1]}), PRESSURE)


def test_an_empty_table_passes_only_if_allowed():
    assert not tundish.check(pressures(), PRESSURE).ok
    assert tundish.check(pressures(), rules(allow_empty=True)).ok


def test_a_missing_column_fails_the_table_and_the_rest_is_still_checked():
    columns = {**PRESSURE["columns"], "heat": "text", "note": {"optional": True, "required": True}}
    result = tundish.check(pressures(5, -1).assign(haet="H1"), rules(columns=columns))
    assert list(result.findings["rule"]) == ["pressure.range", "heat.present"]
    assert 'Did you mean "haet"?' in str(result)
    assert result.summary.unmatched_headers == ["haet"]


@pytest.mark.parametrize(("allowed", "ok"), [("25%", True), (0.2, False)])
def test_a_failure_rate_excuses_the_table_but_not_the_row(allowed, ok):
    own = {"pressure": {"min": 0, "max_failure_rate": allowed}}
    for ruleset in (rules(max_failure_rate=allowed), rules(columns=own)):
        result = tundish.check(pressures(1, 2, 3, -1), ruleset)
        assert (result.ok, len(result.rejected)) == (ok, 1)


def test_table_rules_fail_the_table_and_reject_no_row():
    checks = [{"min_rows": 5}, {"column": "pressure", "max_blank": "25%"}, {"max_rows": 3}]
    result = tundish.check(pressures(1, None, None), rules(rules=checks), block_rows=2)
    assert (result.ok, len(result.rejected)) == (False, 0)
    assert list(result.findings["message"]) == [
        "The table has 3 rows, but must have at least 5",
        "pressure is blank in 66.7% of the rows, but at most 25% may be",
    ]


def test_raise_if_failed():
    assert len(tundish.check(pressures(1), PRESSURE).raise_if_failed().passed) == 1
    with pytest.raises(tundish.DataFailedError, match="row 1: pressure is -1 MPa"):
        tundish.check(pressures(-1), PRESSURE).raise_if_failed()


def test_the_summary_lists_this_runs_files_and_a_failed_run_withdraws_it(
    cli, write, ruleset, tmp_path
):
    data, out = write("data.csv", "pressure\n80\n"), tmp_path / "out"
    cli("check", data, "--rules", ruleset, "--out", out, "--tidy")
    ran = cli("check", data, "--rules", ruleset, "--out", out, "--json")
    summary = json.loads((out / "summary.json").read_text())
    assert summary == json.loads(ran.out)
    assert sorted(summary["files"]) == sorted(path.name for path in out.iterdir())
    assert "tidy.csv" not in summary["files"]
    assert cli("check", data, "--rules", "no-such-ruleset", "--out", out).code == 2
    assert not (out / "summary.json").exists()


def test_a_cell_cannot_become_a_formula_in_findings(write, ruleset, tmp_path):
    tundish.check(write("data.csv", "pressure\n=1+1\n-5\n"), ruleset, out=tmp_path / "out")
    findings = pd.read_csv(tmp_path / "out/findings.csv", dtype=str)
    assert list(findings["value"]) == ["'=1+1", "-5"]


def test_tidy_has_the_rulesets_names_units_and_derived_columns(write, tmp_path):
    data = write("data.csv", "lot;Pressure [bar];kg\n007;805,5;1,5\n008;-1;2\n")
    ruleset = rules(derived={"double": "pressure * 2"})
    expected = {"lot": ["007"], "pressure": [80.55], "kg": [1.5], "double": [161.1]}
    result = tundish.check(data, ruleset)
    assert result.tidy.to_dict("list") == expected
    assert '"Pressure [bar]" is converted from bar to MPa.' in str(result)
    tundish.check(data, ruleset, out=tmp_path / "out", tidy=True)
    assert pd.read_csv(tmp_path / "out/tidy.csv", dtype={"lot": str}).to_dict("list") == expected


def test_a_large_frame_splits_with_its_index_and_types():
    rows = 150_000
    table = pd.DataFrame({"pressure": np.arange(rows) - 2.0, "die": pd.Categorical(["a"] * rows)})
    table = table.assign(note=pd.Series(["x"] * rows, dtype=object)).set_axis(np.arange(rows) // 2)
    pd.testing.assert_frame_equal(tundish.check(table, PRESSURE).passed, table[2:])


def test_rejected_rows_are_neither_learned_from_nor_scored():
    values = [*np.random.default_rng(0).normal(100, 2, 200), 200, *[-500] * 100]
    result = tundish.check(pressures(*values), rules(detect={"detectors": ["boxplot"]}))
    assert list(result.scores["row"][result.scores["flagged"] == 1]) == [201]
    assert set(result.scores["reason"][201:]) == {"rejected by a rule"}
    assert result.scores["score"][201:].isna().all()
    assert len(result.rejected) == 100


def test_a_model_reads_its_columns_its_own_way_beside_other_rules(tmp_path):
    history = pd.DataFrame({"Pressure (bar)": np.random.default_rng(0).normal(1000, 20, 200)})
    tundish.fit(history, PRESSURE, detector="boxplot", out=tmp_path / "model")
    batch = pd.DataFrame({"pressure": [100, 180, 100], "heat": ["H1", "H2", None]})
    other = {"tundish": 1, "columns": {"heat": {"required": True}}}
    result = tundish.check(batch, other, model=tmp_path / "model")
    assert list(zip(result.findings["row"], result.findings["stage"], strict=True)) == [
        (2, "detect"),
        (3, "rule"),
    ]


def test_a_notebook_shows_the_summary_with_cells_as_text():
    page = tundish.check(pressures("<script>"), PRESSURE)._repr_html_()
    assert "FAILED" in page
    assert "&lt;script&gt;" in page
