import numpy as np
from sklearn.neighbors import NearestNeighbors

from tundish.plugins.detectors.cellwise import Knn

ROWS = np.random.default_rng(0).normal(size=(400, 5))


def test_training_rows_are_scored_by_their_twentieth_other_row():
    oracle = NearestNeighbors(n_neighbors=20).fit(np.arcsinh(ROWS))
    held_out = Knn().score_held_out(Knn().fit(ROWS, 0), ROWS, 0)
    np.testing.assert_allclose(held_out, oracle.kneighbors()[0][:, -1])


def test_no_row_is_its_own_neighbour_in_or_out_of_the_sample():
    detector = Knn(sample=100, neighbours=1)
    assert detector.score_held_out(detector.fit(ROWS, 0), ROWS, 0).min() > 0


def test_a_clump_of_foreign_rows_cannot_hide_itself():
    rows = np.vstack([ROWS, np.full((10, 5), 4.0)])
    state = Knn().fit(rows, 0)
    held_out = Knn().score_held_out(state, rows, 0)
    assert np.flatnonzero(held_out > Knn().limit(state, held_out)).tolist() == [*range(400, 410)]
