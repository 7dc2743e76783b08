import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.simulated_alloys import PARTS, simulate
from tundish.pipeline.learning.composition import Composition, find_composition


@given(st.integers(0, 999), st.integers(2, 9), st.sampled_from([1.0, 100.0]))
def test_parts_are_found_among_other_numbers_in_any_order(seed, size, total):
    random = np.random.default_rng(seed)
    parts = pd.DataFrame(random.dirichlet(np.ones(size), 80) * total).add_prefix("part")
    others = pd.DataFrame(random.random((80, 3)) * total).add_prefix("other")
    found = find_composition(parts.join(others).sample(frac=1, axis=1, random_state=seed))
    assert (sorted(found.parts), found.total) == (list(parts), total)


def test_rough_sums_misprints_and_blank_traces_do_not_hide_it():
    table, random = simulate(), np.random.default_rng(0)
    table["Al"] += random.normal(0, 0.1, len(table))
    table.loc[:5, "Cu"] *= 10
    table.insert(2, "B", np.where(random.random(len(table)) < 0.2, 0.001, np.nan))
    assert set(find_composition(table).parts) == {*PARTS, "B"}


@pytest.mark.parametrize(
    "table",
    [
        simulate().drop(columns="Al"),
        pd.get_dummies(simulate()["corrosion"], dtype=float),
        pd.DataFrame(np.random.default_rng(0).normal(50, 0.2, (99, 2)), columns=["t1", "t2"]),
    ],
    ids=["no balance", "indicators", "two steady readings near 50"],
)
def test_none_is_made_up(table):
    assert find_composition(table).parts == []


def test_a_missing_part_is_zero_only_where_the_rest_make_a_whole():
    table = pd.DataFrame({"Al": [95.0, 90.0], "Cu": [5.0, 5.0]})
    filled = Composition(["Al", "Cu", "Zn"], 100).with_absent_parts(table)
    assert filled["Zn"].fillna(-1).tolist() == [0, -1]
