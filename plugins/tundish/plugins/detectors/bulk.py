"""Measures how far a row lies beyond the training rows, for detectors whose scores level off.

A forest or a histogram treats every value past the last one it saw alike, so on its own it
would rank a sensor code no higher than an ordinary maximum.
"""

import math

import numpy as np

from tundish.contracts.detector import Matrix, Scores, State

_ENOUGH_ROWS = 20_000


def fit_bulk(rows: Matrix) -> State:
    """The range of each scaled column, without the extremes, which may be the wrong values."""
    rows = rows[:: len(rows) // _ENOUGH_ROWS + 1]
    trim = min(math.ceil(len(rows) / 100), (len(rows) - 1) // 2)
    ordered = np.sort(rows.T, axis=1)
    low, high = ordered[:, trim], ordered[:, -1 - trim]
    return {"middle": (low + high) / 2, "width": np.maximum(high - low, 1)}


def overshoot(bulk: State, rows: Matrix) -> Scores:
    """In widths of the range. It is 0 until some value lies a whole width outside that range."""
    beyond = np.zeros(len(rows))
    outside = (rows < bulk["middle"] - 1.5 * bulk["width"]) | (
        rows > bulk["middle"] + 1.5 * bulk["width"]
    )
    far = np.unique(np.flatnonzero(outside) // rows.shape[1])
    beyond[far] = (np.abs(rows[far] - bulk["middle"]) / bulk["width"]).max(axis=1) - 1.5
    return beyond
