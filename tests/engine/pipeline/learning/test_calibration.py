import numpy as np
import pytest

from tundish.contracts.completer import Estimate
from tundish.pipeline.learning.calibration import Intervals, Probabilities


@pytest.mark.parametrize("knows_spread", [True, False])
def test_intervals_cover_nine_in_ten_new_values(knows_spread):
    random = np.random.default_rng(0)
    spread = random.uniform(1, 5, (4000, 1))
    estimate = Estimate(np.zeros_like(spread), 1000 * spread if knows_spread else None)
    seen, new = random.normal(0, spread, (2, 4000, 1))
    margin = Intervals.fit(estimate, seen).margin(estimate)
    assert np.mean(np.abs(new[:, 0]) <= margin) == pytest.approx(0.9, abs=0.015)
    assert (margin.std() > 0.1) == knows_spread


def test_a_unanimous_vote_that_is_often_wrong_gets_its_true_rate():
    votes = Estimate(np.eye(2)[[0] * 1000])
    truth = np.eye(2)[[0] * 750 + [1] * 250]
    assert Probabilities.fit(votes, truth).of(votes)[0, 0] == pytest.approx(0.75, abs=0.03)


def test_a_dozen_right_answers_do_not_make_it_certain():
    votes = Estimate(np.eye(2)[[0, 1] * 6])
    assert 0.85 < Probabilities.fit(votes, votes.values).of(votes).max() < 0.96
