"""Sums of Gaussian kernels, a block of rows at a time."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tundish.contracts.detector import Matrix
from tundish.threads import in_threads

Vector = NDArray[np.float64]

# A block of this many pairs stays in the processor's cache between its three passes.
_PAIRS_PER_BLOCK = 1 << 16
_BLOCKS_PER_TASK = 128
# exp is many times slower on arguments whose result underflows. By bytes per number:
_LEAST_EXPONENT = {8: -600.0, 4: -60.0}
_SINGLE_REACH = -200.0
_PAIR_SAMPLE = 400


def kernel_matrix(rows: Matrix, sigma: float) -> Matrix:
    """exp(-distance² / 2σ²) between all pairs of a few rows."""
    left, right = _factors(rows, rows, sigma)
    exponents = left @ right
    return (
        _exp(exponents) if _may_underflow(left, right).any() else np.exp(exponents, out=exponents)
    )


def kernel_sums(
    rows: Matrix, centres: Matrix, weights: Vector, sigma: float, *, rough: bool = False
) -> Vector:
    """For each row, Σ weight · exp(-distance² / 2σ²); once per column if `weights` has columns.

    With `rough`, four good digits are enough, which takes half the time.
    """
    left, right = _factors(rows, centres, sigma)
    if rough and min(left[:, -1].min(initial=0), right[-2].min()) > _SINGLE_REACH:
        left, right, weights = map(_single, (left, right, weights))
    guarded = _may_underflow(left, right)
    sums = np.empty((len(rows), *weights.shape[1:]))

    def add_up(blocks: list[slice]) -> None:
        for some in blocks:
            block = left[some] @ right
            sums[some] = (
                _exp(block) if guarded[some].any() else np.exp(block, out=block)
            ) @ weights

    blocks = _blocks(len(rows), len(centres))
    tasks = [blocks[at : at + _BLOCKS_PER_TASK] for at in range(0, len(blocks), _BLOCKS_PER_TASK)]
    list(in_threads(add_up, tasks))
    return sums


def log_kernel_sums(rows: Matrix, centres: Matrix, weights: Vector, sigma: float) -> Vector:
    """The logarithm of `kernel_sums`, which stays exact however far the row."""
    logs = np.log(kernel_sums(rows, centres, weights, sigma))
    far = np.flatnonzero(logs < _LEAST_EXPONENT[8] / 2)
    for some in _blocks(len(far), len(centres)):
        exponents = np.matmul(*_factors(rows[far[some]], centres, sigma))
        largest = exponents.max(axis=1)
        logs[far[some]] = largest + np.log(_exp(exponents - largest[:, None]) @ weights)
    return logs


def distance_quantile(rows: Matrix, share: float, sample: int = _PAIR_SAMPLE) -> float:
    """The distance within which lie `share` of the pairs of unequal rows; 1 if there are none."""
    some = rows[spread_evenly(len(rows), sample)]
    some = some - np.median(some, axis=0)
    lengths = np.einsum("ij,ij->i", some, some)
    totals = lengths[:, None] + lengths
    squares = totals - 2 * some @ some.T
    unequal = squares[squares > 1e-12 * totals + 1e-18]
    if not len(unequal):
        return 1.0
    rank = int(share * (len(unequal) - 1))
    return float(np.sqrt(np.partition(unequal, rank)[rank]))


def spread_evenly(total: int, most: int) -> NDArray[np.intp]:
    """At most `most` positions from all over a table, in order, at no fixed period."""
    if total <= most:
        return np.arange(total)
    return np.sort(np.random.default_rng(0).choice(total, most, replace=False))


def _factors(rows: Matrix, centres: Matrix, sigma: float) -> tuple[Matrix, Matrix]:
    """Two matrices whose product is -distance² / 2σ², as each also holds its squared lengths."""
    origin = centres.mean(axis=0)

    def extend(points: Matrix, length_at: int) -> Matrix:
        scaled = points - origin
        scaled *= 1 / sigma
        extended = np.empty((len(points), points.shape[1] + 2))
        extended[:, :-2], extended[:, -2:] = scaled, 1
        extended[:, length_at] = -0.5 * np.einsum("ij,ij->i", scaled, scaled)
        return extended

    return extend(rows, -1), np.ascontiguousarray(extend(centres, -2).T)


def _may_underflow(left: Matrix, right: Matrix) -> NDArray[np.bool_]:
    """No distance exceeds the sum of two lengths, so most rows need no guard."""
    reach = np.sqrt(-left[:, -1]) + np.sqrt(-right[-2].min())
    return np.asarray(-reach * reach < _LEAST_EXPONENT[left.itemsize])


def _single(values: Matrix) -> Any:
    return values.astype(np.float32)


def _blocks(rows: int, centres: int) -> list[slice]:
    step = max(_PAIRS_PER_BLOCK // centres, 16)
    return [slice(start, start + step) for start in range(0, rows, step)]


def _exp(block: Matrix) -> Matrix:
    # Rounding can leave a very distant row's exponent with itself above 0.
    return np.exp(np.clip(block, _LEAST_EXPONENT[block.itemsize], 0, out=block), out=block)
