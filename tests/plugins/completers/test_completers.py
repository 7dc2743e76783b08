import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesRegressor, RandomForestRegressor
from sklearn.neighbors import KNeighborsRegressor

from tundish.contracts.completer import Examples
from tundish.plugins.completers import ExtraTrees, Forest, Knn, Kriging, tundish_plugins
from tundish.plugins.completers.network import _backward, _forward, _views

each_completer = pytest.mark.parametrize("plugin", tundish_plugins(), ids=lambda one: one.name)
RANDOM = np.random.default_rng(0)
ROWS, NEW = RANDOM.random((2, 300, 4))


def surface(rows):
    return np.sin(5 * rows[:, :1]) + 2 * rows[:, 1:2] * rows[:, 2:3]


def answers(completer, values, rows=ROWS, **more):
    state = completer.fit(Examples(rows, values, NEW[:50], **more), 0)
    return completer.predict(state, NEW).values


def error(values):
    return np.abs(values.reshape(-1, 1) - surface(NEW)).mean()


@each_completer
def test_it_learns_a_number(plugin):
    assert error(answers(plugin(), surface(ROWS))) < 0.35 * surface(NEW).std()


@each_completer
def test_it_learns_classes(plugin):
    def kinds(rows):
        return np.digitize(rows[:, 0] + rows[:, 1], [0.8, 1.2])

    votes = answers(plugin(), np.eye(3)[kinds(ROWS)], classes=True)
    assert np.mean(votes.argmax(axis=1) == kinds(NEW)) > 0.8


@each_completer
def test_a_row_gets_the_same_answer_alone_and_from_a_second_fit(plugin):
    state = plugin().fit(Examples(ROWS, surface(ROWS), NEW[:50]), 0)
    alone = plugin().predict(state, NEW[7:8]).values
    assert alone == pytest.approx(answers(plugin(), surface(ROWS))[7:8])


@each_completer
def test_it_copes_with_rows_that_are_all_alike(plugin):
    assert answers(plugin(), np.full((4, 1), 7.0), rows=np.zeros((4, 4))) == pytest.approx(
        7, abs=0.1
    )


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (ExtraTrees(), ExtraTreesRegressor(80, max_features=0.7, random_state=0)),
        (Forest(), RandomForestRegressor(40, max_features=0.5, random_state=0)),
    ],
)
def test_the_trees_are_about_as_accurate_as_scikit_learns(ours, theirs):
    expected = error(theirs.fit(ROWS, surface(ROWS)[:, 0]).predict(NEW))
    assert error(answers(ours, surface(ROWS))) < 1.15 * expected


def test_extra_trees_return_their_training_values():
    state = ExtraTrees().fit(Examples(ROWS, surface(ROWS) + 1e6, NEW), 0)
    assert ExtraTrees().predict(state, ROWS).values - 1e6 == pytest.approx(surface(ROWS), abs=1e-5)


def test_knn_agrees_with_scikit_learn():
    expected = KNeighborsRegressor(7, weights="distance").fit(ROWS, surface(ROWS)).predict(NEW)
    assert answers(Knn(), surface(ROWS)) == pytest.approx(expected, abs=1e-6)


def test_kriging_beats_its_trees_on_a_smooth_surface():
    assert error(answers(Kriging(), surface(ROWS))) < error(answers(ExtraTrees(), surface(ROWS)))


def test_the_networks_gradient_matches_finite_differences():
    sizes, flat, slope = [4, 3, 2, 1], RANDOM.normal(size=26), np.zeros(26)
    layers = _views(flat, sizes)
    _backward(layers, _views(slope, sizes), _forward(layers, ROWS), surface(ROWS))

    def loss(weights):
        return np.sum((_forward(_views(weights, sizes), ROWS)[-1] - surface(ROWS)) ** 2) / 2

    expected = [(loss(flat + step) - loss(flat - step)) / 2e-7 for step in 1e-7 * np.eye(26)]
    assert np.any(slope[:15])
    assert slope == pytest.approx(expected, rel=1e-4, abs=1e-4)
