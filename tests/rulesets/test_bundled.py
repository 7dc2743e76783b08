from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tundish

CASTINGS = Path(__file__).parents[2] / "docs/examples/castings.csv"
ALLOYS = tundish.load_ruleset("alloys")
SQUEEZE = tundish.load_ruleset({"tundish": 1, "extends": "squeeze-casting", "detect": None})


def broken(rows, ruleset):
    findings = tundish.check(pd.DataFrame(rows), ruleset).findings
    return set(zip(findings["row"], findings["rule"], strict=True))


@pytest.mark.parametrize(
    ("table", "row", "shares"),
    [("al_wrought/dataset.xlsx", 987, "percent"), ("al_yield/al_data.csv", 1068, "fraction")],
)
def test_alloys_rejects_the_known_fault_and_no_sound_row(shared, table, row, shares):
    result = tundish.check(shared / "data" / table, ALLOYS)
    assert (list(result.findings["row"]), result.summary.conventions["shares"]) == ([row], shares)


def test_die_casting_finds_exactly_the_known_cells(shared):
    known = pd.read_csv(shared / "data/known_faults.csv").query("dataset == 'die_casting'")
    findings = tundish.check(shared / "data/die_casting/test_v0.csv", "die-casting").findings
    errors = findings[findings["severity"] == "error"]
    assert len(known) == 181
    assert sorted(errors[["row", "column"]].values.tolist()) == sorted(
        known[["row", "column"]].values.tolist()
    )


def test_published_settings_raise_no_error(shared):
    assert tundish.check(shared / "domain/squeeze_settings.csv", "squeeze-casting").ok


@pytest.mark.parametrize("ruleset", ["squeeze-casting", "squeeze-casting-paper"])
def test_the_papers_faults_on_a_simulated_table(ruleset):
    table = (
        pd.read_csv(CASTINGS).drop(index=[17, 47, 70]).reset_index(drop=True).drop(columns="Alloy")
    )
    table["Series"] = (table["Si"] > table["Cu"]).map({True: "Al-Si", False: "Al-Cu"})
    semi, al_cu = (
        table.index[table["Mode"] == "semi-solid"],
        table.index[table["Series"] == "Al-Cu"],
    )
    pour = "Pouring temperature (°C)"
    table.loc[al_cu[0], "Al"] += 2.46
    table.loc[semi[:2], ["Mode", pour]] = "liquid", 580
    table.loc[al_cu[1], ["Al", "Mg", "Cu", "Si", "Fe"]] = 9, 91, 0, 0, 0
    table.loc[al_cu[2], pour] = 530
    result = tundish.check(table, ruleset)
    assert set(result.rejected.index) == {*semi[:2], *al_cu[:3]}
    assert "base-is-not-rare" in set(result.findings["rule"])
    assert result.summary.detection.by == ["series"]


@pytest.mark.parametrize(
    "row",
    [
        {"C": 0.2, "Mn": 0.6, "Si": 0.25, "P": 0.02, "UTS": 1900},
        {"Co": 20, "Cr": 20, "Fe": 20, "Ni": 20, "Mn": 20},
        {"Ti": "Bal.", "Al": "5.5~6.75", "V": 4, "O": "≤0.2", "H": "150 ppm"},
        {"Cu": "≥99.9", "Pb": "-", "YS (ksi)": 40, "UTS (MPa)": 300},
        {"Al": 93, "Si": 7, "Re (MPa)": 200, "n": 200},
        {"Al": 93, "Si": 7, "H (HV)": 100, "N": 100_000, "A": "x1"},
        {"C": 3.4, "Si": 2.2, "Mn": 0.4, "Fe": 94, "CE": 4.13},
        {"C": 0.2, "Mn": 1.4, "Re": 355, "Rm": 510, "A": 22},
        {"C": 0.08, "Si": 0.05, "Mn": 0.85, "UTS (MPa)": 400, "UTS (ksi)": 58},
    ],
)
def test_alloys_takes_any_base_metal(row):
    assert broken([row] * 5, ALLOYS) == set()


def test_a_low_sum_is_an_error_unless_the_table_lists_only_some_elements():
    sound, slipped, partial = {"Al": 93, "Si": 7}, {"Al": 9.3, "Si": 7}, {"Al": 85, "Si": 2}
    assert broken([sound, sound, slipped], ALLOYS) == {(3, "composition-sum")}
    assert {rule for _, rule in broken([partial] * 3, ALLOYS)} == {"composition-sum-is-close"}


def test_a_bad_cell_under_a_short_header_is_a_finding():
    assert broken([{"Fe": 99.8, "C": "abc", "YS": "400 (T6)"}], ALLOYS) == {
        (1, "C.type"),
        (1, "yield_strength.type"),
    }


def test_minor_elements_that_add_up_to_one_are_not_fractions():
    table = pd.DataFrame({"Si": [0.4, 0.45], "Mg": [0.6, 0.55]})
    assert tundish.check(table, ALLOYS).summary.conventions["shares"] == "percent"


def test_a_wrong_row_among_fractions_is_caught():
    rows = [{"Al": 0.93, "%Si": 0.07}, {"Al": 0.93, "%Si": 0.27}]
    assert broken(rows, ALLOYS) == {(2, "composition-sum")}


def test_a_whole_column_in_kelvin_gets_that_suggestion():
    table = pd.DataFrame({"grade": "A356", "pour_temp": np.arange(963.15, 983, 2)})
    suggestion = tundish.check(table, SQUEEZE).findings["suggestion"][0]
    assert suggestion == "pour_temp = 690 °C, if it was written in K"


def test_atomic_percent_becomes_weight_percent():
    tidy = tundish.check(pd.DataFrame({"Al (at%)": ["Bal."], "Cu (at.%)": [2]}), ALLOYS).tidy
    assert tidy["Cu"][0] == pytest.approx(100 * 2 * 63.55 / (2 * 63.55 + 98 * 26.98), abs=0.001)


@pytest.mark.parametrize(
    ("row", "series", "liquidus", "solidus"),
    [
        ({"Si": 7, "Mg": 0.35}, "Al-Si", round(660 - 6.6 * 7 - 6.2 * 0.35), 507),
        ({"Al": 9, "Zn": 1}, "Mg-Al", round(650 - 6.9 * 9 - 6), 470),
        ({"Si": 17, "Cu": 4.5}, "Al-Si", 0, 507),
        ({"Mg": 10}, "Al-Mg", 0, 445),
        ({"牌号": "a356-T6"}, "Al-Si", 615, 555),
        ({"alloy": "AZ91"}, "", 595, 470),
    ],
)
def test_series_and_melting_range(row, series, liquidus, solidus):
    tidy = tundish.check(pd.DataFrame([row | {"pressure": 80}]), SQUEEZE).tidy
    found = tidy.fillna({"series": "", "liquidus": 0}).loc[0, ["series", "liquidus", "solidus"]]
    assert list(found) == [series, liquidus, solidus]
