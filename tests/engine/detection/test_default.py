import numpy as np
import pandas as pd
import pytest

from tundish.detection.fitting import fit_model
from tundish.detection.spec import Detection

SHAPE = 1000, 5
CLEAN = {
    "normal": lambda rng: rng.normal(size=SHAPE),
    "correlated": lambda rng: rng.normal(size=SHAPE) @ rng.normal(size=(5, 5)),
    "skewed": lambda rng: rng.lognormal(0, 0.8, SHAPE),
    "heavy-tailed": lambda rng: rng.standard_t(4, SHAPE),
    "discrete": lambda rng: rng.poisson(3, SHAPE) / 2,
    "mostly zero": lambda rng: rng.gamma(4, size=SHAPE) * (rng.random(SHAPE) < 0.1),
    "several modes": lambda rng: rng.normal(size=SHAPE) + 10 * rng.integers(0, 3, SHAPE),
}


def judged(table):
    table = pd.DataFrame(table).rename(columns=str)
    return fit_model(table, Detection()).judge(table, trained=True)


@pytest.mark.parametrize("kind", CLEAN)
def test_clean_tables_are_left_nearly_alone(kind):
    assert judged(CLEAN[kind](np.random.default_rng(0))).scores["flagged"].mean() <= 0.01


def test_foreign_rows_are_flagged_though_each_of_their_cells_is_in_range():
    rng = np.random.default_rng(0)
    table = rng.normal(size=(1000, 1)) + rng.normal(0, 0.3, (1000, 10))
    table[:30] = rng.uniform(-2.5, 2.5, (30, 10))
    judgement = judged(table)
    assert judgement.scores["flagged"][:30].sum() >= 27
    assert judgement.scores["flagged"][30:].sum() <= 3
    assert set(judgement.findings.index) == set(np.flatnonzero(judgement.scores["flagged"]))


def test_the_failed_sensors_of_a_real_line_are_named(shared):
    shots = pd.read_csv(shared / "data/die_casting/test_v0.csv")
    faults = pd.read_csv(shared / "data/known_faults.csv").query("dataset == 'die_casting'")
    judgement = judged(shots)
    named = set(judgement.findings["column"].items())
    assert np.mean([(f.row - 1, f.column) in named for f in faults.itertuples()]) >= 0.95
    assert judgement.scores["flagged"].mean() <= 0.04


def test_values_beside_many_repeats_are_left_alone():
    flagged = judged({"x": [5.0] * 40 + [4.8, 4.9, 5.1, 5.2, 90]}).scores["flagged"]
    assert np.flatnonzero(flagged).tolist() == [44]
