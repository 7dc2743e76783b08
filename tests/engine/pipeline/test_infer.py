import numpy as np
import pandas as pd
import pytest

import tundish
from tests.benchmarks.infer import on_the_other_half, shared_tables


def drafted(data, tmp_path):
    path = tundish.infer(data, out=tmp_path / "draft.yaml").path
    assert tundish.lint(path).problems == []
    return tundish.load_ruleset(path)


def test_finds_the_laws_of_wrought_alloys(shared, tmp_path):
    table = shared / "data/al_wrought/dataset.xlsx"
    ruleset = drafted(table, tmp_path)
    rules = {rule.name: rule.check for rule in ruleset.rules}
    assert len(rules["sums-to-100"].sum) == 19
    assert rules["yts-not-above-uts"].check == "YTS <= UTS"
    assert list(tundish.check(table, ruleset).findings.query("severity == 'error'")["row"]) == [987]


def test_a_draft_suits_the_rows_it_has_not_seen(shared, tmp_path):
    for name, table in shared_tables(shared):
        clean, rejected, warned = on_the_other_half(table, tmp_path, seed=7)
        assert (clean, rejected < 0.01, warned < 0.05) == (True, True, True), name


def test_errors_do_not_stretch_ranges_and_categories_get_their_own(tmp_path):
    draw = np.random.default_rng(0)
    table = pd.DataFrame({"metal": ["Al", "Zn"] * 200, "pour": draw.normal([700, 420] * 200, 5)})
    table.loc[:7, "pour"] *= 10
    table.loc[10, "pour"] = 420
    findings = tundish.check(table, drafted(table, tmp_path)).findings
    assert sorted(findings["row"]) == [1, 2, 3, 4, 5, 6, 7, 8, 11]
    assert set(findings["severity"]) == {"warning"}


def test_finds_scattered_parts_and_totals(tmp_path):
    draw = np.random.default_rng(0)
    a, b, c, d = draw.uniform(1, 30, (4, 200)).round(2)
    table = pd.DataFrame({"a": a, "c": c, "b": b, "d": d, "rest": 100 - a - b, "both": c + d})
    sums, total = drafted(table, tmp_path).spec.rules[:2]
    assert (sums["sum"], total["check"]) == (["a", "b", "rest"], "both == c + d")


def test_blanks_and_repeats_are_counted_beyond_the_sample(tmp_path):
    table = pd.DataFrame({"id": np.arange(60_000), "x": np.linspace(0, 1, 60_000)})
    table.loc[59_999] = 3, np.nan
    findings = tundish.check(table, drafted(table, tmp_path)).findings
    assert list(findings["severity"]) == ["warning", "warning"]


def test_awkward_headers_and_values_stay_text(tmp_path, write):
    headers = ["", "x", "x", "浇注温度(℃)", "a: #b", "two\nlines", "null", "{`q`}", "1", "kind"]
    table = pd.DataFrame(np.random.default_rng(0).normal(9, 1, (150, 9)).round(2))
    table["kind"] = ["a\nrules: []", "*x, y", "010"] * 50
    table = table.astype(object)
    table.iloc[5, 1] = "NA"
    path = write("odd.csv", table.to_csv(index=False, header=headers, sep=";"))
    ruleset = drafted(path, tmp_path)
    result = tundish.check(path, ruleset)
    assert (result.ok, result.summary.unmatched_headers) == (True, [])
    assert set(ruleset.columns["kind"].values) == set(table["kind"])


def test_refuses_an_empty_table_and_never_replaces_its_input(write, cli):
    with pytest.raises(tundish.TundishError, match="no rows"):
        tundish.infer(write("empty.csv", "a,b\n"))
    path = write("t.csv", "a,b\n1,2\n")
    assert cli("infer", path, "--out", path).code == 2
    assert cli("infer", path, "--out", path.with_suffix(".yaml")).code == 0


def test_a_draft_suits_the_table_saved_another_way(tmp_path):
    table = pd.DataFrame({"day": "2024-03-05", "UTS (MPa)": np.linspace(200, 260, 50).round(1)})
    table.loc[3, "UTS (MPa)"] = 2000.5
    table.to_csv(tmp_path / "here.csv", index=False)
    other = table.rename(columns={"UTS (MPa)": "UTS [N/mm²]"})
    other.to_csv(tmp_path / "there.csv", index=False, sep=";", decimal=",")
    assert tundish.infer(tmp_path / "here.csv").notes == []
    result = tundish.check(tmp_path / "there.csv", drafted(tmp_path / "here.csv", tmp_path))
    assert result.findings[["row", "severity"]].to_numpy().tolist() == [[4, "warning"]]


@pytest.mark.parametrize(
    ("day", "said"), [("25/03/2024", "read: {date_order: day-first}"), ("05/03/2024", "two ways")]
)
def test_the_date_order_is_fixed_or_asked_for(write, day, said):
    assert said in tundish.infer(write("t.csv", f"day,kg\n{day},1\n04/03/2024,2\n")).text


def test_units_come_from_stacked_headers(write, tmp_path):
    rows = "".join(f"H{at},7.{at},0.3{at},70{at},2{at}\n" for at in range(9))
    path = write("t.csv", "炉号,成分(%),,浇注温度,强度（MPa）\n,Si,Mg,℃,\n" + rows)
    columns = drafted(path, tmp_path).columns.values()
    assert [column.unit or "" for column in columns] == ["", "%", "%", "°C", "MPa"]
