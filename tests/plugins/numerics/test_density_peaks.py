import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from sklearn.metrics import adjusted_rand_score

from tests.benchmarks.processes import SHAPES, mixture, shape
from tundish.plugins.numerics.density_peaks import CUTOFF, density_peaks


def test_the_decision_graph_is_that_of_the_full_distance_matrix():
    rows = mixture(0, modes=2)
    distances = cdist(rows, rows)
    density = np.exp(-((distances / np.quantile(pdist(rows), CUTOFF)) ** 2)).sum(axis=1)
    peaks = density_peaks(rows)
    separation = np.where(peaks.density > peaks.density[:, None], distances, np.inf).min(axis=1)
    separation[density.argmax()] = distances[density.argmax()].max()
    assert peaks.density == pytest.approx(density, rel=0.01)
    assert peaks.separation == pytest.approx(separation)


@pytest.mark.parametrize("name", SHAPES)
def test_told_how_many_it_finds_the_usual_shapes(shared, name):
    points, truth = shape(shared, name)
    assert adjusted_rand_score(truth, density_peaks(points, truth.max() + 1).labels) >= 0.95


def test_by_itself_it_counts_three_of_the_four_shapes(shared):
    shapes = [shape(shared, name) for name in SHAPES]
    assert sum(len(density_peaks(rows).centres) == truth.max() + 1 for rows, truth in shapes) >= 3


def test_a_stray_row_is_noise_and_never_a_cluster():
    rows = np.random.default_rng(0).normal(size=(200, 2))
    rows[:100] += 7
    rows[0] = 60
    for clusters in (None, 2):
        peaks = density_peaks(rows, clusters)
        assert np.bincount(peaks.labels).tolist() == [100, 100]
        assert peaks.noise[0]
        assert peaks.noise.mean() < 0.1


def test_a_large_table_of_repeats_is_clustered_whole():
    mode = np.arange(6000) % 2
    rows = np.random.default_rng(0).normal(size=(6000, 2)).round(1) + 9 * mode[:, None]
    assert adjusted_rand_score(mode, density_peaks(rows).labels) > 0.999


def test_equal_rows_are_one_cluster():
    assert density_peaks(np.ones((30, 2))).labels.tolist() == [0] * 30
