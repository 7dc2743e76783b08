import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.engine.detection.tables import CLASSIC, castings, fitted, flagged, judged
from tundish.detection.default import DETECTORS
from tundish.detection.fitting import fit_model
from tundish.detection.spec import Detection
from tundish.errors import TundishError

each_detector = pytest.mark.parametrize("detector", [*CLASSIC, "pyod"])
each_panel = pytest.mark.parametrize("detectors", [CLASSIC, DETECTORS], ids=["classic", "default"])


@each_panel
def test_b22_an_even_spread_is_clean_and_a_far_value_is_not(detectors):
    table = pd.DataFrame({"x": np.arange(1.0, 201)})
    assert flagged(judged(table, detectors=detectors)) == []
    table.loc[200] = 5000
    assert flagged(judged(table, detectors=detectors)) == [200]


def test_b23_repeats_do_not_make_their_neighbours_outliers():
    table = pd.DataFrame({"x": [5.0] * 40 + [4.8, 4.9, 5.1, 5.2, 90]})
    judgement = judged(table, detectors=["lof"])
    assert flagged(judgement) == [44]
    assert judgement.scores["score"][:44].max() < 1


@pytest.mark.parametrize("detectors", [["lof"], ["iforest"], ["boxplot"], ["pyod"], DETECTORS])
def test_b25_a_constant_in_history_is_watched_in_new_rows(detectors):
    model = fitted(pd.DataFrame({"x": [7.0] * 50}), detectors=detectors, for_new_rows=True)
    judgement = model.judge(pd.DataFrame({"x": [7.0, 900]}), trained=False)
    assert judgement.scores["flagged"].tolist() == [0, 1]


def test_b25_a_table_of_constants_says_that_it_cannot_be_modelled():
    model = fitted(pd.DataFrame({"x": [7.0] * 50}))
    assert model.columns == {}
    assert "x: constant" in model.notes[0]


@pytest.fixture(scope="module")
def everything():
    detectors = [*dict.fromkeys(CLASSIC), "pyod", *(d for d in DETECTORS if d not in CLASSIC)]
    return fitted(castings(), detectors=detectors, combiner="average", by="die", for_new_rows=True)


@given(st.lists(st.integers(0, 59), min_size=1, max_size=20, unique=True))
def test_b26_a_verdict_does_not_depend_on_the_batch(everything, chosen):
    batch = castings(60, seed=1)
    batch.loc[::3, "pressure"] *= 10
    batch.loc[::7, "strength"] = np.nan
    whole, part = (everything.judge(rows, trained=False) for rows in (batch, batch.loc[chosen]))
    pd.testing.assert_frame_equal(part.scores, whole.scores.loc[chosen], check_exact=True)
    expected = whole.findings[whole.findings.index.isin(chosen)]
    assert part.findings.sort_index(kind="stable").values.tolist() == expected.values.tolist()


@each_panel
def test_b27_blank_and_infinite_rows_are_not_called_normal(detectors):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(63, 2)), columns=["x", "y"])
    table.loc[10, "y"], table.loc[20, "y"], table.loc[30] = np.nan, np.inf, 80
    scores = judged(table, detectors=detectors).scores
    assert scores["reason"].dropna().to_dict() == {10: "too many blanks", 20: "a value is infinite"}
    assert scores.loc[[10, 20], ["score", "flagged"]].isna().all(axis=None)
    assert scores["score"].idxmax() == 30
    assert scores.loc[30, "flagged"] == 1


def test_a_row_with_one_value_is_flagged_if_that_is_absurd():
    table = castings()
    table.loc[4, ["temp", "pressure", "strength"]] = [65535, np.nan, np.nan]
    assert judged(table, detectors=CLASSIC).findings.loc[[4], "column"].tolist() == ["temp"]


@each_detector
def test_a_blank_does_not_make_a_row_unusual(detector):
    table = castings()
    table.loc[::4, "strength"] = np.nan
    judgement = judged(table, detectors=[detector])
    assert judgement.scores["reason"].isna().all()
    assert judgement.scores["flagged"][::4].sum() <= 1


@each_detector
@pytest.mark.parametrize("shape", [(15, 2), (500, 12), (200, 40)])
def test_one_cell_at_50_sigma_is_flagged_and_named_in_its_own_table(detector, shape):
    table = pd.DataFrame(np.random.default_rng(1).normal(size=shape)).add_prefix("c")
    assert len(flagged(judged(table, detectors=[detector]))) <= shape[0] / 100
    table.loc[7, "c1"] = 50
    judgement = judged(table, detectors=[detector])
    assert judgement.scores["score"].idxmax() == 7
    assert judgement.findings.loc[[7], "column"].tolist() == ["c1"]


