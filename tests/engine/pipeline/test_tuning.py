import numpy as np
import pandas as pd
import pytest
from pydantic import Field

import tundish
from tundish.detection.spec import Detection
from tundish.pipeline import tuning


def inspected(rows=150, faults=18):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(rows, 3)), columns=list("abc"))
    table["scrap"] = (np.arange(rows) % (rows // max(faults, 1)) == 0) & (faults > 0)
    table.loc[table.scrap, "b"] += 8
    return table.astype({"scrap": int})


def fitted(table, path, **options):
    return tundish.fit(table, out=path / "m", **{"detector": "svdd", "trials": 3} | options)


def test_it_learns_from_the_normal_rows_and_reports_each_measure(cli, tmp_path):
    inspected().to_csv(data := tmp_path / "t.csv", index=False)
    arguments = ["--detector", "svdd", "--label", "Scrap", "--trials", 3, "--out", tmp_path / "m"]
    ran = cli("fit", data, *arguments)
    assert "to 131 rows" in ran.out
    assert "recall       1.000 ± 0.000" in ran.out
    for name in ("accuracy", "precision", "specificity", "F-score", "G-mean"):
        assert name in ran.out
    flagged = tundish.monitor(inspected().drop(columns="scrap"), tmp_path / "m").scores.flagged
    assert flagged[inspected().scrap == 1].all()


def test_the_measures_by_hand():
    rates = tuning._rates(np.array([2, 0, 2, 0, 0, np.nan]), np.arange(6) < 2)
    assert rates == pytest.approx(
        {
            "accuracy": 4 / 6,
            "recall": 0.5,
            "precision": 0.5,
            "specificity": 0.75,
            "F-score": 0.5,
            "G-mean": 0.375**0.5,
            "AUC": 5.5 / 8,
        }
    )


def test_the_search_is_seeded_and_leaves_stated_options_alone(tmp_path):
    options = {"label": "scrap", "detector": {"svdd": {"nu": 0.2}}}
    one, other = (fitted(inspected(), tmp_path, **options) for _ in range(2))
    assert one.tuning.folds.equals(other.tuning.folds)
    assert one.model.plugins[0]["svdd"].nu == 0.2


def test_any_plugin_is_searched_and_never_on_the_rows_that_test_it(install):
    met = []

    class Cutoff(tundish.TableDetector):
        name = "cutoff"
        at: float = Field(100.0, json_schema_extra={"search": [1, 16]})

        def fit(self, rows, seed):
            met.append(("taught", set(rows.numbers[:, 0])))
            return {}

        def score(self, state, rows):
            met.append(("scored", set(rows.numbers[:, 0])))
            return rows.numbers[:, 1]

        def score_held_out(self, state, rows, seed):
            return rows.numbers[:, 1]

        def limit(self, state, held_out):
            return self.at

    install(Cutoff)
    table = inspected()
    faulty = table.pop("scrap").to_numpy() == 1
    best, _ = tuning.tune(
        table, faulty, Detection(detectors=["cutoff"]), trials=5, seed=0, units={}
    )
    assert 2 < best.plugins()[0]["cutoff"].at < 7
    *searched, (_, tested) = met[: len(met) // 3]
    assert not any(rows & tested for _, rows in searched)
    assert not any(rows & set(table.a[faulty]) for use, rows in met if use == "taught")


def test_with_too_few_faults_it_fits_without_a_search(tmp_path):
    result = fitted(inspected(faults=2), tmp_path, label="scrap")
    assert (result.rows, result.tuning) == (148, None)
    assert "Nothing was tuned" in str(result)


def test_unlabelled_rows_are_left_out_and_synthetic_ones_test_nothing(tmp_path):
    table = inspected().assign(synthetic=lambda rows: rows.scrap).astype({"scrap": float})
    table.loc[1, "scrap"] = np.nan
    result = fitted(table, tmp_path, label="scrap")
    assert (result.rows, result.tuning) == (130, None)


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (inspected(faults=0), {"label": "scrap"}, "some rows as wrong and others as sound"),
        (inspected(), {"label": "scarp"}, 'Did you mean "scrap"'),
        (inspected(), {"bad": ["1"]}, "needs --label"),
        (inspected(), {"false_alarms": 5}, "such as 0.01"),
        (inspected()[:4], {}, "at least 10 rows"),
    ],
)
def test_what_cannot_be_fitted_gets_a_clear_message(table, options, message, tmp_path):
    with pytest.raises(tundish.TundishError, match=message):
        fitted(table, tmp_path, **options)


@pytest.mark.parametrize("detector", ["svdd", "lof", ["svdd", "boxplot"]])
def test_any_detection_can_be_given_a_false_alarm_rate(detector, tmp_path):
    rows = inspected(3000, faults=0).drop(columns="scrap")
    fitted(rows[:1000], tmp_path, detector=detector, false_alarms=0.1)
    assert 0.07 < tundish.monitor(rows[1000:], tmp_path / "m").scores.flagged.mean() < 0.13
