"""Standardises number columns, and leaves their blanks for each sphere to estimate."""

from dataclasses import replace
from typing import TypedDict

import numpy as np

from tundish.contracts.detector import Features, Matrix
from tundish.contracts.format import Mask
from tundish.plugins.numerics.gaussian import Vector, spread_evenly

_FARTHEST = 1e12
_SAMPLE = 2000


class Scale(TypedDict):
    centre: Vector
    spread: Vector
    empty: Mask
    """The columns that had no value in training, and so count for nothing."""


def learn_scale(numbers: Matrix, sound: Mask) -> Scale:
    taught = np.flatnonzero(sound)
    # Each sphere standardises again, so a sample will do unless it may have missed a column.
    some = numbers[taught[spread_evenly(len(taught), _SAMPLE)]]
    if np.isnan(some).any():
        some = numbers[taught]
    empty = np.asarray(np.isnan(some).all(axis=0))
    some = np.where(empty, 0, some)
    centre, spread = np.nanmean(some, axis=0), np.nanstd(some, axis=0)
    nominal = np.where(centre == 0, 1, np.abs(centre)) / 1000
    return Scale(
        centre=centre, spread=np.where(spread > 1e-9 * nominal, spread, nominal), empty=empty
    )


def standardised(scale: Scale, rows: Features) -> Features:
    numbers = (rows.numbers - scale["centre"]) / scale["spread"]
    numbers[:, scale["empty"]] = 0
    return replace(rows, numbers=numbers.clip(-_FARTHEST, _FARTHEST, out=numbers))
