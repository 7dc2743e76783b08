"""Runs every method on one table, as `check` would."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tundish.contracts.detector import Scores
from tundish.detection.fitting import fit_model
from tundish.detection.spec import Detection
from tundish.errors import TundishError
from tundish.results.evaluate import COMBINED, RULES_ALONE

Method = tuple[str, bool]
"""A detector or the combination, and whether the rules run first."""


def run_methods(
    frame: pd.DataFrame,
    rejected: NDArray[np.bool_] | None,
    detection: Detection,
    units: Mapping[str, str],
    seed: int,
) -> dict[Method, Scores]:
    """Each method's scores, with the whole check last. A row that the rules reject ranks first."""

    def detect(rows: pd.DataFrame) -> dict[str, Scores]:
        model = fit_model(rows, detection, seed=seed, units=units)
        if not model.groups and rejected is None:
            raise TundishError(" ".join(model.notes))
        scores = model.judge(rows, trained=True).scores.reindex(frame.index)
        own = {name: scores[name].to_numpy() for name in model.plugins[0]}
        return own | {COMBINED: scores["score"].to_numpy()}

    alone = detect(frame)
    methods = {(name, False): scores for name, scores in alone.items()}
    if rejected is not None:
        methods[RULES_ALONE, True] = np.where(rejected, np.inf, 0.0)
        for name, scores in (detect(frame[~rejected]) if rejected.any() else alone).items():
            methods[name, True] = np.where(rejected, np.inf, scores)
    return methods
