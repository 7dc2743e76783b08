import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import tundish
from tests.engine.detection.tables import CLASSIC, castings
from tundish.pipeline.evaluation.metrics import measure
from tundish.pipeline.evaluation.planting import KINDS, plant

MEASURED = ["temp", "pressure", "strength"]


def by_method(result):
    return result.metrics.set_index(["method", "rules"])


def test_the_metrics_equal_scikit_learns():
    luck = np.random.default_rng(0)
    wrong = luck.random(200) < 0.2
    scores = (luck.random(200) + wrong / 2 + 0.1).round(1)
    oracles = (
        metrics.recall_score,
        metrics.precision_score,
        metrics.accuracy_score,
        metrics.f1_score,
    )
    expected = [oracle(wrong, scores > 1) for oracle in oracles]
    assert list(measure(scores, wrong).values()) == pytest.approx(
        [*expected, metrics.roc_auc_score(wrong, scores)]
    )


def test_planting_changes_the_rows_it_names_and_no_others():
    table = castings()
    table.loc[::3, "temp"] = np.nan
    damaged, faults = plant(table, MEASURED, list(KINDS), 0.1, seed=0)
    moved = (damaged[MEASURED] - table[MEASURED]).abs() / table[MEASURED].std()
    assert pd.Series(faults).value_counts()[list(KINDS)].tolist() == [10, 10, 10]
    assert np.array_equal((moved >= 2).any(axis=1), faults != "")
    assert damaged[faults == ""].equals(table[faults == ""])
    assert damaged.isna().equals(table.isna())
    assert np.allclose(damaged["pressure"], damaged["pressure"].round(2), rtol=0, atol=1e-9)


def test_each_detector_is_reported_with_and_without_the_rules():
    rules = {
        "tundish": 1,
        "columns": {"pressure": {"min": 0}, "strength": {"min": 0}},
        "derived": {"ratio": "strength / pressure"},
        "rules": [{"check": "1.8 < ratio < 2.2"}],
        "detect": {"columns": ["temp", "pressure", "strength"], "detectors": CLASSIC},
    }
    found = by_method(tundish.evaluate(castings(), rules, plant="offset", rate=0.1, repeats=1))
    assert found.index.tolist() == [
        *((name, False) for name in [*CLASSIC, "combined"]),
        *((name, True) for name in ["rules alone", *CLASSIC, "combined"]),
    ]
    assert found.loc[("rules alone", True), "precision"] == 1
    assert found.loc[("boxplot", True), "recall"] > found.loc[("boxplot", False), "recall"]


def test_fractions_are_not_converted_twice():
    copper = np.random.default_rng(0).uniform(0.04, 0.05, 100).round(4)
    rules = {
        "tundish": 1,
        "read": {"shares": "fraction"},
        "groups": {"composition": {"columns": ["Al", "Cu"]}},
        "rules": [{"check": "Al + Cu < 1000"}],
    }
    table = pd.DataFrame({"Al": 1 - copper, "Cu": copper})
    result = tundish.evaluate(table, rules, detector="boxplot", plant=["offset"], repeats=1)
    assert by_method(result).loc[("rules alone", True), "recall"] == 0


def test_real_labels_are_the_truth_and_never_an_input():
    table = castings().assign(verdict="ok")
    table.loc[:9, "verdict"] = "scrap"
    table.loc[:4, "temp"] = 0
    table.loc[20:29, "verdict"] = None
    result = tundish.evaluate(table, label="Verdict", detector="boxplot")
    assert (result.rows, result.wrong) == (290, 10)
    assert by_method(result).loc[("combined", False), ["recall", "precision"]].tolist() == [0.5, 1]
    assert "those where verdict is scrap" in str(result)
    assert tundish.evaluate(table, label="verdict", bad="ok", detector="boxplot").wrong == 280


def test_the_command_writes_the_same_figures_each_time(cli, tmp_path):
    castings().to_csv(data := tmp_path / "castings.csv", index=False)
    first, second = (cli("evaluate", data, "--out", tmp_path / "out") for _ in range(2))
    assert (first.code, first.out) == (0, second.out)
    written = pd.read_csv(tmp_path / "out/evaluation.csv").set_index("method")
    assert written.loc["combined", "f1"] > 0.6


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (castings(), {"rate": 5}, "such as 0.05"),
        (castings(), {"plant": ["slips"]}, 'Did you mean "slip"'),
        (castings(), {"label": "die", "bad": ["C"]}, "It has A and B"),
        (castings().assign(ok=1), {"label": "ok"}, "some rows as wrong and others as sound"),
        (castings(4), {}, "It takes 10 of them, and there are 4"),
        (castings()[["die"]], {}, "no column of measurements"),
    ],
)
def test_what_cannot_be_evaluated_says_why(table, options, message):
    with pytest.raises(tundish.TundishError, match=message):
        tundish.evaluate(table, **options)
