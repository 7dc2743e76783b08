"""Converts a composition from atoms to weight."""

import numpy as np

from tundish import Function
from tundish.contracts.arithmetic import decimal
from tundish.contracts.values import Group, Numbers
from tundish.plugins.metallurgy.elements import ATOMIC_MASSES, amounts, lists_base


class WeightPercent(Function):
    """A composition in at% as wt%. Its sum is kept, so that a wrong one is still caught."""

    name = "weight_percent"
    takes = ("group",)

    def call(self, composition: Group) -> Group:
        names, lines = amounts(composition)
        lines = np.nan_to_num(lines)
        atoms, weight = lines.sum(axis=0), np.array([ATOMIC_MASSES[n] for n in names]) @ lines
        # Without its base metal, a row's weight cannot be known.
        per_weight = np.divide(atoms, weight, np.full(len(atoms), np.nan), where=lists_base(lines))

        def converted(name: str, part: Numbers) -> Numbers:
            if name not in ATOMIC_MASSES:
                return part
            return part.map(lambda ends: decimal(ends * ATOMIC_MASSES[name] * per_weight))

        return Group(
            {name: converted(name, part) for name, part in composition.items()}, composition.rows
        )
