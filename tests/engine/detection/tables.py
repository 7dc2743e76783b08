"""Simulated tables, and short ways to put them through a detection."""

import numpy as np
import pandas as pd

from tundish.detection.fitting import fit_model
from tundish.detection.spec import Detection

CLASSIC = ["lof", "iforest", "boxplot"]


def castings(rows=300, seed=0):
    """Strength follows pressure, and the two dies run at different temperatures."""
    luck = np.random.default_rng(seed)
    die = luck.choice(["A", "B"], rows)
    pressure = luck.normal(100, 10, rows)
    return pd.DataFrame(
        {
            "die": die,
            "temp": luck.normal(700, 5, rows) + 60 * (die == "B"),
            "pressure": pressure,
            "strength": 2 * pressure + luck.normal(0, 2, rows),
        }
    ).round(2)


def fitted(table, *, for_new_rows=False, **options):
    return fit_model(table, Detection(**options), seed=0, units={}, for_new_rows=for_new_rows)


def judged(table, **options):
    return fitted(table, **options).judge(table, trained=True)


def flagged(judgement):
    return judgement.scores.index[judgement.scores["flagged"].eq(1).fillna(False)].tolist()


def summary(model, table, *, trained=False, block=10**9):
    watch = model.watch(trained=trained)
    for start in range(0, len(table), block):
        part = table.iloc[start : start + block]
        watch.add(part, model.judge(part, trained=trained))
    return watch.conclude()
