import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from tundish.plugins.numerics.neighbours import nearest

METRICS = {"euclidean": "euclidean", "manhattan": "cityblock"}


@given(
    rows=st.sampled_from([2, 63, 64, 65, 300, 2100]),
    columns=st.sampled_from([1, 2, 12, 30, 60]),
    k=st.sampled_from([1, 5, 70]),
    metric=st.sampled_from(list(METRICS)),
    tied=st.booleans(),
    leave_one_out=st.booleans(),
)
def test_agrees_with_brute_force_and_prefers_earlier_rows(
    rows, columns, k, metric, tied, leave_one_out
):
    rng = np.random.default_rng(rows + columns)
    table = rng.normal(size=(rows + 90, columns)) @ rng.normal(size=(columns, columns))
    reference, queries = np.split(np.round(table / 2) if tied else table, [rows])
    everything = cdist(reference if leave_one_out else queries, reference, METRICS[metric])
    if leave_one_out:
        np.fill_diagonal(everything, np.inf)
    wanted = np.argsort(everything, axis=1, kind="stable")[:, : min(k, rows - leave_one_out)]

    distances, found = nearest(reference, None if leave_one_out else queries, k=k, metric=metric)

    np.testing.assert_array_equal(found, wanted)
    np.testing.assert_allclose(distances, np.take_along_axis(everything, wanted, axis=1))


@pytest.mark.parametrize("columns", [6, 60])
def test_a_query_gets_the_same_answer_alone_and_in_a_batch(columns):
    reference, queries = np.random.default_rng(0).normal(size=(2, 2000, columns))
    together = nearest(reference, queries, k=4)
    alone = nearest(reference, queries[7:8], k=4)
    for batch, single in zip(together, alone, strict=True):
        np.testing.assert_array_equal(batch[7:8], single)


@pytest.mark.parametrize(("columns", "huge"), [(3, 1e100), (60, 1e100), (60, 1e13)])
def test_a_large_offset_and_a_huge_value_lose_no_neighbour(columns, huge):
    rows = np.random.default_rng(0).integers(0, 40, size=(2000, columns)) + 1e12
    rows[5, 0] = huge
    everything = cdist(rows, rows) + np.diag(np.full(len(rows), np.inf))
    wanted = np.argsort(everything, axis=1, kind="stable")[:, :3]
    np.testing.assert_array_equal(nearest(rows, k=3)[1], wanted)


def test_wide_rows_that_differ_by_less_than_single_precision_are_told_apart():
    rng = np.random.default_rng(0)
    rows = np.repeat(rng.normal(size=(10, 60)), 30, axis=0) + 1e-9 * rng.normal(size=(300, 60))
    wanted = np.argsort(cdist(rows, rows), axis=1)[:, 1:4]
    np.testing.assert_array_equal(nearest(rows, k=3)[1], wanted)


def test_nothing_to_search_gives_empty_answers():
    assert nearest(np.ones((1, 2)), k=3)[0].shape == (1, 0)
    assert nearest(np.ones((5, 2)), np.ones((0, 2)), k=3)[1].shape == (0, 3)


@pytest.mark.parametrize(
    ("queries", "cause"), [([[1.0, np.nan]], "finite"), ([[1.0]], "number of columns")]
)
def test_unusable_queries_are_refused(queries, cause):
    with pytest.raises(ValueError, match=cause):
        nearest(np.ones((5, 2)), np.array(queries), k=1)
