import numpy as np
import pandas as pd
import pytest
from sklearn import ensemble, neighbors

from tests.engine.detection.tables import castings, fitted, flagged, judged
from tundish.errors import TundishError
from tundish.plugins.detectors import IsolationForest, Lof, Pyod
from tundish.plugins.detectors.iforest import _mean_path, _path_lengths

ROWS, NEW = np.split(np.random.default_rng(0).normal(size=(700, 4)), [600])


def test_lof_equals_scikit_learn():
    oracle = neighbors.LocalOutlierFactor(novelty=True).fit(ROWS)
    state = Lof().fit(ROWS, 0)
    assert np.allclose(Lof().score_held_out(state, ROWS, 0), -oracle.negative_outlier_factor_)
    assert np.allclose(Lof().score(state, NEW), -oracle.score_samples(NEW))


def test_walking_scikit_learns_trees_gives_its_scores():
    oracle = ensemble.IsolationForest(n_estimators=10, random_state=0).fit(ROWS)
    columns = np.zeros((10, 256), dtype=np.uint16)
    thresholds = np.full((10, 256), np.inf, dtype=np.float32)
    sizes = np.zeros((10, 256), dtype=int)

    def copy(number, tree, theirs, ours):
        if tree.children_left[theirs] < 0:
            sizes[number, (ours << 9 - ours.bit_length()) - 256] = tree.n_node_samples[theirs]
            return
        columns[number, ours], thresholds[number, ours] = (
            tree.feature[theirs],
            tree.threshold[theirs],
        )
        copy(number, tree, tree.children_left[theirs], 2 * ours)
        copy(number, tree, tree.children_right[theirs], 2 * ours + 1)

    for number, estimator in enumerate(oracle.estimators_):
        copy(number, estimator.tree_, 0, 1)
    lengths = (_path_lengths(thresholds, sizes) / _mean_path(256)).astype(np.float32)
    trees = {"columns": columns, "thresholds": thresholds, "lengths": lengths}
    scores = IsolationForest().score(IsolationForest().fit(ROWS, 0) | trees, NEW)
    assert np.allclose(scores, -oracle.score_samples(NEW), atol=1e-6)


def test_our_trees_score_as_scikit_learns_do_up_to_chance():
    rows = np.column_stack([ROWS, np.zeros(600), ROWS[:, 0] > 1])
    oracle = ensemble.IsolationForest(n_estimators=300, random_state=0).fit(rows)
    forest = IsolationForest(trees=1000)
    gaps = forest.score(forest.fit(rows, 0), rows) + oracle.score_samples(rows)
    assert np.abs(gaps).mean() < 0.008


def test_trees_that_point_outside_the_table_are_not_walked():
    forest = IsolationForest()
    with pytest.raises(ValueError, match="do not fit"):
        forest.score(forest.fit(ROWS, 0), NEW[:, :2])


def test_boxplot_can_be_tukeys():
    table = pd.DataFrame(np.exp(ROWS)).add_prefix("c")
    low, high = table.quantile(0.25), table.quantile(0.75)
    outside = (table < low - 1.5 * (high - low)) | (table > high + 1.5 * (high - low))
    judgement = judged(table, detectors=[{"boxplot": {"whisker": 1.5, "follow_tails": False}}])
    assert flagged(judgement) == table.index[outside.any(axis=1)].tolist()


def test_pyod_gets_its_options():
    detector = Pyod(model="knn", options={"n_neighbors": 3})
    distances, _ = neighbors.NearestNeighbors(n_neighbors=3).fit(ROWS).kneighbors(NEW)
    assert np.allclose(detector.score(detector.fit(ROWS, 0), NEW), distances[:, -1])


def test_a_random_pyod_model_is_the_same_when_fitted_again():
    detector = Pyod(model="LODA")
    first, second = (detector.score(detector.fit(ROWS, 1), NEW) for _ in range(2))
    assert np.array_equal(first, second)


@pytest.mark.parametrize("model", ["ECOD", "COPOD"])
def test_a_model_that_depends_on_the_batch_judges_only_its_own_table(model):
    table, detectors = castings(), [{"pyod": {"model": model}}]
    table.loc[5, "temp"] = 7000
    assert 5 in flagged(judged(table, detectors=detectors))
    with pytest.raises(TundishError, match="depends on the other rows in its batch"):
        fitted(table, detectors=detectors, for_new_rows=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "HBOSS"}, 'Did you mean "hbos"'),
        ({"model": "embedding"}, "no model .* for tables"),
        ({"options": {"n_neighbours": 3}}, 'Did you mean "n_neighbors"'),
        ({"options": {"contamination": 0.1}}, "write `share`"),
    ],
)
def test_mistakes_in_pyods_options_are_explained(options, message):
    with pytest.raises(TundishError, match=message):
        fitted(castings(), detectors=[{"pyod": options}])
