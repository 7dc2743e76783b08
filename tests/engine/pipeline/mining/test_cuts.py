import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2_contingency

from tundish.pipeline.mining.conditions import Columns, Condition, Quantity
from tundish.pipeline.mining.cuts import fixed_bins, rounded, roundest
from tundish.pipeline.mining.evidence import evidence


@pytest.mark.parametrize(
    ("first", "second", "cut"),
    [
        (287.0, 312.0, 300),
        (1379.0, 1380.0, 1380),
        (10994.4, 11003.2, 11000),
        (8.5, 8.6, 8.6),
        (301.2, 308.9, 305),
        (-0.3, 4.0, 0),
        (-0.0132, -0.0127, -0.013),
        (95.0, 1200.0, 1000),
    ],
)
def test_the_roundest_number_in_a_gap(first, second, cut):
    assert roundest(first, second) == cut


@given(
    st.lists(st.floats(-1e9, 1e9), min_size=2, max_size=20),
    st.sampled_from(["<", "<=", ">", ">="]),
)
def test_rounding_never_changes_the_split(values, sign):
    bound, values = Condition(Quantity(("x",)), sign, (values[0],)), np.array(values)
    assert (rounded(bound, values).admits(values) == bound.admits(values)).all()


@pytest.mark.parametrize(("bins", "sizes"), [("quantile", [25] * 4), ("width", [50, 21, 15, 14])])
def test_fixed_bins_share_out_the_rows(bins, sizes):
    columns = Columns.of(pd.DataFrame({"x": np.arange(100.0) ** 2}))
    masks = [np.all([c.meets(columns) for c in t], axis=0) for t in fixed_bins(columns, bins, 4)]
    assert (np.sum(masks, axis=0) == 1).all()
    assert [mask.sum() for mask in sorted(masks, key=np.argmax)] == sizes


def test_evidence_is_half_the_g_statistic_and_one_sided():
    g = chi2_contingency([[30, 10], [20, 940]], correction=False, lambda_="log-likelihood")
    assert evidence(30, 40, 50, 1000) == pytest.approx(g.statistic / 2)
    assert evidence(20, 960, 50, 1000) == 0
