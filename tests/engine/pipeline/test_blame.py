"""Blame, suggestions and accepted exceptions."""

import pandas as pd
import pytest

import tundish

RULES = {
    "tundish": 1,
    "key": "heat",
    "columns": {
        "heat": "text",
        "pour": {"unit": "degC", "min": 650, "max": 800},
        "die": {"unit": "degC", "min": 100},
        "Al": {"max": 100},
        "Si": {"min": 5, "max": 12},
    },
    "rules": [
        {"name": "sum", "sum": ["Al", "Si"], "equals": 100},
        {"name": "cooler", "check": "die < pour"},
    ],
}
SOUND = {"heat": "H1", "pour": 700, "die": 250, "Al": 93, "Si": 7}


@pytest.mark.parametrize(
    ("cells", "blame", "suggestion"),
    [
        ({"pour": 70}, "pour", "pour = 700 °C, if the decimal point slipped by one place"),
        ({"pour": 1292}, "pour", "pour = 700 °C, if it was written in °F"),
        ({"pour": 973.15}, "pour", "pour = 700 °C, if it was written in K"),
        ({"Si": 19}, "Si", "Si = 7, to balance sum"),
        ({"Al": 95}, "Al or Si", "Al = 93, to balance sum"),
        ({"pour": 200}, "pour", None),
        ({"pour": 200, "Si": 19}, "pour and Si", None),
    ],
)
def test_the_fewest_cells_are_blamed_and_nothing_is_changed(cells, blame, suggestion):
    table = pd.DataFrame([SOUND | cells])
    result = tundish.check(table, RULES)
    assert set(result.findings["blame"]) == {blame}
    assert set(result.findings["suggestion"].fillna("")) == {suggestion or ""}
    pd.testing.assert_frame_equal(result.rejected, table)


def test_the_balance_falls_on_the_part_that_is_odd_for_its_column():
    table = pd.DataFrame([SOUND] * 20 + [SOUND | {"Si": 11}])
    assert list(tundish.check(table, RULES).findings["suggestion"]) == ["Si = 7, to balance sum"]


ACCEPT = [
    {"key": "H1", "rule": "pour.range", "value": "820.0", "reason": "a trial"},
    {"key": "H2", "rule": "pour.range", "value": "830", "reason": "a trial"},
]


@pytest.mark.parametrize("in_sheet", [False, True])
def test_an_exception_covers_just_its_key_rule_and_value(tmp_path, in_sheet):
    pd.DataFrame(ACCEPT).rename(columns=str.title).to_excel(tmp_path / "known.xlsx", index=False)
    accept = {"file": str(tmp_path / "known.xlsx")} if in_sheet else ACCEPT
    table = pd.DataFrame([SOUND | {"heat": heat, "pour": 820} for heat in ("H1", "H2", "H3")])
    result = tundish.check(table, RULES | {"accept": accept})
    assert list(result.findings["severity"]) == ["accepted", "error", "error", "warning"]
    assert result.findings["message"][0].endswith("(accepted: a trial)")
    assert '(H2, pour.range, "830") matches no finding' in result.findings["message"][3]
    assert (result.summary.rules["pour.range"].accepted, list(result.passed["heat"])) == (1, ["H1"])


def test_strict_leaves_an_exception_accepted():
    table = pd.DataFrame([SOUND | {"pour": 820}])
    assert tundish.check(table, RULES | {"accept": ACCEPT[:1]}, strict=True).ok
