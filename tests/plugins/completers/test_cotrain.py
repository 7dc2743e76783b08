import numpy as np
import pytest

from tests.benchmarks.direct_coreg import direct_coreg
from tundish.contracts.completer import Examples
from tundish.plugins.completers import Cotrain


@pytest.mark.parametrize("seed", range(3))
def test_it_picks_and_predicts_as_a_direct_coreg_does(seed):
    random = np.random.default_rng(seed)
    rows, unlabelled, new = (random.random((size, 3)) for size in (40, 30, 10))
    values = np.sin(4 * rows[:, 0]) + rows[:, 1] + random.normal(0, 0.1, 40)
    picks, models = direct_coreg(rows, values, unlabelled, rounds=6, pool=12, seed=seed)

    cotrain = Cotrain(rounds=6, pool=12)
    state = cotrain.fit(Examples(rows, values[:, None], unlabelled), seed)

    assert len(picks) >= 6
    assert state["picks"] == picks
    expected = np.mean([model.predict(new) for model in models], axis=0)
    assert cotrain.predict(state, new).values[:, 0] == pytest.approx(expected)


def test_a_class_spreads_along_unlabelled_rows():
    # A chain leads from the first class to a point that lies nearer to the second.
    rows = np.array([[0.0, 0.0]] * 3 + [[1.0, 0.45]] * 3)
    chain = np.c_[np.linspace(0.02, 1, 50), np.zeros(50)]
    examples = Examples(rows, np.eye(2)[[0, 0, 0, 1, 1, 1]], chain, classes=True)

    def answer(cotrain):
        return cotrain.predict(cotrain.fit(examples, 0), chain[-1:]).values.argmax()

    assert answer(Cotrain(first=1, second=3, rounds=0)) == 1
    assert answer(Cotrain(first=1, second=3)) == 0
