"""Standardises number columns, and leaves their blanks for each sphere to estimate."""

from dataclasses import replace
from typing import TypedDict

import numpy as np

from tundish.contracts.detector import Features, Matrix
from tundish.contracts.format import Mask
from tundish.plugins.numerics.gaussian import Vector

_FARTHEST = 1e12


class Scale(TypedDict):
    centre: Vector
    spread: Vector
    empty: Mask
    """The columns that had no value in training, and so count for nothing."""


def learn_scale(numbers: Matrix, sound: Mask) -> Scale:
    empty = np.isnan(numbers[sound]).all(axis=0)
    some = np.where(empty, 0, numbers[sound])
    known = ~np.isnan(some)
    centre = some.mean(axis=0, where=known)
    spread = (some - centre).std(axis=0, where=known)
    nominal = np.where(centre == 0, 1, np.abs(centre)) / 1000
    return Scale(
        centre=centre, spread=np.where(spread > 1e-9 * nominal, spread, nominal), empty=empty
    )


def standardised(scale: Scale, rows: Features) -> Features:
    numbers = (rows.numbers - scale["centre"]) / scale["spread"]
    numbers[:, scale["empty"]] = 0
    return replace(rows, numbers=numbers.clip(-_FARTHEST, _FARTHEST, out=numbers))
