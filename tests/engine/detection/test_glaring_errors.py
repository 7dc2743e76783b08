"""Errors that anyone would see, in the tables where they are easiest to miss."""

import numpy as np
import pandas as pd
import pytest

import tundish
from tundish.pipeline.evaluation.labels import wrong_by_label


def process(rows, seed=0):
    """A simulated table of four related columns."""
    luck = np.random.default_rng(seed)
    values = luck.normal(size=(rows, 1)) + 0.3 * luck.normal(size=(rows, 4))
    return pd.DataFrame((2 * values + [50, 100, 150, 200]).round(2), columns=list("abcd"))


def flags(table, *detectors, **options):
    rules = {"tundish": 1, "detect": {"detectors": list(detectors)}} if detectors else None
    found = tundish.check(table, rules, **options).findings.query("stage == 'detect'")
    return dict(found.dropna(subset="row").groupby("row")["column"].first())


@pytest.mark.parametrize("rows", [15, 20, 30])
def test_two_slips_in_a_short_table(rows):
    table = process(rows)
    table.loc[[3, 7], "b"] *= 10
    assert flags(table).items() >= {4: "b", 8: "b"}.items()


@pytest.mark.parametrize("detectors", [["boxplot"], ["lof"], ["lof", "iforest", "boxplot"]])
def test_a_clump_of_sensor_codes_does_not_hide_itself(detectors):
    table = process(100)
    table.loc[:5, "c"] = 9999
    assert set(flags(table, *detectors)) >= set(range(1, 7))


def test_a_tight_group_of_foreign_rows():
    table = process(1000)
    table[:25] += [60, -50, 70, 90]
    assert set(flags(table)) >= set(range(1, 26))


def test_a_measurement_named_after_its_equipment():
    table = process(200).assign(temp_die=np.random.default_rng(1).integers(214, 227, 200))
    table.loc[9, "temp_die"] = 2200
    assert flags(table)[10] == "temp_die"


def test_a_column_of_numbers_with_a_frequent_remark():
    table = process(200).astype({"a": str})
    table.loc[:49, "a"], table.loc[99, "a"] = "not measured", "10000"
    assert flags(table)[100] == "a"


def test_categories_alone_are_nothing_to_judge():
    with pytest.raises(tundish.TundishError, match="no rule or detector could judge"):
        tundish.check(pd.DataFrame({"a": list("abc") * 20, "b": list("xy") * 30}))


def test_drift_excuses_a_turned_setting_but_not_another_unit(tmp_path):
    days = pd.date_range("2024-01-01", periods=600, freq="h")
    history = process(600).assign(day=days, setting=np.repeat([700, 720], 300))
    tundish.fit(history, out=tmp_path / "model")
    batch = process(3, seed=1).assign(setting=[740, 1328, 144])
    assert flags(batch, model=tmp_path / "model") == {2: "setting", 3: "setting"}


def test_a_new_category_value_gets_a_warning(tmp_path):
    tundish.fit(process(100).assign(alloy=["A356", "A380"] * 50), out=tmp_path / "model")
    result = tundish.check(process(2).assign(alloy="AZ91"), model=tmp_path / "model")
    assert 'alloy is "AZ91" in 2 rows, a value that the model has not seen' in str(result)


def test_monitor_fails_on_an_unreadable_cell(tmp_path):
    tundish.fit(process(100), detector="boxplot", out=tmp_path / "model")
    result = tundish.monitor(process(12).assign(b="ERR"), model=tmp_path / "model")
    assert (result.ok, result.bad_lines) == (False, 12)


@pytest.mark.parametrize(
    ("name", "labels", "faults"),
    [
        ("result", ["ok", "crack", "crack", "pore"], ["crack", "pore"]),
        ("code", [0, 0, 1, 2], ["1", "2"]),
        ("passed", [True, True, False], ["False"]),
        ("grade", ["A", "A", "A", "B"], ["B"]),
    ],
)
def test_which_labels_are_faults(name, labels, faults):
    assert wrong_by_label(pd.Series(labels, name=name), ())[1] == faults
