"""Estimates the liquidus of an alloy that no table lists."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from tundish import Function
from tundish.contracts.values import Floats, Group, Numbers, Texts
from tundish.plugins.metallurgy.elements import RARE_EARTHS, amounts

_UNCOVERED_PERCENT = 3
_NEARLY_PURE = 99


@dataclass(frozen=True)
class _Line:
    melting_point: float
    slopes: dict[str, float]
    """Kelvin lost for each wt%."""
    checked_to: dict[str, float]
    """Beyond these amounts the line is wrong or untested: past the eutectic, the liquidus rises."""


_LINES = {
    "Al": _Line(
        660,
        {"Si": 6.6, "Cu": 3.4, "Mg": 6.2, "Zn": 1.6, "Fe": 3.0},
        {"Si": 12.6, "Cu": 5, "Mg": 7, "Zn": 7},
    ),
    "Mg": _Line(
        650, {"Al": 6.9, "Zn": 6.0}, {"Al": 10, "Zn": 1.5, **dict.fromkeys(RARE_EARTHS, 0)}
    ),
}


class Liquidus(Function):
    """An aluminium or magnesium alloy's liquidus in °C, to about 15 K, if it can be told."""

    name = "liquidus"
    takes = ("group", "text")

    def call(self, composition: Group, base: Texts) -> Numbers:
        stated = dict(zip(*amounts(composition), strict=True))
        estimates = np.full(composition.rows, np.nan)
        for metal, line in _LINES.items():
            own = base.spread(pc.equal(base.labels, metal), False)
            estimates[own] = _estimate(line, metal, stated, composition.rows)[own]
        return Numbers.of(np.round(estimates))


def _estimate(line: _Line, metal: str, stated: dict[str, Floats], rows: int) -> Floats:
    estimate, uncovered = np.full(rows, float(line.melting_point)), np.zeros(rows)
    # With none of the main additions stated, the alloy could be anything.
    telling = stated.get(metal, uncovered) >= _NEARLY_PURE
    for name, written in stated.items():
        amount = np.nan_to_num(written)
        estimate -= line.slopes.get(name, 0) * amount
        estimate[amount > line.checked_to.get(name, np.inf)] = np.nan
        if name in line.checked_to:
            telling |= amount > 0
        elif name not in line.slopes and name != metal:
            uncovered += amount
    return np.where(telling & (uncovered <= _UNCOVERED_PERCENT), estimate, np.nan)
