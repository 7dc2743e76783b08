import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from scipy.special import logsumexp
from sklearn.decomposition import PCA
from sklearn.svm import OneClassSVM
from threadpoolctl import threadpool_info

from tundish.plugins.numerics import components, gaussian, sphere
from tundish.plugins.numerics.diffusion import diffusion_map, embed
from tundish.threads import one_blas_thread


def cloud(rows, columns, seed=0):
    return np.random.default_rng(seed).normal(size=(rows, columns))


@pytest.mark.parametrize(
    ("rows", "nu", "sigma"), [(60, 0.3, 1.0), (400, 0.05, 2.0), (2500, 0.5, 2.0), (2500, 0.02, 1.0)]
)
def test_the_sphere_is_that_of_a_one_class_svm(rows, nu, sigma):
    points, new = cloud(rows, 4), 1.3 * cloud(200, 4, seed=1)
    oracle = OneClassSVM(nu=nu, gamma=0.5 / sigma**2, tol=1e-6).fit(points)
    found, _ = sphere.enclose(points, nu * rows, sigma, np.zeros(rows))
    depth = sphere.depths(found, new)

    beyond = sphere.squared_distances(found, depth) - sphere.squared_radius(found)
    expected = -2 * oracle.decision_function(new) / (nu * rows)
    assert beyond[depth < 3] == pytest.approx(expected[depth < 3], abs=1e-3)


def test_squared_distance_from_two_points_by_hand():
    found, _ = sphere.enclose(np.array([[-1.0], [1.0]]), 1, 1.0, np.zeros(2))
    middle = sphere.squared_distances(found, sphere.depths(found, np.zeros((1, 1))))
    assert sphere.squared_radius(found) == pytest.approx((1 - np.exp(-2)) / 2)
    assert middle == pytest.approx(1 - 2 * np.exp(-0.5) + (1 + np.exp(-2)) / 2)


def test_kernel_sums_stay_exact_however_far_the_row():
    centres, weights = cloud(50, 3), np.full(50, 0.02)
    rows = cloud(40, 3, seed=1) * np.logspace(0, 6, 40)[:, None]
    expected = logsumexp(-cdist(rows, centres, "sqeuclidean") / 2, b=weights, axis=1)
    assert gaussian.log_kernel_sums(rows, centres, weights, 1.0) == pytest.approx(expected)


def test_the_distance_quantile_passes_over_repeats():
    rows = np.repeat(cloud(20, 2), 5, axis=0)
    apart = pdist(rows)[pdist(rows) > 0]
    assert gaussian.distance_quantile(rows, 0.5) == pytest.approx(np.median(apart), rel=0.01)
    assert gaussian.distance_quantile(np.ones((9, 2)), 0.5) == 1


def test_components_are_those_of_standardised_columns():
    rows = cloud(300, 6) @ cloud(6, 6, seed=1) * np.logspace(0, 3, 6)
    expected = PCA(0.85).fit_transform((rows - rows.mean(axis=0)) / rows.std(axis=0))
    found = components.project(components.leading(rows, 0.85), rows)
    assert np.abs(found) == pytest.approx(np.abs(expected), abs=1e-8)


def test_whitened_distance_is_mahalanobis_distance():
    rows = cloud(500, 3) @ np.array([[1, 0.5, 0], [0, 1, 0.5], [0, 0, 1]])
    found = pdist(components.project(components.whitening(rows), rows))
    assert np.allclose(found, pdist(rows, "mahalanobis"), rtol=0.01)


@pytest.mark.parametrize("rows", [200, 500])
def test_a_diffusion_map_unrolls_a_spiral_and_extends_to_new_points(rows):
    def spiral(turn):
        return np.c_[turn * np.cos(turn), turn * np.sin(turn)]

    learned, _, _ = diffusion_map(spiral(np.linspace(4, 14, rows)), 6, 2)
    placed, remoteness = embed(learned, spiral(np.linspace(4.5, 13.5, 30)))
    assert len(set(np.sign(np.diff(placed[:, 1])))) == 1
    assert embed(learned, np.array([[0.0, 90.0]]))[1] > 50 * remoteness.max()


def test_the_matrix_library_gets_its_threads_back():
    before = threadpool_info()
    with one_blas_thread(), one_blas_thread():
        assert 1 in [pool["num_threads"] for pool in threadpool_info()]
    assert threadpool_info() == before


def test_blanks_get_their_conditional_means():
    rows = cloud(2000, 5) @ (np.eye(5) + 0.3)
    mean, covariance = rows.mean(axis=0), np.cov(rows.T)
    slopes = covariance[:3, 3:] @ np.linalg.inv(covariance[3:, 3:])
    gapped = np.c_[np.full((9, 3), np.nan), rows[:9, 3:]]
    filled = components.fill(components.whitening(rows), gapped)
    assert filled[:, :3] == pytest.approx(mean[:3] + (rows[:9, 3:] - mean[3:]) @ slopes.T, abs=0.01)
