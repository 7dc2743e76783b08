"""Scores one method's verdicts against the truth."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tundish.contracts.detector import Scores


def measure(scores: Scores, wrong: NDArray[np.bool_]) -> dict[str, float]:
    """A score above 1 is a flag. A row with no score ranks lowest, since nothing caught it."""
    flagged = scores > 1
    caught, flags, faults = np.sum(flagged & wrong), flagged.sum(), wrong.sum()
    ranks = pd.Series(scores).rank(na_option="top").to_numpy()
    outranked = ranks[wrong].sum() - faults * (faults + 1) / 2
    return {
        "recall": caught / faults,
        "precision": caught / max(flags, 1),
        "accuracy": float(np.mean(flagged == wrong)),
        "f1": 2 * caught / (flags + faults),
        "auc": outranked / (faults * (len(wrong) - faults)),
    }