@each_detector
def test_the_largest_numbers_overflow_nothing(detector):
    table = castings()
    table.loc[3, "temp"], table.loc[5, "pressure"] = 1.7e308, -3.4e38
    assert {3, 5} <= set(flagged(judged(table, detectors=[detector])))


def test_a_value_that_is_wrong_only_for_its_row_is_explained_by_similar_rows():
    table = castings(600).assign(hardness=lambda rows: rows["pressure"] / 2)
    table.loc[9, ["pressure", "strength", "hardness"]] = [85, 235, 42.5]
    model = fit_model(table, Detection(detectors=["lof"]), units={"strength": "MPa"})
    [finding] = model.judge(table, trained=True).findings.loc[[9]].itertuples()
    assert (finding.column, finding.rule) == ("strength", "lof")
    assert finding.message.startswith("strength is 235 MPa, but the most similar rows have 1")


def test_each_group_has_its_own_model_and_a_small_one_has_none():
    table = castings()
    table.loc[0, ["die", "temp"]] = ["A", 760]
    table.loc[1:3, "die"] = "C"
    assert 0 not in flagged(judged(table, detectors=CLASSIC))
    model = fitted(table, detectors=CLASSIC, by="die")
    judgement = model.judge(table, trained=True)
    assert 0 in flagged(judgement)
    assert set(judgement.scores["reason"][1:4]) == {"too few rows with die = C to model"}
    assert "die = C (3)" in model.notes[0]


def test_groups_can_be_named_by_several_columns_with_codes_and_blanks():
    table = castings().assign(line=[1.0, 2.0, np.nan] * 100)
    assert list(fitted(table, detectors=["boxplot"], by=["die", "line"]).groups)[:3] == [
        "die = A, no line",
        "die = A, line = 1",
        "die = A, line = 2",
    ]


@each_detector
def test_a_column_that_is_blank_throughout_a_group_is_passed_over(detector):
    table = castings()
    table.loc[table["die"] == "A", "strength"] = np.nan
    model = fitted(table, detectors=[detector], by="die")
    assert model.judge(castings(20, seed=5), trained=False).scores["flagged"].sum() <= 1


def test_rows_outside_the_sample_are_scored_as_new():
    table = castings()
    model = fitted(table[::2], detectors=["lof"])
    own, new = (model.judge(table, trained=trained).scores["lof"] for trained in (True, False))
    assert own[1::2].equals(new[1::2])
    assert not own[::2].equals(new[::2])


def test_a_fixed_share_is_flagged_on_request():
    judgement = judged(castings(), detectors=CLASSIC, share=0.1)
    assert len(flagged(judgement)) == 30
    assert sorted(set(judgement.findings.index)) == flagged(judgement)
    assert len(flagged(judged(castings(), detectors=[{"lof": {"share": 0.2}}]))) == 60


def test_a_model_travels_to_other_processes_and_takes_an_empty_block(everything):
    copy, batch = pickle.loads(pickle.dumps(everything)), castings(9, seed=2)
    assert copy.judge(batch, trained=False).scores.equals(
        everything.judge(batch, trained=False).scores
    )
    assert copy.judge(batch[:0], trained=False).scores.empty


def test_a_missing_column_is_named(everything):
    with pytest.raises(TundishError, match="lacks 1 column that the model needs: temp"):
        everything.judge(castings().drop(columns="temp"), trained=False)


def test_a_misspelt_column_is_refused():
    with pytest.raises(TundishError, match='Did you mean "pressure"'):
        fitted(castings(), columns=["presure"])


def test_stated_columns_and_categories_overrule_the_guess():
    table = castings().assign(count=np.arange(300.0), setting=[3.0, 5.0, 9.0] * 100)
    encoding = fitted(table, columns=["count", "setting"], categories=["setting"]).encoding
    assert (encoding.numbers, encoding.labels) == (["count"], {"setting": ["3", "5", "9"]})


def test_a_detector_that_is_listed_twice_gets_two_columns():
    scores = judged(castings(), detectors=["lof", {"lof": {"neighbours": 5}}]).scores
    assert list(scores) == ["score", "flagged", "lof_1", "lof_2", "reason"]
