"""The inner loop of SVDD: sequential minimal optimisation on a small kernel matrix."""

import numpy as np

from tundish.contracts.detector import Matrix
from tundish.plugins.numerics.gaussian import Vector
from tundish.plugins.numerics.jit import kernel

_STEPS_PER_ROW = 100


@kernel()
def balance(gram: Matrix, weights: Vector, sums: Vector, cap: float, tolerance: float) -> None:
    """Move weight from the rows of high kernel sum to those of low, updating both in place."""
    size = len(weights)
    for _ in range(_STEPS_PER_ROW * size):
        taker, lowest = 0, np.inf
        for row in range(size):
            if sums[row] < lowest and weights[row] < cap:
                taker, lowest = row, sums[row]
        # The giver is the one that gains most (Fan, Chen and Lin's second-order choice).
        giver, best, step = -1, 0.0, 0.0
        for row in range(size):
            gap = sums[row] - lowest
            if weights[row] > 0 and gap > tolerance:
                ideal = gap / max(2 - 2 * gram[taker, row], 1e-12)
                if gap * ideal > best:
                    giver, best, step = row, gap * ideal, ideal
        if giver < 0:
            return
        room = cap - weights[taker]
        step = min(step, room, weights[giver])
        weights[taker] = cap if step == room else weights[taker] + step
        weights[giver] -= step
        for row in range(size):
            sums[row] += step * (gram[taker, row] - gram[giver, row])
