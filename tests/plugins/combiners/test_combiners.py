import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from tundish.detection.spec import Detection
from tundish.errors import TundishError
from tundish.plugins.combiners import Average, Vote

NAMES = ["lof", "iforest", "boxplot"]


@given(
    arrays(float, (8, 3), elements=st.floats(-1, 3)),
    st.lists(st.integers(1, 3), min_size=3, max_size=3),
    st.integers(1, 3),
)
def test_a_vote_flags_the_rows_whose_votes_reach_the_number(scores, weights, at_least):
    vote = Vote(at_least=at_least, weights=dict(zip(NAMES, weights, strict=True)))
    assert np.array_equal(vote.combine(scores, NAMES) > 1, (scores > 1) @ weights >= at_least)


def test_two_of_three_carry_a_vote_by_default():
    scores = np.array([[9, 0.5, 0], [1.2, 1.5, 0]])
    assert Vote().combine(scores, NAMES).tolist() == [0.5, 1.2]


def test_an_average_follows_its_weights():
    assert Average(weights={"lof": 2}).combine(np.array([[3.0, 1, -1]]), NAMES).tolist() == [1.5]


@pytest.mark.parametrize(
    ("combiner", "message"),
    [
        ({"vote": {"at_least": 4}}, "needs 4 votes, but there are only 3"),
        ({"vote": {"weights": {"iforrest": 2}}}, 'Did you mean "iforest"'),
        ({"average": {"weights": {"lof": -1}}}, "negative"),
    ],
)
def test_options_that_cannot_work_are_refused_before_any_data(combiner, message):
    with pytest.raises(TundishError, match=message):
        Detection(detectors=NAMES, combiner=combiner).plugins()
